"""A company's revenue by business, product and region."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from finagent.filings.edgar import Edgar
from finagent.filings.reports import Reports
from finagent.language.parameters import Company
from finagent.tools import charting, formats
from finagent.tools.cards import Card, Table
from finagent.tools.charts import Chart
from finagent.tools.filings.parameters import ReportYear
from finagent.tools.spec import Result, tool_spec

if TYPE_CHECKING:
    from finagent.filings.segments import Segment, Segments

# A difference this small, in percent of revenue, is rounding.
ROUNDING_PCT = 0.02


@tool_spec(
    group="filings",
    keywords="""segment, business segment, reportable segment, segment revenue, segment results, revenue breakdown,
        sales breakdown, revenue mix, revenue split, revenue by segment, revenue by product, revenue by region,
        revenue by geography, revenue by business, revenue by division, sales by segment, sales by product,
        sales by region, sales by geography, geographic revenue, geographic breakdown""",
    words="breakdown, break down, split, annual",
    charted=charting.again,
    examples=[
        "Apple revenue by segment",
        "How much of Nike's sales come from China?",
        "Break down Amazon's revenue by product and region",
        "Which of Alphabet's businesses is growing fastest?",
        "How big is AWS, and what is its operating income?",
        "iPhone versus services revenue mix",
        "Which division of Disney is the most profitable?",
        "What is Tesla's geographic exposure, US and international?",
        "Microsoft business lines in fiscal 2024",
        "Where does Microsoft's money come from, by line of business?",
        "How much does Nvidia get from data centres and how much from gaming?",
        "What share of Coca-Cola's turnover is earned abroad?",
        "Which unit of Meta loses money?",
        "How reliant is Alphabet on advertising, against cloud?",
        "sales split by country and category for PepsiCo",
        "How much did Tesla's energy arm bring in?",
    ],
)
def get_segments(edgar: Edgar, ticker: Company, fiscal_year: ReportYear = None) -> Result:
    """A year's revenue by business segment, product and region, with growth and operating income."""
    from finagent.filings.segments import segments

    found = segments(Reports(edgar, ticker), fiscal_year)
    summary = Card(
        title=f"{found.filer.label} segments, fiscal {found.fiscal_year} to {found.end}",
        facts={
            "Total revenue": _millions(found.revenue, found.currency),
            "Total revenue a year before": _millions(found.prior_revenue, found.currency),
            "Filing": f"{found.filing.form} filed {found.filing.filed}",
            "Link": found.filing.link,
        },
    )
    breakdowns = dict.fromkeys(row.breakdown for row in found.rows)
    cards = [_card(found, [row for row in found.rows if row.breakdown == each]) for each in breakdowns]
    return Result(found, [summary, *cards], [found])


def _card(found: "Segments", rows: "Sequence[Segment]") -> Card:
    has_profits = any(row.operating_income is not None for row in rows)
    columns = [rows[0].breakdown.title(), "Revenue", "Share", "Year before", "Growth"]
    if has_profits:
        columns.append("Operating income")
    cells = [
        [
            f"{row.name} (subtotal)" if row.subtotal else row.name,
            _millions(row.revenue, found.currency),
            formats.percent(row.share_pct),
            _millions(row.prior_revenue, found.currency),
            formats.percent(row.growth_pct, signed=True),
            _millions(row.operating_income, found.currency),
        ][: len(columns)]
        for row in rows
    ]
    shares = {row.name: row.share_pct for row in rows if not row.subtotal}
    covered = sum(share or 0 for share in shares.values())
    notes = []
    if found.revenue and covered > 100 + ROUNDING_PCT:
        notes = ["These rows add up to more than total revenue: some overlap, or include sales between segments."]
    elif found.revenue and covered < 100 - ROUNDING_PCT:
        notes = ["These rows add up to less than total revenue: the rest is not tagged with them."]
    return Card(
        title=f"By {rows[0].breakdown}",
        table=Table(columns=columns, rows=cells),
        chart=Chart.bars("Share of revenue", "%", shares),
        notes=notes,
    )


def _millions(value: float | None, currency: str) -> str:
    """With every digit that the report prints."""
    return formats.UNKNOWN if value is None else f"{formats.exact(value / 1e6)}M {currency}"
