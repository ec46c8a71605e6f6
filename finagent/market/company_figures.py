"""The market's figures for one company, now or at the end of a period, fetched only when a measure needs them."""

import math
from collections.abc import Callable
from datetime import date
from typing import Any, TypeVar

from finagent.errors import FinagentError
from finagent.fetching.records import Record
from finagent.finance.measures.books import Books
from finagent.finance.measures.working import Quoted
from finagent.market import currencies, spans
from finagent.market.records import History, KeyStats, Listing
from finagent.market.service import Market

R = TypeVar("R", bound=Record)
# Buybacks and dilution move a count by a few percent. The smallest common split moves it by a quarter.
SAME_SHARE = 0.18


class CompanyFigures:
    def __init__(self, market: Market, listing: Listing, books: Books, since: date | None = None) -> None:
        """`since` is the earliest day whose price may be asked for."""
        self._market, self._listing, self._books, self._since = market, listing, books, since
        self._replies: dict[str, Any] = {}

    @property
    def records(self) -> list[Record]:
        return [reply for reply in self._replies.values() if isinstance(reply, Record)]

    def figure(self, key: str, day: date | None) -> Quoted | None:
        if key == "price":
            return self._close(day) if day else self._price()
        if day or key not in ("market_cap", "pe_ratio", "forward_pe", "dividend_yield_pct", "beta"):
            return None
        stats = self._stats()
        value = getattr(stats, key)
        return None if value is None else Quoted(value, stats.market_cap_currency if key == "market_cap" else None)

    def is_reported_share(self) -> bool:
        stats = self._stats()
        listed = stats.market_cap / self._price().value if stats.market_cap else stats.shares_outstanding
        counted = self._counted_shares()
        return not (listed and counted) or math.isclose(listed, counted, rel_tol=SAME_SHARE)

    def _counted_shares(self) -> float | None:
        """The shares that the latest earnings per share are of."""
        for period in (*self._books.quarters[:2], *self._books.years[:1]):
            values = {key: line.value for key, line in period.lines.items()}
            if "diluted_shares" in values:
                return values["diluted_shares"]
            if "net_income" in values and abs(values.get("eps", 0)) >= 0.1:
                return abs(values["net_income"] / values["eps"])
        return None

    def _price(self) -> Quoted:
        quote = self._once("quote", lambda: self._market.quote(self._listing))
        return Quoted(currencies.to_major(quote.price, quote.currency), currencies.major(quote.currency))

    def _close(self, day: date) -> Quoted | None:
        span = spans.Span.of("MAX", min(self._since or day, day) - spans.LONGEST_CLOSURE, None)
        history: History = self._once("history", lambda: self._market.history(self._listing, span))
        point = next((point for point in reversed(history.points) if point.day <= day), None)
        if point is None or day - point.day > spans.LONGEST_CLOSURE:
            return None
        return Quoted(currencies.to_major(point.price, history.currency), currencies.major(history.currency))

    def _stats(self) -> KeyStats:
        return self._once("stats", lambda: self._market.stats(self._listing))

    def _once(self, name: str, fetch: Callable[[], R]) -> R:
        """A failure is kept too, or each measure would wait for it again."""
        if name not in self._replies:
            try:
                self._replies[name] = fetch()
            except FinagentError as error:
                self._replies[name] = error
        reply: R | FinagentError = self._replies[name]
        if isinstance(reply, FinagentError):
            raise reply
        return reply
