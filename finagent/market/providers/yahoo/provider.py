"""Which requests answer each question, and what to do when only some of them work."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from datetime import date
from itertools import count
from typing import Any, NoReturn

from finagent.errors import MarketError, NoData, ProviderDown, UnknownSymbol
from finagent.fetching.fetcher import Fetcher, Reply
from finagent.fetching.outages import Throttled
from finagent.market import places, symbols
from finagent.market.discovery.records import Calendar, CalendarKind, Query, Screen, SectorReturn
from finagent.market.options.records import Chain
from finagent.market.ownership_records import Holders, Trades
from finagent.market.providers.base import Provider
from finagent.market.providers.yahoo import (
    calendars,
    charts,
    financials,
    lists,
    ownership,
    screens,
    summaries,
)
from finagent.market.providers.yahoo.articles import parse_articles, parse_headlines
from finagent.market.providers.yahoo.client import Client, TimedOut
from finagent.market.providers.yahoo.fields import SECURITIES, Json, currency_code, dig, listing_of, text
from finagent.market.providers.yahoo.options import OPTION_SYMBOLS, parse_chain
from finagent.market.providers.yahoo.quotes import has_price, parse_listings, parse_quote, parse_quotes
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
from finagent.market.spans import Span, today
from finagent.settings import Settings


class Yahoo(Provider):
    name = "yahoo"
    title = "Yahoo Finance"

    def __init__(self, settings: Settings, fetcher: Fetcher) -> None:
        super().__init__(settings, fetcher)
        self._client = Client(settings.cache_folder / "yfinance", settings.market.timeout)

    def check(self) -> str:
        row = self._load_row("AAPL", last_try=True)
        if not has_price(row):
            raise ProviderDown("Yahoo Finance answers without prices. Try again later; if it lasts, upgrade yfinance.")
        return "answers with prices only, no statistics" if _is_from_chart(row) else "answers, and needs no key"

    def quote(self, listing: Listing) -> Quote:
        reply = self._row(listing)
        return parse_quote(reply.data, listing, reply.provenance)

    def stats(self, listing: Listing) -> KeyStats:
        details, notes = None, []
        if listing.kind in SECURITIES:
            with ThreadPoolExecutor(1) as pool:
                pending = pool.submit(copy_context().run, self._summary, listing, summaries.STATS_MODULES, True)
                reply = self._row(listing)
            try:
                details = pending.result()
            except MarketError:
                notes.append("Yahoo Finance answered only in part, so the profile and some statistics are missing.")
        else:
            # Other kinds have no summary, and each 404 makes yfinance redo its handshake while every thread waits.
            reply = self._row(listing)
        if not has_price(reply.data):
            raise NoData(f"Yahoo Finance has no statistics for {listing.label}. It may no longer trade.")
        provenance = reply.provenance.copy()
        provenance["cached"] &= details is None or details.provenance["cached"]
        return summaries.parse_stats(reply.data, details.data if details else {}, listing, provenance, notes)

    def history(self, listing: Listing, span: Span) -> History:
        params = charts.chart_params(span, today())
        reply = self.fetcher.get(
            f"chart/{listing.yahoo}/{params.get('range') or span}/{params['interval']}",
            "quote" if params["interval"] != "1d" or params.get("range") == "5d" else "history",
            lambda: self._client.chart(listing.yahoo, params),
            lambda chart: bool(chart.get("timestamp")),
        )
        if not reply.data:
            self._nothing(listing, "price history")
        return charts.parse_history(reply.data, listing, span, reply.provenance)

    def statement(self, listing: Listing, statement: StatementName, frequency: Frequency) -> Statement:
        if listing.kind not in SECURITIES:
            raise NoData(f"{listing.label} is not a company, so it has no financial statements.")
        reply = self.fetcher.get(
            f"statements/{listing.yahoo}/{frequency}",
            "statements",
            lambda: self._client.timeseries(listing.yahoo, frequency, financials.SERIES),
            bool,
        )
        found = financials.parse_statement(reply.data, listing, statement, frequency, reply.provenance)
        if found is None:
            advice = " Try the annual one." if frequency == "quarterly" and listing.kind == "stock" else ""
            self._nothing(listing, f"{frequency} {statement.replace('_', ' ')}", advice)
        row = self._row_if_any(listing) if _is_unnamed(listing) or not found.currency else {}
        return found.model_copy(
            update={
                "listing": listing_of(row, listing) if row else listing,
                "currency": found.currency or currency_code(row.get("financialCurrency")),
            }
        )

    def news(self, listing: Listing) -> News:
        if _is_unnamed(listing) and (row := self._row_if_any(listing)):
            listing = listing_of(row, listing)

        def load() -> list[Json]:
            try:
                if parse_articles(stories := self._client.news(listing.yahoo), listing):
                    return stories
            except ProviderDown as error:
                if _must_wait(error):
                    raise
            return list(self._client.search(listing.yahoo)["news"])

        reply = self.fetcher.get(f"news/{listing.yahoo}", "news", load, bool)
        if not (articles := parse_articles(reply.data, listing)):
            self._nothing(listing, "recent news")
        return News(**reply.provenance, as_of=reply.fetched_at, listing=listing, articles=articles)

    def search(self, text: str) -> Matches:
        key = f"search/{text.casefold()}"
        reply = self.fetcher.get(key, "reference", lambda: self._client.search(text)["quotes"], bool)
        return Matches(**reply.provenance, as_of=reply.fetched_at, listings=tuple(parse_listings(reply.data)))

    def overview(self) -> Board:
        known = (*symbols.listings(), *places.on_boards())
        wanted = {listing.yahoo: listing for listing in known if listing.kind not in SECURITIES}

        def load() -> list[Json]:
            return self._client.quotes(list(wanted))

        # Single quotes can still come from the chart endpoint when this fails.
        reply = self.fetcher.get("overview", "quote", _without_pause(load), bool)
        if not (quotes := parse_quotes(reply.data, reply.provenance, wanted)):
            raise NoData("Yahoo Finance sent no market overview. Try again later.")
        as_of = max(quote.as_of for quote in quotes)
        return Board(**reply.provenance, as_of=as_of, title="World markets", quotes=tuple(quotes))

    def movers(self, category: MoverCategory, country: str) -> Board:
        return lists.movers(self.fetcher, self._client, category, country)

    def headlines(self, topic: str) -> Headlines:
        words = topic or "stock market"
        reply = self.fetcher.get(
            f"headlines/{words.casefold()}", "news", lambda: self._client.search(words)["news"], bool
        )
        if not (articles := parse_headlines(reply.data, topic)):
            raise NoData(f"Yahoo Finance has no recent headline on {words}. Try other words, or name a company.")
        return Headlines(**reply.provenance, as_of=reply.fetched_at, topic=topic, articles=articles)

    def screen(self, query: Query) -> Screen:
        return screens.fetch_screen(self.fetcher, self._client, query)

    def sector(self, name: str, span: Span) -> SectorReturn:
        return screens.fetch_sector(self.fetcher, self._client, name, span)

    def calendar(self, kind: CalendarKind, start: date, end: date, country: str | None) -> Calendar:
        return calendars.fetch_calendar(self.fetcher, self._client, kind, start, end, country)

    def analysts(self, listing: Listing) -> Analysts:
        if listing.kind not in SECURITIES:
            raise NoData(f"{listing.label} is not a company, so it has no analyst ratings.")
        reply = self._summary(listing, summaries.ANALYST_MODULES)
        if not reply.data:
            self._nothing(listing, "analyst coverage")
        row = reply.data["price"] if dig(reply.data, "price", "currency") else self._row(listing).data
        return summaries.parse_analysts(row, reply.data, listing, reply.provenance)

    def dates(self, listing: Listing) -> Dates:
        if listing.kind not in SECURITIES or not (reply := self._summary(listing, summaries.DATE_MODULES)).data:
            raise NoData(f"Yahoo Finance has no earnings or ex-dividend dates for {listing.label}.")
        return summaries.parse_dates(reply.data, listing, reply.provenance)

    def holders(self, listing: Listing) -> Holders:
        reply = self._ownership(listing, "holders")
        return ownership.parse_holders(reply.data, listing, reply.provenance)

    def insiders(self, listing: Listing) -> Trades:
        reply = self._ownership(listing, "insider trades")
        return ownership.parse_trades(reply.data, listing, reply.provenance)

    def fund(self, listing: Listing) -> Fund:
        if listing.kind not in SECURITIES:
            raise NoData(f"{listing.label} is not a fund. Name an ETF or a mutual fund, such as SPY.")
        reply = self._summary(listing, summaries.FUND_MODULES)
        if not reply.data:
            self._nothing(listing, "holdings", " Name an ETF or a mutual fund, such as SPY.")
        return summaries.parse_fund(reply.data, listing, reply.provenance)

    def options(self, listing: Listing, expiry: date | None) -> Chain:
        symbol = OPTION_SYMBOLS.get(listing.yahoo, listing.yahoo)
        reply = self.fetcher.get(
            f"options/{symbol}/{expiry or 'nearest'}", "quote", lambda: self._client.options(symbol, expiry), bool
        )
        if not reply.data:
            self._nothing(listing, "options")
        return parse_chain(reply.data, listing, expiry, reply.provenance)

    def peers(self, listing: Listing) -> Matches:
        if listing.kind != "stock":
            raise NoData(f"{listing.label} is not a company, so it has no industry peers.")
        industry = text(dig(self._summary(listing, summaries.STATS_MODULES).data, "assetProfile", "industry"))
        if not industry:
            self._nothing(listing, "industry", " Name the companies to compare.")
        listing = listing_of(self._row_if_any(listing), listing)
        return lists.peers(self.fetcher, self._client, listing, industry)

    def _row(self, listing: Listing) -> Reply:
        """The one reply behind a listing's quote and most of its statistics."""
        tries = count()
        reply = self.fetcher.get(
            f"quote/{listing.yahoo}",
            "quote",
            lambda: self._load_row(listing.yahoo, last_try=next(tries) >= self.settings.market.retries),
            has_price,
        )
        if not reply.data:
            raise UnknownSymbol(f"Yahoo Finance does not know {listing.yahoo}. Check the spelling, or search by name.")
        return reply

    def _row_if_any(self, listing: Listing) -> Json:
        try:
            return dict(self._row(listing).data)
        except MarketError:
            return {}

    def _load_row(self, symbol: str, *, last_try: bool) -> Json:
        """Empty for an unknown symbol. The chart needs no crumb, so it often answers when quotes are refused."""
        row: Json = {}
        failure = None
        try:
            row = next((row for row in self._client.quotes([symbol]) if row.get("symbol") == symbol), {})
        except ProviderDown as error:
            if isinstance(error, TimedOut) or _must_wait(error) or (error.retry and not last_try):
                raise
            failure = error
        if has_price(row):
            return row
        try:
            chart = self._client.chart(symbol, charts.chart_params(Span("1M"), today()))
        except ProviderDown as error:
            if failure or error.retry or error.pause:
                raise
            chart = {}
        if not chart and failure and failure.retry:
            raise failure
        return charts.quote_row(chart) if chart else row

    def _summary(self, listing: Listing, modules: Sequence[str], optional: bool = False) -> Reply:
        def load() -> Json:
            return self._client.summary(listing.yahoo, modules)

        key = f"summary/{listing.yahoo}/{','.join(modules)}"
        return self.fetcher.get(key, "stats", _without_pause(load) if optional else load, bool)

    def _ownership(self, listing: Listing, what: str) -> Reply:
        if listing.kind != "stock":
            raise NoData(f"{listing.label} is not a company, so it has no list of {what}.")
        reply = self._summary(listing, ownership.MODULES)
        if not reply.data:
            self._nothing(listing, what)
        return reply

    def _nothing(self, listing: Listing, what: str, advice: str = "") -> NoReturn:
        """Most endpoints answer alike for an unknown symbol and for one without such data. The quote tells which."""
        with suppress(NoData, ProviderDown):
            listing = listing_of(self._row(listing).data, listing)
        raise NoData(f"Yahoo Finance has no {what} for {listing.label}.{advice}")


def _without_pause(load: Callable[[], Any]) -> Callable[[], Any]:
    """For a request that the answer can do without, whose failure must not shut out the others."""

    def attempt() -> Any:
        try:
            return load()
        except ProviderDown as error:
            if not _must_wait(error):
                error.pause = 0
                error.retry = error.retry and not isinstance(error, Throttled)
            raise

    return attempt


def _must_wait(error: ProviderDown) -> bool:
    return isinstance(error, Throttled) and error.seconds is not None


def _is_from_chart(row: Json) -> bool:
    return "instrumentType" in row


def _is_unnamed(listing: Listing) -> bool:
    return listing.name in (listing.symbol, listing.ticker, listing.yahoo)
