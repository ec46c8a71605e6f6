"""Sharesight's All Trades report. Its Value is in the portfolio's currency, which it does not name."""

from finagent.portfolio.reading import numbers
from finagent.portfolio.reading.layouts import key
from finagent.portfolio.reading.numbers import Unreadable
from finagent.portfolio.reading.quirks import QuirkyLayout
from finagent.portfolio.reading.records import Record, Records


def _mend(record: Record, records: Records) -> None:
    value = records.figure(record, "amount")
    record.text["amount"] = ""
    if key(record["exchange"]) != "fx":
        return
    # A coin is listed as a currency, at a price of one of itself.
    at_par = (x["currency"] for x in records.all if (rate := records.clue(x, "rate")) and rate.value == 1)
    if numbers.currency_of(record["symbol"]):
        record.text["action"] = "forex"
    elif value and (currency := next(at_par, "")):
        symbol = record["symbol"].upper().replace("XBT", "BTC")
        record.text |= {"symbol": symbol, "asset_type": "crypto", "currency": currency, "price": "", "exchange": ""}
        record.figures["amount"] = value
    else:
        raise Unreadable("the currency of its value is not in the file. Add it with `finagent portfolio add`")


LAYOUTS = [
    QuirkyLayout(
        "Sharesight",
        ["market, code, type, brokerage, exchange rate, value"],
        dates="dmy",
        decimal=".",
        kind="security",
        mend_record=_mend,
    )
]
