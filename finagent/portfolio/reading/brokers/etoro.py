"""eToro's account activity. Amounts are in dollars, whatever an instrument trades in."""

import re

from finagent.portfolio.reading.layouts import key
from finagent.portfolio.reading.quirks import QuirkyLayout
from finagent.portfolio.reading.records import Record, Records

_INSTRUMENT = re.compile(r"(\S+)/([A-Za-z]{3})\b(.*)")


def _mend(record: Record, records: Records) -> None:
    if (found := _INSTRUMENT.match(record["details"])) is None:
        return
    ticker, currency, rest = found.groups()
    # A contract for difference is no share, and the file gives neither its direction nor its leverage.
    symbol = f"{ticker} CFD {record['reference']}" if key(record["asset_type"]) == "cfd" else ticker
    record.text |= {"symbol": symbol, "price_currency": currency.upper(), "ratio": rest}


LAYOUTS = [
    QuirkyLayout(
        "eToro",
        ["date, type, details, amount, position id"],
        currency="USD",
        dates="dmy",
        decimal=".",
        kind="security",
        sales_name_their_purchase=True,
        alone=True,
        columns={"quantity": "units contracts", "reference": "position id"},
        unread="balance",
        actions={
            "buy": "^open position",
            "sell": "^position closed",
            "fee": r"\bfee\b|^overnight|^sdrt$",
            "internal": r"\b(copy|mirror|edit stop loss)\b",
            "withdrawal": "^withdraw request",
            "interest": "^staking$",
        },
        mend_record=_mend,
    )
]
