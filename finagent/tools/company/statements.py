"""Financial statements."""

from collections.abc import Collection
from typing import Annotated, Literal

from pydantic import Field

from finagent.errors import FinagentError
from finagent.language.parameters import AnyCase, Company, Fill
from finagent.market.records import Frequency, Statement
from finagent.market.service import Market, in_parallel
from finagent.market.statements import LINES, Line
from finagent.tools import formats
from finagent.tools.cards import Card, Table
from finagent.tools.spec import Result, tool_spec

STATEMENT_CUES = {
    "income_statement": """income statement, income stmt, p&l, pnl, profit and loss, revenue, sales, turnover, top line,
        net income, net profit, profit, bottom line, operating income, operating profit, gross profit, ebitda,
        operating expenses, results, earnings, earn""",
    "balance_sheet": """balance sheet, assets, liabilities, debt, equity, shareholders equity, cash on hand,
        cash position, cash balance, cash""",
    "cash_flow": """cash flow, cashflow, free cash flow, fcf, operating cash flow, cash from operations, capex,
        capital expenditure""",
    "all": """full set, all statements, all financial statements, all three, three statements, full financials,
        all financials""",
}
PERIOD_CUES = {
    "quarterly": """quarterly, quarter, each quarter, by qtr, last quarter, latest quarter, by quarter, per quarter,
        last few quarters, last 4 quarters, last four quarters, qtrly, qtr""",
    "annual": """annual, annually, yearly, by year, per year, full year, fiscal year, financial year, last year,
        last fiscal year, last financial year, last few years, last 3 years, last three years, last 4 years,
        last four years, year by year, each year""",
}


def statement_card(statement: Statement, *, only: Collection[str] = (), periods: int = 5) -> Card:
    shown = statement.periods[:periods]
    rows = [
        [line.label, *(_cell(period.values.get(key), line) for period in shown)]
        for key, line in LINES[statement.statement].items()
        if (not only or key in only) and any(period.values.get(key) is not None for period in shown)
    ]
    name = statement.statement.replace("_", " ")
    unit = f"in {statement.currency}" if statement.currency else "currency not stated"
    heading = "Quarter to" if statement.frequency == "quarterly" else "Fiscal year"
    return Card(
        title=f"{statement.listing.label} {statement.frequency} {name}, {unit}",
        table=Table(columns=[heading, *(period.label for period in shown)], rows=rows),
    )


def _cell(value: float | None, line: Line) -> str:
    if line.unit == "percent":
        return formats.percent(value)
    return formats.number(value) if line.unit == "per share" else formats.compact(value)


@tool_spec(
    group="company",
    keywords="financials, financial statement, financial results, accounts, " + ", ".join(STATEMENT_CUES.values()),
    words="""statement, stmt, total, last, recent, report, reported, figures, numbers, make, made, spend, spent,
        generate, bring in, carry, sitting on, hold, and, carrying, books, balance, earned, posted, did it,
        generated, its, quarter by quarter, operating, long term, breakdown, data""",
    examples=[
        "What was Apple's revenue last quarter?",
        "Microsoft annual income statement",
        "Show Tesla's balance sheet",
        "How much free cash flow does Amazon generate?",
        "How much debt does Boeing carry?",
        "Infosys quarterly results",
        "How much profit did Shell make last year?",
        "How much cash is Alphabet sitting on?",
        "Nvidia net income and EBITDA by year",
        "What does Meta spend on capex?",
        "total assets and liabilities of HSBC",
        "pull up the financials for Nike",
        "Tesco P&L and turnover",
        "What were Walmart's sales in fiscal 2024?",
        "Did Spotify turn a profit, or is it losing money and burning cash?",
        "How much does Verizon owe, and what went on R&D and buybacks?",
    ],
)
def get_company_financials(
    market: Market,
    ticker: Company,
    statement: Annotated[
        Literal["income_statement", "balance_sheet", "cash_flow", "all"],
        Field(description="Default income_statement"),
        AnyCase,
        Fill("choice", choices=STATEMENT_CUES),
    ] = "income_statement",
    period: Annotated[
        Frequency, Field(description="Default quarterly"), AnyCase, Fill("choice", choices=PERIOD_CUES)
    ] = "quarterly",
) -> Result:
    """Financial statements: revenue, profit, assets, debt and cash flow, by quarter or year."""
    listing = market.resolve(ticker)
    names = list(LINES) if statement == "all" else [statement]
    replies = in_parallel(lambda name: market.statement(listing, name, period), names)
    found = [reply for reply in replies if isinstance(reply, Statement)]
    errors = [reply for reply in replies if isinstance(reply, FinagentError)]
    if not found:
        raise errors[0]
    cards = [statement_card(reply, periods=2 if statement == "all" else 5) for reply in found]
    cards[-1] = cards[-1].model_copy(update={"notes": [str(error) for error in errors]})
    return Result({"statements": found}, cards, found)
