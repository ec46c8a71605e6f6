"""Finding a listing."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from finagent.errors import UnknownSymbol
from finagent.language.parameters import Fill
from finagent.market.records import Listing
from finagent.market.service import Market
from finagent.tools.cards import Card, Table
from finagent.tools.spec import Result, tool_spec


def listings_table(listings: Sequence[Listing]) -> Table:
    rows = [[item.name, item.symbol, item.yahoo, item.kind, item.currency or ""] for item in listings]
    return Table(columns=["Name", "Symbol", "Yahoo symbol", "Kind", "Currency"], rows=rows)


@tool_spec(
    group="lookup",
    keywords="""ticker, symbol, stock code, share code, scrip code, isin, listing, listed, listed under, trade under,
        search, search for""",
    words="find, look up, lookup, which, where, exchange, code, use, has, trade, whose, asset, details",
    examples=[
        "What's the ticker for Spotify?",
        "find the symbol of Tata Motors",
        "Which company has ISIN US0378331005?",
        "What does Nestle trade under?",
        "Which exchanges is Shell listed on?",
        "search for Vanguard funds",
        "stock code for Nintendo",
        "Is Lego publicly traded?",
        "What do I type into my broker to find Heineken?",
        "Which company is behind the letters KHC?",
        "Does Toyota have a US listing or ADR?",
        "Can I buy shares in IKEA, is it on the stock market at all?",
        "Identify this ISIN for me",
    ],
)
def search_symbols(
    market: Market, query: Annotated[str, Field(description="A name, symbol or ISIN"), Fill("name")]
) -> Result:
    """Find the ticker symbols and listings of a name or ISIN."""
    matches = market.search(query)
    if not matches.listings:
        raise UnknownSymbol(f"No listing was found for {query}. Check the spelling, or try a shorter name.")
    return Result(matches, [Card(title=f"Listings for {query}", table=listings_table(matches.listings[:8]))], [matches])
