"""From a user's filters to a query, and from a source's rows to those that really meet them."""

from collections.abc import Sequence
from datetime import date

from finagent.errors import InputError
from finagent.fetching.records import noted
from finagent.market import currencies, rough_rates
from finagent.market.checks.quotes import LONGEST_WEEKEND_DAYS, check_stats
from finagent.market.discovery import filters
from finagent.market.discovery.filters import COMPARISONS, CRITERIA
from finagent.market.discovery.records import Filter, Query, Screen, Stock
from finagent.market.discovery.sector_names import find_sector
from finagent.market.exchanges import BY_COUNTRY
from finagent.market.records import KeyStats, Quote

# Ranked by anything but size, the top of a list is all tiny companies with freak ratios.
SMALLEST_RANKED_USD = 300_000_000
FROM_STATS = ("market_cap", "pe_ratio", "price_to_book", "dividend_yield_pct", "eps", "volume", "average_volume")


def query_of(texts: Sequence[str], country: str, sector: str | None, sort: str | None) -> Query:
    currency = BY_COUNTRY[country].currency
    wanted = [each for text in texts for each in filters.read_filters(text, currency)]
    for low in wanted:
        for high in wanted:
            if low.key == high.key and ">" in low.comparison and "<" in high.comparison and low.value > high.value:
                raise InputError(
                    f"No {CRITERIA[low.key].label} is over {low.value:g} and under {high.value:g}. Swap them."
                )
    order, ascending = filters.read_sort(sort) if sort else ("market_cap", False)
    keys = [each.key for each in wanted]
    if order != "market_cap" and "market_cap" not in keys:
        floor = rough_rates.roughly(SMALLEST_RANKED_USD, currencies.major(currency))
        wanted.append(Filter(key="market_cap", comparison=">=", value=floor))
    # A loss makes a multiple negative, which is under any limit and is not cheap.
    floored = {each.key for each in wanted if ">" in each.comparison}
    for key in dict.fromkeys([*keys, order]):
        if CRITERIA[key].lower_is_better and key not in floored:
            wanted.append(Filter(key=key, comparison=">=", value=0))
    named = find_sector(sector) if sector else None
    return Query(
        country=country,
        filters=tuple(wanted),
        sector=named,
        industry=None if named else sector,
        sort=order,
        ascending=ascending,
    )


def stock_of(quote: Quote, stats: KeyStats, **more: float | None) -> Stock:
    stats = check_stats(stats)
    values = {"price": quote.price, "change_pct": quote.change_pct} | {key: getattr(stats, key) for key in FROM_STATS}
    return Stock(listing=quote.listing, currency=quote.currency, day=quote.as_of.date(), values=values | more)


def rechecked(screen: Screen, query: Query) -> Screen:
    """A source filters and sorts on figures that can be days older than those it sends."""
    latest = max((stock.day for stock in screen.stocks), default=date.min)
    trading = [stock for stock in screen.stocks if (latest - stock.day).days <= LONGEST_WEEKEND_DAYS]
    stocks = [stock for stock in trading if all(_meets(stock, each) for each in query.filters)]
    if any(query.sort in stock.values for stock in stocks):
        stocks = [stock for stock in stocks if stock.values[query.sort] is not None]
        stocks.sort(key=lambda stock: stock.values[query.sort] or 0, reverse=not query.ascending)
    notes = []
    keys = dict.fromkeys([*(each.key for each in query.filters), query.sort])
    if unseen := [CRITERIA[key].label for key in keys if any(key not in stock.values for stock in stocks)]:
        notes.append(
            f"The source screened on {', '.join(unseen)} without sending the figures, so they are not checked."
        )
    return noted(screen.model_copy(update={"stocks": tuple(stocks)}), *notes)


def _meets(stock: Stock, wanted: Filter) -> bool:
    if wanted.key not in stock.values:
        return True
    value = stock.values[wanted.key]
    # Sources give no yield for a company that pays no dividend.
    if value is None and wanted.key == "dividend_yield_pct":
        value = 0
    return value is not None and COMPARISONS[wanted.comparison](value, wanted.value)
