"""Findings on the user's portfolio."""

from finagent.research.findings.summary import Summary, named, sourced, worked
from finagent.tools import formats
from finagent.tools.amounts import counted
from finagent.tools.call import Call


def holdings(summary: Summary, call: Call) -> None:
    data = call.data
    if data["value"] is None:
        return
    value = sourced(formats.price(data["value"], data["currency"]), "Each holding's quantity × its price, added", call)
    unpriced = f", without {counted(len(data['unpriced']), 'holding')} with no price" if data["unpriced"] else ""
    summary.say("Value", f"The portfolio is worth {summary.cite(value)}{unpriced}.")
    summary.feature("Value", value, (call.as_of or "")[:10])
    if (gain := data["unrealised_gain"]) is not None:
        kind = "loss" if gain < 0 else "gain"
        figure = sourced(formats.price(abs(gain), data["currency"]), "Value less cost, where the cost is known", call)
        summary.say("Value", f"Its unrealised {kind} is {summary.cite(figure)}.")
        summary.feature(f"Unrealised {kind}", figure)
    if data["notes"]:
        summary.say("Value", "The notes under Holdings bear on these figures.")


def performance(summary: Summary, call: Call) -> None:
    data = call.data
    if not (own := data.get("with_income")) or own["time_weighted_pct"] is None:
        return
    dates = f"{data['start']} to {data['end']}"
    total = sourced(formats.percent(own["time_weighted_pct"], signed=True), f"Daily returns linked, {dates}", call)
    summary.say(
        "Return", f"From {dates} the time-weighted return was {summary.cite(total)}, with income{_without(call)}."
    )
    summary.feature("Time-weighted return", total, f"since {data['start']}{_without(call)}")
    if (rate := own["money_weighted_annual_pct"]) is not None:
        figure = sourced(formats.percent(rate, signed=True), f"The internal rate of return of its flows, {dates}", call)
        summary.say("Return", f"The money-weighted return was {summary.cite(figure)} a year.")
        summary.feature("Money-weighted return", figure, f"a year{_without(call)}")
    if (index := data["benchmark"]) and (excess := index["excess_pct"]) is not None:
        basis = index["basis"].replace(" ", "_")
        both = [
            sourced(formats.percent(each[basis]["time_weighted_pct"]), f"{name}, time-weighted, {index['basis']}", call)
            for name, each in (("The portfolio", data), (index["name"], index))
        ]
        gap = worked(f"{formats.number(abs(excess))} points", "the difference of the two returns", *both)
        side = "behind" if excess < 0 else "ahead of"
        against = f"{side} {named(index['name'])}{_without(call)}"
        summary.say("Benchmark", f"{index['basis'].capitalize()}, it is {summary.cite(gap)} {against}.")


def exposure(summary: Summary, call: Call) -> None:
    if not (spread := call.data.get("concentration")):
        return
    largest = sourced(formats.percent(spread["largest_pct"]), "The largest holding's value / all invested × 100", call)
    equal = sourced(formats.number(spread["effective_holdings"], 1), "1 / the sum of the squared weights", call)
    summary.say(
        "Concentration",
        f"The largest of {counted(spread['holdings'], 'holding')} is {summary.cite(largest)} of what is invested"
        f"{_without(call)}. They are as concentrated as {summary.cite(equal)} equal ones.",
    )
    summary.feature("Largest holding", largest)


def risk(summary: Summary, call: Call) -> None:
    data = call.data
    if data.get("volatility_pct") is None:
        return
    dates = f"{data['start']} to {data['end']}"
    swing = sourced(
        formats.percent(data["volatility_pct"]), f"Daily returns' standard deviation, annualised, {dates}", call
    )
    sentence = f"From {dates} today's holdings would have had a volatility of {summary.cite(swing)}"
    summary.feature("Volatility", swing, f"a year{_without(call)}")
    if (fall := data["drawdown"]) and fall["peak"]:
        depth = sourced(formats.percent(-fall["depth_pct"]), f"The fall from {fall['peak']} to {fall['trough']}", call)
        sentence += f" and a deepest fall of {summary.cite(depth)}"
        summary.feature("Deepest fall", depth, f"since {data['start']}{_without(call)}")
    summary.say("Risk", f"{sentence}{_without(call)}.")


def income(summary: Summary, call: Call) -> None:
    if expected := call.data.get("expected"):
        figure = sourced(formats.price(expected, call.data["currency"]), "Each holding's shares × its dividends", call)
        summary.say("Income", f"About {summary.cite(figure)} is expected over the next twelve months{_without(call)}.")
        summary.feature("Expected income", figure, f"next twelve months{_without(call)}")


def _without(call: Call) -> str:
    left_out = call.data["left_out"]
    return f", leaving out {counted(len(left_out), 'holding')}" if left_out else ""
