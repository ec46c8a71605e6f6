"""The one door to market data: names in, typed records out, whichever provider answers."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import ClassVar

from finagent.errors import InputError, MarketError, NoData, UnknownSymbol
from finagent.fetching.parallel import in_parallel
from finagent.fetching.records import R, noted
from finagent.market import boards, places, rates, resolving, spans, symbols
from finagent.market.discovery.records import Calendar, CalendarKind, Query, Screen, SectorReturn
from finagent.market.failover import Failover
from finagent.market.options.records import Chain
from finagent.market.ownership_records import Holders, Trades
from finagent.market.providers.base import Provider
from finagent.market.records import (
    Analysts,
    Board,
    Dates,
    Frequency,
    Fund,
    Headlines,
    History,
    KeyStats,
    Kind,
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

__all__ = ["Market", "in_parallel"]

# A gap this wide between a cached history and a newer quote may be a split. The smallest common one is 5 for 4.
SPLIT_GAP = 1.2
COINS: tuple[Kind, ...] = ("crypto",)


class Market:
    """Cheap to build and safe to share between threads. It raises only `FinagentError`s."""

    titles: ClassVar[dict[str, str]] = {
        "serpapi": "Google Finance via SerpApi",
        "yahoo": "Yahoo Finance",
        "directory": "finagent's directory of listings",
        "exchange-calendars": "The exchange's calendar",
        "definition": "By definition",
        "convention": "Market convention",
    }

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.sample = "sample" in settings.providers
        self._sources = Failover(settings)

    def resolve(self, what: str | Listing, kinds: Collection[Kind] | None = None) -> Listing:
        """The one listing that a name or symbol stands for. An ambiguous name raises with its candidates."""
        if isinstance(what, Listing):
            return what
        return resolving.resolve(what, kinds, self.settings.market.home, lambda text: self._search(text).listings)

    def quote(self, what: str | Listing, *, full: bool = False) -> Quote:
        """`full` prefers a provider with the open, the bid and the ask."""
        return self._about(what, lambda provider, listing: provider.quote(listing), self._preferring(full))

    def stats(self, what: str | Listing, *, full: bool = False) -> KeyStats:
        """`full` prefers a provider with short interest and the next ex-dividend date."""
        return self._about(what, lambda provider, listing: provider.stats(listing), self._preferring(full))

    def news(self, what: str | Listing) -> News:
        return self._about(what, lambda provider, listing: provider.news(listing))

    def analysts(self, what: str | Listing) -> Analysts:
        return self._about(what, lambda provider, listing: provider.analysts(listing))

    def dates(self, what: str | Listing) -> Dates:
        """The next earnings and ex-dividend dates, for less than `analysts` and `stats` cost together."""
        return self._about(what, lambda provider, listing: provider.dates(listing))

    def holders(self, what: str | Listing) -> Holders:
        return self._about(what, lambda provider, listing: provider.holders(listing))

    def insiders(self, what: str | Listing) -> Trades:
        return self._about(what, lambda provider, listing: provider.insiders(listing))

    def fund(self, what: str | Listing) -> Fund:
        return self._about(what, lambda provider, listing: provider.fund(listing))

    def options(self, what: str | Listing, expiry: date | None = None) -> Chain:
        """The contracts of one expiry, by default the nearest."""
        return self._about(what, lambda provider, listing: provider.options(listing, expiry))

    def statement(self, what: str | Listing, statement: StatementName, frequency: Frequency) -> Statement:
        return self._about(what, lambda provider, listing: provider.statement(listing, statement, frequency))

    def history(self, what: str | Listing, span: Span, *, full: bool = False) -> History:
        """Prices over `span`. `full` prefers a provider with daily points and dividends, as a date range does.

        It has a `previous_close` exactly when the change over `span` is to be measured from that.
        """
        history = self._history(self.resolve(what), span, full)
        starts_while_closed = span.start is not None and span.start < history.points[0].day
        if starts_while_closed or span.is_named_period(history.previous_day):
            return history
        return history.model_copy(update={"previous_close": None, "previous_day": None})

    def peers(self, what: str | Listing) -> Matches:
        listing = self.resolve(what)
        try:
            found = self._about(listing, lambda provider, listing: provider.peers(listing))
            if found.listings:
                return found
            raise NoData(f"No peers are known for {listing.label}. Name the companies to compare it with.")
        except MarketError:
            if similar := symbols.same_industry(listing):
                return self._from_directory(similar)
            raise

    def search(self, text: str) -> Matches:
        """Listings that may be what `text` names, best first. The directory answers alone when it knows the name."""
        text = resolving.tidy(text)
        exact = symbols.find(text, home=self.settings.market.home)
        near = symbols.search(text)
        if exact:
            return self._from_directory(_distinct([*exact, *near]))
        try:
            found = self._search(text)
        except MarketError as error:
            if not near:
                raise
            return noted(self._from_directory(near), f"Only the built-in directory was searched. {error}")
        return found.model_copy(update={"listings": _distinct([*found.listings, *near])})

    def board(self, place: str) -> Board:
        """The main quotes of a country, a region or a kind of market."""
        found = places.find_place(place) if len(place) <= resolving.MAX_LENGTH else None
        if found is None or not found.listings:
            raise InputError(
                f"No market is known for {place[:40]!r}. Name a country, a region (Americas, Europe, Asia), "
                "or world, crypto, currencies, futures or bonds."
            )
        return boards.board(found, self._sources)

    def movers(self, category: MoverCategory, country: str | None = None) -> Board:
        country = country or self.settings.market.home or "US"
        return self._sources.ask(lambda provider: provider.movers(category, country), self._sources.unmetered_first)

    def headlines(self, topic: str) -> Headlines:
        return self._sources.ask(lambda provider: provider.headlines(topic))

    def screen(self, query: Query) -> Screen:
        """The source's rows, still to be `screening.rechecked`."""
        return self._sources.ask(lambda provider: provider.screen(query))

    def sector(self, name: str, span: Span) -> SectorReturn:
        return self._sources.ask(lambda provider: provider.sector(name, span))

    def calendar(self, kind: CalendarKind, start: date, end: date, country: str | None) -> Calendar:
        return self._sources.ask(lambda provider: provider.calendar(kind, start, end, country))

    def rate(self, base: str, quote: str) -> Quote:
        """Units of `quote` for one of `base`, both ISO codes."""
        return rates.rate(rates.currency_code(base), rates.currency_code(quote), self.quote)

    def coin(self, symbol: str, currency: str) -> Quote:
        code = rates.currency_code(currency)
        return rates.coin(self.resolve(symbol, COINS), code, self.quote)

    def health(self) -> list[tuple[str, bool, str]]:
        """Each provider's title, whether it works, and its state or the remedy. A passed check ends a pause."""

        def check(provider: Provider) -> str:
            state = self._sources.build(provider.name, "fresh").check()
            provider.fetcher.resume()
            return state

        providers = self._sources.providers
        states = in_parallel(check, providers)
        return [(each.title, isinstance(got, str), str(got)) for each, got in zip(providers, states, strict=True)]

    def _history(self, listing: Listing, span: Span, full: bool) -> History:
        among = self._preferring(full or span.start is not None)
        history = self._about(listing, lambda provider, listing: provider.history(listing, span), among)
        if not self._may_predate_split(listing, span, history):
            return history
        with suppress(MarketError):
            renewed = [self._sources.build(provider.name, "fresh") for provider in among]
            history = self._sources.ask(lambda provider: provider.history(listing, span), renewed)
        if not history.cached:
            return history
        return noted(history, "A newer quote is far from these prices, perhaps after a split. Do not compare the two.")

    def _preferring(self, full: bool) -> list[Provider]:
        return sorted(self._sources.providers, key=lambda provider: full and not provider.full_history)

    def _about(
        self, what: str | Listing, call: Callable[[Provider, Listing], R], among: Sequence[Provider] | None = None
    ) -> R:
        listing = self.resolve(what)
        try:
            return self._sources.ask(lambda provider: call(provider, listing), among)
        except UnknownSymbol as error:
            if listing.exchange:
                raise
            unknown = str(error)
        # Yahoo knows a ticker outside the US only with its suffix. SerpApi has made its own suggestions by now.
        free = [provider for provider in self._sources.providers if not provider.metered]
        abroad = resolving.same_ticker(listing, lambda text: self._search(text, free).listings)
        if len(abroad) != 1 or listing.country:
            raise resolving.with_near_names(unknown, listing.symbol, abroad)
        return self._about(abroad[0], call, among)

    def _search(self, text: str, among: Sequence[Provider] | None = None) -> Matches:
        asked = self._sources.unmetered_first if among is None else among

        def search(provider: Provider) -> Matches:
            found = provider.search(text)
            if not found.listings and provider is not asked[0]:
                # The first provider failed, and might have known the name.
                raise NoData(f"No listing was found for {text}. Check the spelling, or give its symbol.")
            return found

        return self._sources.ask(search, asked)

    def _from_directory(self, listings: Sequence[Listing]) -> Matches:
        now = datetime.now(UTC).replace(microsecond=0)
        source = "sample" if self.sample else "directory"
        return Matches(listings=tuple(listings), source=source, as_of=now, fetched_at=now)

    def _may_predate_split(self, listing: Listing, span: Span, history: History) -> bool:
        if not history.cached or (span.end and span.end < spans.today()):
            return False
        quote = self._sources.last_known(lambda provider: provider.quote(listing))
        if quote is None or quote.fetched_at < history.fetched_at or quote.currency != history.currency:
            return False
        last = history.points[-1].price
        return last > 0 and not 1 / SPLIT_GAP < quote.price / last < SPLIT_GAP


def _distinct(listings: Sequence[Listing]) -> tuple[Listing, ...]:
    first: dict[str, Listing] = {}
    for listing in listings:
        first.setdefault(listing.yahoo, listing)
    return tuple(first.values())
