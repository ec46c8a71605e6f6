"""A company's key statistics, news and snapshot."""

from typing import Annotated, Any

from pydantic import Field

from finagent.errors import FinagentError
from finagent.language.parameters import Fill, Security, Ticker
from finagent.market.records import KeyStats, News, Quote, Record, Statement
from finagent.market.service import Market, in_parallel
from finagent.tools import formats
from finagent.tools.cards import Card, Table
from finagent.tools.defining import Result, finance_tool
from finagent.tools.quotes import quote_card
from finagent.tools.statements import statement_card

SNAPSHOT_STATS = ("Market cap", "P/E", "Dividend yield", "52-week low", "52-week high")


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
    }


def news_card(news: News, title: str) -> Card:
    if not news.articles:
        return Card(title=title, headline="the source has no headlines just now")
    rows = [[item.title[:200], item.publisher or "", item.published or ""] for item in news.articles]
    links = [item.link for item in news.articles]
    return Card(title=title, table=Table(columns=["Headline", "Publisher", "Date"], rows=rows, links=links))


@finance_tool(
    group="company",
    keywords="""key stats, stats, statistics, key statistics, key metrics, key figures, key numbers, metrics,
        market cap, mcap, mkt cap, marketcap, market capitalization, market capitalisation, market value, valuation, pe,
        p/e, price to earnings, price earnings, earnings multiple, eps, earnings per share, 52 week, 52 wk, 52w, 52wk,
        52 w, beta, volume, dividend yield, div yield, ceo, chief executive, who runs, sector, industry, employees,
        headcount, headquarters, headquartered, hq, website, shares outstanding, outstanding shares, enterprise value,
        price to book, p/b, pb, day range, day high, day low, fundamentals, year high, year low, based, how big,
        people work, staff, vital stats, shares traded, traded today, market worth, worth on the stock market,
        workforce, boss, p e, price to earnings ratio, float""",
    words="""ratio, multiple, forward, trailing, ttm, week high, week low, wk high, wk low, 52w high, 52w low,
        high and low, high low, high/low, low and high, range, average, avg, daily, trading, trading at, trade at, who,
        how many, which, where, and, key, basic, number, main, total, by, operate, located, trade on, trading on, whole,
        work, employ, people, there, size""",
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
        "Is Adobe near its yearly high?",
        "How many staff does Siemens have, and who is the boss?",
    ],
)
def get_company_key_stats(market: Market, ticker: Ticker) -> Result:
    """Market cap, P/E, EPS, dividend yield, 52-week range, beta, volume and profile of a company."""
    stats = market.stats(ticker)
    facts = stats_facts(stats) | {label[:40]: text[:80] for label, text in stats.profile.items()}
    # Named, so that a figure which was asked for and is absent is not taken for an oversight.
    expected = SNAPSHOT_STATS if stats.listing.kind == "stock" else SNAPSHOT_STATS[-2:]
    absent = [label for label in expected if facts[label] == formats.UNKNOWN]
    notes = [f"The source gives no {', '.join(absent)}."] if absent else []
    return Result(stats, [Card(title=f"{stats.listing.label} key stats", facts=facts, notes=notes)], [stats])


@finance_tool(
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
    return Result(news, [news_card(news, f"{news.listing.label} news")], [news])


@finance_tool(
    group="company",
    keywords="""snapshot, overview, summary, rundown, run down, lowdown, tell me about, everything, full picture,
        all about, profile, info, information, details, at a glance, full report""",
    words="full, complete, whole, brief, you have, you've got, some, all, more, general, overall, picture",
    examples=[
        "Tell me about Apple",
        "Give me an overview of Tesla",
        "full snapshot of Reliance",
        "Everything you have on Nvidia",
        "I need a quick rundown of Shopify",
        "Should I buy Netflix?",
        "Brief me on Unilever before my meeting",
        "one-page summary of Toyota",
        "What's the big picture on Intel?",
        "Is Starbucks a good investment?",
        "get me up to speed on Siemens as a stock",
        "AMD at a glance: price, stats, results and news",
        "I've never heard of Adyen, fill me in",
        "Do a deep dive and research Sony for me",
    ],
)
def get_stock_price(market: Market, ticker: Security) -> Result:
    """Full snapshot of one company: quote, key stats, latest results and news."""
    listing = market.resolve(ticker)
    jobs: dict[str, Any] = {"quote": market.quote, "stats": market.stats, "news": market.news}
    if listing.kind == "stock":
        jobs["results"] = lambda listing: market.statement(listing, "income_statement", "quarterly")
    parts: dict[str, Any] = dict(zip(jobs, in_parallel(lambda job: job(listing), list(jobs.values())), strict=True))
    if not isinstance(quote := parts["quote"], Quote):
        raise quote
    card = quote_card(quote)
    facts = dict(card.facts)
    if isinstance(parts["stats"], KeyStats):
        facts |= {label: text for label, text in stats_facts(parts["stats"]).items() if label in SNAPSHOT_STATS}
    missing = {name: str(part) for name, part in parts.items() if isinstance(part, FinagentError)}
    notes = [f"No {name}: {reason}" for name, reason in missing.items()]
    cards = [Card(title=card.title, headline=card.headline, facts=facts, notes=notes)]
    if isinstance(parts.get("results"), Statement):
        parts["results"] = parts["results"].model_copy(update={"periods": parts["results"].periods[:1]})
        cards.append(statement_card(parts["results"], only=("revenue", "net_income", "eps")))
    if isinstance(parts["news"], News):
        parts["news"] = parts["news"].model_copy(update={"articles": parts["news"].articles[:3]})
        cards.append(news_card(parts["news"], "News"))
    records = {name: part for name, part in parts.items() if isinstance(part, Record)}
    return Result(dict.fromkeys(parts) | records | {"missing": missing}, cards, list(records.values()))
