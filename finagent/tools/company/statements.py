"""Financial statements."""

from collections.abc import Collection, Sequence
from typing import Annotated, Any, Literal

from pydantic import Field

from finagent.errors import NoData
from finagent.filings.company_books import CompanyBooks, company_books
from finagent.filings.edgar import Edgar
from finagent.finance.measures import STATEMENTS, StatementName
from finagent.finance.measures.books import FiscalPeriod
from finagent.finance.measures.choosing import Wanted
from finagent.finance.measures.working import Evaluator, Working
from finagent.language.parameters import AnyCase, Company, Fill, Unset
from finagent.market.records import Frequency, Period, Statement
from finagent.market.service import Market
from finagent.tools import charting
from finagent.tools.cards import Card, Table
from finagent.tools.company.reporting import (
    PERIOD_CUES,
    Periods,
    Year,
    basis_notes,
    citation_notes,
    cited,
    origin,
    shown,
    source_notes,
)
from finagent.tools.company.statement_sheets import statement_sheets
from finagent.tools.spec import Result, tool_spec

PERIODS_SHOWN = 5
PERIODS_KEPT = 20
"""Of a provider's, in the data."""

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


class FiledPeriod(Period):
    name: str
    """The company's own: `FY2024` or `Q4 FY2024`."""
    sources: dict[str, dict[str, Any]]
    """For each line that a filing gives: its tag, the filing's link, and whether it is derived or restated."""


class FiledStatement(Statement):
    periods: tuple[FiledPeriod, ...]


def statement_card(statement: Statement, *, only: Collection[str] = ()) -> Card:
    latest = statement.periods[:PERIODS_SHOWN]
    rows = [
        [line.label, *(shown(period.values.get(key), line) for period in latest)]
        for key, line in STATEMENTS[statement.statement].items()
        if (not only or key in only) and any(period.values.get(key) is not None for period in latest)
    ]
    name = statement.statement.replace("_", " ")
    unit = f"in {statement.currency}" if statement.currency else "currency not stated"
    heading = "Quarter to" if statement.frequency == "quarterly" else "Fiscal year"
    columns = [heading, *(period.label for period in latest)]
    if names := [period.name for period in latest if isinstance(period, FiledPeriod)]:
        columns = ["Period", *names]
        rows.insert(0, ["Ended", *(str(period.end) for period in latest)])
    return Card(
        title=f"{statement.listing.label} {statement.frequency} {name}, {unit}", table=Table(columns=columns, rows=rows)
    )


@tool_spec(
    group="company",
    keywords="financials, financial statement, financial results, accounts, " + ", ".join(STATEMENT_CUES.values()),
    words="""statement, stmt, total, last, recent, report, reported, figures, numbers, make, made, spend, spent,
        generate, bring in, carry, sitting on, hold, and, carrying, books, balance, earned, posted, did it,
        generated, its, quarter by quarter, breakdown, data""",
    sheets=statement_sheets,
    charted=charting.accounts,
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
    edgar: Edgar,
    ticker: Company,
    statement: Annotated[
        Literal["income_statement", "balance_sheet", "cash_flow", "all"],
        Field(description="Default income_statement"),
        AnyCase,
        Fill("choice", choices=STATEMENT_CUES),
    ] = "income_statement",
    period: Annotated[
        Frequency | Unset,
        Field(description="Default quarterly, or annual with fiscal_year"),
        AnyCase,
        Fill("choice", choices=PERIOD_CUES),
    ] = None,
    fiscal_year: Year = None,
    periods: Periods = None,
) -> Result:
    """Whole financial statements: income statement, balance sheet or cash flow, by quarter or year."""
    frequency = period or ("annual" if fiscal_year else "quarterly")
    names = list(STATEMENTS) if statement == "all" else [statement]
    wanted = Wanted(frequency, fiscal_year, count=periods, default_count=PERIODS_KEPT)
    company = company_books(edgar, market, ticker, wanted, names)
    chosen, missing = company.chosen(wanted)
    columns = len(chosen) if fiscal_year or periods else 2 if statement == "all" else PERIODS_SHOWN
    notes = [*company.notes, *([f"Missing from the source: {missing}. {company.advice}"] if missing else [])]
    if company.is_filed:
        lines = {name: _worked_out(company, name, chosen[: max(columns, PERIODS_SHOWN)]) for name in names}
        found: list[Statement] = [_as_filed(company, name, frequency, each) for name, each in lines.items() if each]
        workings = [line for each in lines.values() for _, lines_then in each[:columns] for line in lines_then]
        notes += [*source_notes(workings), *basis_notes(workings), *citation_notes(cited(workings))]
    else:
        found = _as_provided(company, frequency, {each.label for each in chosen})
    if not found:
        name = "statements" if statement == "all" else statement.replace("_", " ")
        raise NoData(f"The source has no {name} of {company.listing.label} for that period. Ask for another.")
    # More columns than these do not fit a screen, so earlier periods go on further cards.
    cards = [
        statement_card(each.model_copy(update={"periods": each.periods[at:columns]}))
        for each in found
        for at in range(0, min(columns, len(each.periods)), PERIODS_SHOWN)
    ]
    cards[-1] = cards[-1].model_copy(update={"notes": notes})
    return Result({"statements": found}, cards, found)


def _as_provided(company: CompanyBooks, frequency: Frequency, labels: Collection[str]) -> list[Statement]:
    return [
        record.model_copy(update={"periods": periods})
        for record in company.records
        if isinstance(record, Statement) and record.frequency == frequency
        if (periods := tuple(period for period in record.periods if period.label in labels))
    ]


_Lines = Sequence[tuple[FiscalPeriod, Sequence[Working]]]


def _worked_out(company: CompanyBooks, name: StatementName, periods: Sequence[FiscalPeriod]) -> _Lines:
    """The lines of each period that has this statement, with those that no filing prints, such as free cash flow."""
    evaluator = Evaluator(company.books)
    return [
        (period, [evaluator.work_out(key, period) for key in STATEMENTS[name]])
        for period in periods
        if period.lines.keys() & STATEMENTS[name].keys()
    ]


def _as_filed(company: CompanyBooks, name: StatementName, frequency: Frequency, lines: _Lines) -> FiledStatement:
    def signed(line: Working) -> float | None:
        return -line.value if line.value and STATEMENTS[name][line.key].outflow else line.value

    periods = [
        FiledPeriod(
            label=period.label,
            name=period.name,
            end=period.end,
            values={line.key: signed(line) for line in workings},
            sources={line.key: origin(line) for line in workings if line.value is not None},
        )
        for period, workings in lines
    ]
    return FiledStatement(
        listing=company.listing,
        statement=name,
        frequency=frequency,
        currency=company.books.currency,
        periods=tuple(periods),
        **dict(company.records[0]),
    )
