"""Questrade's account activity."""

from finagent.portfolio.reading.quirks import QuirkyLayout
from finagent.portfolio.reading.records import Record, Records


def _mend(record: Record, records: Records) -> None:
    # Dividends on Canadian shares have a dot before the ticker.
    record.text["symbol"] = record["symbol"].removeprefix(".")


LAYOUTS = [
    QuirkyLayout(
        "Questrade",
        ["transaction date, action, gross amount, net amount, activity type"],
        dates="dmy",
        decimal=".",
        kind="security",
        market_priced_transfers=True,
        actions={
            "deposit": "^(con|dep)$",
            "withdrawal": "^wdr$",
            "internal": "^(fxt|fx conversion)$",
            "fee": "^fch$",
            "tax": "^(nrt|gst|hst)$",
            "reinvest": "^rei$",
            "exchange": "^nac$",
            "expiry": "^(exp|asn|ex)$",
            "move": "^(tf[6io]|tsf|brw|eft)$",
        },
        mend_record=_mend,
    )
]
