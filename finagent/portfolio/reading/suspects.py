"""The columns of an unknown layout that could change the holdings, and that were not understood."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from finagent.portfolio.entries import TRADES
from finagent.portfolio.reading import numbers
from finagent.portfolio.reading.advice import Doubt, refusal
from finagent.portfolio.reading.layouts import key
from finagent.portfolio.reading.questions import Unsettled
from finagent.portfolio.reading.reconciling import is_borne_out
from finagent.portfolio.reading.records import VOID, Record, Records
from finagent.portfolio.reading.report import Hints
from finagent.portfolio.reading.sides import as_actions, as_part_of_actions, varies
from finagent.portfolio.reading.values import are_dates, are_numbers, are_references, is_filled

_DONE = re.compile(r"(fully )?(filled|execut|complete|settled|done|confirmed|success|ausgefuhrt|booked|processed)")
_OF_A_SALE = re.compile(r"^(?!.*\b(target|limit|stop)\b).*\b(sell|selling|sale|sold|exit|disposal|disposed)\b")
_OF_SHARES = re.compile(
    r"^(?!.*(price|value|cost|per |pct|outstanding|target|lot size)).*(shares?\b|units|qty|quantit|filled)"
)
_OF_A_FACTOR = re.compile(r"\b(multiplier|leverage|contract size|split)\b")
_OF_A_PURCHASE = re.compile("buy|bought|purchas|acqui|open|entry|kauf")


def check_columns(records: Records, hints: Hints, *, are_positions: bool, has_sales: bool) -> None:
    """Raises unless every such column has been named or set aside by the user."""
    table = records.table
    rows = [record for record in records.all[:2000] if not records.is_remark(record)]
    is_bare = not (are_positions or has_sales or "action" in table.columns or "unit_cost" in hints.columns)
    if is_bare:
        _check_for_snapshots(records, rows)
    doubts = [*_suspects(records, rows, are_positions, has_sales), *_rivals(records, rows, hints)]
    doubts += _unfinished_orders(records, rows) if not are_positions else []
    if is_bare and not any("action" in doubt.fields for doubt in doubts):
        _check_for_two_sides(records, rows)
    if doubts:
        raise refusal(table, doubts)


def _check_for_snapshots(records: Records, rows: list[Record]) -> None:
    """What is held, listed again each quarter, looks like purchases of the same things."""
    table = records.table
    days: defaultdict[str, set[str]] = defaultdict(set)
    for record in rows:
        days[record["date"]].add(record.instrument)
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


def _suspects(records: Records, rows: list[Record], are_positions: bool, has_sales: bool) -> Iterator[Doubt]:
    table = records.table
    has_action = "action" in table.columns and not are_positions
    if are_positions and "action" in table.columns and varies(rows, at := table.columns["action"][0].position):
        reason = "differs between rows of one holding, and may say what was done. A history also needs dates"
        yield Doubt(at, reason, harmless_if="every row is still held")
    # Only the want of an action column makes these rows purchases.
    is_bare = not (has_action or are_positions or has_sales or _says_which_are_purchases(records, rows))
    for at in (at for at in table.unread if table.header[at]):
        name, values = key(table.header[at]), table.values(at)
        is_text = not (are_numbers(values) or are_dates(values) or are_references(table.header[at], values))
        is_of_a_sale = _OF_A_SALE.search(name) and not has_sales and any(map(_says_something, values))
        is_factor = _OF_A_FACTOR.search(name) and not is_text and set(values) - {"0", "1", "1.0"}
        if is_of_a_sale and not (has_action and is_text):
            yield Doubt(
                at, "may record sales", ("sell_date", "sell_price", "sell_quantity"), "no row's shares were sold"
            )
        elif is_factor and not is_borne_out(records, rows):
            yield Doubt(at, "may multiply the quantity", ("ratio",), f"{table.label('quantity')} counts single shares")
        elif are_positions and are_dates(values) and "date" not in table.columns and varies(rows, at):
            yield Doubt(at, "may date transactions", ("date",), "every row is still held")
        elif is_text and not (has_action or has_sales) and (doubt := as_actions(records, rows, at, is_bare=is_bare)):
            yield doubt
        elif is_text and any(VOID.match(key(x)) and len(x) < 20 for x in values) and "status" not in table.columns:
            yield Doubt(at, "may mark orders that were not carried out", ("status",), "every row was carried out")
        elif has_action and is_text and (doubt := as_part_of_actions(records, rows, at)):
            yield doubt
        elif "quantity" not in table.columns and are_numbers(values) and _may_count_shares(records, rows, at):
            yield Doubt(at, "may count shares", ("quantity",), "no row moves shares, only money")
    for column in table.columns["action"][1:] if has_action else ():
        if doubt := as_part_of_actions(records, rows, column.position):
            yield doubt


def _rivals(records: Records, rows: list[Record], hints: Hints) -> Iterator[Doubt]:
    """The columns that may be the true quantity, or the currency."""
    table = records.table
    unread, quantity = [at for at in table.unread if table.header[at]], table.label("quantity")
    if "quantity" in table.columns and "quantity" not in hints.columns and not records.counts_fills:
        known = {x.position for x in table.columns.get("share_balance", ())}
        others = [x.position for x in table.columns["quantity"][1:] if x.position not in known]
        for at in (*others, *(at for at in unread if _OF_SHARES.search(key(table.header[at])))):
            if _differs_from_quantity(records, rows, at) and not is_borne_out(records, rows):
                reason = f"has other numbers than {quantity}, and may be the true quantity"
                yield Doubt(at, reason, ("quantity",), f"{quantity} is what the account got or gave up")
    codes = [at for at in unread if _are_currencies(table.values(at))]
    if codes and not _has_currency(records, rows, hints):
        # The price's currency stands next to it. Another may be the account's.
        money = (table.columns[name][0].position for name in ("price", "unit_cost", "amount") if name in table.columns)
        beside = next(money, 0)
        nearest = min(codes, key=lambda at: (abs(at - beside), -at))
        yield Doubt(nearest, "may give the currency", ("currency",), "each price is in its listing's currency")


def _unfinished_orders(records: Records, rows: list[Record]) -> Iterator[Doubt]:
    """No option picks the rows that were carried out, and leaving the status out would count them all."""
    if not records.table.columns.keys() >= {"action", "status"} or records.counts_fills:
        return
    states: defaultdict[object, set[str]] = defaultdict(set)
    for record in rows:
        # Beside orders that failed, the only other status is that of those that did not.
        if record["quantity"] and record["status"] and not VOID.match(state := key(record["status"])):
            states[records.action(record) in TRADES or records.words(record)].add(state)
    if odd := [x for each in states.values() if len(each) > 1 for x in each if not _DONE.match(x)]:
        reason = (
            f"has {min(odd)!r}, which may be an order that was not carried out. No option sorts these. Keep one row "
            "for each trade that was made, with the quantity filled, and delete the other orders and this column"
        )
        yield Doubt(records.table.columns["status"][0].position, reason)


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


def _may_count_shares(records: Records, rows: list[Record], at: int) -> bool:
    filled = [record for record in rows if record.instrument and is_filled(record.cell(at))]
    if _OF_SHARES.search(key(records.table.header[at])):
        return bool(filled)
    if are_references(records.table.header[at], records.table.values(at)):
        return False
    moves = (record for record in filled if records.action(record) not in ("dividend", "interest", "tax", "fee"))
    return any(record["symbol"] or record["isin"] for record in moves)


def _says_which_are_purchases(records: Records, rows: list[Record]) -> bool:
    """By the names of a list of lots, or by the signs of its quantities."""
    table = records.table
    if table.columns.keys() & {"unit_cost", "cost", "last_price"} or _OF_A_PURCHASE.search(key(table.label("date"))):
        return True
    return any((quantity := records.clue(record, "quantity")) and quantity.value < 0 for record in rows)


def _alternates(rows: list[Record], at: int, others: list[int]) -> bool:
    """As Debit does with Credit."""
    return any(all(bool(x.cell(at)) != bool(x.cell(other)) for x in rows) for other in others if other > at)


def _differs_from_quantity(records: Records, rows: list[Record], at: int) -> bool:
    for record in rows:
        other, quantity = numbers.parse(record.cell(at)), records.clue(record, "quantity")
        if not (other and any(other.readings.values())):
            continue
        if quantity is None or abs(quantity.value) not in map(abs, other.readings.values()):
            return True
    return False
