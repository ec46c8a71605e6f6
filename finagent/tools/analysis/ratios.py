"""A company's margins, growth, returns and leverage over several periods."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from finagent.errors import NoData
from finagent.filings.company_books import company_books
from finagent.filings.edgar import Edgar
from finagent.finance.measures import MEASURES
from finagent.finance.measures.books import FiscalPeriod
from finagent.finance.measures.choosing import Wanted
from finagent.finance.measures.working import Evaluator, Working
from finagent.language.parameters import AnyCase, Company, Fill
from finagent.market.records import Frequency
from finagent.market.service import Market
from finagent.tools import charting, formats
from finagent.tools.cards import Card, Table
from finagent.tools.company import reporting
from finagent.tools.company.measure_sheets import measure_sheets
from finagent.tools.company.steps import steps_of
from finagent.tools.spec import Result, tool_spec

PERIODS_SHOWN = 3
PERIODS_KEPT = 20
RETURNS = ("return_on_equity_pct", "return_on_assets_pct", "return_on_invested_capital_pct")
RATIOS = (
    "gross_margin_pct",
    "operating_margin_pct",
    "net_margin_pct",
    "free_cash_flow_margin_pct",
    "revenue_growth_pct",
    "net_income_growth_pct",
    "eps_growth_pct",
    *RETURNS,
    "debt_to_equity",
    "liabilities_to_assets",
    "current_ratio",
    "quick_ratio",
    "interest_cover",
)


@tool_spec(
    group="analysis",
    keywords="""ratios, financial ratios, margin, margins, gross margin, operating margin, net margin, profit margin,
        profitability, roe, roa, return on equity, return on assets, debt to equity, debt-to-equity, leverage,
        current ratio, liquidity, revenue growth, sales growth, earnings growth, eps growth""",
    words="ratio, trend, key, and, over time, year on year, year over year, yoy",
    sheets=measure_sheets,
    charted=charting.accounts,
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
    edgar: Edgar,
    ticker: Company,
    period: Annotated[
        Frequency, Field(description="Default annual"), AnyCase, Fill("choice", choices=reporting.PERIOD_CUES)
    ] = "annual",
    fiscal_year: reporting.Year = None,
    periods: reporting.Periods = None,
) -> Result:
    """A company's margins, growth, return on equity and debt ratios over several years or quarters."""
    wanted = Wanted(period, fiscal_year, count=periods, default_count=PERIODS_KEPT)
    company = company_books(edgar, market, ticker, wanted)
    chosen, missing = company.chosen(wanted)
    evaluator = Evaluator(company.books)
    worked = [(each, [evaluator.work_out(key, each) for key in RATIOS]) for each in chosen]
    worked = [(each, ratios) for each, ratios in worked if any(r.is_meaningless or r.value is not None for r in ratios)]
    if not worked:
        raise NoData(f"The statements of {company.listing.label} lack the lines for any ratio. Ask for its financials.")

    shown, rows = worked if fiscal_year or periods else worked[:PERIODS_SHOWN], []
    for at, key in enumerate(RATIOS):
        cells = [reporting.cell(ratios[at]) for _, ratios in shown]
        if set(cells) != {formats.UNKNOWN}:
            rows.append(
                [MEASURES[key].label + (" (quarter)" if key in RETURNS and period == "quarterly" else ""), *cells]
            )
    workings = [ratio for _, ratios in shown for ratio in ratios]
    returns = "ROE, ROA and ROIC are on closing balances" + (", not annualised." if period == "quarterly" else ".")
    notes = [*company.notes, f"Growth is on the same period a year earlier. {returns}"]
    if missing:
        notes.append(f"Missing from the source: {missing}. {company.advice}")
    if reasons := [ratio.reason for ratio in workings if ratio.is_meaningless]:
        notes.append(f"{reporting.NOT_MEANINGFUL}: not meaningful, as {reporting.some(reasons, '; or ')}.")
    notes += reporting.source_notes(workings)
    notes += [*reporting.basis_notes(workings), *reporting.citation_notes(reporting.cited(workings))]
    table = Table(columns=["Ratio", *(reporting.heading(each, company.is_filed) for each, _ in shown)], rows=rows)
    card = Card(title=f"{company.listing.label}, {period} ratios", table=table, notes=notes)
    data = {"listing": company.listing, "frequency": period, "periods": [_as_data(*each) for each in worked]}
    steps = steps_of(company.listing, [(each.name, ratio) for each, ratios in worked for ratio in ratios])
    return Result(data, [card], company.records, [steps])


def _as_data(period: FiscalPeriod, ratios: Sequence[Working]) -> dict[str, Any]:
    return {
        "label": period.label,
        "name": period.name,
        "end": period.end,
        "values": {ratio.key: ratio.value for ratio in ratios},
        "not_meaningful": [ratio.key for ratio in ratios if ratio.is_meaningless],
        "filings": [each._asdict() for each in reporting.cited(ratios)],
    }
