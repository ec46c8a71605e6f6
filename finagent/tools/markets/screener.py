"""Stocks that meet some conditions."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from finagent.language.mentions import Mention
from finagent.language.parameters import Fill, Unset
from finagent.market import places
from finagent.market.discovery import screening, sector_names
from finagent.market.discovery.filters import CRITERIA, currency_of
from finagent.market.exchanges import BY_COUNTRY
from finagent.market.service import Market
from finagent.tools import formats
from finagent.tools.cards import Card, Table
from finagent.tools.spec import Result, tool_spec

MAX_FILTERS = 40
ALWAYS_SHOWN = ("price", "market_cap", "pe_ratio", "dividend_yield_pct")
FIELD_CUES = {key: ", ".join(criterion.names) for key, criterion in CRITERIA.items()}
INDUSTRY_CUES = {
    "banks": "bank, banking",
    "semiconductors": "semiconductor, chip, chipmaker",
    "software": "software",
    "biotech": "biotech, biotechnology",
    "insurance": "insurance, insurer",
    "airlines": "airline",
    "reits": "reit",
}
SORT_CUES = {
    "market_cap": "largest, biggest, most valuable, by market cap",
    "dividend_yield_pct": """highest dividend yield, highest yield, highest yielding, by dividend yield, by yield,
        high dividend, highest dividend, high dividend yield, highest dividend paying""",
    "pe_ratio": "lowest p/e, lowest pe, lowest p/e ratio, lowest pe ratio",
    "short_float_pct": "most shorted, highest short interest",
}


def _listed(value: Any) -> Any:
    return (
        re.split(r"\s*(?:;|,(?!\d)| and (?=[a-z]))\s*", value.strip(), flags=re.I) if isinstance(value, str) else value
    )


def _is_a_share_price(figure: Mention) -> bool:
    """In "stocks under $5 billion" it is a market cap."""
    return figure.currency is not None and bool(figure.value < 1000)


def _is_plain(arguments: Mapping[str, Any]) -> bool:
    """A question must narrow or rank the stocks. Abroad, its sums may be in dollars and not in the local money."""
    filters = arguments.get("filters") or ()
    has_money = any(currency_of(key, "USD") for text in filters if (key := text.split()[0]) in CRITERIA)
    return bool(filters or arguments.get("sort")) and not (has_money and arguments.get("country") not in (None, "US"))


@tool_spec(
    group="markets",
    keywords="screen, screener, scan, filter, find, stocks, companies, shares, equities, largest, biggest",
    words="with, that, which, have, has, having, whose, where, and, list, sector, industry, trading at, top, listed",
    accepts=_is_plain,
    examples=[
        "stocks with P/E under 10",
        "Find tech companies with a market cap over 100 billion",
        "Which UK shares yield more than 5%?",
        "Screen for cheap, profitable businesses with low debt",
        "largest healthcare companies",
        "Give me some undervalued small caps with fast revenue growth",
        "highest dividend yield stocks in the energy sector",
        "List ten Indian banks with return on equity above 15%",
        "What are the most shorted stocks?",
        "I want ideas: value stocks trading below book",
        "Which semiconductor names have the best margins?",
        "filter the market for firms with sales above 50B and earnings growing 20%",
        "Which companies are worth over a trillion?",
        "Show me Japanese industrials with little debt and a net margin over 10%",
        "Suggest some high-yielding utilities",
        "What are the cheapest large caps by earnings multiple?",
        "Run a stock screener for mid caps growing faster than 25%",
        "Are there any German firms that meet these criteria?",
        "top 20 retailers by market value",
    ],
)
def screen_stocks(
    market: Market,
    filters: Annotated[
        Annotated[list[Annotated[str, Field(max_length=100)]], Field(max_length=MAX_FILTERS)] | Unset,
        Field(description='Such as "pe < 15", "market_cap > 10B", "dividend_yield > 3", "revenue_growth > 20"'),
        BeforeValidator(_listed),
        Fill("condition", choices=FIELD_CUES),
        Fill("condition", choices={"price": "stocks, shares, stocks trading, stocks priced"}, when=_is_a_share_price),
    ] = None,
    country: Annotated[str | Unset, Field(description="Default: the home market"), Fill("country")] = None,
    sector: Annotated[
        str | Unset,
        Field(description="A sector or an industry"),
        Fill("choice", choices=sector_names.CUES | INDUSTRY_CUES),
    ] = None,
    sort: Annotated[
        str | Unset,
        Field(description='A measure, with asc or desc. Default "market_cap desc"'),
        Fill("choice", choices=SORT_CUES),
    ] = None,
    limit: Annotated[int, Field(ge=1, le=50, description="1 to 50, default 10"), Fill("count")] = 10,
) -> Result:
    """Find stocks by size, valuation, yield, growth, margins, debt, sector and country."""
    code = places.country_code(country or market.settings.market.home or "US")
    query = screening.query_of(filters or (), code, sector and sector[:60], sort)
    screen = screening.rechecked(market.screen(query), query)
    stocks, currency = screen.stocks[:limit], BY_COUNTRY[code].currency
    applied = [
        f"{CRITERIA[each.key].label} {each.comparison} {_shown(each.key, each.value, currency)}"
        for each in query.filters
    ]
    wanted = dict.fromkeys([*ALWAYS_SHOWN, *(each.key for each in query.filters), query.sort])
    keys = [key for key in wanted if any(stock.values.get(key) is not None for stock in stocks)]
    rows = [[s.listing.label, *(_shown(key, s.values.get(key), s.currency) for key in keys)] for s in stocks]
    matches = f"about {screen.total:,} listings" if screen.total else str(len(screen.stocks))
    none = "none of the source's first rows meets every filter" if screen.total else "none meets every filter"
    headline = f"the first {len(stocks)} of {matches}"
    if not screen.total and len(stocks) == len(screen.stocks):
        headline = f"{len(stocks)} found"
    card = Card(
        title=", ".join(filter(None, [f"Stocks in {code}", query.sector or query.industry])),
        headline=headline if stocks else none,
        facts={
            "Filters": "; ".join(applied) or "none",
            "Order": f"{CRITERIA[query.sort].label}, {'lowest' if query.ascending else 'highest'} first",
        },
        table=Table(columns=["Listing", *(CRITERIA[key].label for key in keys)], rows=rows) if rows else None,
        notes=["Accounts are of the last twelve months, as the source works them out."] if rows else [],
    )
    found = [
        {"symbol": stock.listing.symbol, "name": stock.listing.name, "currency": stock.currency, **stock.values}
        for stock in stocks
    ]
    data = {
        "country": code,
        "sector": query.sector or query.industry,
        "filters": applied,
        "sort": query.sort,
        "total": screen.total or len(screen.stocks),
        "stocks": found,
    }
    return Result(data, [card], [screen])


def _shown(key: str, value: float | None, quoted_in: str) -> str:
    unit, currency = CRITERIA[key].unit, currency_of(key, quoted_in)
    if unit == "percent":
        return formats.percent(value)
    return formats.compact(value, currency) if unit in ("money", "count") else formats.price(value, currency)
