"""Amounts as people write them. Whether 1,500 is more than a thousand is settled by the numbers around it."""

import re
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Literal, NamedTuple

from finagent.market import currencies

LARGEST = Decimal("1e15")
SMALLEST = Decimal("1e-18")

_SIGNS = {
    "$": "$", "us$": "USD", "c$": "CAD", "ca$": "CAD", "a$": "AUD", "au$": "AUD", "nz$": "NZD", "hk$": "HKD",
    "s$": "SGD", "r$": "BRL", "€": "EUR", "euro": "EUR", "euros": "EUR", "£": "GBP", "pounds": "GBP", "p": "GBX",
    "pence": "GBX", "₹": "INR", "rs": "INR", "rs.": "INR", "¥": "JPY", "₩": "KRW", "zł": "PLN", "fr.": "CHF",
    "dollars": "$", "kr": "kr",
}  # fmt: skip
VAGUE_SIGNS = {"$": ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN"), "kr": ("SEK", "NOK", "DKK")}
"""Signs that several currencies share, the likeliest first."""
# Not the euro or Brazil's R$, which also stand before a decimal comma.
_GROUPING_SIGNS = {"$", "us$", "c$", "ca$", "a$", "au$", "nz$", "hk$", "s$", "£", "₹", "rs", "rs.", "¥", "₩"}
_COUNTS = {"share", "shares", "sh", "shs", "unit", "units", "pcs", "stk", "stk.", "st", "st.", "stück"}
_UNIT = r"[^\d\s()+.,'-]*\.?"
_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])? ?(?P<before>(?:[^\d\s()+.,'-]+(?:\.(?= )|(?<=Rs)\.)?)?) ?(?P<inner>[-+(])? ?"
    rf"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<exponent>[eE][-+]?\d{{1,2}})?(?P<minus>-)?(?P<close>\))? ?"
    rf"(?P<after>{_UNIT})(?P<end>\))?"
)
# Groups of two are India's: 12,34,567.
_WRITTEN = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}(?:[{group}' ]\d{{2,3}})*[{group}' ]\d{{3}})(?:[{mark}](\d*))?")
    for mark, group in (".,", ",.")
}
_DASHES = str.maketrans("−–’", "--'")
_RATIO = re.compile(r"(?<![\d.,:/-])(\d{1,4}(?:\.\d+)?)[ -]?(?::|/|for|to)[ -]?(\d{1,4})(?![\d:/]|[.,-]\d)", re.I)


class Unreadable(ValueError):
    """A row cannot be understood. The text says why."""


class NoHolding(Unreadable):
    """The row cannot be used, and leaving it out changes no holding."""


class Ambiguous(Exception):
    """A value can be read in two ways, so no row like it can be trusted. The text says how to settle it."""

    def __init__(self, message: str, option: Literal["dates", "decimal"], choices: Iterable[str]) -> None:
        super().__init__(message)
        self.option, self.choices = option, list(choices)


class Number(NamedTuple):
    readings: dict[str, Decimal]
    """By the decimal mark that each assumes."""
    currency: str
    grouped: bool = False
    """It has a comma, and leads with a sign whose users group thousands with one: $1,500."""


@lru_cache(maxsize=256)
def currency_of(text: str) -> str:
    """The code, or a vague sign, that `text` stands for. Empty when it is no currency."""
    code = currencies.normalise(text)
    return _SIGNS.get(text.lower()) or (code if currencies.major(code) in currencies.codes() or code == "CNH" else "")


def parse(text: str) -> Number | None:
    match = _NUMBER.fullmatch(text if text.isascii() else text.translate(_DASHES)) if len(text) < 60 else None
    if match is None:
        return None
    opened, sign, before, inner, digits, exponent, minus, close, after, end = match.groups()
    units = [currency_of(unit) for unit in (before, after) if unit and unit.lower() not in _COUNTS]
    bracketed = bool(opened or inner == "(")
    if "" in units or bracketed != bool(close or end):
        return None
    negative = "-" if bracketed or minus or "-" in (sign, inner) else ""
    readings = {}
    for mark, pattern in _WRITTEN.items():
        if parts := pattern.fullmatch(digits):
            whole = parts[1] if parts[1].isdigit() else re.sub(r"\D", "", parts[1])
            readings[mark] = Decimal(f"{negative}{whole or 0}.{parts[2] or ''}{exponent or ''}")
    if exponent and readings:
        readings = dict.fromkeys(".,", readings["," if "," in digits and "," in readings else next(iter(readings))])
    if not readings or not all(value == 0 or SMALLEST <= abs(value) < LARGEST for value in readings.values()):
        return None
    return Number(readings, units[-1] if units else "", "," in digits and before.lower() in _GROUPING_SIGNS)


def as_typed(text: str) -> str:
    """An id or a date of digits alone, without what a spreadsheet adds when it takes that for a number."""
    match = re.fullmatch(r"(\d+)[.,]0|(\d{1,3}(?:[., ]\d{3}){2,})", text)
    return match[1] or re.sub(r"\D", "", match[2]) if match else text


def marks_in(numbers: Iterable[Number | None]) -> set[str]:
    """The decimal marks of the numbers that can be read in one way only."""
    return {mark for number in numbers if number and len(number.readings) == 1 for mark in number.readings}


def settle(number: Number, mark: str, text: str) -> Decimal:
    """`mark` is the decimal mark, or empty when it is not known."""
    values = set(number.readings.values())
    if len(values) == 1:
        return values.pop()
    if mark:
        return number.readings[mark]
    low, high = sorted(values, key=abs)
    raise Ambiguous(
        f"{text} could be {low} or {high}, and the other numbers do not settle it. "
        "Give the decimal mark: --decimal point or --decimal comma.",
        "decimal",
        ("point", "comma"),
    )


def ratio_in(text: str) -> Fraction | None:
    """New shares for each old one, from `10:1`, `1-for-8` or `Split 3 for 2`."""
    match = _RATIO.search(text)
    return Fraction(match[1]) / int(match[2]) or None if match and int(match[2]) else None
