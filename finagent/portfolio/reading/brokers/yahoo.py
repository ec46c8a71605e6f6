"""A portfolio exported from Yahoo Finance: its lots, beside the day's quotes."""

from collections.abc import Sequence
from dataclasses import replace

from finagent.market import spans
from finagent.portfolio.entries import Entry
from finagent.portfolio.ledger import replay
from finagent.portfolio.reading.layouts import key
from finagent.portfolio.reading.quirks import QuirkyLayout
from finagent.portfolio.reading.records import Figure, Record, Records

_UNDATED = "undated"


def _mend(record: Record, records: Records) -> None:
    quantity = records.figure(record, "quantity")
    if not quantity or not quantity.value:
        record.text["action"] = "watched"
    elif record["symbol"].upper() == "$$CASH_TX":
        record.text |= {"symbol": "", "quantity": "", "unit_cost": ""}
        record.figures["amount"] = Figure(-quantity.value if key(record["action"]) == "withdrawal" else quantity.value)
    elif not record["action"]:
        record.text["action"] = "buy" if quantity.value > 0 else "sell"
    if key(record["action"]) == "buy" and not record["unit_cost"]:
        record.text["action"] = "transfer in"
    if not record["date"]:
        record.text |= {"date": str(spans.today()), "reference": _UNDATED}


def _with_undated_as_positions(tables: Sequence[list[Entry]]) -> list[Entry]:
    """A lot without a date is no trade. The file is the whole portfolio, so it is then a list of positions too."""
    entries = [entry for table in tables for entry in table]
    dated = [entry for entry in entries if entry.reference != _UNDATED]
    if len(dated) == len(entries):
        return entries
    position = Entry(spans.today(), "position", broker=entries[0].broker)
    held = replay(entries).holdings()
    return dated + [
        replace(position, symbol=x.symbol, quantity=x.quantity, amount=x.cost, currency=x.currency) for x in held
    ]


LAYOUTS = [
    QuirkyLayout(
        "Yahoo",
        ["symbol, current price, trade date, purchase price, quantity, high limit"],
        dates="mdy",
        decimal=".",
        kind="security",
        unread="date, time",
        actions={"ignore": "^watched$"},
        mend_record=_mend,
        mend_entries=_with_undated_as_positions,
    )
]
