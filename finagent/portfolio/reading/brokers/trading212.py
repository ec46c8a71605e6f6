"""Trading 212's history."""

from finagent.portfolio.reading.layouts import Layout

LAYOUTS = [
    Layout(
        "Trading 212",
        ["action, time, no of shares, price share", "action, time, total, currency total"],
        dates="dmy",
        decimal=".",
        kind="security",
        columns={"reference": "id"},
        actions={"dividend": "^dividend", "split_out": "split close", "split": "split open"},
    )
]
