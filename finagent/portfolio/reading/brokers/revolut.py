"""Revolut: the statements of shares and of coins."""

from finagent.portfolio.reading.layouts import Layout

LAYOUTS = [
    Layout(
        "Revolut",
        ["ticker, type, price per share, total amount, fx rate"],
        dates="dmy",
        decimal=".",
        kind="security",
        market_priced_transfers=True,
        # A move between its own companies lists every holding again.
        actions={"restate": "^transfer from revolut .* to revolut", "tax": "^dividend tax", "fee": "^custody fee"},
    ),
    Layout(
        "Revolut crypto",
        ["symbol, type, quantity, price, value, fees, date"],
        whole_header=True,
        own=True,
        decimal=".",
        kind="crypto",
        market_priced_transfers=True,
    ),
]
