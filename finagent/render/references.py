"""Points a number that a model copied into its working at the cell that it came from, where that is certain."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal

from finagent.language import numbers
from finagent.tools.sheets import DISTINCTIVE_DIGITS, Cell, Sheet, significant_digits

# Among the days of a long series, a match may be chance.
MOST_ROWS = 40
# Cards round an amount from here on, as in 93.74B.
ROUNDED_FROM = 1e6
NO_COINCIDENCE = 6
"""Equal figures with this many digits are the same figure."""
_SCALES = (1, 10**6, 10**9)


def point_at_fetched(sheets: Sequence[Sheet], fetched: Sequence[Sheet], asked: str) -> None:
    """A number that the user gave in `asked` stays an assumption."""
    amounts = [each for each in numbers.money(asked) if "amount" in each.readings]
    given = {abs(each.readings["amount"]) / scale for each in amounts for scale in (1, each.scale)}
    figures = [
        (sheet, cell, cell.value)
        for sheet in fetched
        if not (sheet.is_list and len(sheet.rows) > MOST_ROWS)
        for row in sheet.rows
        for cell in row
        if isinstance(cell.value, int | float) and cell.unit not in ("%", "integer") and not _repeats_another(cell)
    ]
    for cell in (cell for sheet in sheets for row in sheet.rows for cell in row if cell.may_be_fetched):
        if not isinstance(cell.value, int | float) or abs(cell.value) in given:
            continue
        found = [(sheet, source, text) for sheet, source, value in figures if (text := _giving(cell.value, value))]
        if _are_one_figure([source for _, source, _ in found]):
            sheet, source, cell.formula = found[0]
            cell.uses, cell.style, cell.comment = {"source": source}, "plain", f"From the sheet {sheet.name}."


def _are_one_figure(cells: Sequence[Cell]) -> bool:
    """Two results may both have a company's revenue. A day's open and low, though, are equal by chance."""
    values = {cell.value for cell in cells if isinstance(cell.value, int | float)}
    return len(cells) == 1 or (len(values) == 1 and significant_digits(values.pop()) >= NO_COINCIDENCE)


def _repeats_another(cell: Cell) -> bool:
    return bool(re.fullmatch(r"\{\w+\}", cell.formula))


def _giving(copied: float, fetched: float) -> str | None:
    """The formula that gives exactly the copied number. It keeps any rounding, so the working's results still hold."""
    digits = significant_digits(copied)
    is_year = copied == round(copied) and 1900 <= copied <= 2100
    if digits < DISTINCTIVE_DIGITS or is_year:
        return None
    places = -int(Decimal(repr(copied)).normalize().as_tuple().exponent)
    is_long = digits > DISTINCTIVE_DIGITS
    for scale in _SCALES if is_long else _SCALES[:1]:
        text, value = "{source}" if scale == 1 else f"{{source}}/{scale}", fetched / scale
        if math.isclose(value, copied, rel_tol=1e-12):
            return text
        # A spreadsheet rounds a half away from zero, and Python to the even digit.
        is_rounded = abs(value - copied) < 0.4999 * 10.0**-places
        if is_rounded and (is_long or abs(copied) >= ROUNDED_FROM):
            return f"ROUND({text},{places})"
    return None
