"""The evidence for and against an instrument, sorted by code: a small model would take a side."""

from collections.abc import Iterator, Sequence
from typing import Any

from finagent.agent.answer import Call
from finagent.agent.direct import DirectCall
from finagent.market import symbols

# Rules of thumb, which the answer states beside each figure.
HIGH_PE = 25
LOW_PE = 15
HIGH_DEBT = 1
MOST_SUBJECTS = 3
NO_VERDICT = (
    "That is the evidence, not advice. The decision depends on your goals, your horizon and your other holdings."
)

Point = tuple[bool, str]


def calls_for(subjects: Sequence[str]) -> Iterator[DirectCall]:
    for subject in subjects[:MOST_SUBJECTS]:
        yield DirectCall("analyze_performance", {"tickers": [subject]})
        if all(listing.kind in ("stock", "unknown") for listing in symbols.find(subject)):
            for tool in ("get_company_key_stats", "get_financial_ratios", "get_analyst_ratings"):
                yield DirectCall(tool, {"ticker": subject})


def weighed(calls: Sequence[Call]) -> str:
    """Empty when the results say nothing either way."""
    points: dict[str, list[Point]] = {}
    for call in calls:
        if call.ok and call.tool in _READERS:
            data = call.data["instruments"][0] if call.tool == "analyze_performance" else call.data
            name = f"{data['listing']['name']} ({data['listing']['symbol']})"
            points.setdefault(name, []).extend(_READERS[call.tool](data))
    lines = []
    for name, found in points.items():
        for side, title in ((True, "Evidence for"), (False, "Evidence against")):
            said = [f"- {text}" for good, text in found if good == side] or ["- Nothing in this data."]
            lines.append("\n".join([f"{title} {name}:", *said]))
    return "\n\n".join([*lines, NO_VERDICT]) if any(points.values()) else ""


def _performance(data: Any) -> Iterator[Point]:
    if (change := data["total_return_pct"]) is not None:
        yield change > 0, f"The return since {data['start']} is {change:+.2f}%."
    if data["drawdown"] and (depth := data["drawdown"]["depth_pct"]):
        yield False, f"Its max drawdown in that time was {depth:.2f}%."


def _stats(data: Any) -> Iterator[Point]:
    if (ratio := data["pe_ratio"]) and ratio > 0 and not LOW_PE <= ratio <= HIGH_PE:
        yield ratio < LOW_PE, f"The P/E of {ratio:,.2f} is {'low' if ratio < LOW_PE else 'high'} by a rule of thumb."
    if paid := data["dividend_yield_pct"]:
        yield True, f"The dividend yield is {paid:.2f}%."


def _ratios(data: Any) -> Iterator[Point]:
    values = data["periods"][0]["values"] if data["periods"] else {}
    if (growth := values.get("revenue_growth_pct")) is not None:
        yield growth > 0, f"Revenue growth in the last year was {growth:+.2f}%."
    if (margin := values.get("net_margin_pct")) is not None:
        yield margin > 0, f"The net margin was {margin:.2f}%."
    if (debt := values.get("debt_to_equity")) and debt > HIGH_DEBT:
        yield False, f"Debt/equity is {debt:,.2f}: it owes more than its equity."


def _analysts(data: Any) -> Iterator[Point]:
    if (upside := data["upside_pct"]) is not None:
        yield upside > 0, f"Analysts' mean target against the price is {upside:+.2f}%."


_READERS = {
    "analyze_performance": _performance,
    "get_company_key_stats": _stats,
    "get_financial_ratios": _ratios,
    "get_analyst_ratings": _analysts,
}
