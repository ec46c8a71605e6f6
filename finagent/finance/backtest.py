"""What a lump sum, a monthly amount or both would have become."""

from bisect import bisect_left
from dataclasses import dataclass
from datetime import date
from itertools import count, takewhile

from dateutil.relativedelta import relativedelta

from finagent.errors import InputError
from finagent.finance import checks
from finagent.finance.cashflows import money_weighted_pct
from finagent.finance.prices import Prices, gap_in, years_to_annualise

MAX_DAYS_TO_FIRST_CLOSE = 7
"""A first close later than this is no weekend or holiday: the history itself starts late."""


@dataclass(frozen=True)
class Backtest:
    start: date
    end: date
    started_late: bool
    monthly_purchases: int
    invested: float
    final_value: float
    gain: float
    total_return_pct: float
    annual_return_pct: float | None
    """Money-weighted, and None under a year."""
    dividends_reinvested: float
    shares: float
    values: tuple[float, ...]
    """At each close."""


def check_amounts(amount: float, monthly_amount: float) -> None:
    checks.not_negative("amount", amount)
    checks.not_negative("monthly amount", monthly_amount)
    checks.positive("amount or the monthly amount", amount + monthly_amount)


def backtest(prices: Prices, start: date, amount: float = 0, monthly_amount: float = 0) -> Backtest:
    """Buy fractional shares at the first close of `prices`, then at the first close on or after that day each month.

    `start` is the day asked for, which sets the day of the month. Amounts are in the unit of the prices.
    """
    check_amounts(amount, monthly_amount)
    days, growth = prices.days, prices.growth()
    late = (days[0] - start).days > MAX_DAYS_TO_FIRST_CLOSE
    purchases = [0.0] * len(days)
    purchases[0] = amount
    due: list[date] = []
    if monthly_amount:
        if gap := gap_in(days):
            raise InputError(f"Monthly purchases cannot be priced, as {gap}. Try a lump sum, or a later start.")
        first = days[0] if late else start
        due = list(takewhile(lambda day: day <= days[-1], (first + relativedelta(months=n) for n in count())))
        for day in due:
            purchases[bisect_left(days, day)] += monthly_amount

    shares = dividends = 0.0
    values = []
    for close, dividend, purchase in zip(prices.closes, prices.dividends, purchases, strict=True):
        dividends += shares * dividend
        shares += (shares * dividend + purchase) / close
        values.append(shares * close)

    invested, final = amount + monthly_amount * len(due), checks.result(values[-1])
    annual = None
    if years := years_to_annualise(days[0], days[-1]):
        if monthly_amount:
            bought = {day: -purchase for day, purchase in zip(days, purchases, strict=True) if purchase}
            annual = money_weighted_pct([*bought.values(), final], [*bought, days[-1]])
        else:
            annual = (growth[-1] ** (1 / years) - 1) * 100
    return Backtest(
        start=days[0],
        end=days[-1],
        started_late=late,
        monthly_purchases=len(due),
        invested=invested,
        final_value=final,
        gain=final - invested,
        total_return_pct=(final / invested - 1) * 100,
        annual_return_pct=annual,
        dividends_reinvested=dividends,
        shares=shares,
        values=tuple(values),
    )
