"""Findings that set a company against its peers and its own past."""

from statistics import median

from finagent.finance.measures import MEASURES
from finagent.research.findings.rows import Row, Rows, label, period, written
from finagent.research.findings.summary import Summary
from finagent.tools.call import Call

FEWEST_FOR_MEDIAN = 3
MOST_MULTIPLES = 2
MOST_RATIOS = 3
# In order of use. A company with a loss has no P/E.
_MULTIPLES = ("pe_ratio", "ev_to_ebitda", "price_to_book", "ev_to_sales")


def against_peers(summary: Summary, call: Call) -> None:
    rows = Rows(call)
    if size := rows.latest("market_cap"):
        summary.feature("Market cap", rows.figure(size))
    multiples = [row for key in _MULTIPLES if (row := rows.latest(key))]
    for row in multiples[:MOST_MULTIPLES]:
        summary.say("Valuation", _beside_peers(summary, rows, row))
    for row in multiples[:1]:
        summary.feature(MEASURES[row["metric"]].label, rows.figure(row), "trailing")


def standing(summary: Summary, call: Call) -> None:
    rows = Rows(call)
    ratios = [row for key in rows.keys if (row := rows.latest(key)) and row["unit"] in ("%", "x")]
    for row in ratios[:MOST_RATIOS]:
        topic = "Growth and margins" if row["metric"].endswith(("growth_pct", "margin_pct")) else "Returns and debt"
        summary.say(topic, _beside_peers(summary, rows, row))
        summary.feature(MEASURES[row["metric"]].label, rows.figure(row), "trailing")


def against_its_past(summary: Summary, call: Call) -> None:
    rows = Rows(call)
    past = next((known for key in _MULTIPLES if len(known := rows.known(key)) >= FEWEST_FOR_MEDIAN), None)
    if past:
        low, *_, high = (summary.cite(rows.figure(row)) for row in sorted(past, key=lambda row: row["value"]))
        summary.say(
            "Valuation",
            f"At {len(past)} year ends from {period(past[-1])} to {period(past[0])} its {label(past[0])} lay "
            f"between {low} and {high}, with a median of {summary.cite(rows.median(past))}.",
        )


def _beside_peers(summary: Summary, rows: Rows, row: Row) -> str:
    sentence, peers = f"Its {label(row)} is {summary.cite(rows.figure(row))}", rows.of_peers(row["metric"])
    if len(peers) < FEWEST_FOR_MEDIAN:
        return f"{sentence}."
    middle = rows.median(peers)
    side = "above" if row["value"] > median(each["value"] for each in peers) else "below"
    side = "level with" if middle.text == written(row["value"], row["unit"]) else side
    return f"{sentence}, {side} the median of {summary.cite(middle)} for {len(peers)} peers."
