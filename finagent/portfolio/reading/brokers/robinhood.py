"""Robinhood's activity report."""

import re

from finagent.portfolio.reading import numbers
from finagent.portfolio.reading.quirks import QuirkyLayout
from finagent.portfolio.reading.records import Figure, Record, Records

_OPTION = re.compile(r"\S+ \d\d?/\d\d?/\d{4} (?:Call|Put) \$[\d,.]+", re.IGNORECASE)


def _mend(record: Record, records: Records) -> None:
    # An option's row has the ticker of its share.
    if option := _OPTION.search(record["name"]):
        record.text["symbol"] = option[0]
    record.text["name"] = re.split(r" ?CUSIP:", record["name"])[0]
    # An S marks shares that were surrendered.
    if record["quantity"].upper().endswith("S") and (count := numbers.parse(record["quantity"][:-1])):
        record.figures["quantity"] = Figure(-numbers.settle(count, records.decimal or ".", record["quantity"]))


LAYOUTS = [
    QuirkyLayout(
        "Robinhood",
        ["activity date, trans code"],
        currency="USD",
        dates="mdy",
        decimal=".",
        kind="security",
        market_priced_transfers=True,
        actions={"exchange": "^oca$", "dividend": "^roc$", "cancel": "^[bs]cxl$"},
        mend_record=_mend,
    )
]
