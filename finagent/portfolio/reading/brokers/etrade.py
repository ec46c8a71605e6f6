"""E*TRADE: the old and the new history, and the portfolio."""

from finagent.portfolio.reading.layouts import action_of
from finagent.portfolio.reading.quirks import QuirkyLayout
from finagent.portfolio.reading.records import Record, Records


def _mend(record: Record, records: Records) -> None:
    """A dividend's second row, which buys the shares, is called Dividend too."""
    if action_of(record["action"], records.table.layout) == "dividend":
        quantity, amount = records.figure(record, "quantity"), records.figure(record, "amount")
        if quantity and amount and amount.value < 0 < quantity.value:
            record.text["action"] = "reinvest"


LAYOUTS = [
    QuirkyLayout(
        "E*TRADE",
        [
            "transactiondate, transactiontype, securitytype, symbol, quantity, amount, price, commission, description",
            "activity trade date, activity type",
            "symbol, last price, price paid, day s gain",
        ],
        currency="USD",
        dates="mdy",
        decimal=".",
        kind="security",
        market_priced_transfers=True,
        account_in_title=r"^For Account:? \W*(\d{4})|^Account Activity for .*-(\d{4}) from",
        columns={"date": "activity trade date"},
        actions={"exchange": "^exchange (received|delivered)"},
        mend_record=_mend,
    )
]
