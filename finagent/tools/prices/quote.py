"""The latest price of one instrument."""

from typing import Annotated, Literal

from pydantic import Field

from finagent.language.parameters import AnyCase, Fill, NotWith, Quoted, Unset
from finagent.market import symbols
from finagent.market.currencies import MINOR_UNITS, major, to_major
from finagent.market.records import Quote
from finagent.market.service import Market
from finagent.tools import charting, formats
from finagent.tools.cards import Card
from finagent.tools.spec import Result, tool_spec

PRICE_WORDS = """price, quote, trading, trade, traded, trading at, trade at, going for, selling for, how much is,
    how much are, how much for, cost, last price, spot, close, closed at, closing, level, doing, up, down,
    up or down, red or green, green or red, moving, move, moved, change, cmp, ltp, px, at, sitting, how is,
    how's, how did, how are, do today, performance today, performing, going at, priced, finish, holding up"""
_SHARE_PRICE_WORDS = """stand, standing, rate, nav, price check, fetching, set me back, changing hands, travelling,
    faring, getting on, showing, quoted, last trade, per share"""
DETAIL_CUES = {
    "open": "opening price, open at, opened at, open price",
    "bid_ask": "bid, ask price, bid and ask, bid ask, bid/ask, bid-ask, bid ask spread, bid-ask spread, bid/ask spread",
    "extended": """after hours, after-hours, afterhours, pre-market, premarket, pre market, post-market, post market,
        extended hours""",
}
DETAIL_NAMES = {"open": "opening price", "bid_ask": "usable bid and ask", "extended": "trade outside the session"}


def quoted_price(quote: Quote) -> str:
    return formats.price(quote.price, quote.currency, digits=formats.digits_for(quote.listing.kind))


def day_change(quote: Quote) -> str:
    """For a table. A yield moves in basis points, and an old quote's change has its date."""
    if quote.currency == "%":
        change = formats.UNKNOWN if quote.change is None else formats.basis_points(quote.change)
    else:
        change = formats.percent(quote.change_pct, signed=True)
    return f"{change} on {quote.last_traded}" if quote.last_traded and change != formats.UNKNOWN else change


def _session_facts(quote: Quote) -> dict[str, str]:
    def price(value: float | None) -> str:
        return formats.price(value, quote.currency, formats.digits_for(quote.listing.kind))

    facts = {"Open": price(quote.open), "Volume": formats.compact(quote.volume)}
    if quote.day_low and quote.day_high:
        facts["Day range"] = f"{price(quote.day_low)} to {price(quote.day_high)}"
    if quote.bid and quote.ask:
        when = " (the market is closed)" if quote.in_session is False else ""
        facts[f"Bid and ask{when}"] = f"{price(quote.bid)} and {price(quote.ask)}, {price(quote.ask - quote.bid)} apart"
    return facts


def quote_card(quote: Quote) -> Card:
    level = quoted_price(quote)
    if quote.currency in MINOR_UNITS:
        level += f" ({formats.price(to_major(quote.price, quote.currency), major(quote.currency))})"
    digits = formats.digits_for(quote.listing.kind)
    change = formats.price(quote.change, "percentage points" if quote.currency == "%" else quote.currency, digits)
    facts = {
        f"Change on {quote.last_traded}" if quote.last_traded else "Change": f"+{change}"
        if quote.change and quote.change > 0
        else change,
        "Previous close": formats.price(quote.previous_close, quote.currency, digits),
    }
    if extended := quote.extended:
        moved = formats.movement(extended.change_pct)
        facts[extended.session.capitalize()] = f"{formats.price(extended.price, quote.currency)}, {moved}"
    moved = formats.movement(quote.change_pct)
    if quote.currency == "%":
        moved = formats.movement(None) if quote.change is None else formats.basis_points(quote.change)
    if quote.last_traded:
        headline = f"{level} at its last trade, on {quote.last_traded} ({moved} then)"
    else:
        headline = f"{level}, {moved}" + ("" if quote.change_pct is None else " on the day")
    return Card(title=quote.listing.label, headline=headline, facts=facts)


# Gold, silver, platinum and palladium.
QUOTED_BY_THE_OUNCE = ("GC=F", "SI=F", "PL=F", "PA=F")


def _is_not_by_the_ounce(name: str) -> bool:
    return not any(listing.yahoo in QUOTED_BY_THE_OUNCE for listing in symbols.find(name))


@tool_spec(
    group="prices",
    priority=3,
    keywords=f"{PRICE_WORDS}, {_SHARE_PRICE_WORDS}, {', '.join(DETAIL_CUES.values())}",
    words="""one share, per share, a share, a single share, per ounce, an ounce, per oz, per barrel, a barrel, index,
        etf, fund, futures, percent, where, gone up, gone down, go up, go down, market price, last, real time, ticker,
        on the day, day, value, points, would, session, spot price, single, 1 share""",
    bare=True,
    charted=charting.prices,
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
        "What are the bid and ask on Ford?",
        "Is silver still under 30?",
        "How did Airbus open, is it in the red?",
    ],
)
def get_stock_quote(
    market: Market,
    ticker: Annotated[Quoted, NotWith("ounce, oz", when=_is_not_by_the_ounce)],
    detail: Annotated[
        Literal["open", "bid_ask", "extended"] | Unset,
        Field(description="Only if asked for"),
        AnyCase,
        Fill("choice", choices=DETAIL_CUES),
    ] = None,
) -> Result:
    """Latest price and today's change of one stock, fund, index, commodity or yield."""
    quote = market.quote(ticker, full=bool(detail))
    card = quote_card(quote)
    found = {"open": quote.open, "bid_ask": quote.bid, "extended": quote.extended}
    notes = [f"The source has no {DETAIL_NAMES[detail]} for it now."] if detail and not found[detail] else []
    facts = card.facts | _session_facts(quote)
    return Result(quote, [Card(title=card.title, headline=card.headline, facts=facts, notes=notes)], [quote])
