"""Whole markets: indexes, boards and movers."""

from typing import Annotated, Literal

from pydantic import Field

from finagent.language.parameters import AnyCase, Fill, Unset
from finagent.market.places import country_code
from finagent.market.records import Board, MoverCategory
from finagent.market.service import Market
from finagent.tools.cards import Card, Table
from finagent.tools.prices.quote import day_change, quoted_price
from finagent.tools.spec import Result, tool_spec

MOVER_CUES = {
    "gainers": """gainer, winner, riser, advancers, up the most, up most, rising the most, gaining the most,
        gained the most, rose the most, best performers, best performing, top performers, top performing, ripping,
        surging, soaring""",
    "losers": """loser, faller, decliner, down the most, down most, falling the most, fell the most, dropped the most,
        dropping the most, lost the most, loosers, worst performers, worst performing, laggards, getting hammered,
        tanking""",
    "most-active": """most active, most traded, most actively traded, most heavily traded, highest volume, most volume,
        busiest, volume leaders""",
    "climate-leaders": "climate leaders",
}


def _result(board: Board, limit: int | None = None) -> Result:
    rows = [[quote.listing.label, quoted_price(quote), day_change(quote)] for quote in board.quotes[:limit]]
    card = Card(title=board.title, table=Table(columns=["Listing", "Price", "Day change"], rows=rows))
    return Result(board, [card], [*board.quotes[:limit], board])


@tool_spec(
    group="markets",
    keywords="""index, indexes, indices, benchmarks, how are the markets, how are markets, market overview,
        market summary, markets today, how is the market, how's the market, the market doing, the market up""",
    words="""major, main, key, market, doing, level, looking, overview, all, across, around, up or down, where, big,
        equity, stand, finish, close, rundown, run down, globe, faring, headline, leading, snapshot, trading,
        performing""",
    examples=[
        "Show me the major indexes",
        "How are world markets doing?",
        "European indices today",
        "main benchmarks in the Americas",
        "Asia-Pacific index levels",
        "global stock market overview",
        "Where do the big indexes stand around the world?",
        "How did the Asian indexes close?",
        "list the EMEA benchmarks",
        "Are the markets up or down today?",
    ],
)
def get_market_indexes(
    market: Market,
    region: Annotated[
        Literal["americas", "europe-middle-east-africa", "asia-pacific"] | Unset,
        Field(description="Default: the world"),
        AnyCase,
        Fill("region"),
    ] = None,
) -> Result:
    """Levels of the major stock indexes of the world or a region."""
    return _result(market.board(region or "world"))


@tool_spec(
    group="markets",
    keywords="""market, doing, looking, index, indexes, indices, overview, board, prices, summary, equities, stocks,
        shares, update, bourse, faring, getting on""",
    words="""up, down, or, major, main, top, close, closed, performing, trading, snapshot, level, rates, going,
        going on, data, happening, finish, overall, rundown, run down, travelling, holding up, shaping up, state, scene,
        wrap, recap, broad, as a whole, having""",
    bare=True,
    examples=[
        "How is the Indian market?",
        "How are UK stocks doing today?",
        "What's happening in the Japanese market?",
        "Germany market update",
        "Is Wall Street up or down?",
        "How's the crypto market looking?",
        "show me commodities and futures",
        "overview of the major currencies",
        "Did Australian shares have a good day?",
        "state of the markets in Europe",
        "What's the mood on the Canadian stock market?",
        "How are the top coins doing overall?",
        "US treasury yields across the curve",
        "How are metals, energy and grains today?",
    ],
)
def get_market_data(
    market: Market,
    country_or_region: Annotated[
        str, Field(description="A country, a region, crypto, currencies, futures or bonds"), Fill("place")
    ],
) -> Result:
    """How the market of a country or region is doing today."""
    return _result(market.board(country_or_region))


@tool_spec(
    group="markets",
    keywords=", ".join(MOVER_CUES.values()),
    words="""top, top 5, top 10, top five, top ten, biggest, largest, best, worst, which, who, market, day, session,
        main, names, tickers, companies, by volume, list, leading""",
    examples=[
        "Top gainers today",
        "biggest losers",
        "Which stocks are the most active?",
        "What's moving the most in the market?",
        "Which shares are getting hammered today?",
        "today's best performing stocks in India",
        "most traded names by volume",
        "Who are the risers and fallers in London?",
        "What's surging right now?",
        "worst performers of the session",
        "climate leaders list",
        "What's hot and trending on the market?",
        "Which stocks crashed, tanked, soared or rallied hardest?",
    ],
)
def get_market_movers(
    market: Market,
    category: Annotated[
        MoverCategory, Field(description="Default gainers"), AnyCase, Fill("choice", choices=MOVER_CUES)
    ] = "gainers",
    country: Annotated[str | Unset, Field(description="Default: the home market"), Fill("country")] = None,
) -> Result:
    """Today's top gainers, losers or most active stocks."""
    return _result(market.movers(category, country_code(country) if country else None), limit=10)
