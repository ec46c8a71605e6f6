"""The latest prices of several instruments, side by side."""

from typing import Annotated

from pydantic import Field

from finagent.errors import InputError
from finagent.language.parameters import Tickers
from finagent.market.currencies import major
from finagent.market.records import KeyStats, Quote
from finagent.market.service import Market, in_parallel
from finagent.tools import charting, formats
from finagent.tools.cards import Card, Table
from finagent.tools.charts import Chart
from finagent.tools.prices.quote import day_change, quoted_price
from finagent.tools.spec import Result, tool_spec


@tool_spec(
    group="prices",
    priority=2,
    keywords="""compare, comparison, vs, versus, side by side, against, stack up, compared, head to head, next to,
        bigger, larger, price, quote, trading at, doing, valuation, pe, p/e, market cap, dividend yield, v,
        line up, match up, alongside, measure up""",
    words="""and, between, which, which one, higher, lower, or, by, than, put, line up, each other, both, trading,
        pe ratio, p/e ratio""",
    bare=True,
    charted=charting.prices,
    examples=[
        "Compare Apple and Microsoft",
        "KO vs PEP",
        "Show Ford, Toyota and Tesla side by side",
        "Which is bigger by market cap, Amazon or Walmart?",
        "Is Visa or Mastercard cheaper on P/E?",
        "prices of NVDA, AMD and INTC",
        "How does Infosys stack up against Wipro on valuation?",
        "Who is having the better day, Netflix or Disney?",
        "Which has the higher dividend yield, Verizon or Pfizer?",
        "Put Barclays next to HSBC",
        "Is Chevron more expensive than Exxon?",
        "quick check on my watchlist: Meta, Uber, Nike",
        "Line up Pfizer, Merck and Novartis",
        "Which of them is the largest, and which is cheapest?",
    ],
)
def compare_stocks(market: Market, tickers: Annotated[Tickers, Field(min_length=2)]) -> Result:
    """Compare today's price and valuation of two or more stocks side by side."""
    names = list(dict.fromkeys(tickers))
    replies = in_parallel(
        lambda job: job[0](job[1]), [(get, name) for get in (market.quote, market.stats) for name in names]
    )
    found: dict[str, tuple[Quote, KeyStats | None]] = {}
    missing = {}
    for name, quote, stats in zip(names, replies, replies[len(names) :], strict=False):
        if isinstance(quote, Quote):
            found[quote.listing.symbol] = (quote, stats if isinstance(stats, KeyStats) else None)
        else:
            missing[name] = str(quote)
    if not found:
        raise InputError(" ".join(dict.fromkeys(missing.values())))
    rows = [
        [
            quote.listing.label,
            quoted_price(quote),
            day_change(quote),
            formats.compact(stats.market_cap, stats.market_cap_currency) if stats else formats.UNKNOWN,
            formats.number(stats.pe_ratio if stats else None),
            formats.percent(stats.dividend_yield_pct if stats else None),
        ]
        for quote, stats in found.values()
    ]
    notes = [f"{name} is missing. {reason}" for name, reason in missing.items()]
    if len({major(quote.currency) for quote, _ in found.values()} - {"points", "%"}) > 1:
        notes.append("The currencies differ, so prices and market caps cannot be compared directly.")
    table = Table(columns=["Listing", "Price", "Day change", "Market cap", "P/E", "Dividend yield"], rows=rows)
    comparable = [quote for quote, _ in found.values() if quote.currency != "%" and not quote.last_traded]
    chart = Chart.bars("Day change", "%", {quote.listing.symbol: quote.change_pct for quote in comparable}, signed=True)
    return Result(
        {"stocks": [{"quote": quote, "stats": stats} for quote, stats in found.values()], "missing": missing},
        [Card(title="Comparison", table=table, chart=chart, notes=notes)],
        [record for pair in found.values() for record in pair if record],
    )
