"""Zerodha's tradebook and holdings."""

from finagent.portfolio.reading.layouts import Layout

LAYOUTS = [
    Layout(
        "Zerodha",
        [
            "trade date, segment, trade type",
            "instrument, qty, avg cost, ltp",
            "isin, quantity available, average price",
        ],
        currency="INR",
        dates="dmy",
        decimal=".",
        kind="security",
    )
]
