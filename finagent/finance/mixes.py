"""Several instruments held together at given weights: what they would have become, and how they move."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from dateutil.relativedelta import relativedelta

from finagent.finance.returns import Array


@dataclass(frozen=True)
class Simulation:
    values: Array
    growth: Array
    """Time-weighted, from 1."""
    paid_in: Array
    paid_by_holding: Array
    """Net of what rebalancing took out."""
    final_by_holding: Array
    rebalancings: int


@dataclass(frozen=True)
class Comovement:
    growth: Array
    """Of the mix, put back to its weights each day."""
    risk_shares_pct: Array
    """Each holding's part of the mix's variance. NaN when the mix does not move."""
    correlations: Array
    """NaN for a holding that does not move."""


def monthly(days: Sequence[date], first: date, amount: float) -> Array:
    """`amount` at the first close on or after `first`, and after that day of each later month."""
    paid, months = np.zeros(len(days)), 0
    while amount and (due := first + relativedelta(months=months)) <= days[-1]:
        paid[bisect_left(days, due)] += amount
        months += 1
    return paid


def simulate(days: Sequence[date], levels: Array, weights: Array, paid_in: Array, months: int | None) -> Simulation:
    """`levels` has a row of total-return prices for each holding. New money is split by the weights.

    With `months`, the weights are restored at the last close of each calendar period of that length.
    """
    units, paid = np.zeros(len(weights)), np.zeros(len(weights))
    values, growth, rebalancings = np.zeros(len(days)), np.ones(len(days)), 0
    periods = [(day.year * 12 + day.month - 1) // months if months else 0 for day in days]
    for at, prices in enumerate(levels.T):
        held = units * prices
        if at:
            growth[at] = growth[at - 1] * (held.sum() / values[at - 1] if values[at - 1] else 1)
        values[at] = held.sum() + paid_in[at]
        trades = weights * paid_in[at]
        if 0 < at < len(days) - 1 and periods[at] != periods[at + 1]:
            trades, rebalancings = weights * values[at] - held, rebalancings + 1
        units, paid = units + trades / prices, paid + trades
    return Simulation(values, growth, paid_in, paid, units * levels[:, -1], rebalancings)


def comovement(levels: Array, weights: Array) -> Comovement:
    returns = levels[:, 1:] / levels[:, :-1] - 1
    covariances = np.atleast_2d(np.cov(returns))
    spreads, parts = np.sqrt(covariances.diagonal()), weights * (covariances @ weights)
    with np.errstate(invalid="ignore", divide="ignore"):
        shares, correlations = parts / parts.sum() * 100, covariances / np.outer(spreads, spreads)
    growth = np.cumprod(np.concatenate(([1.0], 1 + weights @ returns)), dtype=np.float64)
    return Comovement(growth, shares, correlations.clip(-1, 1))
