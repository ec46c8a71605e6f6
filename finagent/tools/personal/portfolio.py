"""What the user owns, valued at today's prices."""

from dataclasses import asdict
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from finagent.market.service import Market
from finagent.portfolio.source import Portfolio
from finagent.tools import charting, formats
from finagent.tools.amounts import counted
from finagent.tools.cards import Card, Table
from finagent.tools.charts import Chart
from finagent.tools.personal.shared import Only, part
from finagent.tools.spec import Result, tool_spec

if TYPE_CHECKING:
    from finagent.portfolio.valuation import Valuation, Valued


@tool_spec(
    group="personal",
    keywords="""my portfolio, our portfolio, my holdings, my positions, my investments, my stocks, my shares,
        i own, i hold, i am holding, im holding, am i holding, am i invested in, my allocation, my asset allocation,
        my gains, my unrealised gains, my unrealized gains,
        my stock portfolio, my investment portfolio, portfolio summary, portfolio overview""",
    words="""doing, performing, performance, worth, value, total, up, down, up or down, gain, loss, return, allocation,
        summary, overview, breakdown, all, everything, which, holdings, positions, how is, how's, how are, going,
        looking, overall, status, balance, money weighted return, unrealised, unrealized, realised, realized""",
    charted=charting.again,
    examples=[
        "How is my portfolio doing?",
        "what do I own",
        "What are my investments worth today?",
        "Show my holdings",
        "Am I up or down overall?",
        "How much have I made on my Apple shares?",
        "Which of my positions is the largest?",
        "How much have I received in dividends?",
        "What's my annual return since I started investing?",
        "How is my money split between stocks, funds and cash?",
        "biggest loser in my brokerage account",
        "What is my net worth?",
        "What did I pay for my Nike, and what's my average cost?",
        "How many Shell shares have I got?",
    ],
)
def get_portfolio(
    market: Market,
    portfolio: Portfolio,
    only: Only = "",
    limit: Annotated[int, Field(ge=1, description="How many holdings to list, largest first. Default 10.")] = 10,
) -> Result:
    """Value the user's own portfolio: holdings, the day's change, gains, dividends, allocation and yearly return."""
    from finagent.portfolio import valuation

    entries = portfolio.entries()
    scope, chosen = part(entries, only)
    result, records = valuation.value(entries, market, chosen)
    return Result(_as_numbers(asdict(result)), [_card(f"Portfolio{scope}", result, limit)], records)


def _card(title: str, result: "Valuation", limit: int) -> Card:
    def money(amount: Decimal | None, pct: float | None = None, *, signed: bool = False) -> str:
        text = _amount(amount, signed=signed) + ("" if amount is None else f" {result.currency}")
        return text if pct is None else f"{text} ({formats.percent(pct, signed=True)})"

    headline = "no holding could be priced" if result.value is None else money(result.value)
    if result.day_change_pct is not None:
        headline += f", {formats.movement(result.day_change_pct)} on {result.day_change_on or 'the day'}"
    if result.unpriced and result.value is not None:
        headline += f", without {counted(len(result.unpriced), 'holding')} that could not be priced"
    rate = result.money_weighted_return_pct
    facts = {
        "Day's change": money(result.day_change, signed=True),
        "Cost": money(result.cost),
        "Unrealised gain": money(result.unrealised_gain, result.unrealised_gain_pct, signed=True),
        "Realised gain (FIFO)": money(result.realised_gain, signed=True),
        "Dividends": money(result.dividends),
        "Interest": money(result.interest or None),
        "Tax withheld": money(result.taxes or None),
        "Other fees": money(result.fees or None),
        "Money-weighted return": formats.percent(rate, signed=True) + ("" if rate is None else " a year"),
    }
    for name, shares in result.allocation_pct.items():
        if len(shares) > 1:
            facts[f"By {name}"] = ", ".join(f"{part} {formats.percent(pct)}" for part, pct in list(shares.items())[:6])
    notes = list(result.notes)
    if rest := result.holdings[limit:]:
        if hidden := [row.symbol for row in rest if row.unpriced]:
            facts["Not priced"] = ", ".join(hidden[:limit]) + (" and more" if hidden[limit:] else "")
        notes.append(f"{len(rest):,} more are not listed. `finagent portfolio show` lists all.")
    several = len({row.account for row in result.holdings}) > 1
    columns = ["Holding", "Quantity", f"Value ({result.currency})", "Day", "Gain", "Gain %", "Weight"]
    table = Table(columns=columns, rows=[_row(row, several) for row in result.holdings[:limit]])
    weights = {cells[0]: row.weight_pct for cells, row in zip(table.rows, result.holdings, strict=False)}
    chart = Chart.bars("Weight", "%", weights)
    return Card(
        title=title, headline=headline, facts=facts, table=table if table.rows else None, chart=chart, notes=notes
    )


def _row(row: "Valued", with_account: bool) -> list[str]:
    label = f"Cash in {row.price_currency}" if row.kind == "cash" else row.symbol
    if row.kind != "cash" and row.name and row.name.upper() not in (row.symbol, row.symbol.partition(":")[0]):
        label += f" {row.name[:30].strip()}"
    start = [f"{label} ({row.account})" if with_account else label, formats.exact(float(row.quantity))]
    if row.unpriced:
        return [*start, "not priced", "", "", "", ""]
    moves = [_amount(row.day_change, signed=True), _amount(row.unrealised_gain, signed=True)]
    moves.append(formats.percent(row.unrealised_gain_pct, signed=True))
    return [*start, _amount(row.value), *([""] * 3 if row.kind == "cash" else moves), formats.percent(row.weight_pct)]


def _amount(amount: Decimal | None, *, signed: bool = False) -> str:
    if amount is None:
        return formats.UNKNOWN
    return ("+" if signed and round(amount, 2) > 0 else "") + formats.number(float(amount))


def _as_numbers(data: Any) -> Any:
    """JSON would get a `Decimal` as a string."""
    if isinstance(data, dict):
        return {name: _as_numbers(each) for name, each in data.items()}
    if isinstance(data, list):
        return [_as_numbers(each) for each in data]
    return round(float(data), 10) + 0 if isinstance(data, Decimal | float) else data
