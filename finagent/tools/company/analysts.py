"""What analysts expect of a company."""

from collections.abc import Mapping

from finagent.language.parameters import Company
from finagent.market.records import Estimate
from finagent.market.service import Market
from finagent.tools import formats
from finagent.tools.cards import Card, Table
from finagent.tools.spec import Result, tool_spec


@tool_spec(
    group="company",
    keywords="""analyst, analyst rating, rating, price target, target price, consensus, recommendation, wall street,
        earnings date, next earnings, report earnings, report next, next report, next results, results date,
        earnings surprise, beat expectations, beat estimates, beat earnings, estimates, brokers, earnings call,
        earnings report date, upside, pt, street, price objective, mean target, average target, analyst recommendation,
        next earning, reporting earnings, reporting next, earnings due, results due, forward estimates, eps estimates,
        earnings estimates, revenue estimates, estimate revisions, earnings revisions, consensus estimates""",
    words="""think, say, saying, rate, view, opinion, average, mean, target, when, next, earnings, date, due, or miss,
        miss, expectations, last quarter, vs, versus, against, buy hold sell, results, eps, last time, how many, a buy,
        make of, reckon, sentiment, saying about, calls, 12 month, announce, release, upcoming, scheduled, expected,
        day, report, reporting, beat""",
    examples=[
        "What do analysts think of Apple?",
        "Nvidia price target",
        "When does Tesla report earnings next?",
        "Did Microsoft beat estimates last quarter?",
        "consensus rating on Amazon",
        "Is Wall Street bullish or bearish on Intel?",
        "How many buy, hold and sell recommendations does Nike have?",
        "Netflix next earnings date",
        "How much upside do brokers see in Barclays?",
        "Meta EPS actual vs expected, any surprises or misses?",
        "When are Infosys results due?",
        "Where do the experts expect Shopify to be in a year?",
        "What revenue and EPS do analysts expect from Nvidia next year?",
        "Are estimates for Intel being revised up or down?",
        "Was Snap upgraded or downgraded by the banks?",
        "What's the forecast and the Street's outlook for Oracle?",
    ],
)
def get_analyst_ratings(market: Market, ticker: Company) -> Result:
    """Analysts' ratings and price targets, forward estimates and their revisions, earnings against estimates, and
    the next earnings date."""
    view = market.analysts(ticker)
    upside_pct = (view.target_mean / view.price - 1) * 100 if view.target_mean and view.price else None
    facts = {
        "Ratings": ", ".join(f"{count} {name}" for name, count in view.ratings.items()) or formats.UNKNOWN,
        "Mean target": formats.price(view.target_mean, view.currency),
        "Mean target against price": formats.percent(upside_pct, signed=True),
        "Lowest target": formats.price(view.target_low, view.currency),
        "Highest target": formats.price(view.target_high, view.currency),
        "Price": formats.price(view.price, view.currency),
        "Next earnings": str(view.next_earnings or "not announced"),
    }
    rows = [
        [
            str(quarter.quarter_end),
            formats.price(quarter.actual, view.earnings_currency),
            formats.price(quarter.estimate, view.earnings_currency),
            _verdict(quarter.actual, quarter.estimate),
        ]
        for quarter in view.earnings[:4]
    ]
    table = Table(columns=["Quarter to", "EPS", "Estimate", "Result"], rows=rows) if rows else None
    card = Card(title=f"{view.listing.label} analysts", facts=facts, table=table)
    cards = [card, _estimates_card(view.estimates)] if view.estimates else [card]
    return Result(dict(view) | {"upside_pct": upside_pct}, cards, [view])


def _estimates_card(estimates: Mapping[str, Estimate]) -> Card:
    rows = [
        [
            f"{period}, to {each.end}",
            formats.compact(each.revenue, each.revenue_currency),
            *(
                formats.price(eps and round(eps, 2), each.eps_currency)
                for eps in (each.eps, each.eps_30_days_ago, each.eps_90_days_ago)
            ),
            *(formats.number(count, 0) for count in (each.analysts, each.raised_in_30_days, each.cut_in_30_days)),
        ]
        for period, each in estimates.items()
    ]
    columns = ["Period", "Revenue", "EPS", "EPS 30 days ago", "EPS 90 days ago", "Analysts", "Raised", "Cut"]
    return Card(
        title="Mean estimates",
        table=Table(columns=columns, rows=rows),
        notes=["Raised and Cut count the last 30 days. Analysts' EPS is often adjusted, and not the reported figure."],
    )


def _verdict(actual: float | None, estimate: float | None) -> str:
    if actual is None or estimate is None:
        return formats.UNKNOWN
    gap = round(actual, 2) - round(estimate, 2)
    return "beat" if gap > 0 else "missed" if gap < 0 else "met"
