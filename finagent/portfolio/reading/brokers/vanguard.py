"""Vanguard: the US download, and the UK cash and investment report."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from finagent.portfolio.entries import TRADES, Entry
from finagent.portfolio.reading import numbers
from finagent.portfolio.reading.layouts import Layout
from finagent.portfolio.reading.quirks import QuirkyLayout
from finagent.portfolio.reading.records import Figure, Record, Records
from finagent.portfolio.reading.tables import Table

_TRADE = re.compile(r"(Bought|Sold) ([\d.,]+) (.+?)(?: \(([A-Z0-9]{2,6})\))?", re.IGNORECASE)


def _mend_uk(record: Record, records: Records) -> None:
    details = record["action"]
    if trade := _TRADE.fullmatch(details):
        record.text |= {"action": trade[1], "name": trade[3], "symbol": f"{trade[4]}:LON" if trade[4] else ""}
        if not record["quantity"] and (count := numbers.parse(trade[2])):
            record.figures["quantity"] = Figure(numbers.settle(count, "." if "." in count.readings else ",", trade[2]))
    elif dividend := re.search(r"DIV: (\w+)\.", details, re.IGNORECASE):
        record.text |= {"action": "dividend", "symbol": f"{dividend[1]}:LON"}
    elif re.match(r"(regular )?deposit", details, re.IGNORECASE):
        record.text["action"] = "deposit"


def _without_repeats(tables: Sequence[list[Entry]]) -> list[Entry]:
    """The table of investments repeats the trades of the table of cash, under other dates."""
    kept: list[Entry] = []
    for table in tables:
        earlier = Counter((entry.action, entry.symbol, entry.quantity) for entry in kept if entry.action in TRADES)
        for entry in table:
            earlier[trade := (entry.action, entry.symbol, entry.quantity)] -= 1
            if earlier[trade] < 0:
                kept.append(entry)
    return kept


def _mend_table(table: Table) -> None:
    """Many banks have the four names of the UK cash table. Only Vanguard writes its trades as these sentences."""
    said = table.values(table.columns["action"][0].position)
    if not any(_TRADE.fullmatch(text) or text.upper().startswith("DIV: ") for text in said):
        table.layout = replace(table.layout, caution="It was read as Vanguard UK's, in GBP. If it is not, undo it.")


_UK = QuirkyLayout(
    "Vanguard UK",
    ["investmentname, transactiondetails"],
    currency="GBP",
    dates="dmy",
    decimal=".",
    kind="security",
    columns={"action": "details, transactiondetails"},
    mend_record=_mend_uk,
    mend_entries=_without_repeats,
)
LAYOUTS = [
    Layout(
        "Vanguard",
        ["account number, investment name, share price"],
        currency="USD",
        dates="mdy",
        decimal=".",
        kind="security",
        market_priced_transfers=True,
    ),
    _UK,
    replace(_UK, signs=["date, details, amount, balance"], mend_table=_mend_table),
]
