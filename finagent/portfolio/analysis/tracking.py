"""One holding's shares, trades and payments as money on each day of a period, or the reason why they cannot be."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from datetime import date

import numpy as np

from finagent.finance.returns import Array
from finagent.market.records import History
from finagent.portfolio.analysis.daily import Daily
from finagent.portfolio.analysis.trails import Trail
from finagent.portfolio.doubts import FAR_FROM_CLOSE

INCOME = frozenset({"dividend", "interest", "tax"})
# A dividend is paid up to about this long after the day on which the shares had to be held.
_PAID_WITHIN_DAYS = 90
_DUST = 1e-7

NO_PRICES = "no prices for all the days held"
NO_RATES = "no past exchange rates"
SHORT = "sold short, and a return on borrowed shares has no base"
UNTRACED = "the files do not show where all the shares came from or went"
ONLY_LISTED = "known only from a later list of positions, so import that account's transactions"
FAR_OFF = "traded at twice or half the day's close, so the instrument, currency or a split may be wrong"


@dataclass(frozen=True)
class Track:
    """A row of `finance.returns.Tracks`."""

    values: Array
    carried: Array
    bought: Array
    sold: Array
    income: Array
    other: Array
    dividends_due: float
    """What the source says that the shares earned, before tax."""


def track(trail: Trail, history: History | None, daily: Daily, *, check_prices: bool) -> Track | str | None:
    """None for a holding that played no part in the period."""
    days = daily.days
    if (trail.listed_on or trail.assumed_since or date.min) >= days[-1]:
        return ONLY_LISTED
    moves = [move for move in trail.moves if move.day <= days[-1]]
    places = [bisect_left(days, move.day) for move in moves]
    shares = np.zeros(len(days))
    for move, at in zip(moves, places, strict=True):
        shares[at] += move.shares
    shares = shares.cumsum()
    shares[abs(shares) < _DUST] = 0
    if not (shares.any() or any(places)):
        is_paid = any(days[0] < entry.day <= days[-1] and entry.action in INCOME for entry in trail.payments)
        is_hidden = trail.unknown_until > days[0] and (is_paid or trail.unknown_until != date.max)
        return UNTRACED if is_hidden else None
    if history is None:
        return NO_PRICES
    if trail.unknown_until > days[0]:
        return UNTRACED
    if shares.min() < 0:
        return SHORT

    closes, before = daily.closes(history), np.concatenate((shares[:1], shares[:-1]))
    values, carried = np.where(shares, shares * closes, 0), np.where(before, before * closes, 0)
    bought, sold, income, other = np.zeros((4, len(days)))
    for move, at in zip(moves, places, strict=True):
        if not (at and move.shares):
            continue
        worth = move.shares * closes[at]
        paid = worth if move.amount is None else move.amount and -move.amount * daily.rates(move.currency)[at]
        # A fee can be most of what a sliver of a share costs, so the gap must also matter to the holding.
        matters = abs(paid - worth) > max(values[at], carried[at]) / 20
        if check_prices and paid and matters and not 1 / FAR_FROM_CLOSE < paid / worth < FAR_FROM_CLOSE:
            return FAR_OFF
        if move.shares > 0:
            bought[at] += paid
        else:
            sold[at] -= paid
    for entry in trail.payments:
        if days[0] < entry.day <= days[-1]:
            at = bisect_left(days, entry.day)
            amount = float(entry.amount or 0) * daily.rates(entry.currency)[at]
            (income if entry.action in INCOME else other)[_earned_on(at, before, daily)] += amount
    if np.isnan(values + carried + bought + sold + income + other).any():
        has_prices = not np.isnan(daily.own_closes(history)[(shares + before + bought + sold) != 0]).any()
        return NO_RATES if has_prices else NO_PRICES
    return Track(values, carried, bought, sold, income, other, _dividends_due(history, carried, daily))


def _earned_on(at: int, before: Array, daily: Daily) -> int:
    """A payment that follows the sale of most of the shares goes to the day of that sale.

    On its own day it would be a huge return on whatever little was left.
    """
    first = max(1, bisect_right(daily.days, date.fromordinal(daily.days[at].toordinal() - _PAID_WITHIN_DAYS)))
    larger = np.flatnonzero(before[first:at] > 2 * before[at])
    return first + int(larger[-1]) if larger.size else at


def _dividends_due(history: History, carried: Array, daily: Daily) -> float:
    closes = daily.own_closes(history)
    inside = [event for event in history.dividends or () if daily.days[0] < event.day <= daily.days[-1]]
    places = ((bisect_left(daily.days, event.day), event.value) for event in inside)
    return float(sum(carried[at] * dividend / closes[at] for at, dividend in places if carried[at]))
