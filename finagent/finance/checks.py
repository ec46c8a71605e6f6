"""The limits on input, each refused with a message that names the argument."""

import math

from finagent.errors import InputError

MAX_AMOUNT = 1e18
MIN_AMOUNT = 1e-12
MAX_RATE_PCT = 1000
MAX_YEARS = 200


def signed(name: str, value: float) -> None:
    if abs(value) > MAX_AMOUNT or math.isnan(value):
        raise InputError(f"The {name} must be an ordinary number, no larger than {MAX_AMOUNT:.0e}. Check the figure.")


def not_negative(name: str, value: float) -> None:
    signed(name, value)
    if value < 0:
        raise InputError(f"The {name} cannot be negative, but is {value:g}. Give zero or more.")


def positive(name: str, value: float) -> None:
    signed(name, value)
    if value < MIN_AMOUNT:
        raise InputError(f"The {name} must be above zero, but is {value:g}. Check the figure.")


def rate(name: str, pct: float) -> float:
    """A yearly rate in percent, as a fraction."""
    signed(name, pct)
    if not -100 < pct <= MAX_RATE_PCT:
        raise InputError(
            f"The {name} must be above -100% and at most {MAX_RATE_PCT:,}%, but is {pct:g}%. Give it in percent a year."
        )
    return pct / 100


def duration(years: float) -> None:
    signed("number of years", years)
    if not 0 < years <= MAX_YEARS:
        raise InputError(f"The number of years must be above zero and at most {MAX_YEARS}, but is {years:,.10g}.")


def whole_months(years: float) -> int:
    duration(years)
    months = math.floor(years * 12 + 0.5)
    if months < 1:
        raise InputError(f"{years:g} years is less than a month. Give a month (0.083 years) or more.")
    return months


def result(value: float) -> float:
    if not abs(value) <= MAX_AMOUNT:
        raise InputError(f"The result is above {MAX_AMOUNT:.0e}, too large to mean much. Check the rates and years.")
    return value
