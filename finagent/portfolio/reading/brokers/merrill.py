"""Merrill's activity."""

import re

from finagent.portfolio.reading import numbers
from finagent.portfolio.reading.layouts import action_of
from finagent.portfolio.reading.quirks import QuirkyLayout
from finagent.portfolio.reading.records import Figure, Record, Records

_REINVESTED = re.compile(r"REINV (?:AMT|AMOUNT) \$?([\d,.]*\d)", re.IGNORECASE)
_SWEEP = re.compile(
    r"\b(ML BANK DEPOSIT|ML DIRECT DEPOSIT|PREFERRED DEPOSIT|BANK OF AMERICA,? N\.?A\.? RASP)", re.IGNORECASE
)


def _mend(record: Record, records: Records) -> None:
    said = f"{record['action']} {record['name']}"
    if _SWEEP.search(said):
        # Cash at the bank is listed like a security, with a number and a quantity.
        is_interest = action_of(record["action"], records.table.layout) == "interest"
        record.text |= {"action": "interest" if is_interest else "sweep", "symbol": "", "quantity": ""}
    elif (paid := _REINVESTED.search(said)) and (amount := numbers.parse(paid[1])):
        # The row with the shares has no amount, and the one with the amount has no shares.
        record.figures["amount"] = Figure(-numbers.settle(amount, ".", paid[1]))


LAYOUTS = [
    QuirkyLayout(
        "Merrill",
        ["trade date, description 1, symbol cusip", "trade date, settlement date, description, type, symbol cusip"],
        currency="USD",
        dates="mdy",
        decimal=".",
        kind="security",
        market_priced_transfers=True,
        columns={"action": "description 1, description", "name": "description 2", "status": "pending settled"},
        unread="type",
        actions={
            "reinvest": "^reinvestment",
            "buy": r"^(option )?purchase\b",
            "sell": r"^(option |fractional share )?sale\b|^redemption",
            "ignore": "^stock dividend due bill",
            "exchange": "^exchange",
        },
        mend_record=_mend,
    )
]
