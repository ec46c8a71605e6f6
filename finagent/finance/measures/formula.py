"""A formula as data: it can be worked out, put into words, or written for a spreadsheet.

It is arithmetic in Python's spelling over the keys of measures, with these additions:

    a or b        `a` where it is known, else `b`
    prior(x)      `x` a year earlier
    opening(x)    `x` at the end of the period before
    average(x)    the mean of the opening and the closing `x`
    ttm(x)        `x` over the twelve months to the end of the period, so that a price is never set against a quarter
    first(x)      `x` in the first period of the range that was asked for
    days, years   the length of the period, and of that range
"""

import ast
import operator
import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

LENGTHS = ("days", "years")
_OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
_TERM = re.compile(r"\b(?!or\b)(?:(\w+)\((\w+)\)|([a-z]\w*))")


class Term(NamedTuple):
    key: str
    """Of a measure, or one of `LENGTHS`."""
    at: str = ""
    """Empty for the period itself, or `prior`, `opening`, `average`, `ttm` or `first`."""


class NotPositive(Exception):
    """A divisor, or the base of a root, is zero or negative."""

    def __init__(self, part: "Formula") -> None:
        self.part = part


class Formula(NamedTuple):
    text: str

    @property
    def terms(self) -> list[Term]:
        return list(dict.fromkeys(map(_term, _TERM.finditer(self.text))))

    def chosen(self, is_known: Callable[[Term], bool]) -> "Formula":
        """With each `a or b` settled: the first whose terms are all known, or else the first."""

        def choose(node: ast.expr) -> ast.expr:
            if isinstance(node, ast.BinOp):
                return ast.BinOp(choose(node.left), node.op, choose(node.right))
            if isinstance(node, ast.BoolOp):
                known = (each for each in node.values if all(map(is_known, _part(each).terms)))
                return next(known, node.values[0])
            return node

        return _part(choose(_tree(self.text))) if " or " in self.text else self

    def value(self, value_of: Callable[[Term], float]) -> float:
        """Of a formula that has been `chosen`. Raises `NotPositive`."""

        def work_out(node: ast.expr) -> float:
            if isinstance(node, ast.Constant):
                return float(str(node.value))
            if not isinstance(node, ast.BinOp):
                return value_of(_part(node).terms[0])
            left, right = work_out(node.left), work_out(node.right)
            if isinstance(node.op, ast.Div) and right <= 0:
                raise NotPositive(_part(node.right))
            if isinstance(node.op, ast.Pow) and left <= 0:
                raise NotPositive(_part(node.left))
            return _OPERATORS[type(node.op)](left, right)

        return work_out(_tree(self.text))

    def must_be_positive(self) -> list["Formula"]:
        """The parts for which `value` may raise `NotPositive`, the innermost first."""
        operations = [node for node in ast.walk(_tree(self.text)) if isinstance(node, ast.BinOp)][::-1]
        divisors = [node.right for node in operations if isinstance(node.op, ast.Div)]
        bases = [node.left for node in operations if isinstance(node.op, ast.Pow)]
        return [_part(node) for node in (*divisors, *bases) if not isinstance(node, ast.Constant)]

    def as_fraction(self) -> "Formula":
        """Of a formula that gives a percentage."""
        tree = _tree(self.text)
        if isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.Mult) and ast.unparse(tree.right) == "100":
            return _part(tree.left)
        return Formula(f"({self.text}) / 100")

    def written(self, name_of: Callable[[Term], str]) -> str:
        """With each term replaced by its name, its value or its cell, in a spreadsheet's spelling."""
        return _TERM.sub(lambda match: name_of(_term(match)), self.text.replace("**", "^"))


def _term(match: re.Match[str]) -> Term:
    return Term(match[2], match[1]) if match[1] else Term(match[3])


@cache
def _tree(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def _part(node: ast.expr) -> Formula:
    return Formula(ast.unparse(node))
