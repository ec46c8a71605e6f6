"""What analysts expect of a company, what a fund holds, and who a company's peers are."""

from finagent.language.parameters import Company, FundTicker
from finagent.market.service import Market
from finagent.tools import formats
from finagent.tools.cards import Card, Table
from finagent.tools.defining import Result, finance_tool
from finagent.tools.lookup import listings_table


@finance_tool(
    group="company",
    keywords="""analyst, analyst rating, rating, price target, target price, consensus, recommendation, wall street,
        earnings date, next earnings, report earnings, report next, next report, report, reporting, next results,
        results date, earnings surprise, beat, beat expectations, beat estimates, beat earnings, estimates, when is,
        when are, brokers, earnings call, earnings report date, upside, pt, street, price objective, mean target,
        average target""",
    words="""think, say, saying, rate, view, opinion, average, mean, target, when, next, earnings, date, due, or miss,
        miss, expectations, last quarter, vs, versus, against, history, buy hold sell, results, eps, and, last time,
        how many, a buy, make of, reckon, sentiment, saying about, calls, 12 month, announce, release, upcoming,
        scheduled, expected, day""",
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
        "Was Snap upgraded or downgraded by the banks?",
        "What's the forecast and the Street's outlook for Oracle?",
    ],
)
def get_analyst_ratings(market: Market, ticker: Company) -> Result:
    """Analysts' ratings and price targets, earnings against estimates, and the next earnings date."""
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
    return Result(dict(view) | {"upside_pct": upside_pct}, [card], [view])


def _verdict(actual: float | None, estimate: float | None) -> str:
    if actual is None or estimate is None:
        return formats.UNKNOWN
    gap = round(actual, 2) - round(estimate, 2)
    return "beat" if gap > 0 else "missed" if gap < 0 else "met"


@finance_tool(
    group="funds",
    keywords="""holding, hold, what's in, what is in, what's inside, inside, own, constituents, components, composition,
        made of, made up of, positions, weights, weighting, sector, expense ratio, ter, fee, ongoing charge, invest in,
        invested in, stocks are in, stocks in, companies are in, companies in, mer, ocf""",
    words="""top, top 10, top ten, top 5, top five, biggest, largest, main, breakdown, allocation, etf, fund, which,
        companies, and, exposure, split, mix, charge, annual, management, portfolio, actually, each year, a year""",
    examples=[
        "What does SPY hold?",
        "top 10 holdings of QQQ",
        "What's inside VTI?",
        "expense ratio of VOO",
        "Which companies make up ARKK?",
        "sector breakdown of the SCHD ETF",
        "How much of QQQ is Apple?",
        "What fees does this Vanguard index fund charge each year?",
        "biggest positions and weights in VWRL",
        "What am I actually invested in if I own VFIAX?",
        "How concentrated in tech is SPY?",
        "constituents of the mutual fund FXAIX",
    ],
)
def get_fund_holdings(market: Market, ticker: FundTicker) -> Result:
    """Top holdings, sector weights and expense ratio of an ETF or mutual fund."""
    fund = market.fund(ticker)
    sectors = sorted(fund.sectors_pct.items(), key=lambda sector: -sector[1])[:5]
    facts = {
        "Category": fund.category or formats.UNKNOWN,
        "Expense ratio": formats.price(fund.expense_ratio_pct and round(fund.expense_ratio_pct, 4), "%"),
        "Largest sectors": ", ".join(f"{name} {formats.percent(weight)}" for name, weight in sectors)
        or formats.UNKNOWN,
    }
    rows = [[item.name, item.symbol or "", formats.percent(item.weight_pct)] for item in fund.holdings[:10]]
    table = Table(columns=["Holding", "Symbol", "Weight"], rows=rows) if rows else None
    return Result(fund, [Card(title=f"{fund.listing.label} holdings", facts=facts, table=table)], [fund])


@finance_tool(
    group="company",
    keywords="""peer, competitor, rival, competition, compete, similar, similar to, companies like, stocks like, comps,
        comparable, comparables, alternatives, same industry, same sector, up against, line of business, same business,
        same space, go up against""",
    words="""who, which, main, top, biggest, closest, companies, other, group, some, as, against, industry, name, a few,
        else, most, firms, key, direct, major, listed, stocks""",
    examples=[
        "Who are Nvidia's competitors?",
        "companies similar to Costco",
        "Tesla peers",
        "Who does Airbus compete with?",
        "other stocks in the same industry as Pfizer",
        "main rivals of Infosys",
        "What are some alternatives to Visa?",
        "I like Nike, what else is in that space?",
        "comps for Salesforce",
        "Who is Netflix up against?",
        "Who else makes or sells the same things as Deere?",
    ],
)
def get_peers(market: Market, ticker: Company) -> Result:
    """Competitors: other companies in the same industry."""
    listing = market.resolve(ticker)
    peers = market.peers(listing)
    card = Card(title=f"Peers of {listing.label}", table=listings_table(peers.listings[:8]))
    return Result({"listing": listing} | dict(peers), [card], [peers])
