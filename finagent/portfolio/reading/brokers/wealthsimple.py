"""Wealthsimple's activities."""

import re

from finagent.portfolio.reading.layouts import key
from finagent.portfolio.reading.quirks import QuirkyLayout
from finagent.portfolio.reading.records import Record, Records


def _mend(record: Record, records: Records) -> None:
    if key(record["direction"]) == "short" and key(record["action"]) in ("buy", "sell"):
        record.text["action"] = "cover" if key(record["action"]) == "buy" else "short"
    if key(record["account_type"]) == "crypto":
        record.text["asset_type"] = "crypto"
    elif re.search(r"\bCDR\b", record["name"]):
        # A Canadian receipt has its share's ticker, and is a fraction of it.
        record.text["symbol"] += ".NE"


LAYOUTS = [
    QuirkyLayout(
        "Wealthsimple",
        ["activity type, activity sub type, net cash amount"],
        dates="dmy",
        decimal=".",
        kind="security",
        market_priced_transfers=True,
        columns={
            "date": "effective date, effective at",
            "action": "activity sub type",
            "amount": "net cash amount",
            "direction": "direction",
            "account_type": "account type",
        },
        actions={
            "move": "^(moneymovement|securitytransfer)$",
            "internal": "^fxexchange$",
            "tax": "^nonresidenttax$",
            "other": "^(bonuspayment|refund)$",
            "unknown": "^(long|short)$",
        },
        mend_record=_mend,
    )
]
