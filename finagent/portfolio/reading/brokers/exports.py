"""What `finagent portfolio export` writes."""

from finagent.portfolio.exporting import restore
from finagent.portfolio.reading.quirks import QuirkyLayout

LAYOUTS = [
    QuirkyLayout(
        "finagent",
        ["action, price currency, ratio, reference, broker"],
        decimal=".",
        columns={"reference": "reference", "broker": "broker"},
        entry_of=restore,
    )
]
