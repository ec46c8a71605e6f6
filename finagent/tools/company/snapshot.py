"""A company on one screen: its price, key figures, results and news."""

from typing import Any

from finagent.errors import FinagentError
from finagent.language.parameters import Security
from finagent.market.records import KeyStats, News, Quote, Record, Statement
from finagent.market.service import Market, in_parallel
from finagent.tools import charting
from finagent.tools.cards import Card
from finagent.tools.company.key_stats import SNAPSHOT_STATS, stats_facts
from finagent.tools.company.news import news_card
from finagent.tools.company.statements import statement_card
from finagent.tools.prices.quote import quote_card
from finagent.tools.spec import Result, tool_spec


@tool_spec(
    group="company",
    keywords="""snapshot, overview, summary, rundown, run down, lowdown, tell me about, everything, full picture,
        all about, profile, info, information, details, at a glance, full report, what is, who is""",
    words="full, complete, whole, brief, you have, you've got, some, all, more, general, overall, picture",
    charted=charting.prices,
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
        cards.append(news_card(parts["news"].articles, "News"))
    records = {name: part for name, part in parts.items() if isinstance(part, Record)}
    return Result(dict.fromkeys(parts) | records | {"missing": missing}, cards, list(records.values()))
