"""Fidelity: positions, a statement's positions, and history."""

from finagent.portfolio.entries import CASH
from finagent.portfolio.reading import numbers
from finagent.portfolio.reading.layouts import action_of
from finagent.portfolio.reading.quirks import QuirkyLayout
from finagent.portfolio.reading.records import Figure, Record, Records


def _mend(record: Record, records: Records) -> None:
    symbol = record["symbol"].upper()
    if "date" in records.table.columns:
        if record["name"].upper() == CASH and action_of(record["action"], records.table.layout) == "reinvest":
            record.text["action"] = "sweep"
        elif record["name"].upper() == CASH:
            record.text |= {"symbol": "", "name": ""}
    elif symbol == CASH and (balance := numbers.parse(record["name"])):
        # A statement leaves out the description of cash, so its figures stand one column early.
        record.figures["value"] = Figure(numbers.settle(balance, records.decimal or ".", record["name"]))
    elif symbol == "PENDING ACTIVITY" or (symbol.endswith("**") and not record["quantity"]):
        record.text["symbol"] = CASH
        amounts = [found for cell in record.row.cells[3:] if (found := numbers.parse(cell))]
        if amounts and not record["value"]:
            record.figures["value"] = Figure(numbers.settle(amounts[0], records.decimal or ".", ""))
    record.text["symbol"] = record["symbol"].removeprefix("-")


LAYOUTS = [
    QuirkyLayout(
        "Fidelity",
        ["run date, action", "symbol, cost basis total, current value", "symbol cusip, ending value"],
        currency="USD",
        dates="mdy",
        decimal=".",
        kind="security",
        market_priced_transfers=True,
        # One file has "My Account X12345678" where the others have the number alone.
        account_number=r"(?:^| |\()([A-Z]?\d{8,9})\)?$",
        # The action runs on into the security's name, so only its start can be trusted.
        actions={
            "cancel": r"^(buy|sell) cancel|\bcancelled trade\b",
            "internal": "^(purchase into|redemption from) core",
            "short": "^you sold (opening|short sale)",
            "cover": "^you bought (closing|short cover)",
            "buy": "^you bought",
            "reinvest": "^reinvestment",
            "dividend": "^(dividend received|(long|short) term cap gain|return of capital)",
            "tax": "^(foreign tax|adj foreign tax|non resident tax|(fed|state) tax)",
            "interest": "^(interest|margin interest|muni exempt int)",
            "fee": "^(fee charged|adj fee|advisor fee)",
            "spinoff": "^distribution spinoff",
            "split": "^(distribution|reverse split)",
            "sell": "^(you sold|redemption)",
            "expiry": "^(expired|assigned|exercised)",
            "move": "^(transferred|transfer of assets|journaled|electronic funds transfer)",
            "deposit": "^check received",
            "withdrawal": "^(direct debit|debit card|bill payment|check paid)",
        },
        mend_record=_mend,
    )
]
