"""Hargreaves Lansdown: the transaction summary and the account summary."""

import re
from dataclasses import replace

from finagent.portfolio.reading.layouts import action_of
from finagent.portfolio.reading.quirks import QuirkyLayout
from finagent.portfolio.reading.records import Record, Records

_DEAL = re.compile(r"([BS])\d+", re.IGNORECASE)
_AFTER_THE_NAME = re.compile(r" +([\d,.]+ +@.*|(overseas )?dividend payment.*|\*\d)$", re.IGNORECASE)


def _mend(record: Record, records: Records) -> None:
    """A deal's reference starts with its side, and its description runs on into its figures."""
    if deal := _DEAL.fullmatch(record["action"]):
        record.text |= {"action": deal[1], "reference": deal[0]}
    elif "action" in records.table.columns and not action_of(record["action"], records.table.layout):
        record.text["action"] = f"{record['action']} {record['name']}"
    record.text["name"] = _AFTER_THE_NAME.sub("", record["name"])


_DEALS = QuirkyLayout(
    "Hargreaves Lansdown",
    ["trade date, reference, description, unit cost p"],
    currency="GBP",
    dates="dmy",
    decimal=".",
    kind="security",
    market_priced_transfers=True,
    columns={"action": "reference"},
    actions={
        "deposit": "^(fpc|card web|reg saver|sipp contribution|lisa|opening subscription)",
        "dividend": r"^(ovr|ut\w) cr|^loyalty",
    },
    mend_record=_mend,
)
LAYOUTS = [
    _DEALS,
    replace(_DEALS, signs=["stock, units held, price pence"], columns={"name": "stock", "last_price": "price"}),
]
