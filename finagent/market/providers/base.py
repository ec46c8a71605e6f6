"""The interface that every source of market data fills."""

from datetime import date
from typing import ClassVar

from finagent.errors import Unsupported
from finagent.fetching.fetcher import Fetcher
from finagent.market.discovery.records import Calendar, CalendarKind, Query, Screen, SectorReturn
from finagent.market.options.records import Chain
from finagent.market.ownership_records import Holders, Trades
from finagent.market.records import (
    Analysts,
    Board,
    Dates,
    Frequency,
    Fund,
    Headlines,
    History,
    KeyStats,
    Listing,
    Matches,
    MoverCategory,
    News,
    Quote,
    Statement,
    StatementName,
)
from finagent.market.spans import Span
from finagent.settings import Settings


class Provider:
    """A provider overrides what it can serve, does all I/O through its fetcher, and raises only `MarketError`s.

    Records carry the listing as the source names it. Building a provider is cheap, and it is used from many threads.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    metered: ClassVar[bool] = False
    """Requests spend a quota, so bulk look-ups go to another provider when there is one."""
    full_history: ClassVar[bool] = True
    """Histories are daily for any dates and list dividends and splits, and quotes and statistics have all details."""

    def __init__(self, settings: Settings, fetcher: Fetcher) -> None:
        self.settings = settings
        self.fetcher = fetcher

    def check(self) -> str:
        """Reach the source, past the cache and without spending quota, and describe its state in a few words."""
        raise self._lacks("health check")

    def quote(self, listing: Listing) -> Quote:
        raise self._lacks("quotes")

    def stats(self, listing: Listing) -> KeyStats:
        raise self._lacks("key statistics")

    def history(self, listing: Listing, span: Span) -> History:
        raise self._lacks("price history")

    def statement(self, listing: Listing, statement: StatementName, frequency: Frequency) -> Statement:
        raise self._lacks("financial statements")

    def news(self, listing: Listing) -> News:
        raise self._lacks("news")

    def search(self, text: str) -> Matches:
        """Listings that may be what `text` names, best first; possibly none."""
        raise self._lacks("symbol search")

    def overview(self) -> Board:
        """All the index, currency, coin and futures quotes that one request brings."""
        raise self._lacks("market overview")

    def movers(self, category: MoverCategory, country: str) -> Board:
        raise self._lacks("market movers")

    def headlines(self, topic: str) -> Headlines:
        raise self._lacks("news by topic")

    def screen(self, query: Query) -> Screen:
        raise self._lacks("stock screener")

    def sector(self, name: str, span: Span) -> SectorReturn:
        raise self._lacks("sector returns")

    def calendar(self, kind: CalendarKind, start: date, end: date, country: str | None) -> Calendar:
        raise self._lacks("calendars")

    def analysts(self, listing: Listing) -> Analysts:
        raise self._lacks("analyst ratings")

    def dates(self, listing: Listing) -> Dates:
        raise self._lacks("earnings and ex-dividend dates")

    def holders(self, listing: Listing) -> Holders:
        raise self._lacks("list of shareholders")

    def insiders(self, listing: Listing) -> Trades:
        """The trades of about the last two years."""
        raise self._lacks("insider trades")

    def fund(self, listing: Listing) -> Fund:
        raise self._lacks("fund holdings")

    def options(self, listing: Listing, expiry: date | None) -> Chain:
        raise self._lacks("options")

    def peers(self, listing: Listing) -> Matches:
        """Other companies in the same industry."""
        raise self._lacks("list of peers")

    def _lacks(self, what: str) -> Unsupported:
        return Unsupported(f"{self.title} has no {what}.")
