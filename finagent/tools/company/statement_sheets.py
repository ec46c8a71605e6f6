"""Statements as sheets: a line in each row, and a period in each column, oldest first."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from finagent.finance.measures import STATEMENTS, Measure
from finagent.tools.call import Call
from finagent.tools.sheets import Cell, Sheet

_UNITS = {"percent": "%", "count": "count", "money": "count"}


def statement_sheets(call: Call) -> list[Sheet]:
    return [_sheet(statement) for statement in call.data["statements"]]


def _sheet(statement: Mapping[str, Any]) -> Sheet:
    listing, name = statement["listing"], statement["statement"].replace("_", " ")
    title = f"{listing['name']} ({listing['symbol']}) {statement['frequency']} {name}"
    sheet = Sheet(f"{listing['symbol'].partition(':')[0]} {name}", title, frozen_rows=1)
    periods = statement["periods"][::-1]
    unit = f"In {statement['currency']}" if statement["currency"] else "Currency not stated"
    sheet.heading(unit, *(period.get("name", period["label"]) for period in periods))
    sheet.add("Ended", *(period["end"] and date.fromisoformat(period["end"]) for period in periods))
    for key, line in STATEMENTS[statement["statement"]].items():
        if any(period["values"].get(key) is not None for period in periods):
            sheet.add(line.label, *(_cell(period, line) for period in periods))
    return sheet


def _cell(period: Mapping[str, Any], line: Measure) -> Cell:
    origin = period.get("sources", {}).get(line.key, {})
    filing = f"{origin['form']} filed {origin['filed']}" if "form" in origin else None
    comment = ", ".join(filter(None, [origin.get("tag"), origin.get("formula"), origin.get("derived"), filing]))
    return Cell(period["values"].get(line.key), _UNITS.get(line.unit, ""), "fetched", comment=comment)
