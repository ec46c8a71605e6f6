"""Headlines on a topic, or on the market as a whole."""

from typing import Annotated

from pydantic import Field

from finagent.language.parameters import Fill, Unset
from finagent.market import symbols
from finagent.market.service import Market
from finagent.tools.company.news import news_card
from finagent.tools.spec import Result, tool_spec


@tool_spec(
    group="markets",
    keywords="news, headline, market news, financial news, business news, top stories",
    words="any, recent, top, breaking, there, stock market",
    # A company's own news is tagged, and better than a search of headlines.
    accepts=lambda arguments: not symbols.find(arguments.get("topic") or ""),
    examples=[
        "What's the news on tariffs?",
        "latest market news",
        "Any headlines about the Fed and rate cuts?",
        "top financial stories today",
        "What is being written about the AI bubble?",
        "news about the housing market",
        "Why are markets selling off?",
        "Catch me up on coverage of OPEC and sanctions",
        "What's the latest on the trade war?",
        "Anything new on electric vehicles or the chip shortage?",
        "What are the papers saying about a recession?",
        "today's business headlines",
        "articles on crypto regulation",
        "What happened in finance overnight?",
        "Any stories on how the election is affecting investors?",
    ],
)
def get_topic_news(
    market: Market,
    topic: Annotated[
        Annotated[str, Field(max_length=100)] | Unset,
        Field(description="A few words. Default: the market"),
        Fill("text", before="about, on, regarding"),
    ] = None,
    limit: Annotated[int, Field(ge=1, le=20, description="1 to 20, default 5"), Fill("count")] = 5,
) -> Result:
    """Recent headlines on a topic, such as tariffs or interest rates, or on the market as a whole."""
    news = market.headlines(" ".join((topic or "").split()))
    news = news.model_copy(update={"articles": news.articles[:limit]})
    return Result(news, [news_card(news.articles, f"News on {news.topic or 'the market'}")], [news])
