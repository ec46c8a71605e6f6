"""The columns of an unknown layout that could change the holdings, and that were not understood."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from finagent.portfolio.entries import TRADES
from finagent.portfolio.reading import numbers
from finagent.portfolio.reading.layouts import OWN, action_of, key
from finagent.portfolio.reading.questions import Question, Unsettled
from finagent.portfolio.reading.reconciling import is_borne_out
from finagent.portfolio.reading.records import EVENTS, VOID, Record, Records
from finagent.portfolio.reading.report import Hints
from finagent.portfolio.reading.values import are_dates, are_numbers, are_references, is_filled

_DONE = re.compile(r"(fully )?(filled|execut|complete|settled|done|confirmed|success|ausgefuhrt|booked|processed)")
_OF_A_SALE = re.compile(r"^(?!.*\b(target|limit|stop)\b).*\b(sell|selling|sale|sold|exit|disposal|disposed)\b")
_OF_SHARES = re.compile(
    r"^(?!.*(price|value|cost|per |pct|outstanding|target|lot size)).*(shares?\b|units|qty|quantit|filled)"
)
_OF_A_FACTOR = re.compile(r"\b(multiplier|leverage|contract size|split)\b")
_OF_A_PURCHASE = re.compile("buy|bought|purchas|acqui|open|entry|kauf")
_MOST_ACTIONS = 12


def check_columns(records: Records, hints: Hints, *, are_positions: bool, has_sales: bool) -> None:
    """Raises unless every such column has been named or set aside by the user."""
    table = records.table
    rows = [record for record in records.all[:2000] if not records.is_remark(record)]
    if not (are_positions or has_sales or "action" in table.columns or "unit_cost" in hints.columns):
        _check_for_snapshots(records, rows)
        _check_for_two_sides(records, rows)
    doubts = {at: (reason, fields) for at, reason, fields in _suspects(records, rows, hints, are_positions, has_sales)}
    if not doubts:
        return
    questions, said = [], []
    for at, (reason, fields) in doubts.items():
        name = table.header[at]
        text = f"The column {name} {reason}"
        question = Question("meaning", name, f"{text}. What is it?", [*fields.split(), "ignore"])
        options = " or ".join(map(question.option, question.choices[:-1]))
        questions.append(question)
        said.append(
            f"{text}. {f'If so, give {options}. ' if options else ''}To leave it out, give {question.option('ignore')}."
        )
    raise Unsettled(
        f"Nothing was imported, as the holdings would be a guess. {' '.join(said)}", questions, table.preview
    )


def _check_for_snapshots(records: Records, rows: list[Record]) -> None:
    """What is held, listed again each quarter, looks like purchases of the same things."""
    table = records.table
    days: defaultdict[str, set[str]] = defaultdict(set)
    for record in rows:
        days[record["date"]].add(_instrument(record))
    is_repeated = len(days) > 1 and all(len(a & b) > max(len(a), len(b), 2) / 2 for a, b in pairwise(days.values()))
    if is_repeated and not _says_which_are_purchases(records, rows):
        day = table.label("date")
        purchases = f'--map "unit_cost={table.label("price")}"' if "price" in table.columns else "a column Action"
        raise Unsettled(
            "Nothing was imported, as the holdings would be a guess. The same holdings are listed on each day. If the "
            f'rows are what was held then, give --map "as_of={day}". If they are purchases, add {purchases}.',
            [],
            table.preview,
        )


def _check_for_two_sides(records: Records, rows: list[Record]) -> None:
    table = records.table
    figures = [at for at in table.unread if table.header[at] and are_numbers(table.values(at))]
    if not _says_which_are_purchases(records, rows) and (
        found := [x for x in figures if _alternates(rows, x, figures)]
    ):
        raise Unsettled(
            f"Nothing was imported, as the holdings would be a guess. The column {table.header[found[0]]} is filled "
            "only where another is not, as if for purchases or for sales. Add a column Action that says Buy, Sell or "
            "Dividend.",
            [],
            table.preview,
        )


def _suspects(
    records: Records, rows: list[Record], hints: Hints, are_positions: bool, has_sales: bool
) -> Iterator[tuple[int, str, str]]:
    """Each column's position, what it may be, and the fields that it may hold."""
    table = records.table
    has_action = "action" in table.columns and not are_positions
    unread = [at for at in table.unread if table.header[at]]
    if are_positions and "action" in table.columns and _varies(rows, at := table.columns["action"][0].position):
        yield at, "differs between rows of one holding, and may say what was done. A history also needs dates", ""
    # Only the want of an action column makes these rows purchases.
    is_bare = not (has_action or are_positions or has_sales or _says_which_are_purchases(records, rows))
    for at in unread:
        name, values = key(table.header[at]), table.values(at)
        is_text = not (are_numbers(values) or are_dates(values) or are_references(table.header[at], values))
        if (
            _OF_A_SALE.search(name)
            and not has_sales
            and any(map(_says_something, values))
            and not (has_action and is_text)
        ):
            yield at, "may record sales, whose shares would still count as held", "sell_date sell_price sell_quantity"
        elif (
            _OF_A_FACTOR.search(name)
            and not is_text
            and set(values) - {"0", "1", "1.0"}
            and not is_borne_out(records, rows)
        ):
            yield at, "may multiply the quantity", "ratio"
        elif are_positions and are_dates(values) and "date" not in table.columns and _varies(rows, at):
            yield at, "may date transactions, which would be added up as if all were held", "date"
        elif is_text and not has_action and not has_sales and _may_be_actions(values, rows, at, is_bare=is_bare):
            yield at, "may say which rows are purchases and which are not", "action"
        elif is_text and any(VOID.match(key(x)) and len(x) < 20 for x in values) and "status" not in table.columns:
            yield at, "may mark orders that were not carried out", "status"
        elif has_action and is_text and (other := _names_another_event(records, rows, at)):
            reason = (
                f"has {other.cell(at)!r} on line {other.row.line}. If that is what was done, make it the row's action"
            )
            yield at, reason, ""
        elif has_action and is_text and _may_be_the_side(records, rows, at):
            yield at, "may say which trades are purchases and which are sales", "action"
        elif "quantity" not in table.columns and are_numbers(values) and _may_count_shares(records, rows, at):
            yield at, "may count shares, without which the rows are only payments", "quantity"
    if "quantity" in table.columns and "quantity" not in hints.columns and not records.counts_fills:
        known = {x.position for x in table.columns.get("share_balance", ())}
        others = [x.position for x in table.columns["quantity"][1:] if x.position not in known]
        for at in (*others, *(at for at in unread if _OF_SHARES.search(key(table.header[at])))):
            if _differs_from_quantity(records, rows, at) and not is_borne_out(records, rows):
                yield at, f"has other numbers than {table.label('quantity')}, and may be the true quantity", "quantity"
    codes = [at for at in unread if _are_currencies(table.values(at))]
    if codes and not _has_currency(records, rows, hints):
        yield codes[0], "may give the currency", "currency"
    if has_action and "status" in table.columns:
        states = {key(x["status"]) for x in rows if x["quantity"] and x["status"]}
        # Beside orders that failed, the only other status is that of those that did not.
        states = {x for x in states if not VOID.match(x)}
        if len(states) > 1 and (odd := [x for x in states if not _DONE.match(x)]):
            reason = f"has {min(odd)!r}, which may be an order that was not carried out. Delete all such rows"
            yield table.columns["status"][0].position, reason, ""


def _are_currencies(values: list[str]) -> bool:
    """Some may be coins."""
    return all(len(x) in (3, 4) and x.isupper() for x in values) and any(map(numbers.currency_of, values))


def _has_currency(records: Records, rows: list[Record], hints: Hints) -> bool:
    if hints.currency or records.table.layout.currency or records.table.columns.keys() & {"currency", "price_currency"}:
        return True
    figures = (records.clue(record, name) for record in rows for name in ("price", "unit_cost", "amount", "cost"))
    return any(figure and figure.currency for figure in figures)


def _says_something(value: str) -> bool:
    return key(value).strip("0 ") not in ("", "no", "false")


def _may_be_actions(values: list[str], rows: list[Record], at: int, *, is_bare: bool) -> bool:
    said = {action_of(value, OWN) for value in values if len(value) < 25}
    if said & TRADES and said != {"buy"}:
        return True
    return len(set(values)) <= _MOST_ACTIONS and ((is_bare and len(set(values)) > 1) or _varies(rows, at))


def _names_another_event(records: Records, rows: list[Record], at: int) -> Record | None:
    """The first row with shares whose cell tells of a split or a reinvestment that its action does not."""
    for record in rows:
        said = action_of(record.cell(at), OWN) if len(record.cell(at)) < 25 else None
        if not (said and is_filled(record["quantity"]) and (action := records.action(record))):
            continue
        # The user's name for a word such as Credit may not fit all of its rows.
        is_payment = said in ("dividend", "interest") and action in TRADES and records.is_named_by_user(record)
        is_event = said in EVENTS and action not in (*EVENTS, "ignore") and (action, said) != ("buy", "reinvest")
        if is_payment or is_event:
            return record
    return None


def _may_be_the_side(records: Records, rows: list[Record], at: int) -> bool:
    """A word that the user called a purchase may stand for any trade."""
    by_word: defaultdict[str, list[Record]] = defaultdict(list)
    for record in rows:
        if records.action(record) in TRADES and records.is_named_by_user(record):
            by_word[records.words(record)].append(record)
    return any(len({x.cell(at) for x in same} - {""}) == 2 and _varies(same, at) for same in by_word.values())


def _may_count_shares(records: Records, rows: list[Record], at: int) -> bool:
    filled = [record for record in rows if _instrument(record) and is_filled(record.cell(at))]
    if _OF_SHARES.search(key(records.table.header[at])):
        return bool(filled)
    if are_references(records.table.header[at], records.table.values(at)):
        return False
    moves = (record for record in filled if records.action(record) not in ("dividend", "interest", "tax", "fee"))
    return any(record["symbol"] or record["isin"] for record in moves)


def _instrument(record: Record) -> str:
    return record["symbol"] or record["isin"] or record["name"]


def _says_which_are_purchases(records: Records, rows: list[Record]) -> bool:
    """By the names of a list of lots, or by the signs of its quantities."""
    table = records.table
    if table.columns.keys() & {"unit_cost", "cost", "last_price"} or _OF_A_PURCHASE.search(key(table.label("date"))):
        return True
    return any((quantity := records.clue(record, "quantity")) and quantity.value < 0 for record in rows)


def _alternates(rows: list[Record], at: int, others: list[int]) -> bool:
    """As Debit does with Credit."""
    return any(all(bool(x.cell(at)) != bool(x.cell(other)) for x in rows) for other in others if other > at)


def _varies(rows: list[Record], at: int) -> bool:
    """Between the rows of one holding, as an action does and a sector does not."""
    seen: defaultdict[object, set[str]] = defaultdict(set)
    for record in rows:
        if cell := record.cell(at):
            seen[record["account"], _instrument(record)].add(cell.casefold())
    return any(len(cells) > 1 for cells in seen.values())


def _differs_from_quantity(records: Records, rows: list[Record], at: int) -> bool:
    for record in rows:
        other, quantity = numbers.parse(record.cell(at)), records.clue(record, "quantity")
        if not (other and any(other.readings.values())):
            continue
        if quantity is None or abs(quantity.value) not in map(abs, other.readings.values()):
            return True
    return False
