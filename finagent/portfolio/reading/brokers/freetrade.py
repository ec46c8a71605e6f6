"""Freetrade's activity feed."""

from finagent.portfolio.reading.layouts import Layout

LAYOUTS = [
    Layout(
        "Freetrade",
        ["title, type, timestamp, account currency, total amount, buy sell"],
        dates="dmy",
        decimal=".",
        kind="security",
        columns={"name": "title", "fees": "fx fee amount"},
        unread="order type",
        actions={"ignore": "statement|certificate", "dividend": "^(property|capital)$", "deposit": "^tax relief$"},
    )
]
