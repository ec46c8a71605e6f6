"""A company's key figures."""

from typing import Annotated

from pydantic import Field

from finagent.language.parameters import Fill, Ticker
from finagent.market.records import KeyStats
from finagent.market.service import Market
from finagent.tools import charting, formats
from finagent.tools.cards import Card
from finagent.tools.spec import Result, tool_spec

SNAPSHOT_STATS = ("Market cap", "P/E", "Dividend yield", "52-week low", "52-week high")
SHORT_CUES = "short interest, short float, short ratio, days to cover, shares short, shorted, sold short"
_YEAR_RANGE = ", ".join(
    f"52 {weeks} {end}"
    for weeks in ("week", "wk", "w")
    for end in ("high", "low", "range", "high and low", "low and high", "high/low", "high low")
)


def stats_facts(stats: KeyStats) -> dict[str, str]:
    return {
        "Market cap": formats.compact(stats.market_cap, stats.market_cap_currency),
        "Enterprise value": formats.compact(stats.enterprise_value, stats.market_cap_currency),
        "P/E": formats.number(stats.pe_ratio),
        "Forward P/E": formats.number(stats.forward_pe),
        "Price to book": formats.number(stats.price_to_book),
        "EPS": formats.price(stats.eps, stats.eps_currency),
        "Dividend yield": formats.percent(stats.dividend_yield_pct),
        "Beta": formats.number(stats.beta),
        "52-week low": formats.price(stats.year_low, stats.currency),
        "52-week high": formats.price(stats.year_high, stats.currency),
        "Day low": formats.price(stats.day_low, stats.currency),
        "Day high": formats.price(stats.day_high, stats.currency),
        "Volume": formats.compact(stats.volume),
        "Average volume": formats.compact(stats.average_volume),
        "Shares outstanding": formats.compact(stats.shares_outstanding),
        "Float": formats.compact(stats.float_shares),
        "Short interest": _short_interest(stats),
    }


def _short_interest(stats: KeyStats) -> str:
    if stats.shares_short is None:
        return formats.UNKNOWN
    parts = [f"{formats.compact(stats.shares_short)} shares" + (f" on {stats.short_date}" if stats.short_date else "")]
    if stats.short_float_pct is not None:
        parts.append(f"{formats.percent(stats.short_float_pct)} of the float")
    if stats.days_to_cover is not None:
        parts.append(f"{formats.number(stats.days_to_cover)} days to cover")
    if stats.shares_short_before is not None:
        parts.append(f"{formats.compact(stats.shares_short_before)} a month before")
    return ", ".join(parts)


@tool_spec(
    group="company",
    priority=1,
    keywords=f"""{SHORT_CUES},
        key stats, stats, statistics, key statistics, key metrics, key figures, key numbers, metrics,
        market cap, mcap, mkt cap, marketcap, market capitalization, market capitalisation, market value, valuation, pe,
        p/e, price to earnings, price earnings, earnings multiple, eps, earnings per share, 52 week, 52 wk, 52w, 52wk,
        52 w, beta, volume, dividend yield, div yield, ceo, chief executive, who runs, sector, industry, employees,
        headcount, headquarters, headquartered, hq, website, shares outstanding, outstanding shares, enterprise value,
        price to book, p/b, pb, day range, day high, day low, fundamentals, year high, year low, based, how big,
        people work, staff, vital stats, shares traded, traded today, market worth, worth on the stock market,
        workforce, boss, p e, price to earnings ratio, float, {_YEAR_RANGE}, 52w high, 52w low, 52w range,
        forward pe, forward p/e""",
    words="""ratio, multiple, forward pe, forward p/e, trailing, ttm, average volume, avg volume, average daily volume,
        average trading volume, average daily trading volume, trading volume, trading at, trade at, who, how many,
        which, where, key, basic, main, financial, operate, located, trade on, trading on, work, employ, people, there,
        size, info, information""",
    charted=charting.prices,
    examples=[
        "What is Apple's market cap?",
        "Tesla P/E ratio",
        "52-week high and low for Nvidia",
        "key stats for Infosys",
        "Who is the CEO of Starbucks?",
        "How many people work at Amazon?",
        "What's Microsoft's EPS?",
        "How big a company is Shopify, what is it worth in total?",
        "average daily trading volume of AMD",
        "What sector is Palantir in and where is it based?",
        "What's the beta of Coca-Cola?",
        "How many shares does Ford have outstanding?",
        "What earnings multiple does Costco trade on?",
        "enterprise value and price to book of HSBC",
        "What does Cloudflare do, what business is it in?",
        "How heavily shorted is GameStop?",
        "Is Adobe near its yearly high?",
        "How many staff does Siemens have, and who is the boss?",
    ],
)
def get_company_key_stats(
    market: Market,
    ticker: Ticker,
    short_interest: Annotated[
        bool, Field(description="Only if asked for"), Fill("choice", choices={True: SHORT_CUES})
    ] = False,
) -> Result:
    """Market cap, P/E, EPS, dividend yield, 52-week range, beta, volume, short interest and profile of a company."""
    stats = market.stats(ticker, full=short_interest)
    facts = stats_facts(stats) | {label[:40]: text[:80] for label, text in stats.profile.items()}
    # Named, so that a figure which was asked for and is absent is not taken for an oversight.
    expected = list(SNAPSHOT_STATS)
    if short_interest:
        expected.append("Short interest")
    if stats.eps is not None and stats.eps < 0 and "P/E" in expected:
        expected.remove("P/E")  # the record's own note says why it has none
    absent = [label for label in expected if facts[label] == formats.UNKNOWN]
    notes = [f"The source gives no {', '.join(absent)}."] if absent else []
    return Result(stats, [Card(title=f"{stats.listing.label} key stats", facts=facts, notes=notes)], [stats])
