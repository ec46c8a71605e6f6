"""Findings on a company's shares and filings."""

from collections import Counter
from functools import partial
from typing import Any

from finagent.figures.figure import Figure
from finagent.research.findings.summary import Summary, direction, named, sourced, worked
from finagent.tools import formats
from finagent.tools.amounts import counted
from finagent.tools.call import Call


def price(summary: Summary, call: Call) -> None:
    data = call.data
    text = formats.price(data["price"], data["currency"], formats.digits_for(data["listing"]["kind"]))
    summary.feature("Price", sourced(text, "The last price", call), str(data.get("last_traded") or data["as_of"])[:10])


def returns(summary: Summary, call: Call) -> None:
    own, *peers = call.data["instruments"]
    if call.arguments["tickers"][0] in call.data["missing"]:
        return
    basis = "with dividends reinvested" if own["dividends_included"] else "on price alone"
    dates = f"{own['start']} to {own['end']}"
    total = sourced(formats.percent(own["total_return_pct"], signed=True), f"The return {basis}, {dates}", call)
    sentence = f"It returned {summary.cite(total)} from {dates}, {basis}"
    if (fall := own["drawdown"]) and fall["peak"]:
        depth = sourced(formats.percent(-fall["depth_pct"]), f"The fall from {fall['peak']} to {fall['trough']}", call)
        sentence += f", and its deepest fall was {summary.cite(depth)}"
    summary.say("Return", f"{sentence}.")
    alike = [each for each in peers if all(each[name] == own[name] for name in ("start", "end", "currency"))]
    if alike:
        ahead = sum(each["total_return_pct"] > own["total_return_pct"] for each in alike)
        summary.say("Return", f"Of {counted(len(alike), 'peer')} on the same dates, {ahead or 'none'} returned more.")


def fund(summary: Summary, call: Call) -> None:
    if (fee := call.data["expense_ratio_pct"]) is not None:
        figure = sourced(formats.price(round(fee, 4), "%"), "The expense ratio", call)
        summary.say("The fund", f"It charges {summary.cite(figure)} a year.")
        summary.feature("Expense ratio", figure)
    if weighed := [each for each in call.data["holdings"] if each["weight_pct"] is not None]:
        top = max(weighed, key=lambda each: each["weight_pct"])
        weight = sourced(formats.percent(top["weight_pct"]), f"The weight of {top['name']}", call)
        summary.say("The fund", f"Its largest holding is {named(top['name'])}, at {summary.cite(weight)}.")


def segments(summary: Summary, call: Call) -> None:
    data = call.data
    rows = [row for row in data["rows"] if not row["subtotal"] and row["share_pct"] is not None]
    amount = partial(segment_amount, call)
    for breakdown in list(dict.fromkeys(row["breakdown"] for row in rows))[:2]:
        parts = [row for row in rows if row["breakdown"] == breakdown]
        if len(parts) < 2:
            continue
        top = max(parts, key=lambda row: row["revenue"])
        revenue, total = amount(top["revenue"], f"Revenue of {top['name']}"), amount(data["revenue"], "Total revenue")
        share = worked(formats.percent(top["share_pct"]), "its revenue / total revenue × 100", revenue, total)
        sentence = (
            f"By {named(breakdown)}, {named(top['name'])} was the largest in fiscal {data['fiscal_year']}, "
            f"with {summary.cite(share)} of revenue"
        )
        if (change := top["growth_pct"]) is not None:
            before = amount(top["prior_revenue"], "The year before")
            figure = worked(formats.percent(abs(change)), "(revenue / the year before - 1) × 100", revenue, before)
            sentence += f" and sales {direction(change)} {summary.cite(figure)}"
        summary.say("Segments", f"{sentence}.")


def segment_amount(call: Call, value: float | None, what: str) -> Figure:
    filing = call.data["filing"]
    text = formats.UNKNOWN if value is None else f"{formats.exact(value / 1e6)}M {call.data['currency']}"
    return sourced(text, f"{what}, {filing['form']} filed {filing['filed']}", call, filing["link"])


def changes(summary: Summary, call: Call) -> None:
    data = call.data
    counts = Counter(each["kind"] for each in data["changes"])

    def count(kind: str, noun: str) -> str:
        what = f"{kind.capitalize()} in {data['section']}, against the report filed {data['earlier']['filed']}"
        return summary.cite(sourced(counted(counts[kind], noun), what, call, data["filing"]["link"]))

    summary.say(
        "The filing",
        f"Against the year before, {named(data['section'])} of the {named(data['filing']['form'])} for fiscal "
        f"{data['fiscal_year']} has {count('added', 'passage')} added, {count('removed', 'passage')} removed and "
        f"{count('reworded', 'sentence')} reworded.",
    )


def insiders(summary: Summary, call: Call) -> None:
    data, dates = call.data, f"{call.data['start']} to {call.data['end']}"

    def side(verb: str) -> str:
        total = data[verb]
        text = f"{formats.number(total['shares'], 0)} shares"
        shares = sourced(text, f"The sum of the shares {verb} from {dates}, without awards, gifts and tax", call)
        return f"{counted(total['insiders'], 'insider')} {verb} {summary.cite(shares)}"

    scope = f"From {dates}" if data["complete"] else f"In the reports that were read, which are not all from {dates}"
    sides = [side(verb) for verb in ("bought", "sold") if data[verb] and data[verb]["shares"]]
    summary.say("Insiders", f"{scope}, {' and '.join(sides) or 'no purchase or sale by an insider was reported'}.")


def surprise(summary: Summary, call: Call) -> None:
    data = call.data
    reported = [each for each in data["earnings"] if each["actual"] is not None and each["quarter_end"]]
    last: dict[str, Any] = max(reported, key=lambda each: each["quarter_end"], default={})
    if last.get("estimate") is not None:
        actual, estimate = (
            sourced(formats.price(last[name], data["earnings_currency"]), f"{what}, to {last['quarter_end']}", call)
            for name, what in (("actual", "EPS as analysts count it"), ("estimate", "Their mean estimate"))
        )
        summary.say(
            "Expectations",
            f"EPS as analysts count it, which is often adjusted, was {summary.cite(actual)} in the quarter to "
            f"{last['quarter_end']}, against an estimate of {summary.cite(estimate)}.",
        )
        summary.feature("EPS estimate", estimate, f"to {last['quarter_end']}")
    if data["next_earnings"]:
        summary.say("Expectations", f"The next results are expected on {data['next_earnings']}.")
