"""Whether a market is open."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from finagent.language.parameters import Fill, Unset
from finagent.market import hours
from finagent.market.service import Market
from finagent.tools import formats
from finagent.tools.cards import Card
from finagent.tools.spec import Result, tool_spec


@tool_spec(
    group="markets",
    keywords="""open, closed, shut, opening, hours, trading hours, market hours, timings, what time, when does, when do,
        when will, a market holiday, a trading holiday, market holiday today, trading holiday today, market status,
        reopen, opening bell, closing bell, in session, trading now, trading right now""",
    words="""market, exchange, stock exchange, close, closing, next, time, when, still, yet, trading, start, end,
        for trading, status, will, until, how long, till, even, already, bell, operating, business, closes,
        open and close, opening and closing, open or closed""",
    examples=[
        "Is the market open?",
        "Is the NYSE open today?",
        "What time does the London Stock Exchange close?",
        "When does the Indian market open next?",
        "Tokyo trading hours",
        "Is today a market holiday?",
        "Can I still trade in Frankfurt right now?",
        "How long until the opening bell?",
        "Why is nothing trading in Hong Kong, is it shut?",
        "When does trading resume after the weekend?",
    ],
)
def get_market_status(
    market: Market,
    exchange: Annotated[
        str | Unset, Field(description="An exchange or a country. Default: the home market"), Fill("exchange")
    ] = None,
) -> Result:
    """Whether a stock exchange is open now, and when it next opens and closes."""
    status = hours.status(exchange or "", home=market.settings.market.home)
    reason = status.holiday or status.reason
    facts = {
        "Local time": f"{_time(status.local_time)} ({status.timezone})",
        "Next open": _time(status.next_open),
        "Next close": _time(status.next_close),
    }
    headline = "open" if status.is_open else f"closed ({reason})"
    return Result(status, [Card(title=status.exchange, headline=headline, facts=facts)], [status])


def _time(moment: datetime | None) -> str:
    return f"{moment:%a %Y-%m-%d %H:%M}" if moment else formats.UNKNOWN
