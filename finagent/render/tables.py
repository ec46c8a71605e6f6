"""A tool's data as rows, for CSV, workbooks and DataFrames."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from finagent.language.text import inert, printable

Row = dict[str, Any]
# A number in a spreadsheet must not lose its unit or its origin.
_CARRIED = ("symbol", "statement", "frequency", "currency", "source", "as_of")


def rows_of(data: Any) -> list[Row]:
    """The longest list of records in `data`, such as a history's points. With none, `data` is the one row."""
    if isinstance(data, list):
        return [row for each in data for row in rows_of(each)] if _is_records(data) else [{"value": x} for x in data]
    if not isinstance(data, Mapping):
        return [] if data is None else [{"value": data}]
    if isinstance(data.get("columns"), list) and isinstance(data.get("rows"), list):
        return [dict(zip(data["columns"], row, strict=False)) for row in data["rows"]]
    lists = [value for value in data.values() if _is_records(value)]
    if not lists or (len(lists) > 1 and "missing" in data):
        return [dict(_flat(data))]
    listing = data.get("listing")
    known = {**(listing if isinstance(listing, Mapping) else {}), **data}
    carried = {name: known[name] for name in _CARRIED if isinstance(known.get(name), str)}
    return [{**carried, **row} for row in rows_of(max(lists, key=len))]


def as_lines(rows: Sequence[Row]) -> list[list[Any]]:
    """The names of all columns, then each row's values under them."""
    columns = list(dict.fromkeys(name for row in rows for name in row))
    return [columns, *([row.get(name) for name in columns] for row in rows)]


def as_csv(rows: Sequence[Row]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, line) for line in as_lines(rows))
    return text.getvalue()


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(each, Mapping) for each in value)


def _flat(data: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in data.items():
        if isinstance(value, Mapping):
            yield from _flat(value, prefix if name == "values" else f"{prefix}{name}.")
        elif not isinstance(value, list):
            yield prefix + name, value
        elif value and not _is_records(value):
            yield prefix + name, "; ".join(map(str, value))


def _cell(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    # A spreadsheet would run a headline that starts like a formula.
    return inert(printable(value))
