"""Figures as text, always with their unit."""

import math
from datetime import datetime
from fractions import Fraction

UNKNOWN = "unknown"
_MINOR_NAMES = {"GBX": "pence", "ZAC": "South African cents", "ILA": "agorot"}
_SCALES = ((1e12, "T"), (1e9, "B"), (1e6, "M"))


def number(value: float | None, digits: int = 2) -> str:
    # Adding zero turns -0.0 into 0.0.
    return UNKNOWN if value is None else f"{round(value, digits) + 0:,.{digits}f}"


def exact(value: float) -> str:
    """An input as it was given: 8, 6.5 or 10,000."""
    return f"{value:,.10f}".rstrip("0").rstrip(".")


def price(value: float | None, currency: str | None = None, digits: int = 2) -> str:
    """A price or an amount in full. Below 1 it keeps four significant digits, which small coins need."""
    if value is None:
        return UNKNOWN
    text = number(value, digits)
    if 0 < abs(value) < 1 and round(value, digits) != value:
        text = number(value, max(digits, min(14, 3 - math.floor(math.log10(abs(value))))))
        whole, _, decimals = text.partition(".")
        text = f"{whole}.{decimals.rstrip('0').ljust(digits, '0')}"
    return _with_unit(text, currency)


def digits_for(kind: str) -> int:
    """The decimals of a price. An exchange rate moves in its fourth."""
    return 4 if kind == "currency" else 2


def compact(value: float | None, currency: str | None = None) -> str:
    """A large amount or count: 102.35B USD."""
    if value is None:
        return UNKNOWN
    scaled = next((number(value / size) + suffix for size, suffix in _SCALES if abs(value) >= size * 0.999995), None)
    return _with_unit(scaled or number(value, 0), currency)


def percent(value: float | None, *, signed: bool = False) -> str:
    if value is None:
        return UNKNOWN
    return ("+" if signed and round(value, 2) > 0 else "") + number(value) + "%"


def movement(change_pct: float | None) -> str:
    """A change in words, which a model copies more reliably than a sign."""
    if change_pct is None:
        return "change unknown"
    if change_pct == 0:
        return "unchanged"
    return f"{'up' if change_pct > 0 else 'down'} {percent(abs(change_pct))}"


def basis_points(change: float) -> str:
    """A change of a rate that is in percent: 0.03 is +3 basis points."""
    points = round(change * 100, 1) + 0
    return f"{'+' if points > 0 else ''}{points:,g} basis point{'' if abs(points) == 1 else 's'}"


def split_ratio(new_per_old: float) -> str:
    ratio = Fraction(new_per_old).limit_denominator(10_000)
    return f"{ratio.numerator} for {ratio.denominator}"


def moment(time: datetime) -> str:
    offset = f"{time:%z}"
    return f"{time:%Y-%m-%d %H:%M} UTC" + ("" if offset == "+0000" else f"{offset[:3]}:{offset[3:5]}")


def unit(currency: str) -> str:
    return _MINOR_NAMES.get(currency, currency)


def _with_unit(text: str, currency: str | None) -> str:
    if not currency:
        return text
    return text + "%" if currency == "%" else f"{text} {unit(currency)}"
