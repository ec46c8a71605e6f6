"""A tool's data as rows, for CSV, workbooks, DataFrames and SQL."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import Any

from finagent.language.text import inert, printable

Row = dict[str, Any]
Path = tuple[str, ...]
"""The keys that lead to a value."""
Fields = dict[Path, Any]

# A number in a spreadsheet must not lose its unit or its origin.
_CARRIED = ("symbol", "statement", "frequency", "currency", "source", "as_of")
_FIRST = ("symbol", "name")
_LAST = ("source", "as_of")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_MOMENT = re.compile(rf"{_DAY.pattern}[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d:\d\d)?")


def rows_of(data: Any) -> list[Row]:
    """The longest list of records in `data`, such as a history's points. With none, `data` is the one row.

    A nested value is named by its whole path, as `quote.listing.symbol` is.
    """
    return [{".".join(path): value for path, value in fields.items()} for fields in _main_list(data)]


def plain_rows(data: Any) -> list[Row]:
    """The same rows under plain names, without what only finagent has use for."""
    rows = shortened(_main_list(data))
    names: dict[Path, str] = {}
    for path in sorted(rows[0] if rows else (), key=len):
        names[path] = ".".join(path) if "_".join(path) in names.values() else "_".join(path)
    return [{names[path]: value for path, value in fields.items()} for fields in rows]


def shortened(rows: Sequence[Fields]) -> list[Fields]:
    """Each path without the keys that say nothing, unless two different values would then share a name."""
    paths = list(dict.fromkeys(path for row in rows for path in row))
    names: dict[Path, Path] = {}
    owners: dict[Path, list[Path]] = {}
    known = set(paths)
    for path in sorted((path for path in paths if not _is_plumbing(path, known)), key=len):
        short = _short(path, known)
        rivals = owners.setdefault(short, [])
        if any(_differ(row.get(path), row.get(rival)) for rival in rivals for row in rows):
            names[path] = path
        else:
            names[path] = short
            rivals.append(path)
    kept = [path for path in paths if path in names]
    if any("listing" in path or path[-1] == "fetched_at" for path in paths):
        kept.sort(key=lambda path: (names[path][0] not in _FIRST, names[path][-1] in _LAST))
    made: list[Fields] = [{} for _ in rows]
    for row, fields in zip(rows, made, strict=True):
        for path in kept:
            if fields.get(names[path]) is None:
                fields[names[path]] = row.get(path)
    return made


def as_lines(rows: Sequence[Row]) -> list[list[Any]]:
    """The names of all columns, then each row's values under them."""
    columns = list(dict.fromkeys(name for row in rows for name in row))
    return [columns, *([row.get(name) for name in columns] for row in rows)]


def as_csv(rows: Sequence[Row]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, line) for line in as_lines(rows))
    return text.getvalue()


def time_in(value: Any) -> date | None:
    """The day or the moment, if `value` is one as JSON has it."""
    if isinstance(value, str):
        with suppress(ValueError):
            if _DAY.fullmatch(value):
                return date.fromisoformat(value)
            if _MOMENT.fullmatch(value):
                return datetime.fromisoformat(value)
    return None


def is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(each, Mapping) for each in value)


def is_query_result(data: Mapping[str, Any]) -> bool:
    """Whether it has the names of columns, and rows that are lists."""
    return isinstance(data.get("columns"), list) and isinstance(data.get("rows"), list)


def _main_list(data: Any) -> list[Fields]:
    if is_records(data):
        return [row for each in data for row in _main_list(each)]
    if not isinstance(data, Mapping):
        values = data if isinstance(data, list) else [] if data is None else [data]
        return [{("value",): value} for value in values]
    if is_query_result(data):
        return [
            {(str(name),): value for name, value in zip(data["columns"], row, strict=False)} for row in data["rows"]
        ]
    lists = [value for value in data.values() if is_records(value)]
    if not lists or (len(lists) > 1 and "missing" in data):
        return [dict(_flat(data))]
    listing = data.get("listing")
    known = {**(listing if isinstance(listing, Mapping) else {}), **data}
    carried: Fields = {(name,): known[name] for name in _CARRIED if isinstance(known.get(name), str)}
    return [carried | row for row in _main_list(max(lists, key=len))]


def _flat(data: Mapping[str, Any], path: Path = ()) -> Iterator[tuple[Path, Any]]:
    for name, value in data.items():
        if isinstance(value, Mapping):
            yield from _flat(value, path if name == "values" else (*path, str(name)))
        elif not isinstance(value, list):
            yield (*path, str(name)), value
        elif value and not is_records(value):
            yield (*path, str(name)), "; ".join(map(str, value))


def _is_plumbing(path: Path, paths: set[Path]) -> bool:
    """How a record was cached, and a provider's own spelling of a symbol."""
    *within, name = path
    if name in ("fetched_at", "cached"):
        return (*within, "as_of") in paths
    return name == "yahoo" and (*within, "symbol") in paths


def _short(path: Path, paths: set[Path]) -> Path:
    """A listing says nothing by its key, nor does a record about it, such as its quote."""
    keys = [key for at, key in enumerate(path[:-1], 1) if key != "listing" and not _is_about_listing(path[:at], paths)]
    return (*keys, path[-1])


def _is_about_listing(path: Path, paths: set[Path]) -> bool:
    return (*path, "listing", "symbol") in paths and (*path, "as_of") in paths


def _differ(one: Any, other: Any) -> bool:
    return one is not None and other is not None and one != other


def _cell(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    # A spreadsheet would run a headline that starts like a formula.
    return inert(printable(value))
