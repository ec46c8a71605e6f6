"""Whether a column that was not read says what a row does, alone or together with the action."""

from collections import defaultdict

from finagent.portfolio.entries import TRADES
from finagent.portfolio.reading.advice import Doubt
from finagent.portfolio.reading.layouts import OWN, action_of
from finagent.portfolio.reading.records import EVENTS, Record, Records
from finagent.portfolio.reading.values import is_filled, may_be_words

_MOST_ACTIONS = 12
# A longer text is a name or a remark, in which such a word says little.
_LONGEST_ACTION = 24


def as_actions(records: Records, rows: list[Record], at: int, *, is_bare: bool) -> Doubt | None:
    """In a table with no action. It `is_bare` if nothing else says that its rows are purchases."""
    values = set(records.table.values(at))
    said = {_said(value) for value in values}
    has_sides = bool(said & TRADES) and said != {"buy"}
    are_few = len(values) <= _MOST_ACTIONS and may_be_words(list(values))
    differs = varies(rows, at)
    if not (has_sides or (are_few and ((is_bare and len(values) > 1) or differs))):
        return None
    is_needed = "sell" in said or (differs and bool(said - {None, "buy"}))
    reason = "may say which rows are purchases and which are not"
    return Doubt(at, reason, ("action",), "" if is_needed else "every row with a positive quantity adds shares")


def as_part_of_actions(records: Records, rows: list[Record], at: int) -> Doubt | None:
    if other := _names_another_event(records, rows, at):
        reason = f"may say what line {other.row.line} does, where it has {other.cell(at)!r}"
        return Doubt(at, reason, ("action",), f"that row is a plain {records.words(other)[:60]!r}")
    # A word that is not known, or that the user called a purchase, may stand for any trade.
    by_word: defaultdict[str, list[Record]] = defaultdict(list)
    for record in rows:
        action = records.action(record)
        is_open = action in TRADES and records.is_named_by_user(record)
        if is_open or (action is None and records.words(record) and is_filled(record["quantity"])):
            by_word[records.words(record)].append(record)
    for word, same in by_word.items():
        cells = {record.cell(at) for record in same} - {""}
        if 1 < len(cells) <= _MOST_ACTIONS and may_be_words(list(cells)) and varies(same, at):
            is_needed = len({_said(cell) for cell in cells}) > 1
            reason = f"may say what each {word[:60]!r} does"
            return Doubt(at, reason, ("action",), "" if is_needed else "they all do the same")
    return None


def varies(rows: list[Record], at: int) -> bool:
    """Between the rows of one holding, as an action does and a sector does not."""
    seen: defaultdict[object, set[str]] = defaultdict(set)
    for record in rows:
        if cell := record.cell(at):
            seen[record["account"], record.instrument].add(cell.casefold())
    return any(len(cells) > 1 for cells in seen.values())


def _said(cell: str) -> str | None:
    return action_of(cell, OWN) if len(cell) <= _LONGEST_ACTION else None


def _names_another_event(records: Records, rows: list[Record], at: int) -> Record | None:
    """The first row with shares whose cell tells of a split or a reinvestment that its action does not."""
    for record in rows:
        if not ((said := _said(record.cell(at))) and is_filled(record["quantity"])):
            continue
        if not (action := records.action(record)):
            continue
        # The user's name for a word such as Credit may not fit all of its rows.
        is_payment = said in ("dividend", "interest") and action in TRADES and records.is_named_by_user(record)
        is_event = said in EVENTS and action not in (*EVENTS, "ignore") and (action, said) != ("buy", "reinvest")
        if is_payment or is_event:
            return record
    return None
