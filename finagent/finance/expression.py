"""Arithmetic as people write it, worked in decimal so that 0.1 + 0.2 is 0.3."""

import ast
import decimal
import operator
import re
import statistics
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal

from simpleeval import InvalidExpression, SimpleEval

from finagent.errors import InputError
from finagent.finance.scales import POWERS

MAX_LENGTH = 500
MAX_DEPTH = 30

# Emax makes a huge power overflow at once, before any digits are worked out.
_CONTEXT = decimal.Context(
    prec=60,
    Emax=99,
    Emin=-99,
    rounding=decimal.ROUND_HALF_UP,
    traps=[decimal.Overflow, decimal.Subnormal, decimal.DivisionByZero, decimal.InvalidOperation],
)
_ROUNDING_ERROR = Decimal("1e-40")
_HELP = "Use numbers, + - * / ^ %, brackets, and sqrt, ln, log10, exp, abs, round, min, max, sum, mean or median."

_SPELLINGS = {
    **dict.fromkeys(("x", "×", "·", "times", "multiplied by"), "*"),
    **dict.fromkeys(("÷", "divided by", "over"), "/"),
    **dict.fromkeys(("−", "–", "minus"), "-"),
    **dict.fromkeys(("^", "to the power of"), "**"),
    **dict.fromkeys(("percent", "per cent"), "%"),
    **dict.fromkeys(("squared", "²"), "** 2"),
    **dict.fromkeys(("cubed", "³"), "** 3"),
    "plus": "+",
    "of": "@",
    "log": "ln",
    **dict.fromkeys(("avg", "average"), "mean"),
}
_CONSTANTS = {
    # On a copy, or every later calculation would start with the Inexact flag raised.
    "e": Decimal(1).exp(_CONTEXT.copy()),
    "pi": Decimal("3.14159265358979323846264338327950288419716939937510582"),
}

_PLAIN = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?"
# Western (1,250,000) or Indian (12,50,000) grouping.
_GROUPED = r"[1-9][0-9]{0,2}(?:(?:,[0-9]{3})+|(?:,[0-9]{2})+,[0-9]{3})(?![0-9])(?:\.[0-9]*)?"
_REST = (
    rf"(?:\s*(?P<scale>{'|'.join(POWERS)})(?![a-z]))?"
    r"|(?P<other>multiplied by|divided by|to the power of|per cent|log10|log2|[a-z]+|\*\*|\S)"
)
_TOKEN = re.compile(rf"\s*(?:(?P<number>{_GROUPED}|{_PLAIN}){_REST})")
_TOKEN_IN_LIST = re.compile(rf"\s*(?:(?P<number>{_PLAIN}){_REST})")


def _round(value: Decimal, places: Decimal = Decimal(0)) -> Decimal:
    return value.quantize(Decimal(1).scaleb(-places))


_FUNCTIONS: dict[str, Callable[..., Decimal]] = {
    "sqrt": lambda value: value.sqrt(),
    "ln": lambda value, base=None: value.ln() if base is None else value.ln() / base.ln(),
    "log10": lambda value: value.log10(),
    "log2": lambda value: value.ln() / Decimal(2).ln(),
    "exp": lambda value: value.exp(),
    "pow": lambda value, power: value**power,
    "abs": abs,
    "round": _round,
    "min": lambda first, *rest: min((first, *rest)),
    "max": lambda first, *rest: max((first, *rest)),
    "sum": lambda first, *rest: sum(rest, first),
    "mean": lambda first, *rest: sum(rest, first) / (1 + len(rest)),
    "median": lambda first, *rest: statistics.median((first, *rest)),
}
_TAKE_LISTS = ("min", "max", "pow", "sum", "mean", "median")
# Python must not read a line's name as one of its own words, such as `yield`.
_OWN_NAME = "LINE_"
_NAME = re.compile(r"\s*([a-z_][a-z0-9_]*)(?![a-z0-9_]|\s*\()")
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


@dataclass(frozen=True)
class Calculation:
    read_as: str
    """The expression with every shorthand spelt out, so that a misreading shows."""
    value: float
    text: str
    exact: Decimal


def evaluate(expression: str, known: Mapping[str, Calculation] | None = None) -> Calculation:
    """`known` has earlier results by their names, in lower case."""
    known = known or {}
    if len(expression) > MAX_LENGTH:
        raise InputError(f"The expression is longer than {MAX_LENGTH} characters. Work it out in parts.")
    names = _CONSTANTS | {_OWN_NAME + name: done.exact for name, done in known.items()}
    evaluator = SimpleEval(operators=_OPERATORS, functions=_FUNCTIONS, names=names)
    evaluator.nodes = {kind: evaluator.nodes[kind] for kind in (ast.BinOp, ast.UnaryOp, ast.Call, ast.Name)}
    evaluator.nodes[ast.Constant] = lambda node: +Decimal(node.value)
    try:
        with decimal.localcontext(_CONTEXT) as context:
            source = " ".join(_tokens(expression, known))
            tree = _Percentages().visit(ast.parse(source, mode="eval").body)
            value = +evaluator.eval(source, previously_parsed=tree)
            if not value.is_finite():
                raise decimal.InvalidOperation
            if not value or (context.flags[decimal.Inexact] and _adds(tree) and abs(value) < _ROUNDING_ERROR):
                value = Decimal(0)
            return Calculation(_spelt_out(tree), float(value), _shown(value), value)
    except ZeroDivisionError:
        raise InputError("The expression divides by zero. Check the divisor.") from None
    except (decimal.Overflow, decimal.Subnormal):
        raise InputError("A number is too large or too small: the limits are 1e-99 and 1e100. Check powers.") from None
    except decimal.InvalidOperation:
        raise InputError(
            "The expression has no real value. Check for 0/0, the root of a negative number or the log of zero or less."
        ) from None
    except (SyntaxError, TypeError, AttributeError, InvalidExpression, RecursionError):
        raise InputError(f"That is not a complete arithmetic expression. {_HELP}") from None


def _tokens(expression: str, names: Collection[str]) -> Iterator[str]:
    """Python's tokens for the expression. Numbers are quoted, since Python would read them as binary floats."""
    text = re.sub(r"[$€£¥₹]|\bmath\.", "", expression.lower()).rstrip("=? \t\n")
    text = re.sub(r"lakh crores?", "trillion", text)
    text = re.sub(r"(?:square root of|√) ?(?=\()|(?:square root of|√) ?([\d,.]+)", _as_sqrt, text)
    opened_by: list[str] = []
    position, last = 0, ""
    while position < len(text):
        if (word := _NAME.match(text, position)) and word[1] in names and not _ends_a_value(last):
            position, last = word.end(), _OWN_NAME + word[1]
            yield last
            continue
        if word and word[1] not in _SPELLINGS and ("_" in word[1] or (names and word[1] not in _CONSTANTS)):
            raise InputError(f"{word[1][:60]} has no value, or no operator before it. Name it on an earlier line.")
        # In max(100,200) the comma parts two numbers; in max(1,000, 2,000) the space shows which commas do.
        in_list = bool(opened_by) and opened_by[-1] in _TAKE_LISTS and ", " not in text
        match = (_TOKEN_IN_LIST if in_list else _TOKEN).match(text, position)
        if match is None:
            return
        position = match.end()
        if digits := match["number"]:
            if _ends_a_value(last) or (last == "," and re.match("0[0-9]", digits)):
                raise InputError(f"It is unclear what {digits} belongs to. Add an operator, or drop the separators.")
            number = Decimal(digits.replace(",", "")).scaleb(POWERS.get(match["scale"], 0))
            token = f"'{number:f}'"
        else:
            token = _operator(match["other"])
        if token == "(":
            opened_by.append(last)
            if len(opened_by) > MAX_DEPTH:
                raise InputError(f"Brackets nest more than {MAX_DEPTH} deep. Work it out in parts.")
            if _ends_a_value(last):
                yield "*"
        elif token == ")":
            del opened_by[-1:]
        yield token
        last = token


def _ends_a_value(token: str) -> bool:
    return token.endswith(("'", ")")) or token.startswith(_OWN_NAME)


def _as_sqrt(match: re.Match[str]) -> str:
    return f"sqrt({match[1]})" if match[1] else "sqrt"


def _operator(word: str) -> str:
    token = _SPELLINGS.get(word, word)
    if token == "%":
        # An attribute binds tighter than any operator, as a percent sign does. `_Percentages` takes it out again.
        return ".percent"
    if token.startswith("** "):
        return f"** '{token[-1]}'"
    if word in _SPELLINGS or token in _FUNCTIONS or token in _CONSTANTS or token in ("**", *"+-*/(),"):
        return token
    raise InputError(f"{word[:20]!r} is not arithmetic. {_HELP}")


class _Percentages(ast.NodeTransformer):
    """Spells out `15%`, `15% of 80`, and `80 + 15%`, which adds 15% of 80 as a desk calculator does."""

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        return ast.BinOp(self.visit(node.value), ast.Div(), ast.Constant("100"))

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        left, right = node.left, node.right
        if isinstance(node.op, ast.MatMult):
            if isinstance(left, ast.BinOp) and isinstance(left.op, ast.Div) and isinstance(left.right, ast.Attribute):
                node = ast.BinOp(left.left, ast.Div(), ast.BinOp(left.right, ast.Mult(), right))
            else:
                node = ast.BinOp(left, ast.Mult(), right)
        elif _is_sum(node) and isinstance(right, ast.Attribute) and not _is_rate(left):
            if not _is_amount(left):
                raise InputError("It is unclear what the last percentage is of. Write it as a decimal, or use 'of'.")
            change = ast.BinOp(ast.Constant("1"), node.op, self.visit(right))
            return ast.BinOp(self.visit(left), ast.Mult(), change)
        return self.generic_visit(node)


def _is_sum(node: ast.AST) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub)


def _adds(tree: ast.AST) -> bool:
    """Only a sum can leave rounding error where there should be nothing, as in sqrt(2)^2 - 2."""
    return any(map(_is_sum, ast.walk(tree)))


def _is_rate(node: ast.expr) -> bool:
    """A percentage, 1, or a sum of those: adding a percentage to it is plain addition."""
    if isinstance(node, ast.BinOp):
        return _is_sum(node) and _is_rate(node.left) and _is_rate(node.right)
    if isinstance(node, ast.UnaryOp):
        return _is_rate(node.operand)
    return isinstance(node, ast.Attribute) or (isinstance(node, ast.Constant) and node.value == "1")


def _is_amount(node: ast.expr) -> bool:
    """Free of percentages, but for those already added to it or taken off."""
    if isinstance(node, ast.BinOp) and _is_sum(node) and isinstance(node.right, ast.Attribute):
        return _is_amount(node.left)
    # An earlier line may be a rate.
    return not any(isinstance(part, ast.Attribute) or _is_own_name(part) for part in ast.walk(node))


def _is_own_name(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and node.id.startswith(_OWN_NAME)


def _spelt_out(tree: ast.AST) -> str:
    return ast.unparse(tree).replace("'", "").replace(_OWN_NAME, "").replace(" ** ", "^")


def _shown(value: Decimal) -> str:
    """Twelve significant digits, but never fewer than the whole part and its cents."""
    if not -12 <= value.adjusted() < 30:
        return f"{value.normalize(decimal.Context(prec=12)):e}"
    return f"{_round(value, Decimal(max(11 - value.adjusted(), 2))).normalize():,f}"
