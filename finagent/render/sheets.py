"""Any data as sheets, for a tool that declares no layout: its longest table, and a summary with all the rest."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from finagent.finance.measures import MEASURES
from finagent.render.tables import Fields, Path, is_query_result, is_records, shortened, time_in
from finagent.tools.sheets import Cell, Sheet

# A table of so few rows and so many columns reads better with its headings down the side.
FEW_ROWS, MANY_COLUMNS = 6, 14
# Beyond this a spreadsheet drops digits, which an identifier cannot spare.
LARGEST_INTEGER = 10**15
FIRST_YEAR = 1901
_CAPITALS = {"cik", "cusip", "dv01", "ebitda", "ema", "eps", "id", "irr", "isin", "macd", "npv", "rsi", "sma", "url"}
_NOT_QUANTITIES = ("year", "cik", "id", "page")

Tables = dict[Path, list[Fields]]


def sheets_of(data: Any, name: str) -> list[Sheet]:
    fields, tables = _taken_apart(data if isinstance(data, Mapping) else {"value": data})
    [facts] = shortened([fields])
    facts = {path: value for path, value in facts.items() if _is_shown(path, value)}
    tables = {path: shown for path, rows in tables.items() if (shown := _without_empty_columns(shortened(rows)))}
    sheets = []
    if tables:
        longest = max(tables, key=lambda path: len(tables[path]))
        # With figures of its own, the result leads with those unless its table is long enough to scroll.
        if not _has_figures(facts) or len(tables[longest]) > FEW_ROWS:
            sheets.append(_list_sheet(name, tables.pop(longest), fields.get(("currency",))))
    if tables or _has_figures(facts) or (facts and not sheets):
        sheets.append(_summary(f"{name} summary" if sheets else name, facts, tables))
    return sheets


def in_words(path: Path) -> str:
    """`("drawdown", "depth_pct")` is "Drawdown depth". The cell's format shows that it is a percentage."""
    words = " ".join(map(_key_in_words, path))
    return words[:1].upper() + words[1:]


def _heading(path: Path, fields: Fields) -> str:
    has_twin = path[-1].endswith("_pct") and (*path[:-1], path[-1].removesuffix("_pct")) in fields
    return in_words(path) + (" (%)" if has_twin else "")


def _key_in_words(key: str) -> str:
    if key in MEASURES and (not MEASURES[key].label[1].islower() or MEASURES[key].statement):
        return MEASURES[key].label
    words = [word.upper() if word in _CAPITALS else word for word in key.split("_") if word != "pct"]
    return " ".join({"bp": "(bp)", "pe": "P/E"}.get(word, word) for word in words).strip() or key


def _taken_apart(data: Mapping[str, Any], path: Path = ()) -> tuple[Fields, Tables]:
    """The single values of a record, and the tables in it."""
    fields: Fields = {}
    tables: Tables = {}
    if is_query_result(data):
        names = _distinct([str(name) for name in data["columns"]])
        rows = [dict(zip(names, row, strict=False)) if isinstance(row, list) else row for row in data["rows"]]
        data = {name: value for name, value in data.items() if name != "columns"} | {"rows": rows}
    for key, value in data.items():
        here = (*path, str(key))
        if isinstance(value, list) and len(value) == 1 and _is_number(value[0]):
            fields[here] = value[0]
        elif records := _records_in(str(key), value):
            tables |= _table_of(records, here)
        elif isinstance(value, Mapping):
            inner_fields, inner_tables = _taken_apart(value, path if key == "values" else here)
            fields |= inner_fields
            tables |= inner_tables
        else:
            fields[here] = "; ".join(map(str, value)) if isinstance(value, list) else value
    return fields, tables


def _records_in(key: str, value: Any) -> Sequence[Mapping[str, Any]]:
    if is_records(value):
        return list(value)
    if isinstance(value, Mapping) and len(value) > 1 and is_records(members := list(value.values())):
        # Records by name, such as each year's estimates. Unlike a quote beside key statistics, they share their fields.
        is_alike = all(next(iter(each), None) == next(iter(members[0]), None) != "source" for each in members)
        return [{"": name, **each} for name, each in value.items()] if is_alike else []
    if isinstance(value, list) and any(isinstance(each, list | int | float) for each in value):
        lines = (each if isinstance(each, list) else [each] for each in value)
        return [{f"{key}_{at}" if len(line) > 1 else key: x for at, x in enumerate(line, 1)} for line in lines]
    return []


def _table_of(records: Sequence[Mapping[str, Any]], path: Path) -> Tables:
    """The table, then those within its rows, in which each row begins with the name of the row that held it."""
    tables: Tables = defaultdict(list)
    for record in records:
        fields, inner = _taken_apart(record)
        tables[path].append(fields)
        for inner_path, rows in inner.items():
            owner = next((value for value in shortened([fields])[0].values() if isinstance(value, str)), None)
            tables[*path, *inner_path] += [{("of",): owner} | row for row in rows]
    return tables


def _distinct(names: Sequence[str]) -> list[str]:
    return [f"{name} {at + 1}" if name in names[:at] else name for at, name in enumerate(names)]


def _is_shown(path: Path, value: Any) -> bool:
    return value is not None and value != "" and not (path[-1] == "stale" and value is False)


def _without_empty_columns(rows: Sequence[Fields]) -> list[Fields]:
    shown = [path for path in rows[0] if any(_is_shown(path, row[path]) for row in rows)]
    return [{path: row[path] for path in shown} for row in rows] if shown else []


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _has_figures(facts: Fields) -> bool:
    return any(_is_number(value) and _unit(path, [value]) != "integer" for path, value in facts.items())


def _list_sheet(name: str, rows: Sequence[Fields], currency: Any) -> Sheet:
    sheet = Sheet(name)
    # Away from the summary, the figures must not lose their currency.
    if currency and rows[0].keys().isdisjoint({("currency",), ("unit",)}) and any(map(_has_figures, rows)):
        sheet.note(f"Currency: {currency}")
    first = len(sheet.rows) + 1 if sheet.rows else 0
    _add_table(sheet, rows)
    sheet.frozen_rows, sheet.is_list = first + 1, not _is_wide(rows)
    return sheet


def _summary(name: str, facts: Fields, tables: Tables) -> Sheet:
    sheet = Sheet(name)
    for path, value in facts.items():
        sheet.add(_heading(path, facts), _cell(value, _unit(path, [value], facts)))
    for path, rows in tables.items():
        if sheet.rows:
            sheet.add()
        if path != ("rows",) and [path] != list(rows[0]):
            sheet.add(Cell(in_words(path), style="caption"))
        table = Sheet("")
        _add_table(table, rows)
        sheet.rows += table.rows
    return sheet


def _is_wide(rows: Sequence[Fields]) -> bool:
    return len(rows) <= FEW_ROWS and len(rows[0]) >= MANY_COLUMNS


def _add_table(sheet: Sheet, rows: Sequence[Fields]) -> None:
    columns = []
    for path in rows[0]:
        unit = _unit(path, [row[path] for row in rows])
        cells = [_cell(row[path], _stated_unit(path, row) or unit) for row in rows]
        columns.append([Cell(_heading(path, rows[0])), *cells])
    header, *lines = columns if _is_wide(rows) else zip(*columns, strict=True)
    sheet.heading(*(cell.value for cell in header))
    for line in lines:
        sheet.add(*line)


def _stated_unit(path: Path, row: Fields) -> str:
    """A `value` is in the `unit` beside it."""
    unit = row.get((*path[:-1], "unit")) if path[-1] == "value" else None
    return unit if isinstance(unit, str) and re.fullmatch("%|x|[A-Z]{3}", unit) else ""


def _unit(path: Path, values: Sequence[Any], row: Fields | None = None) -> str:
    if row and (stated := _stated_unit(path, row)):
        return stated
    key = path[-1]
    # Under a key such as `sectors_pct`, the keys are names and not fields.
    if any("pct" in each.split("_") for each in path):
        return "%"
    if key in MEASURES and MEASURES[key].unit == "multiple":
        return "x"
    numbers = list(filter(_is_number, values))
    if key.rpartition("_")[2] in _NOT_QUANTITIES and all(isinstance(each, int) for each in numbers):
        return "integer"
    return "count" if all(each == round(each) for each in numbers) else ""


def _cell(value: Any, unit: str) -> Cell:
    if isinstance(value, bool):
        return Cell("Yes" if value else "No")
    if isinstance(value, float) or (isinstance(value, int) and abs(value) < LARGEST_INTEGER):
        return Cell(value, unit)
    if (time := time_in(value)) and time.year >= FIRST_YEAR:
        return Cell(time)
    text = None if value is None else str(value)
    return Cell(text, link=text or "")
