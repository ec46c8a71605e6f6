"""A company's margins, growth, returns and leverage over several periods."""

from typing import Annotated

from pydantic import Field

from finagent.errors import FinagentError, NoData
from finagent.finance.ratios import RATIOS, PeriodRatios, ratios
from finagent.language.parameters import AnyCase, Company, Fill
from finagent.market.records import Frequency, Statement
from finagent.market.service import Market, in_parallel
from finagent.market.statements import LINES
from finagent.tools import formats
from finagent.tools.cards import Card, Table
from finagent.tools.spec import Result, tool_spec

PERIODS_SHOWN = 3
NOT_MEANINGFUL = "n/m"


@tool_spec(
    group="analysis",
    keywords="""ratios, financial ratios, margin, margins, gross margin, operating margin, net margin, profit margin,
        profitability, roe, roa, return on equity, return on assets, debt to equity, debt-to-equity, leverage,
        current ratio, liquidity, revenue growth, sales growth, earnings growth, eps growth""",
    words="ratio, trend, key, and, over time, year on year, year over year, yoy",
    examples=[
        "What are Apple's profit margins?",
        "ROE of HDFC Bank",
        "financial ratios for Siemens",
        "How fast is Nvidia's revenue growing?",
        "debt to equity for Boeing",
        "Is Netflix getting more profitable over time?",
        "How leveraged is AT&T?",
        "Tesla gross margin by quarter",
        "Can Ford cover its short-term bills?",
        "How much of each dollar of sales does Costco keep?",
        "YoY earnings growth at Meta",
        "Does Unilever use its assets efficiently?",
        "liquidity and solvency check on Intel",
        "Are Nike's margins being squeezed?",
        "ROCE, ROIC and interest cover of Unilever",
        "Is Ford financially healthy?",
    ],
)
def get_financial_ratios(
    market: Market,
    ticker: Company,
    period: Annotated[
        Frequency,
        Field(description="Default annual"),
        AnyCase,
        Fill("choice", choices={"quarterly": "quarterly, quarter, by quarter", "annual": "annual, yearly, by year"}),
    ] = "annual",
) -> Result:
    """A company's margins, growth, return on equity and debt ratios over several years or quarters."""
    listing = market.resolve(ticker)
    replies = in_parallel(lambda name: market.statement(listing, name, period), LINES)
    statements = [reply for reply in replies if isinstance(reply, Statement)]
    errors = {name: reply for name, reply in zip(LINES, replies, strict=True) if isinstance(reply, FinagentError)}
    if not statements:
        raise next(iter(errors.values()))
    notes = [f"The {name.replace('_', ' ')} is unavailable." for name in errors]
    # Two sources can report one company in different currencies, and a ratio across them would be an exchange rate.
    main = statements[0]
    usable = [each for each in statements if each.currency == main.currency]
    notes += [
        f"The {each.statement.replace('_', ' ')} is left out, as it may be in another currency."
        for each in statements
        if each not in usable
    ]
    periods = ratios(*(each.periods for each in usable))
    periods = [each for each in periods if each.not_meaningful or any(v is not None for v in each.values.values())]
    if not periods:
        raise NoData(f"The statements of {listing.label} lack the lines for any ratio. Ask for its financials.")

    shown, rows = periods[:PERIODS_SHOWN], []
    for key, ratio in RATIOS.items():
        cells = [_cell(each, key) for each in shown]
        if set(cells) != {formats.UNKNOWN}:
            rows.append(
                [ratio.label + (" (quarter)" if ratio.kind == "return" and period == "quarterly" else ""), *cells]
            )
    returns = "ROE and ROA are on closing balances" + (", not annualised." if period == "quarterly" else ".")
    notes.append(f"Growth is on the same period a year earlier. {returns}")
    if any(each.not_meaningful for each in shown):
        notes.append(f"{NOT_MEANINGFUL}: not meaningful, as equity or the base figure is zero or negative.")
    table = Table(columns=["Ratio", *(each.label for each in shown)], rows=rows)
    card = Card(title=f"{main.listing.label}, {period} ratios", table=table, notes=notes)
    return Result({"listing": main.listing, "frequency": period, "periods": periods}, [card], usable)


def _cell(period: PeriodRatios, key: str) -> str:
    if key in period.not_meaningful:
        return NOT_MEANINGFUL
    value, kind = period.values[key], RATIOS[key].kind
    return formats.number(value) if kind == "multiple" else formats.percent(value, signed=kind == "growth")
