"""Reads a broker's file or a person's own sheet into entries. A row is understood, or it is reported."""

from collections.abc import Sequence
from pathlib import Path

from finagent.errors import InputError
from finagent.portfolio.entries import CASH, PAYMENTS, Entry, unmatched
from finagent.portfolio.ledger import listed
from finagent.portfolio.reading.deriving import JOIN, derive_columns, join_actions
from finagent.portfolio.reading.files import Sheet, read_sheets
from finagent.portfolio.reading.layouts import key, name_key
from finagent.portfolio.reading.missing import unknown_layout
from finagent.portfolio.reading.questions import PLAIN_LAYOUT
from finagent.portfolio.reading.quirks import quirks_of
from finagent.portfolio.reading.remembered import with_saved_layout
from finagent.portfolio.reading.report import Hints, Reading
from finagent.portfolio.reading.rows import read_table
from finagent.portfolio.reading.swaps import check_swaps
from finagent.portfolio.reading.tables import Table, find_tables, likeliest_table, settle_by_values, usable


def read_file(path: Path, hints: Hints) -> Reading:
    try:
        sheets = read_sheets(path)
        return read(sheets, with_saved_layout(hints, sheets), path.name)
    except InputError as error:
        error.args = (f"{path}: {error}",)
        raise


def read(sheets: Sequence[Sheet], hints: Hints, file_name: str = "") -> Reading:
    if hints.sheet:
        names = [sheet.name for sheet in sheets]
        if not (sheets := [sheet for sheet in sheets if key(sheet.name) == key(hints.sheet)]):
            raise InputError(f"It has no sheet named {hints.sheet}. Its sheets: {listed(names, 20) or 'none'}.")
    found = [(sheet, _tables(sheet, hints)) for sheet in sheets]
    if any(table.layout.alone for _, each in found for table in each):
        found = [(sheet, kept) for sheet, each in found if (kept := [x for x in each if x.layout.alone])]
    tables = [table for _, each in found for table in each]
    candidates = tables or [likeliest_table(sheets, hints)]
    _check_mapping(candidates, hints)
    for table in candidates:
        check_swaps(table)
    if not tables:
        raise unknown_layout(candidates[0])
    layout = next((table.layout for table in tables if not table.layout.own), tables[0].layout)
    reading = Reading(layout, saved_in=hints.saved_in, preview=tables[0].preview, documented=tables[0].is_documented)
    parts: list[list[Entry]] = []
    for sheet, each in found:
        if not each:
            reading.note("These sheets have no table that finagent knows, and were left out: {}.", sheet.name)
        earlier = [entry for part in parts for entry in part]
        for table in each:
            entries = read_table(table, sheet, hints, reading, file_name)
            parts.append(_not_in_earlier_sheets(entries, earlier, sheets) if earlier else entries)
    mend = quirks_of(layout).mend_entries
    reading.entries = mend(parts) if mend else [x for part in parts for x in part]
    _lend_symbols(reading.entries)
    _lend_account(parts)
    _check_outcome(reading, tables)
    return reading


def _tables(sheet: Sheet, hints: Hints) -> list[Table]:
    tables = find_tables(sheet, hints)
    for table in tables:
        if mend := quirks_of(table.layout).mend_table:
            mend(table)
        join_actions(table, hints.columns.get("action", ""))
        settle_by_values(table, hints)
        derive_columns(table)
    if not tables and sheet.rows and "quantity" not in (table := likeliest_table([sheet], hints)).columns:
        # Its names alone say too little, but its trades may be in sentences.
        derive_columns(table)
        tables += [table] if "quantity" in table.columns and usable(table) else []
    return tables


def _check_mapping(tables: Sequence[Table], hints: Hints) -> None:
    headers = {name_key(name): name for table in tables for name in table.header if name}
    named = [x for name in hints.columns.values() if name_key(name) not in headers for x in name.split(JOIN)]
    if absent := [name for name in named if name_key(name) not in headers]:
        raise InputError(f"It has no column named {absent[0]}. Its columns: {listed(headers.values(), 30)}.")


def _check_outcome(reading: Reading, tables: Sequence[Table]) -> None:
    """A file whose trades were mostly lost is not a success, however many of its payments were read."""
    more = f" ({len(reading.problems) - 5:,} more rows failed.)" if len(reading.problems) > 5 else ""
    problems = f"{' '.join(reading.problems[:5])}{more}"
    if not reading.entries and reading.problems:
        raise InputError(f"No row could be read. {problems}")
    if not reading.entries:
        raise InputError(" ".join([*reading.notes, "It has no rows to import. Export a period that has some."]))
    with_shares = sum(entry.action not in PAYMENTS for entry in reading.entries)
    is_unknown = all(table.layout.own and not table.is_documented for table in tables)
    if reading.failed_with_shares and not with_shares:
        raise InputError(f"No trade could be read, so nothing was imported. {problems}")
    if is_unknown and reading.lost:
        more = f" ({len(reading.lost) - 5:,} more rows failed.)" if len(reading.lost) > 5 else ""
        raise InputError(
            f"Nothing was imported, as the holdings would be wrong without these rows. {' '.join(reading.lost[:5])}"
            f"{more} Correct them, or {PLAIN_LAYOUT}."
        )
    if is_unknown and not any(entry.symbol for entry in reading.entries):
        raise unknown_layout(tables[0])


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


def _lend_account(parts: Sequence[list[Entry]]) -> None:
    """Positions that name no account, above the transactions of just one, are not a second holding of the same."""
    named = {entry.account for part in parts for entry in part} - {""}
    if len(named) == 1:
        for entry in (entry for part in parts for entry in part if entry.action == "position"):
            entry.account = min(named)


def _lend_symbols(entries: Sequence[Entry]) -> None:
    """A row may give only the name of an instrument whose symbol is on another row."""
    symbols = {
        key(entry.name): entry.symbol for entry in entries if entry.symbol and key(entry.symbol) != key(entry.name)
    }
    for entry in entries:
        if entry.name and (key(entry.symbol) == key(entry.name) or (not entry.symbol and entry.action == "dividend")):
            entry.symbol = symbols.get(key(entry.name), entry.symbol)
