"""The market data that a valuation needs, fetched side by side, from a source without a quota where there is one."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from typing import TypeVar

from finagent.errors import FinagentError, MarketError, NoData, ProviderDown
from finagent.market import spans, symbols
from finagent.market.currencies import major
from finagent.market.records import History, Listing, Quote, Record
from finagent.market.service import Market, in_parallel
from finagent.market.spans import Span
from finagent.market.symbols.directory import ISIN
from finagent.portfolio.instruments import is_quotable
from finagent.portfolio.splits import close_on

R = TypeVar("R", bound=Record)


class Prices:
    def __init__(self, market: Market, base: str) -> None:
        self.base = base
        self.quotes: dict[str, Quote] = {}
        self.failures: dict[str, str] = {}
        self.histories: dict[str, History] = {}
        self.rates: dict[str, Quote] = {}
        self.at_todays_rate: set[str] = set()
        """Currencies whose past amounts had to be converted at today's rate."""
        self.past_rates: dict[str, History] = {}
        self._market, settings = market, market.settings
        free = tuple(name for name in settings.providers if name != "serpapi")
        self._free: Market | None = market if free == settings.providers else None
        if free and self._free is None:
            self._free = Market(
                settings.model_copy(update={"market": settings.market.model_copy(update={"providers": free})})
            )

    @property
    def last_session(self) -> date | None:
        """The day on which all the quotes stopped, as in a long holiday. None if any is current, or they differ."""
        days = {quote.last_traded for quote in self.quotes.values()}
        return days.pop() if len(days) == 1 else None

    def fetch_histories(self, since: Mapping[str, date], isins: Mapping[str, str]) -> None:
        """For their splits, which SerpApi does not list."""
        if (free := self._free) is None:
            return

        def fetch(symbol: str) -> History:
            return free.history(listing_held(free, symbol, isins), _span(since[symbol]), full=True)

        for symbol, found in zip(since, in_parallel(fetch, since), strict=True):
            if isinstance(found, History) and found.splits is not None:
                self.histories[symbol] = found

    def fetch_quotes(self, wanted: set[str], isins: Mapping[str, str]) -> None:
        def fetch(symbol: str) -> Quote:
            quote = self.ask(lambda market: market.quote(listing_held(market, symbol, isins)))
            if quote.currency in ("points", "%") or quote.price <= 0:
                raise NoData(f"{quote.listing.label} has no price in money.")
            return quote

        for symbol, found in zip(names := sorted(wanted), in_parallel(fetch, names), strict=True):
            if isinstance(found, FinagentError):
                self.failures[symbol] = str(found)
            else:
                self.quotes[symbol] = found

    def fetch_rates(self, since: Mapping[str, date | None]) -> None:
        """Today's rate of each currency, and its past rates from the day given."""

        def fetch(currency: str) -> None:
            self.rates[currency] = self.ask(lambda market: market.rate(currency, self.base))
            if (first := since[currency]) and first < spans.today():
                with suppress(MarketError):
                    pair = symbols.pair(currency, self.base)
                    self.past_rates[currency] = self.ask(lambda market: market.history(pair, _span(first), full=True))

        in_parallel(fetch, since.keys() - {self.base})

    def convert(self, amount: Decimal, currency: str, day: date | None = None) -> Decimal | None:
        """In the base currency, at the rate of `day` or else today's. None when there is no rate."""
        if currency == self.base or not amount:
            return amount
        if currency not in self.rates:
            return None
        rate = close_on(self.past_rates[currency], day) if day and currency in self.past_rates else None
        if rate is None and day and day < spans.today():
            self.at_todays_rate.add(currency)
        return amount * Decimal(str(rate or self.rates[currency].price))

    def rate_today(self, currency: str) -> float:
        """For a currency that cannot be left out. It is fetched if need be."""
        if currency != self.base and currency not in self.rates:
            self.rates[currency] = self.ask(lambda market: market.rate(currency, self.base))
        return 1 if currency == self.base else self.rates[currency].price

    def ask(self, call: Callable[[Market], R]) -> R:
        """Of the sources without a quota, and of the others only if those are down."""
        if self._free is None or self._free is self._market:
            return call(self._market)
        with suppress(ProviderDown):
            if not (found := call(self._free)).stale:
                return found
        return call(self._market)


def unit_price(quote: Quote, price: float) -> tuple[Decimal, str]:
    currency = major(quote.currency)
    return Decimal(str(price)) / (1 if currency == quote.currency else 100), currency


def listing_held(market: Market, symbol: str, isins: Mapping[str, str]) -> Listing:
    if not is_quotable(symbol):
        raise NoData("It has no ticker. If it is listed, give its symbol with `finagent portfolio rename`.")
    if ":" in symbol:
        return symbols.from_google(symbol)
    isin = isins.get(symbol, "")
    # A source takes a bare ticker for an American one, which a foreign ISIN says it may not be.
    if ISIN.fullmatch(symbol) or (isin and not isin.startswith("US")):
        hits = market.search(isin or symbol).listings
        if same := [hit for hit in hits if hit.ticker == symbol]:
            return same[0]
        if hits or ISIN.fullmatch(symbol):
            return market.resolve(isin or symbol)
    return symbols.from_yahoo(symbol)


def _span(first: date) -> Span:
    # A week's margin gives a trade on a holiday a price before it.
    return Span(start=first - timedelta(days=7), end=spans.today())
