"""Headlines about a company or a market."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from finagent.language.parameters import Fill, Ticker
from finagent.market.records import Article
from finagent.market.service import Market
from finagent.tools.cards import Card, Table
from finagent.tools.spec import Result, tool_spec


def news_card(articles: Sequence[Article], title: str) -> Card:
    if not articles:
        return Card(title=title, headline="the source has no headlines just now")
    rows = [[item.title[:200], item.publisher or "", item.published or ""] for item in articles]
    links = [item.link for item in articles]
    return Card(title=title, table=Table(columns=["Headline", "Publisher", "Date"], rows=rows, links=links))


@tool_spec(
    group="company",
    keywords="""news, headline, article, stories, story, what's new, what's happening, what is happening,
        in the news, press coverage, latest on, announcements, newsflow, in the papers, in the press, press""",
    words="""any, anything, recent, recently, lately, top, last, newest, breaking, there, coverage, around, regarding,
        some, few, items, this week, new, catch me up, updates, crossing, out, saying, say, fresh, pieces, related to,
        involving, concerning, couple of, financial, business, going on""",
    examples=[
        "Latest news on Apple",
        "Tesla headlines",
        "Any recent stories about Boeing?",
        "What's the press saying about Nvidia?",
        "Has anything happened at Infosys lately?",
        "give me the top 3 articles on Shell",
        "Why is Intel falling today?",
        "Any announcements from Pfizer this week?",
        "What's going on with Bitcoin in the media?",
        "catch me up on Disney coverage",
        "What's behind the jump in Netflix?",
        "any updates or rumours on Barclays",
        "Is there any buzz, scandal, lawsuit or merger talk around Bayer?",
        "What are people writing about oil and OPEC?",
    ],
)
def get_stock_news(
    market: Market,
    ticker: Ticker,
    limit: Annotated[int, Field(ge=1, le=20, description="1 to 20, default 5"), Fill("count")] = 5,
) -> Result:
    """Recent news headlines about a company or other instrument."""
    news = market.news(ticker)
    news = news.model_copy(update={"articles": news.articles[:limit]})
    return Result(news, [news_card(news.articles, f"{news.listing.label} news")], [news])
