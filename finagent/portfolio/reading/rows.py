"""Reads one table, row by row, and then has the reading proved."""

import re
from collections.abc import Iterable, Sequence
from datetime import date

from finagent.portfolio.entries import PAYMENTS, TRADES, Entry
from finagent.portfolio.reading import dates
from finagent.portfolio.reading.files import Sheet
from finagent.portfolio.reading.layouts import key
from finagent.portfolio.reading.missing import lacking, likeliest, money_field
from finagent.portfolio.reading.numbers import Ambiguous, NoHolding, Unreadable, as_typed
from finagent.portfolio.reading.positions import Positions, are_positions
from finagent.portfolio.reading.questions import Question, UnknownAction, Unsettled
from finagent.portfolio.reading.quirks import quirks_of
from finagent.portfolio.reading.reconciling import Read, reconcile
from finagent.portfolio.reading.records import Record, Records
from finagent.portfolio.reading.report import Hints, Reading
from finagent.portfolio.reading.sales import SoldLots, has_sales
from finagent.portfolio.reading.suspects import check_columns
from finagent.portfolio.reading.tables import Table
from finagent.portfolio.reading.transactions import Transactions
from finagent.portfolio.reading.values import are_numbers, is_filled

_DATED_BY = re.compile(r"as (of|at|on)\b|downloaded|created at|Data Period", re.IGNORECASE)
_CHARGE = re.compile(r"^(?!.*\b(currency|pct|rate|bps)\b).*\b(fees?|commissions?|charges?|tax|taxes|duty|stt)\b")
_MOST_QUESTIONS = 8


def read_table(table: Table, sheet: Sheet, hints: Hints, reading: Reading, file_name: str) -> list[Entry]:
    """The entries, oldest first."""
    layout, records = table.layout, Records(table, hints.decimal, hints.dates)
    kind = SoldLots if has_sales(records) else Positions if are_positions(records) else Transactions
    rows = kind(records, hints, reading, _in_titles(layout.currency_in_title, table.titles))
    if isinstance(rows, Positions):
        rows.as_of = _as_of(table, sheet, hints, file_name)
    else:
        _check_fields(records)
    if layout.own:
        check_columns(records, hints, are_positions=kind is Positions, has_sales=kind is SoldLots)
        _note_unread(table, reading, charges=kind is not Positions)
        _note_missing_amount(records, reading)
    if layout.caution:
        reading.note(layout.caution)
    account = _in_titles(layout.account_in_title, table.titles) or _in_titles(layout.account_in_file_name, [file_name])
    read = _read_rows(rows, sheet.name, account)
    is_export = quirks_of(layout).entry_of is not None
    if not is_export:
        reconcile(records, read, [record for record in records.all if records.is_total(record)], reading)
    entries = [entry for each in read for entry in each.entries]
    # Within one day the order of rows is the only clue to which lot came first.
    days = [entry.day for entry in entries if kind is not SoldLots or entry.action != "sell"]
    newest_first = days and days[0] > days[-1] and not is_export
    return entries[::-1] if newest_first else entries


def _read_rows(rows: Positions | Transactions, sheet: str, account: str) -> list[Read]:
    records, layout, reading = rows.records, rows.layout, rows.reading
    quirks = quirks_of(layout)
    read: list[Read] = []
    unknown: dict[str, tuple[str, UnknownAction]] = {}
    advised: set[str] = set()
    for record in records.all:
        place = f"{sheet} row {record.row.line}" if sheet else f"line {record.row.line}"
        where = place[0].upper() + place[1:]
        if records.is_remark(record):
            if layout.account_number and (
                number := re.match(layout.account_number, next(filter(None, record.row.cells)))
            ):
                account = number[1]
            continue
        if layout.own and record["account"]:
            account = _account(record, layout.account_number)
        elif layout.own and account:
            reading.note("Rows with no account were taken to be in the one above them: {}.", account)
        try:
            if quirks.entry_of:
                read.append(Read(record, [quirks.entry_of(record, records, place)]))
                continue
            records.check_width(record)
            if quirks.mend_record:
                quirks.mend_record(record, records)
            found = rows.entries(record, place)
        except (Unreadable, UnknownAction) as error:
            has_shares = _has_shares(record) or records.action(record) in TRADES
            advice = ""
            if isinstance(error, UnknownAction):
                advice = "" if (word := key(error.question.subject)) in advised else f" {error.advice}"
                advised.add(word)
                if has_shares:
                    unknown.setdefault(word, (where, error))
            reading.problems.append(f"{where}: {str(error).rstrip('.?')}.{advice}")
            reading.failed_with_shares += has_shares
            if has_shares and not isinstance(error, NoHolding):
                reading.lost.append(reading.problems[-1])
            continue
        except Ambiguous as error:
            question = Question(error.option, "", str(error).partition(" Give the")[0], error.choices)
            raise Unsettled(f"{where}: {error}", [question], records.table.preview) from None
        for entry in found:
            entry.account, entry.broker = _account(record, layout.account_number) or account, layout.name
        read.append(Read(record, found))
    if unknown and layout.own and not records.table.is_documented:
        raise _unknown_actions(list(unknown.values()), records.table)
    return read


def _has_shares(record: Record) -> bool:
    return bool(is_filled(record["quantity"]) and (record["symbol"] or record["isin"] or record["name"]))


def _account(record: Record, number: str) -> str:
    named = as_typed(record["account"][:80]) if record["account"] else ""
    return found[1] if number and (found := re.search(number, named)) else named


def _unknown_actions(unknown: Sequence[tuple[str, UnknownAction]], table: Table) -> Unsettled:
    shown = unknown[:_MOST_QUESTIONS]
    said = [f"{where}: {error}." for where, error in shown]
    advice = {tuple(error.question.choices): error.advice for _, error in reversed(shown)}
    more = f" So it is with {len(unknown) - len(shown):,} more." if len(shown) < len(unknown) else ""
    each = " Give one --map for each." if len(unknown) > 1 else ""
    each += " The first words of an action are enough." if each and not table.layout.whole_words else ""
    message = (
        f"Nothing was imported, as the holdings would be a guess. {' '.join(said)}{more} {' '.join(advice.values())}"
        f"{each}"
    )
    return Unsettled(message, [error.question for _, error in shown], table.preview)


def _check_fields(records: Records) -> None:
    table, columns = records.table, records.table.columns
    missing = [] if "date" in columns else ["date"]
    if table.layout.own and any(records.action(record) in ("buy", "sell") for record in records.all):
        missing += [] if columns.keys() & {"symbol", "isin", "name"} else ["symbol"]
        missing += [] if "quantity" in columns else ["quantity"]
    if not columns.keys() & {"price", "unit_cost", "amount", "gross"} and not table.action:
        missing.append(money_field(table))
    if missing:
        raise lacking(table, "It lists transactions, but", missing)


def _note_unread(table: Table, reading: Reading, *, charges: bool) -> None:
    for at in (at for at in table.unread if table.header[at]):
        reading.unread.append(name := table.header[at])
        if charges and _CHARGE.search(key(name)) and are_numbers(table.values(at)):
            reading.note('These columns were not added to cost: {}. To add one, use --map "fees=ITS NAME".', name)


def _note_missing_amount(records: Records, reading: Reading) -> None:
    if records.table.columns.keys() & {"amount", "gross"} or not any(
        records.action(x) in PAYMENTS for x in records.all
    ):
        return
    if name := likeliest(records.table, ["amount"]).get("amount"):
        reading.note(f'No column was read as the amount. If it is {name}, import with --replace --map "amount={name}".')


def _in_titles(pattern: str, titles: Iterable[str]) -> str:
    matches = [match for title in titles if pattern and (match := re.search(pattern, title, re.IGNORECASE))]
    return next(filter(None, matches[-1].groups()), "") if matches else ""


def _as_of(table: Table, sheet: Sheet, hints: Hints, file_name: str) -> date | None:
    order = hints.dates or table.layout.dates
    lines = (" ".join(row.cells) for row in (*sheet.rows[:15], *sheet.rows[-5:]) if sum(map(bool, row.cells)) <= 4)
    texts = [hints.as_of, *filter(_DATED_BY.search, lines), file_name.replace("_", " ")]
    return next((day for text in texts if (day := dates.last_in(text, order)) and not dates.is_future(day)), None)
