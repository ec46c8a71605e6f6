"""What a fund holds and charges."""

from finagent.language.parameters import FundTicker
from finagent.market.service import Market
from finagent.tools import charting, formats
from finagent.tools.cards import Card, Table
from finagent.tools.charts import Chart
from finagent.tools.spec import Result, tool_spec


@tool_spec(
    group="funds",
    keywords="""holding, hold, what's in, what is in, what's inside, inside, own, constituents, components, composition,
        made of, made up of, positions, weights, weighting, sector, expense ratio, ter, fee, ongoing charge, invest in,
        invested in, stocks are in, stocks in, companies are in, companies in, mer, ocf""",
    words="""top, top 10, top ten, top 5, top five, biggest, largest, main, breakdown, allocation, etf, fund, which,
        companies, exposure, split, mix, charge, management, portfolio, actually, annual fee, annual charge""",
    lists_others=True,
    charted=charting.again,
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
    chart = Chart.bars("Largest sectors", "%", dict(sectors))
    return Result(fund, [Card(title=f"{fund.listing.label} holdings", facts=facts, table=table, chart=chart)], [fund])
