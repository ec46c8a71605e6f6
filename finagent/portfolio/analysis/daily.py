"""Prices and exchange rates on one list of days. What is unknown on a day is NaN."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from finagent.finance.prices import MAX_GAP_DAYS, Prices
from finagent.finance.returns import Array
from finagent.market.currencies import major, to_major
from finagent.market.records import History
from finagent.market.spans import DAY, Span
from finagent.portfolio import prices as market_prices

# Shares from an offering are booked a day or a weekend before their first close.
_DAYS_BEFORE_LISTING = 4
_INDEXES_WITH_DIVIDENDS = frozenset({"^GDAXI", "^MDAXI", "^SDAXI", "^TECDAX", "^BVSP", "^SP500TR"})


@dataclass(frozen=True)
class Benchmark:
    history: History
    currency: str

    @property
    def has_income(self) -> bool:
        """Whether its return with income is known."""
        if self.history.listing.kind == "index":
            return self.history.listing.yahoo in _INDEXES_WITH_DIVIDENDS
        return self.history.dividends is not None

    @property
    def has_price(self) -> bool:
        """Whether its return without income is known."""
        return self.history.listing.yahoo not in _INDEXES_WITH_DIVIDENDS


class Daily:
    def __init__(self, days: Sequence[date], prices: market_prices.Prices) -> None:
        self.days = days
        self._numbers = _numbered(days)
        self._prices = prices
        self._rates = {prices.base: np.ones(len(days))}

    def rates(self, currency: str) -> Array:
        """To the base currency. Today's rate never stands in for a past one, as that would hide the currency's move."""
        if currency not in self._rates:
            past = self._prices.past_rates.get(currency)
            self._rates[currency] = self.own_closes(past) if past else np.full(len(self.days), np.nan)
        return self._rates[currency]

    def closes(self, history: History, currency: str = "") -> Array:
        """In the base currency. `currency` is for an index, whose points do not name one."""
        return (
            self.own_closes(history) * to_major(1, history.currency) * self.rates(currency or major(history.currency))
        )

    def total_returns(self, history: History, currency: str = "") -> Array:
        """Like `closes`, with dividends reinvested on their ex-dates."""
        own = Prices.of(
            ((point.day, point.price) for point in history.points if point.price > 0),
            ((event.day, event.value) for event in history.dividends or ()),
        )
        shares = np.cumprod(1 + np.array(own.dividends) / np.array(own.closes))
        return self._spread(own.days, shares) * self.closes(history, currency)

    def series(self, levels: Array) -> Prices:
        return Prices.of(zip(self.days, levels.tolist(), strict=True))

    def own_closes(self, history: History) -> Array:
        closes = np.array([point.price for point in history.points])
        return self._spread([point.day for point in history.points], np.where(closes > 0, closes, np.nan))

    def _spread(self, days: Sequence[date], values: Array) -> Array:
        """The latest value on each day, if it is no older than a holiday can make it."""
        known = _numbered(days)
        latest = np.maximum(np.searchsorted(known, self._numbers, side="right") - 1, 0)
        age = self._numbers - known[latest]
        return np.where((age >= -_DAYS_BEFORE_LISTING) & (age <= MAX_GAP_DAYS), values[latest], np.nan)


def trading_days(histories: Iterable[History]) -> set[date]:
    return {point.day for history in histories for point in history.points}


def opening_day(start: date, end: date) -> date:
    """The day whose close a period runs from: the one before it, if it is named, as a year or a month is."""
    return start - DAY if Span(start=start, end=end).is_named_period() else start


def between(days: Iterable[date], opening: date, end: date) -> list[date]:
    """From the last day up to `opening`, or else from the first there is."""
    days = sorted(day for day in days if day <= end)
    first = max((day for day in days if day <= opening), default=opening)
    return [day for day in days if day >= first]


def _numbered(days: Sequence[date]) -> "np.typing.NDArray[np.int64]":
    return np.array([day.toordinal() for day in days], dtype=np.int64)
