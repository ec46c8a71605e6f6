"""Avanza's transactions."""

from finagent.portfolio.reading.layouts import Layout

LAYOUTS = [
    Layout(
        "Avanza",
        ["typ av transaktion, vardepapper beskrivning"],
        currency="SEK",
        decimal=",",
        kind="security",
        columns={"price_currency": "instrumentvaluta"},
        actions={"exchange": "^(byte|ovrigt)$", "move": "^vardepappersoverforing"},
    )
]
