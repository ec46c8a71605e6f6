"""Findings on a company's results, from the rows of `get_metrics`."""

from datetime import date

from finagent.finance.measures import MEASURES
from finagent.research.findings.rows import Row, Rows, label, period
from finagent.research.findings.summary import Summary, direction, worked
from finagent.tools import formats
from finagent.tools.call import Call

FEWEST_YEARS = 3
# A year of 52 or 53 weeks is a few days off.
A_YEAR = range(357, 374)


def growth(summary: Summary, call: Call) -> None:
    rows = Rows(call)
    _results(summary, rows, "Growth", "the year before")
    if not (last := rows.latest("revenue")):
        return
    first = rows.known("revenue")[-1]
    years = round(_days_between(first, last) / 365.25)
    if years >= FEWEST_YEARS and first["unit"] == last["unit"] and min(first["value"], last["value"]) > 0:
        rate = ((last["value"] / first["value"]) ** (1 / years) - 1) * 100
        working = f"((revenue in {period(last)} / revenue in {period(first)}) ^ (1 / {years}) - 1) × 100"
        figure = worked(formats.percent(abs(rate)), working, rows.figure(last), rows.figure(first))
        moved = "shrunk" if rate < 0 else "grown"
        summary.say("Growth", f"Since {period(first)} revenue has {moved} by {summary.cite(figure)} a year.")


def quarter(summary: Summary, call: Call) -> None:
    rows = Rows(call)
    _results(summary, rows, "Latest quarter", "the same quarter a year before")
    if eps := rows.latest("eps"):
        summary.say("Latest quarter", f"EPS was {summary.cite(rows.figure(eps))}{_before(summary, rows, eps)}.")
        summary.feature("EPS", rows.figure(eps), period(eps))


def margins(summary: Summary, call: Call) -> None:
    rows = Rows(call)
    # A bank has no operating margin.
    if margin := rows.latest("operating_margin_pct") or rows.latest("net_margin_pct"):
        first = rows.known(margin["metric"])[-1]
        sentence = f"The {label(margin)} was {summary.cite(rows.figure(margin))} in {period(margin)}"
        sentence += _before(summary, rows, margin)
        if _days_between(first, margin) > A_YEAR.stop and _year_before(rows, margin):
            sentence += f" and {summary.cite(rows.figure(first))} in {period(first)}"
        summary.say("Profitability", f"{sentence}.")
        summary.feature(MEASURES[margin["metric"]].label, rows.figure(margin), period(margin))
    if equity := rows.latest("return_on_equity_pct"):
        summary.say("Profitability", f"Return on equity in {period(equity)} was {summary.cite(rows.figure(equity))}.")


def cash(summary: Summary, call: Call) -> None:
    rows = Rows(call)
    if free := rows.latest("free_cash_flow"):
        figure = rows.figure(free)
        summary.say(
            "Cash", f"Free cash flow was {summary.cite(figure)} in {period(free)}{_before(summary, rows, free)}."
        )
        summary.feature("Free cash flow", figure, period(free))
    if (debt := rows.latest("net_debt")) and debt["end"]:
        excess = "Cash exceeded debt" if debt["value"] < 0 else "Debt exceeded cash"
        summary.say("Cash", f"{excess} by {summary.cite(rows.figure(debt, unsigned=True))} on {debt['end']}.")


def _results(summary: Summary, rows: Rows, topic: str, against: str) -> None:
    if revenue := rows.latest("revenue"):
        sentence = f"Revenue was {summary.cite(rows.figure(revenue))} in {period(revenue)}"
        if revenue["end"]:
            sentence += f" (to {revenue['end']})"
        if change := rows.latest("revenue_growth_pct"):
            sentence += (
                f", {direction(change['value'])} {summary.cite(rows.figure(change, unsigned=True))} on {against}"
            )
        summary.say(topic, f"{sentence}.")
        summary.feature("Revenue", rows.figure(revenue), period(revenue))
    if profit := rows.latest("net_income"):
        when = "" if revenue else f" in {period(profit)}"
        figure = rows.figure(profit)
        summary.say(topic, f"Net income was {summary.cite(figure)}{when}{_before(summary, rows, profit)}.")
        summary.feature("Net income", figure, period(profit))


def _before(summary: Summary, rows: Rows, row: Row) -> str:
    earlier = _year_before(rows, row)
    return f", against {summary.cite(rows.figure(earlier))} a year before" if earlier else ""


def _year_before(rows: Rows, row: Row) -> Row | None:
    return next((each for each in rows.known(row["metric"]) if _days_between(each, row) in A_YEAR), None)


def _days_between(first: Row, last: Row) -> int:
    """Zero if either has no date."""
    if not (first["end"] and last["end"]):
        return 0
    return (date.fromisoformat(last["end"]) - date.fromisoformat(first["end"])).days
