"""Today's price of one instrument, or of several side by side."""

from typing import Annotated

from pydantic import Field

from finagent.errors import InputError
from finagent.language.parameters import Ticker, Tickers
from finagent.market.currencies import MINOR_UNITS, major, to_major
from finagent.market.records import KeyStats, Quote
from finagent.market.service import Market, in_parallel
from finagent.tools import formats
from finagent.tools.cards import Bars, Card, Table
from finagent.tools.defining import Result, finance_tool

PRICE_WORDS = """price, quote, trading, trade, traded, trading at, trade at, going for, selling for, how much is,
    how much are, how much for, cost, last price, spot, close, closed at, closing, level, doing, up, down,
    up or down, red or green, green or red, moving, move, moved, change, cmp, ltp, px, at, sitting, how is,
    how's, how did, how are, do today, performance today, performing, going at, priced, finish, holding up"""
_SHARE_PRICE_WORDS = """stand, standing, rate, nav, price check, fetching, set me back, changing hands, travelling,
    faring, getting on, showing, quoted, last trade, per share"""


def quoted_price(quote: Quote) -> str:
    return formats.price(quote.price, quote.currency, digits=formats.digits_for(quote.listing.kind))


def quote_card(quote: Quote) -> Card:
    level = quoted_price(quote)
    if quote.currency in MINOR_UNITS:
        level += f" ({formats.price(to_major(quote.price, quote.currency), major(quote.currency))})"
    digits = formats.digits_for(quote.listing.kind)
    change = formats.price(quote.change, "percentage points" if quote.currency == "%" else quote.currency, digits)
    facts = {
        "Change": f"+{change}" if quote.change and quote.change > 0 else change,
        "Previous close": formats.price(quote.previous_close, quote.currency, digits),
    }
    if extended := quote.extended:
        moved = formats.movement(extended.change_pct)
        facts[extended.session.capitalize()] = f"{formats.price(extended.price, quote.currency)}, {moved}"
    day = "" if quote.change_pct is None else " on the day"
    return Card(title=quote.listing.label, headline=f"{level}, {formats.movement(quote.change_pct)}{day}", facts=facts)


@finance_tool(
    group="prices",
    keywords=f"{PRICE_WORDS}, {_SHARE_PRICE_WORDS}",
    words="""one share, per share, a share, a single share, per ounce, an ounce, per oz, per barrel, a barrel, index,
        etf, fund, futures, percent, where, gone up, gone down, go up, go down, market price, last, real time, ticker,
        on the day, day, value, points, yield, would, session, spot price, single, 1 share""",
    bare=True,
    examples=[
        "What is Apple trading at?",
        "TSLA",
        "Reliance share price",
        "How much does one share of Nike cost right now?",
        "Is Nvidia up or down today?",
        "quote for Barclays",
        "Where did the S&P 500 close?",
        "gold price",
        "What's a barrel of crude oil going for?",
        "10-year treasury yield today",
        "How is Toyota stock doing this morning?",
        "latest NAV of SPY",
        "Did Boeing drop after hours?",
        "current level of the Nifty 50",
        "What would I pay for a single unit of VTI?",
        "Is silver still under 30?",
        "How did Airbus open, is it in the red?",
    ],
)
def get_stock_quote(market: Market, ticker: Ticker) -> Result:
    """Latest price and today's change of one stock, fund, index, commodity or yield."""
    quote = market.quote(ticker)
    return Result(quote, [quote_card(quote)], [quote])


@finance_tool(
    group="prices",
    keywords="""compare, comparison, vs, versus, side by side, against, stack up, compared, head to head, next to,
        bigger, larger, price, quote, trading at, doing, valuation, pe, p/e, market cap, dividend yield, v, comp,
        line up, match up, alongside, measure up""",
    words="and, ratio, between, which, which one, higher, lower, or, by, than, put, line up, each other, both, trading",
    bare=True,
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
            formats.percent(quote.change_pct, signed=True),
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
    bars = Bars.of("Day change", {symbol: quote.change_pct for symbol, (quote, _) in found.items()})
    return Result(
        {"stocks": [{"quote": quote, "stats": stats} for quote, stats in found.values()], "missing": missing},
        [Card(title="Comparison", table=table, bars=bars, notes=notes)],
        [record for pair in found.values() for record in pair if record],
    )
