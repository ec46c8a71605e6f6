"""The cards of a portfolio's performance and risk."""

from typing import TYPE_CHECKING

from finagent.tools import formats
from finagent.tools.cards import Card, Table
from finagent.tools.charts import Chart
from finagent.tools.personal.shared import leaving_out, money

if TYPE_CHECKING:
    from finagent.finance.performance import Drawdown
    from finagent.portfolio.analysis.performance import Comparison, Curves, Performance, Returns
    from finagent.portfolio.analysis.risk import Risk

MAX_ROWS = 12
MAX_YEARS = 10


def performance(result: "Performance", curves: "Curves") -> list[Card]:
    own, other, currency = result.with_income, result.benchmark, result.currency
    headline = f"{signed(own.time_weighted_pct)} time-weighted, {result.start} to {result.end}"
    headline += leaving_out(result.left_out)
    lines = {"Yours with income": own, "Yours without income": result.without_income}
    if other:
        headline += f"; {_verdict(result, other)}"
        theirs = {"Benchmark with income": other.with_income, "Benchmark without income": other.without_income}
        lines |= {label: each for label, each in theirs.items() if each}
    facts = {
        "Start value": money(result.start_value, currency),
        "Bought or moved in": money(result.bought or None, currency),
        "Sold or moved out": money(result.sold or None, currency),
        "Income": money(result.income or None, currency),
        "End value": money(own.end_value, currency),
    }
    if own.time_weighted_annual_pct is not None and len(result.by_year_pct) > 1:
        facts["Time-weighted, a year"] = signed(own.time_weighted_annual_pct)
        facts["Money-weighted, a year"] = signed(own.money_weighted_annual_pct)
    if other:
        facts["Benchmark"] = f"{other.name}, bought and sold with your own flows"
    if len(result.by_year_pct) > 1:
        years = list(result.by_year_pct.items())[-MAX_YEARS:]
        facts["By year"] = ", ".join(f"{year} {signed(pct)}" for year, pct in years)
    summary = Card(
        title="Portfolio performance",
        headline=headline,
        facts=facts,
        chart=growth_chart("Growth", curves, other.name if other else ""),
        table=Table(
            columns=["Whole period", "Time-weighted", "Money-weighted", f"Gain ({currency})"],
            rows=[[label, *_cells(each)] for label, each in lines.items()],
        ),
    )
    return [summary, _contributions(result)] if len(result.rows) > 1 else [summary]


def _verdict(result: "Performance", other: "Comparison") -> str:
    own = (result.with_income if other.basis == "with income" else result.without_income).time_weighted_pct or 0
    side = "ahead" if other.excess_pct > 0 else "behind"
    gap = f"{formats.number(abs(other.excess_pct))} points {side}" if round(other.excess_pct, 2) else "level"
    return f"{other.basis}, {signed(own)} against {signed(own - other.excess_pct)} for {other.name}: {gap}"


def _cells(returns: "Returns") -> list[str]:
    return [signed(returns.time_weighted_pct), signed(returns.money_weighted_pct), money(returns.gain, signed=True)]


def _contributions(result: "Performance") -> Card:
    shown = sorted(result.rows, key=lambda row: -abs(row.contribution_pct))
    shown, rest = sorted(shown[:MAX_ROWS], key=lambda row: -row.contribution_pct), shown[MAX_ROWS:]
    groups = {row.symbol: [row] for row in shown} | ({f"{len(rest)} others": rest} if rest else {})
    rows = [
        [
            name,
            money(sum(row.end_value for row in same)),
            money(sum(row.gain for row in same), signed=True),
            money(sum(row.contribution_pct for row in same), signed=True),
        ]
        for name, same in groups.items()
    ]
    columns = ["Holding", f"End value ({result.currency})", "Gain with income", "Points of return"]
    return Card(title="What each holding contributed", table=Table(columns=columns, rows=rows))


def risk(result: "Risk", curves: "Curves") -> list[Card]:
    headline = f"volatility {formats.percent(result.volatility_pct)} a year"
    if result.beta is not None:
        headline += f", beta {formats.number(result.beta)} to {result.benchmark}"
    facts = {
        "Period": f"{result.start} to {result.end}, in {result.currency}",
        "Holdings covered": formats.percent(result.covered_pct if result.left_out else None),
        "Max drawdown": drawdown(result.drawdown),
        "Worst day": f"{signed(result.worst_day_pct)} on {result.worst_day}",
        "Correlation with benchmark": formats.number(result.correlation),
        "Benchmark's volatility": formats.percent(result.benchmark_volatility_pct),
        "Benchmark's max drawdown": formats.percent(result.benchmark_drawdown_pct),
    }
    pairs = sorted(
        ((value, f"{one} and {other}") for one, row in result.correlations.items() for other, value in row.items()),
        reverse=True,
    )
    for label, some in (("Most correlated", pairs[:2]), ("Least correlated", pairs[2:][::-1][:2])):
        facts[label] = "; ".join(f"{names} {formats.number(value)}" for value, names in some) or formats.UNKNOWN
    rows = [
        [
            row.symbol,
            *map(formats.percent, (row.weight_pct, row.risk_share_pct, row.volatility_pct, row.max_drawdown_pct)),
            formats.number(row.beta),
        ]
        for row in result.rows[:MAX_ROWS]
    ]
    if len(result.rows) > MAX_ROWS:
        facts["Listed"] = f"the {MAX_ROWS} of {len(result.rows)} holdings with the most risk"
    card = Card(
        title="Portfolio risk",
        headline=headline + leaving_out(result.left_out),
        facts=facts,
        chart=growth_chart("Growth at today's weights", curves, result.benchmark or ""),
        table=Table(columns=["Holding", "Weight", "Of the risk", "Volatility", "Drawdown", "Beta"], rows=rows),
    )
    return [card]


def growth_chart(title: str, curves: "Curves", benchmark: str) -> Chart | None:
    lines = {"Portfolio": curves.portfolio, "Without income": curves.without_income, benchmark: curves.benchmark}
    drawn = {name: values.tolist() for name, values in lines.items() if values is not None}
    return Chart.rebased(title, {name: list(zip(curves.days, values, strict=True)) for name, values in drawn.items()})


def drawdown(fall: "Drawdown | None") -> str:
    if fall is None or fall.peak is None:
        return formats.percent(fall.depth_pct if fall else None)
    recovery = f"recovered {fall.recovered}" if fall.recovered else "not recovered"
    return f"{formats.percent(fall.depth_pct)}, {fall.peak} to {fall.trough}, {recovery}"


def signed(pct: float | None) -> str:
    return formats.percent(pct, signed=True)
