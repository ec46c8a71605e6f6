"""How a tool's result is laid out in a workbook. A formula names other cells, and the writer gives them addresses."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Literal

Value = float | str | date | None
Style = Literal["plain", "title", "caption", "heading", "total", "assumption", "fetched", "note", "warning", "prose"]

DISTINCTIVE_DIGITS = 4
"""A number with fewer, such as 12 or 0.075, could have come from anywhere."""


@dataclass(eq=False)
class Cell:
    value: Value = None
    """For a formula, what the tool itself worked out. A viewer that does not calculate shows it."""
    unit: str = ""
    """`%`, `x`, a currency's code, `amount` (in no stated currency), `count`, `integer`, `factor` or `as typed`.

    A percentage is given in percent, as in a tool's data. The workbook holds it as a fraction, as formulas must expect.
    """
    style: Style = "plain"
    formula: str = ""
    """In a spreadsheet's spelling, with `{name}` for each cell that it uses. It must never hold outside text."""
    uses: Mapping[str, "Cell | Span"] = field(default_factory=dict)
    limits: tuple[float, float] | None = None
    """What may be typed into an assumption."""
    link: str = ""
    comment: str = ""
    may_be_fetched: bool = False
    """True for a number that a model may have copied from another result."""


Span = tuple[Cell, Cell]
"""The first and the last cell of a range."""


@dataclass
class Sheet:
    name: str
    title: str = ""
    """Left empty, it is the title of the result's first card."""
    rows: list[list[Cell]] = field(default_factory=list)
    frozen_rows: int = 0
    """How many of the rows stay in view, with the first column."""
    is_list: bool = False
    """True if it is one table under its frozen rows, which can be sorted and filtered."""

    def add(self, *cells: Cell | Value) -> None:
        self.rows.append([each if isinstance(each, Cell) else Cell(each) for each in cells])

    def heading(self, *names: Value) -> None:
        """Starts a table, after an empty row."""
        if self.rows:
            self.add()
        self.add(*(Cell(name, style="heading") for name in names))

    def line(self, label: str, cell: Cell, note: str = "") -> Cell:
        self.add(Cell(label, style="total" if cell.style == "total" else "plain"), cell, Cell(note, style="note"))
        return cell

    def note(self, text: str) -> None:
        self.add(Cell(text, style="note"))


def assumption(value: Value, unit: str = "", limits: tuple[float, float] | None = None) -> Cell:
    return Cell(value, unit, "assumption", limits=limits)


def formula(text: str, value: Value, unit: str = "", /, **uses: Cell | Span) -> Cell:
    return Cell(value, unit, formula=text, uses=uses)


def total(cell: Cell) -> Cell:
    cell.style = "total"
    return cell


def significant_digits(number: float) -> int:
    return len(Decimal(repr(number)).normalize().as_tuple().digits)
