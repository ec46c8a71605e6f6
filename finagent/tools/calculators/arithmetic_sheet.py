"""A working as a sheet: its plain numbers are assumptions, and its other lines are formulas over them."""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from finagent.tools.call import Call
from finagent.tools.sheets import DISTINCTIVE_DIGITS, Cell, Sheet, significant_digits

_CONSTANTS = {"e": "EXP(1)", "pi": "PI()"}
_FUNCTIONS = {"mean": "AVERAGE", "pow": "POWER"}
_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_OPERATORS = {
    ast.Add: ("+", _SUM),
    ast.Sub: ("-", _SUM),
    ast.Mult: ("*", _PRODUCT),
    ast.Div: ("/", _PRODUCT),
    ast.Pow: ("^", _POWER),
}
# A line may be named like one of Python's own words, such as `yield`.
_NAME = re.compile(r"\b[a-z_]\w*\b(?!\()")


def working_sheet(call: Call) -> list[Sheet]:
    lines = call.data.get("lines") or [{"name": "result", **call.data}]
    working = _Working()
    cells = [working.cell(line) for line in lines]
    sheet = Sheet("Calculation")
    if working.figures:
        sheet.heading("Figures", "Value")
    for number, cell in enumerate(working.figures.values(), 1):
        sheet.line(f"Figure {number}", cell)
    sheet.heading("Working", "Value")
    for number, (line, cell) in enumerate(zip(lines, cells, strict=True), 1):
        label = (line["name"] or f"line {number}").replace("_", " ").strip()
        sheet.line(label[:1].upper() + label[1:], cell, line["read_as"] if cell.formula else "")
    return [sheet]


class _Working:
    def __init__(self) -> None:
        self.figures: dict[float, Cell] = {}
        """The numbers within formulas that may have been fetched."""
        self._named: dict[str, Cell] = {}
        self._uses: dict[str, Cell] = {}

    def cell(self, line: Mapping[str, Any]) -> Cell:
        text, value = line["read_as"], line["result"]
        cell = Cell(value, _unit(value), "assumption", may_be_fetched=True)
        try:
            float(text)
        except ValueError:
            self._uses = {}
            tree = ast.parse(_NAME.sub(r"_\g<0>", text).replace("^", "**"), mode="eval").body
            cell = Cell(value, formula=self._written(tree), uses=self._uses)
        with suppress(ValueError):
            if text.endswith(" / 100"):
                cell = Cell(float(text.removesuffix(" / 100")), "%", "assumption")
        if line["name"]:
            self._named[line["name"]] = cell
        return cell

    def _written(self, node: ast.expr, binding: int = _SUM) -> str:
        """In brackets if it binds less tightly than `binding`."""
        if isinstance(node, ast.BinOp):
            sign, own = _OPERATORS[type(node.op)]
            # A spreadsheet reads a^b^c from the left, so both sides of a power are bracketed.
            text = self._written(node.left, _ATOM if own == _POWER else own) + sign + self._written(node.right, own + 1)
            return f"({text})" if own < binding else text
        if isinstance(node, ast.UnaryOp):
            # It also reads -2^2 as 4.
            text = ("-" if isinstance(node.op, ast.USub) else "") + self._written(node.operand, _ATOM)
            return f"({text})" if binding > _SUM else text
        if isinstance(node, ast.Call):
            return _function(ast.unparse(node.func), [self._written(each) for each in node.args])
        if isinstance(node, ast.Name):
            name = node.id[1:]
            return self._use(self._named[name]) if name in self._named else _CONSTANTS[name]
        number = float(ast.literal_eval(node))
        if significant_digits(number) < DISTINCTIVE_DIGITS:
            return f"{number:.15G}"
        return self._use(
            self.figures.setdefault(number, Cell(number, _unit(number), "assumption", may_be_fetched=True))
        )

    def _use(self, cell: Cell) -> str:
        name = f"cell{len(self._uses)}"
        self._uses[name] = cell
        return f"{{{name}}}"


def _unit(number: float) -> str:
    return "count" if number == round(number) and abs(number) >= 10_000 else "as typed"


def _function(name: str, arguments: list[str]) -> str:
    if name == "log2":
        name, arguments = "log", [*arguments, "2"]
    elif name == "ln" and len(arguments) == 2:
        name = "log"
    elif name == "round" and len(arguments) == 1:
        arguments = [*arguments, "0"]
    return f"{_FUNCTIONS.get(name, name.upper())}({','.join(arguments)})"
