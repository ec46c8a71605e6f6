"""The numbers that a model put into a call, and whether each is one that it had been given."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from finagent.errors import InputError
from finagent.figures.numbers import Number
from finagent.finance.expression import evaluate
from finagent.market.currencies import MINOR_UNITS

# Units of time and of scale, and the rule of 72.
_CONSTANTS = frozenset({24, 26, 30, 52, 72, 100, 250, 252, 360, 365, 365.25, 0.5, 1e3, 1e4, 1e6, 1e9, 1e12})
LARGEST_COUNT = 12
# A value under such a name is a length of time or a count, which the check of an answer passes over too.
_COUNT = re.compile(
    r"(?:^|_)(?:years?|yrs|months?|days?|quarters?|periods?|age|n|t|limit|top_k|count|frequency|size|contracts)$"
    r"|^(?:years|months|days|periods|n|num)_"
)
_LITERAL = re.compile(r"(?<![\w.])(\d+(?:\.\d+)?(?:e[-+]?\d+)?)(?![\w.])", re.IGNORECASE)
# A literal that only chooses or orders rows is no part of what they hold.
_SQL_CHOOSING = re.compile(
    r"--.*|/\*[\s\S]*?\*/|'(?![\d.]{5,}')[^']*'|\"[^\"]*\"|(?:[<>]=?|[!=]?=|\b(?:limit|offset)\b) *-?[\d.e]+"
    r"|\bbetween +-?[\d.]+ +and +-?[\d.]+|\bin *\([\d., ]+\)|\b\d+ +(?:preceding|following)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Input:
    text: str
    name: str = ""
    may_be_constant: bool = False
    is_count: bool = False

    @property
    def value(self) -> float:
        return float(self.text)

    @property
    def digits(self) -> int:
        """How many are significant. The zeros that end a whole number are not."""
        number = Decimal(self.text)
        return len((number if "." in self.text else number.normalize()).as_tuple().digits)

    @property
    def step(self) -> float:
        """What its last significant digit is worth."""
        return 10.0 ** (Decimal(self.text).adjusted() - self.digits + 1)

    @property
    def is_innocent(self) -> bool:
        is_small_count = self.value.is_integer() and self.value <= LARGEST_COUNT
        is_constant = self.may_be_constant and (is_small_count or self.value in _CONSTANTS)
        return self.is_count or is_constant or not self.value


def in_formula(formula: str, name: str = "") -> list[Input]:
    """The literals of a line as the calculator spelt it out."""
    found = []
    for match in _LITERAL.finditer(formula):
        before, after = formula[: match.start()], formula[match.end() :]
        is_percentage = bool(re.match(r" */ *100\b(?!\.\d*[1-9])", after)) and not before.endswith("* ")
        is_whole_line = not before.strip("-") and not after
        is_exponent = bool(re.search(r"\^(?:\((?:-|1 / )?)?$", before)) and "." not in match[0]
        is_count = is_exponent or (is_whole_line and bool(_COUNT.search(name)))
        found.append(Input(match[0], may_be_constant=not is_percentage and not is_whole_line, is_count=is_count))
    return found


def in_query(query: str) -> list[Input]:
    return in_formula(_SQL_CHOOSING.sub(" ", query))


def in_arguments(value: Any, name: str = "") -> Iterator[Input]:
    """Every number among a call's arguments, however it is nested or written."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from in_arguments(item, str(key))
    elif isinstance(value, list):
        for item in value:
            yield from in_arguments(item, name)
    elif re.fullmatch(r"[-+$€£¥₹]*\d[\d,.e+]{0,30} ?(?:[A-Za-z]{1,8}|%)?", str(value)):
        try:
            number = abs(evaluate(str(value).rstrip("% ")).exact)
        except InputError:
            return
        is_count = bool(_COUNT.search(name)) or (name in ("amount", "quantity") and number == 1)
        yield Input(f"{number.normalize():f}", name, is_count=is_count)


def scale_between(put_in: Input, known: Number, *, may_be_rounded: bool) -> float | None:
    """If the input is a way to write `known`, what it must be multiplied by to be whole: 1e9 for 22.22 from 22.22B."""
    slack = put_in.step / 2 if may_be_rounded else 0
    for form, scale in _forms(known):
        if abs(form - put_in.value) <= slack + form * 1e-9:
            return scale
    return None


def _forms(known: Number) -> Iterator[tuple[float, float]]:
    """Each way in which a model may write a number into a sum, with the scale that it leaves out."""
    units = known.units or known.implied_units
    for scale in known.worked_scales or {known.scale if known.scale != 1 else known.implied_scale}:
        yield known.value, max(scale, 1)
        if scale > 1:
            yield from ((known.value * scale / unit, unit) for unit in (1, 1e3, 1e6, 1e9, 1e12) if unit <= scale * 1e3)
    if units & MINOR_UNITS.keys():
        yield known.value / 100, 1
    if known.worked_scales:
        yield from ((known.value * 100, 1), (known.value + 1, 1))
    if "%" in units or known.worked_scales:
        # A rate that the user gave is often put in for a half-year, a quarter or a month.
        for periods in (1, 2, 4, 12) if known.call is None else (1,):
            rate = known.value * known.scale / periods
            yield from ((form, 1) for form in (rate, rate / 100, 1 + rate / 100, 1 - rate / 100, 100 + rate))
