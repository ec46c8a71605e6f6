"""Reads a broker's file or a person's own sheet into entries. A row is understood, or it is reported."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

from finagent.errors import InputError
from finagent.portfolio.entries import CASH, Entry, unmatched
from finagent.portfolio.exporting import EXPORT, restore
from finagent.portfolio.ledger import listed
from finagent.portfolio.reading import dates, quirks
from finagent.portfolio.reading.files import Sheet, read_sheets
from finagent.portfolio.reading.layouts import OWN, action_of, key, name_key
from finagent.portfolio.reading.numbers import Ambiguous, Unreadable, as_typed
from finagent.portfolio.reading.positions import Positions, are_positions
from finagent.portfolio.reading.records import Records
from finagent.portfolio.reading.report import Hints, Reading
from finagent.portfolio.reading.sales import SoldLots, has_sales, note_unread_sales
from finagent.portfolio.reading.tables import Table, find_tables, unknown_layout
from finagent.portfolio.reading.transactions import Transactions

_DATED_BY = re.compile(r"as (of|at|on)\b|downloaded|Data Period", re.IGNORECASE)
_CHARGE = re.compile(r"^(?!.*\b(currency|pct|rate)\b).*\b(fees?|commissions?|charges?|tax|taxes|duty|stt)\b")
_ACCOUNT_NUMBER = re.compile(r"(?:^| |\()([A-Z]?\d{8,9})\)?$")


def read_file(path: Path, hints: Hints) -> Reading:
    try:
        return read(read_sheets(path), hints, path.name)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read(sheets: Sequence[Sheet], hints: Hints, file_name: str = "") -> Reading:
    if hints.sheet:
        names = [sheet.name for sheet in sheets]
        if not (sheets := [sheet for sheet in sheets if key(sheet.name) == key(hints.sheet)]):
            raise InputError(f"It has no sheet named {hints.sheet}. Its sheets: {listed(names, 20) or 'none'}.")
    found = [(sheet, find_tables(sheet, hints.columns)) for sheet in sheets]
    tables = [table for _, each in found for table in each]
    if not tables:
        raise unknown_layout(sheets)
    headers = {name_key(name): name for table in tables for name in table.header if name}
    if absent := [name for name in hints.columns.values() if name_key(name) not in headers]:
        raise InputError(f"It has no column named {absent[0]}. Its columns: {listed(headers.values(), 30)}.")
    reading = Reading(broker=next((table.layout.name for table in tables if table.layout is not OWN), ""))
    parts: list[list[Entry]] = []
    for sheet, each in found:
        if not each:
            reading.note("These sheets have no table that finagent knows, and were left out: {}.", sheet.name)
        earlier = [entry for part in parts for entry in part]
        for table in each:
            entries = _read_table(table, sheet, hints, reading, file_name)
            parts.append(_not_in_earlier_sheets(entries, earlier, sheets) if earlier else entries)
    reading.entries = quirks.mend_entries(reading.broker, parts)
    _lend_symbols(reading.entries)
    if not reading.entries and reading.problems:
        more = f" ({len(reading.problems) - 5:,} more rows failed.)" if len(reading.problems) > 5 else ""
        raise InputError(f"No row could be read. {' '.join(reading.problems[:5])}{more}")
    if not reading.entries:
        raise InputError(" ".join([*reading.notes, "It has no rows to import. Export a period that has some."]))
    return reading


def _read_table(table: Table, sheet: Sheet, hints: Hints, reading: Reading, file_name: str) -> list[Entry]:
    layout = table.layout
    records = Records(table, hints.decimal, hints.dates)
    kind = SoldLots if has_sales(records) else Positions if are_positions(records) else Transactions
    rows = kind(records, hints, reading, _in_titles(layout.currency_in_title, table.titles))
    if kind is not SoldLots:
        note_unread_sales(table, reading)
    if isinstance(rows, Positions):
        rows.as_of = _as_of(table, sheet, hints, file_name)
    else:
        _check_columns(table)
        _note_unread_costs(table, reading)
    account = _in_titles(layout.account_in_title, table.titles) or _in_titles(layout.account_in_file_name, [file_name])
    entries: list[Entry] = []
    for record in records.all:
        place = f"{sheet.name} row {record.row.line}" if sheet.name else f"line {record.row.line}"
        if records.is_remark(record):
            if layout.name == "Fidelity" and (number := _ACCOUNT_NUMBER.match(next(filter(None, record.row.cells)))):
                account = number[1]
            continue
        try:
            if layout.name == EXPORT:
                entries.append(restore(record, records, place))
                continue
            records.check_width(record)
            quirks.mend_record(record, records)
            found = rows.entries(record, place)
        except Unreadable as error:
            reading.problems.append(f"{place[0].upper()}{place[1:]}: {str(error).rstrip('.?')}.")
            continue
        except Ambiguous as error:
            raise InputError(f"{place[0].upper()}{place[1:]}: {error}") from None
        named = as_typed(record["account"][:80]) or account
        # One of Fidelity's files has "My Account X12345678" where the others have the number alone.
        if layout.name == "Fidelity" and (number := _ACCOUNT_NUMBER.search(named)):
            named = number[1]
        for entry in found:
            entry.account, entry.broker = named, layout.name
            entries.append(entry)
    # Within one day the order of rows is the only clue to which lot came first.
    days = [entry.day for entry in entries if kind is not SoldLots or entry.action != "sell"]
    newest_first = days and days[0] > days[-1] and layout.name != EXPORT
    return entries[::-1] if newest_first else entries


def _check_columns(table: Table) -> None:
    columns, missing = table.columns, ""
    if "date" not in columns:
        missing = "date"
    elif not columns.keys() & {"price", "unit_cost", "amount", "gross"} and not table.action:
        missing = "price"
    elif "quantity" not in columns and table.layout is OWN and "action" in columns:
        actions = table.values(columns["action"][0].position)
        missing = "quantity" if any(action_of(text, OWN) in ("buy", "sell") for text in actions) else ""
    if missing:
        raise InputError(
            f"It lists transactions, but has no column for the {missing}. "
            f"Found: {listed(filter(None, table.header), 30)}. "
            f'Add one, or name it with --map "{missing}=ITS NAME".'
        )


def _note_unread_costs(table: Table, reading: Reading) -> None:
    for name in table.unread(_CHARGE):
        reading.note('These columns were not added to cost: {}. To add one, use --map "fees=ITS NAME".', name)


def _in_titles(pattern: str, titles: Iterable[str]) -> str:
    matches = [match for title in titles if pattern and (match := re.search(pattern, title, re.IGNORECASE))]
    return next(filter(None, matches[-1].groups()), "") if matches else ""


def _as_of(table: Table, sheet: Sheet, hints: Hints, file_name: str) -> date | None:
    order = hints.dates or table.layout.dates
    lines = (" ".join(row.cells) for row in (*sheet.rows[:15], *sheet.rows[-5:]) if sum(map(bool, row.cells)) <= 4)
    texts = [hints.as_of, *filter(_DATED_BY.search, lines), file_name.replace("_", " ")]
    return next((day for text in texts if (day := dates.last_in(text, order)) and not dates.is_future(day)), None)


def _not_in_earlier_sheets(entries: list[Entry], earlier: list[Entry], sheets: Sequence[Sheet]) -> list[Entry]:
    """One sheet may repeat another's trades. Positions that repeat may be older, newer or another account's."""
    held = {(entry.account, entry.symbol) for entry in earlier if entry.action == "position" and entry.symbol != CASH}
    for entry in entries:
        if entry.action == "position" and (entry.account, entry.symbol) in held:
            raise InputError(
                f"More than one sheet lists {entry.symbol} as held. Choose one of "
                f"{listed((sheet.name for sheet in sheets), 20)} with --sheet, and give each its --account."
            )
    return unmatched(entries, earlier)


def _lend_symbols(entries: Sequence[Entry]) -> None:
    """A row may give only the name of an instrument whose symbol is on another row."""
    symbols = {
        key(entry.name): entry.symbol for entry in entries if entry.symbol and key(entry.symbol) != key(entry.name)
    }
    for entry in entries:
        if entry.name and (key(entry.symbol) == key(entry.name) or (not entry.symbol and entry.action == "dividend")):
            entry.symbol = symbols.get(key(entry.name), entry.symbol)
