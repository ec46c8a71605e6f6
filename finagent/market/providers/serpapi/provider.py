"""What to ask SerpApi for, spending as few searches as possible."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from finagent.errors import NoData, UnknownSymbol, Unsupported
from finagent.fetching.fetcher import LIFETIMES, DataKind, Reply
from finagent.market import symbols
from finagent.market.providers.base import Provider
from finagent.market.providers.serpapi import client, company, history, listings, quotes, values
from finagent.market.providers.serpapi.quotes import Page
from finagent.market.providers.serpapi.values import Json
from finagent.market.records import (
    Board,
    Frequency,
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
from finagent.market.spans import MINUTES, Span, Window, today

T = TypeVar("T")

DAY = 24 * client.HOUR
MOVED_LIFETIME = 30 * DAY
MOVER_TITLES: dict[MoverCategory, str] = {
    "gainers": "Top gainers",
    "losers": "Top losers",
    "most-active": "Most active",
    "climate-leaders": "Climate leaders",
}


class SerpApi(Provider):
    name = "serpapi"
    title = "SerpApi"
    metered = True
    full_history = False

    def check(self) -> str:
        # The account echoes the key and an e-mail address, so it bypasses the cache.
        account = client.request(self.settings, {}, "/account.json")
        left = values.number(account.get("total_searches_left", account.get("plan_searches_left")))
        if left is not None and left <= 0:
            raise client.out_of_searches()
        self.fetcher.resume()
        plan = values.text(account.get("plan_name")) or "Unnamed plan"
        return f"{plan}, searches left unknown" if left is None else f"{plan}, {left:,.0f} searches left"

    def quote(self, listing: Listing) -> Quote:
        return quotes.quote(self._page(listing, "quote"))

    def stats(self, listing: Listing) -> KeyStats:
        return self._section(listing, "stats", company.stats)

    def statement(self, listing: Listing, statement: StatementName, frequency: Frequency) -> Statement:
        if listing.kind != "stock":
            raise NoData(f"{listing.label} is not a company, so it has no financial statements. Ask for its price.")
        return self._section(listing, "statements", lambda page: company.statement(page, statement, frequency))

    def news(self, listing: Listing) -> News:
        return self._section(listing, "news", company.news)

    def history(self, listing: Listing, span: Span) -> History:
        if span.interval in MINUTES:
            raise self._lacks("intraday bars")
        window = history.window_for(span, today())
        page = self._graph(listing, window)
        if page is None:
            raise NoData(f"SerpApi sent no price history of {listing.label} for {span}. Try again, or another period.")
        return history.history(page, span)

    def search(self, text: str) -> Matches:
        query = values.text(text)[:100]
        if not query:
            raise NoData("There is nothing to search for. Give a name or a ticker.")
        parameters = {"engine": "google_finance", "q": query}
        reply = self._get(
            f"search/{query.upper()}", "reference", parameters, lambda data: bool(listings.suggested(data))
        )
        found = tuple(listings.suggested(reply.data))
        return Matches(listings=found, as_of=values.searched_at(reply), **reply.provenance)

    def overview(self) -> Board:
        def has_rows(data: Json) -> bool:
            return any(map(values.items, [*values.section(data, "markets").values(), data.get("market_trends")]))

        reply = self._get("markets", "quote", {"engine": "google_finance_markets", "trend": "indexes"}, has_rows)
        found = tuple(quotes.overview(reply))
        if not found:
            raise NoData("SerpApi sent no market overview. Try again in a minute, or ask for an index by name.")
        missing = quotes.missing_regions(reply.data)
        notes = (f"The source sent no quotes for {', '.join(missing)}.",) if missing else ()
        return Board(title="World markets", quotes=found, notes=notes, as_of=found[0].as_of, **reply.provenance)

    def movers(self, category: MoverCategory, country: str) -> Board:
        from babel import Locale

        withdrawn = Unsupported(
            "SerpApi no longer lists market movers: Google Finance withdrew them in 2026. "
            "Yahoo lists gainers, losers and the most active; keep it in market.providers."
        )
        if self.fetcher.recall("no movers"):
            raise withdrawn
        parameters = {"engine": "google_finance_markets", "trend": category, "gl": country.lower()}
        found: list[Quote] = []
        with suppress(client.BadRequest):
            reply = self._get(f"{category}/{country}", "quote", parameters, lambda data: "market_trends" in data)
            found = quotes.movers(reply, category)
        if not found:
            self.fetcher.remember("no movers", True, DAY)
            raise withdrawn
        market = Locale("en").territories.get(country, country)
        local = tuple(quote for quote in found if quote.listing.country in (country, None))
        if not local:
            raise NoData(f"SerpApi sent another market's movers instead of those of {market}. Ask for its index.")
        title = f"{MOVER_TITLES[category]}: {market}"
        return Board(title=title, quotes=local, as_of=local[0].as_of, **reply.provenance)

    def _section(self, listing: Listing, kind: DataKind, parse: Callable[[Page], T]) -> T:
        page = self._page(listing, kind)
        try:
            return parse(page)
        except NoData:
            if not page.reply.provenance["cached"]:
                raise
        # Sections go missing now and then, so a page that lacks one is believed only as long as its price.
        return parse(self._page(listing, "quote"))

    def _page(self, asked: Listing, kind: DataKind) -> Page:
        """The page without a window, which alone has statistics, statements and news."""
        listing = self._current(asked)
        reply = self._finance(listing, kind)
        if page := _page_of(reply, listing, asked):
            return page
        offered = listings.suggested(reply.data)
        if not offered and listing.country == "US" and listing.kind in ("stock", "etf") and listings.is_known(listing):
            # An old exchange may get no suggestions where the bare ticker does.
            offered = list(self.search(listing.ticker).listings)
        if moved := listings.successor(listing, offered, self.settings.market.home):
            page = _page_of(self._finance(moved, kind), moved, asked)
        if page:
            self.fetcher.remember(f"moved/{asked.symbol}", page.listing.symbol, MOVED_LIFETIME)
            return page
        if listing != asked:
            self.fetcher.remember(f"moved/{asked.symbol}", None, 0)
        if others := [other.label for other in offered if other.symbol != listing.symbol]:
            raise UnknownSymbol(f"SerpApi has no quote for {asked.symbol}. Did you mean {' or '.join(others[:5])}?")
        if listings.is_known(asked):
            raise NoData(f"SerpApi sent nothing for {asked.label}, as it sometimes does. Try again in a minute.")
        raise UnknownSymbol(
            f"SerpApi found nothing for {asked.symbol}. Check the spelling, or give the exchange too, as in TCS:NSE."
        )

    def _graph(self, asked: Listing, window: Window | None) -> Page | None:
        """A page with a graph, after one more try if the first has none."""
        kind: DataKind = "history" if window else "quote"
        retried = f"retried/{self._current(asked).symbol}/{window}"
        if not self.fetcher.recall(retried):
            with suppress(NoData):
                page = self._windowed(asked, window) if window else self._page(asked, kind)
                if page and history.ticks(page.data):
                    return page
        listing = self._current(asked)
        page = _page_of(self._finance(listing, kind, window, again=True), listing, asked)
        if page is None or not history.ticks(page.data):
            return None
        if not page.reply.provenance["cached"]:
            self.fetcher.remember(retried, True, LIFETIMES[kind])
        return page

    def _windowed(self, asked: Listing, window: Window) -> Page | None:
        listing = self._current(asked)
        reply = self._finance(listing, "history", window)
        if page := _page_of(reply, listing, asked):
            return page
        offered = listings.successor(listing, listings.suggested(reply.data), self.settings.market.home)
        if offered and (page := _page_of(self._finance(offered, "history", window), offered, asked)):
            self.fetcher.remember(f"moved/{asked.symbol}", page.listing.symbol, MOVED_LIFETIME)
            return page
        # Without suggestions, only the plain page tells an unknown or moved symbol from one without history.
        self._page(asked, "reference")
        moved = self._current(asked)
        return None if moved == listing else _page_of(self._finance(moved, "history", window), moved, asked)

    def _current(self, listing: Listing) -> Listing:
        """`listing` on the exchange where it was last found."""
        if listing.kind == "yield" or not symbols.on_google(listing):
            raise Unsupported(f"SerpApi does not cover {listing.label}. Yahoo may; keep it in market.providers.")
        moved = self.fetcher.recall(f"moved/{listing.symbol}")
        return symbols.from_google(moved, listing.name) if moved else listing

    def _finance(self, listing: Listing, kind: DataKind, window: Window | None = None, *, again: bool = False) -> Reply:
        def complete(data: Json) -> bool:
            needs_graph = window or again
            return bool(listings.answered(data, listing) and (not needs_graph or history.ticks(data)))

        parameters = {"engine": "google_finance", "q": listing.symbol} | ({"window": window} if window else {})
        key = f"{'again' if again else 'page'}/{listing.symbol}/{window or ''}"
        return self._get(key, kind, parameters, complete, no_cache=again)

    def _get(
        self, key: str, kind: DataKind, parameters: Json, complete: Callable[[Json], bool], *, no_cache: bool = False
    ) -> Reply:
        def load() -> Json:
            # SerpApi repeats a reply for an hour, a falsely empty one too, unless told not to.
            renew = no_cache or self.fetcher.mode == "fresh" or self.fetcher.recall(f"empty/{key}")
            data = client.request(self.settings, parameters | {"hl": "en"} | ({"no_cache": "true"} if renew else {}))
            if renew or "error" in data:
                self.fetcher.remember(f"empty/{key}", "error" in data, client.HOUR)
            return data

        return self.fetcher.get(key, kind, load, complete)


def _page_of(reply: Reply, requested: Listing, asked: Listing) -> Page | None:
    found = listings.answered(reply.data, requested)
    if found is None:
        return None
    page = Page(reply, found)
    if asked.exchange and found.exchange != asked.exchange:
        return replace(page, notes=(f"The source lists {asked.ticker} on {found.exchange}, not {asked.exchange}.",))
    return page
