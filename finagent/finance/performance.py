"""Return and risk over a price history. A statistic that the history cannot support is None, with the reason."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from statistics import covariance, fmean

from finagent.finance import checks
from finagent.finance.prices import Prices, why_not_daily, why_too_short, years_to_annualise

MIN_CLOSES_FOR_VOLATILITY = 15
MIN_CLOSES_FOR_RATIOS = 40
"""For Sharpe, beta and correlation, which are mostly noise over a few weeks."""
_FLAT = 1e-10


@dataclass(frozen=True)
class Drawdown:
    depth_pct: float
    """Negative, or zero with no dates when the value never fell."""
    peak: date | None = None
    trough: date | None = None
    recovered: date | None = None


@dataclass(frozen=True)
class Performance:
    start: date
    end: date
    total_return_pct: float
    price_return_pct: float
    annual_return_pct: float | None
    volatility_pct: float | None
    sharpe: float | None
    drawdown: Drawdown | None
    withheld: dict[str, str]
    """The reason for each missing statistic, by its name in words."""


@dataclass(frozen=True)
class Relation:
    beta: float | None = None
    correlation: float | None = None
    withheld: str | None = None


def measure(prices: Prices, risk_free_pct: float = 0) -> Performance:
    risk_free = checks.rate("risk-free rate", risk_free_pct)
    days, growth = prices.days, prices.growth()
    returns = _returns(growth)
    years = years_to_annualise(days[0], days[-1])
    sparse = why_not_daily(days, prices.days_a_year)
    no_volatility = sparse or why_too_short(len(days), MIN_CLOSES_FOR_VOLATILITY)
    volatility = 0 if no_volatility else math.sqrt(covariance(returns, returns) * prices.days_a_year)
    no_sharpe = sparse or why_too_short(len(days), MIN_CLOSES_FOR_RATIOS)
    if not no_sharpe and volatility < _FLAT:
        no_sharpe = "the returns did not vary"
    reasons = {
        "annual return": None if years else "the period is under a year",
        "volatility": no_volatility,
        "Sharpe ratio": no_sharpe,
        "drawdown": sparse,
    }
    return Performance(
        start=days[0],
        end=days[-1],
        total_return_pct=(growth[-1] - 1) * 100,
        price_return_pct=(prices.closes[-1] / prices.closes[0] - 1) * 100,
        annual_return_pct=(growth[-1] ** (1 / years) - 1) * 100 if years else None,
        volatility_pct=None if no_volatility else volatility * 100,
        sharpe=None if no_sharpe else (fmean(returns) * prices.days_a_year - risk_free) / volatility,
        drawdown=None if sparse else _drawdown(days, growth),
        withheld={name: reason for name, reason in reasons.items() if reason},
    )


def relate(prices: Prices, benchmark: Prices) -> Relation:
    """Beta and correlation. Days are matched before returns are taken, so that each pair spans the same time."""
    ours, theirs = (dict(zip(each.days, each.growth(), strict=True)) for each in (prices, benchmark))
    days = sorted(ours.keys() & theirs.keys())
    if reason := why_not_daily(days):
        return Relation(withheld=f"on the dates they share, {reason}")
    if len(days) < MIN_CLOSES_FOR_RATIOS:
        return Relation(withheld=f"{MIN_CLOSES_FOR_RATIOS} shared daily closes are needed, and there are {len(days)}")
    own, other = (_returns([values[day] for day in days]) for values in (ours, theirs))
    own_spread, other_spread = math.sqrt(covariance(own, own)), math.sqrt(covariance(other, other))
    if min(own_spread, other_spread) < _FLAT:
        return Relation(withheld="the returns did not vary")
    shared = covariance(own, other)
    return Relation(shared / other_spread**2, max(-1, min(1, shared / (own_spread * other_spread))))


def _drawdown(days: Sequence[date], values: Sequence[float]) -> Drawdown:
    high = peak = trough = 0
    for index, value in enumerate(values):
        if value >= values[high]:
            high = index
        elif value / values[high] < values[trough] / values[peak] - _FLAT:
            peak, trough = high, index
    if not trough:
        return Drawdown(0)
    recovered = next((days[index] for index in range(trough, len(days)) if values[index] >= values[peak]), None)
    return Drawdown((values[trough] / values[peak] - 1) * 100, days[peak], days[trough], recovered)


def _returns(values: Sequence[float]) -> list[float]:
    return [after / before - 1 for before, after in pairwise(values)]
