"""Compounding, and one rate expressed as another. Rates are fractions here, unless their name ends in `_pct`."""

import math
from typing import Literal

from finagent.errors import InputError
from finagent.finance import checks

Compounding = Literal["simple", "annual", "semiannual", "quarterly", "monthly", "weekly", "daily", "continuous"]

TIMES_A_YEAR = {"annual": 1, "semiannual": 2, "quarterly": 4, "monthly": 12, "weekly": 52, "daily": 365}
# e to this power is far past any result we accept, and far short of a float's overflow.
_MAX_EXPONENT = 600


def growth_factor(rate: float, periods: float) -> float:
    return math.exp(min(periods * math.log1p(rate), _MAX_EXPONENT))


def annuity_factor(rate: float, periods: float) -> float:
    """((1 + rate)^periods - 1) / rate, in a form that keeps its digits as the rate nears zero."""
    if abs(rate) < 1e-18:
        return periods
    return math.expm1(min(periods * math.log1p(rate), _MAX_EXPONENT)) / rate


def rate_per_period(yearly: float, compounding: Compounding | int, periods_a_year: int) -> float:
    """What a nominal yearly rate earns in one period, which need not be the period of its compounding."""
    if compounding == "continuous":
        return math.expm1(yearly / periods_a_year)
    times = _times(compounding)
    return math.expm1(math.log1p(yearly / times) * times / periods_a_year)


def effective_pct(nominal_pct: float, compounding: Compounding | int) -> float:
    return rate_per_period(checks.rate("rate", nominal_pct), compounding, 1) * 100


def nominal_pct(effective_pct: float, compounding: Compounding) -> float:
    continuous = math.log1p(checks.rate("rate", effective_pct))
    if compounding == "continuous":
        return continuous * 100
    return math.expm1(continuous / _times(compounding)) * _times(compounding) * 100


def real_pct(rate_pct: float, inflation_pct: float) -> float:
    """By Fisher's exact formula, not the difference of the two."""
    return ((1 + checks.rate("rate", rate_pct)) / (1 + checks.rate("inflation rate", inflation_pct)) - 1) * 100


def after_tax_pct(rate_pct: float, tax_pct: float) -> float:
    return rate_pct * _share_kept(rate_pct, tax_pct)


def tax_equivalent_pct(tax_free_pct: float, tax_pct: float) -> float:
    """The taxable rate that leaves `tax_free_pct` after tax."""
    return tax_free_pct / _share_kept(tax_free_pct, tax_pct)


def _share_kept(rate_pct: float, tax_pct: float) -> float:
    checks.not_negative("rate to be taxed", checks.rate("rate", rate_pct) * 100)
    if not 0 <= tax_pct < 100:
        raise InputError(f"The tax rate must be from 0% to under 100%, but is {tax_pct:g}%. Give it in percent.")
    return 1 - tax_pct / 100


def _times(compounding: Compounding | int) -> int:
    if compounding == "simple":
        raise InputError("Simple interest does not compound. Say how often the rate does, such as monthly.")
    return compounding if isinstance(compounding, int) else TIMES_A_YEAR[compounding]
