"""Holds what was read against what else the file offers: its amounts, their signs, its balances and its totals."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from finagent.portfolio.entries import REORGANISATIONS, TRADES, ZERO, Entry
from finagent.portfolio.instruments import is_quotable
from finagent.portfolio.ledger import SAME_QUANTITY, listed
from finagent.portfolio.reading.questions import Question, Unsettled
from finagent.portfolio.reading.records import Record, Records
from finagent.portfolio.reading.report import Reading

# Bonds are priced per hundred of their face value, and options per share of a hundred.
SCALES = (Decimal(1), Decimal("0.01"), Decimal(100))
_LEAP = 25
_CENT = Decimal("0.011")
_Step = tuple[Decimal, Decimal, str]
"""A row's change, the balance after it, and its place."""


class Read(NamedTuple):
    record: Record
    entries: list[Entry]


def agrees(stated: Decimal, expected: Decimal, fees: Decimal = ZERO) -> bool:
    """Prices are rounded, and not every file shows its fees."""
    return abs(stated - expected) <= abs(fees) + expected / 50 + min(expected / 4, Decimal(15)) + Decimal("0.01")


def is_borne_out(records: Records, rows: Sequence[Record]) -> bool:
    """Whether quantity times price comes to a total on every row that has all three."""
    checks = []
    for record in rows:
        quantity = _size(records, record, "quantity")
        prices = list(filter(None, (_size(records, record, name) for name in ("price", "unit_cost", "last_price"))))
        totals = list(filter(None, (_size(records, record, name) for name in ("amount", "gross", "value", "cost"))))
        if quantity and prices and totals:
            checks.append(
                any(agrees(total, quantity * price * x) for total in totals for price in prices for x in SCALES)
            )
    return bool(checks) and all(checks)


def reconcile(records: Records, read: Sequence[Read], totals: Sequence[Record], reading: Reading) -> None:
    """`read` is in the order of the file. What contradicts the holdings stops an unknown layout, and else is noted."""
    table = records.table
    trades = [Read(record, found) for record, entries in read if (found := [x for x in entries if x.action in TRADES])]
    if table.layout.own:
        _check_amounts(records, trades)
        _check_directions(records, read, reading)
        _check_prices(read, reading)
    if "amount" in table.columns:
        _check_signs(records, trades, reading)
    if "share_balance" in table.columns:
        _check_share_balances(records, read, reading)
    if {"balance", "amount"} <= table.columns.keys():
        _check_cash_balances(records, reading)
    _check_values(records, read, reading)
    _check_totals(records, totals, reading)


def _check_amounts(records: Records, trades: Sequence[Read]) -> None:
    """A slip in a few rows is noted where they are read. In many rows, it is a column that was mistaken."""
    wrong = [entries[0].place for record, entries in trades if record.unreconciled]
    table = records.table
    if len(wrong) * 4 > len(trades) and not table.is_documented:
        total = table.label("amount" if "amount" in table.columns else "gross")
        price = table.label("unit_cost" if "unit_cost" in table.columns else "price")
        reason = f"{table.label('quantity')} times {price} does not come to {total} ({listed(wrong, 3)})"
        question = Question("column", "ignore", f"{reason}. Which is not to be used?", [total, price])
        raise Unsettled(
            f"Nothing was imported, as {reason}. One of them is another figure, or in another currency. To go by the "
            f"price, give {question.option(total)}; to go by the amount, {question.option(price)}. "
            f"Nothing then checks that {table.label('quantity')} counts shares. If the currency is then another, "
            "add --currency.",
            [question],
            table.preview,
        )


def _check_signs(records: Records, trades: Sequence[Read], reading: Reading) -> None:
    """Where a file signs its money, purchases have one sign and sales the other."""
    signed = [
        (entries[0], amount.value > 0)
        for record, entries in trades
        if (amount := records.clue(record, "amount"))
        and abs(amount.value) > (entries[0].fees or 0)
        and records.action(record) not in ("reinvest", "dividend", "interest", "reward")
    ]
    if len({positive for _, positive in signed}) < 2:
        return
    ways = [(entry, positive == (entry.action in ("sell", "short"))) for entry, positive in signed]
    usual = sum(way for _, way in ways) * 2 >= len(ways)
    if odd := [entry.place for entry, way in ways if way != usual]:
        remedy = "Correct or delete those rows."
        if "action" not in records.table.columns:
            remedy = "Add a column named Action that says Buy or Sell, or make the quantities sold negative."
        _contradiction(records, reading, f"the sign of the money is against the trade ({listed(odd)})", remedy)


def _check_directions(records: Records, read: Sequence[Read], reading: Reading) -> None:
    """A merger, or a split in two rows, takes shares away. A file that signs no quantity does not say which."""
    events: defaultdict[object, list[Entry]] = defaultdict(list)
    for _, entries in read:
        for entry in entries:
            if entry.action in REORGANISATIONS and entry.quantity:
                events[entry.account, entry.day, entry.symbol if entry.action == "split" else ""].append(entry)
    unsigned = (rows for rows in events.values() if all((x.quantity or 0) > 0 for x in rows))
    if odd := [x.place for rows in unsigned for x in rows if x.action == "exchange" or len(rows) > 1]:
        reason = f"a corporate action brings shares and takes none away ({listed(odd)})"
        _contradiction(records, reading, reason, "The shares that left need a row with a negative quantity.")


def _check_prices(read: Sequence[Read], reading: Reading) -> None:
    """A leap between two trades is another unit or instrument, a lost decimal mark, or a split that has no row."""
    last: dict[object, Entry] = {}
    for entry in (entry for _, entries in read for entry in entries):
        if entry.action in REORGANISATIONS:
            last.pop(entry.symbol, None)
        elif entry.action in TRADES and entry.price:
            before, last[entry.symbol] = last.get(entry.symbol, entry), entry
            is_near = before.price_currency == entry.price_currency and abs((before.day - entry.day).days) < 365
            if (
                is_near
                and before.price
                and not 1 / _LEAP < entry.price / before.price < _LEAP
                and is_quotable(entry.symbol)
            ):
                text = f"A price is over {_LEAP} times another of that holding. Check their rows: {{}}."
                reading.note(text, f"{before.place} and {entry.place}")


def _check_share_balances(records: Records, read: Sequence[Read], reading: Reading) -> None:
    steps: defaultdict[object, list[_Step]] = defaultdict(list)
    for record, entries in read:
        if entries and (balance := records.clue(record, "share_balance")) and not any(x.ratio for x in entries):
            change = sum(
                (-(x.quantity or ZERO) if x.action in ("sell", "short") else x.quantity or ZERO for x in entries), ZERO
            )
            steps[entries[0].account, entries[0].symbol].append((change, balance.value, entries[0].place))
        elif entries:
            # After a row with no balance or with a ratio, the count starts again.
            steps[object()] = steps.pop((entries[0].account, entries[0].symbol), [])
    label = records.table.label("share_balance")
    if odd := [place for each in steps.values() for place in _breaks(each, SAME_QUANTITY * 2)]:
        remedy = f'Export all its transactions. With --map "ignore={label}" the holdings will differ from it.'
        _contradiction(records, reading, f"the rows do not add up to {label} ({listed(odd)})", remedy)


def _check_cash_balances(records: Records, reading: Reading) -> None:
    steps: defaultdict[object, list[_Step]] = defaultdict(list)
    for record in records.all:
        amount, balance = records.clue(record, "amount"), records.clue(record, "balance")
        if amount and balance and record["date"]:
            step = (amount.value, balance.value, f"line {record.row.line}")
            steps[record["account"], record["currency"]].append(step)
    if odd := [place for each in steps.values() for place in _breaks(each, _CENT, signed=False)]:
        label = records.table.label("balance")
        reading.note(f"{label} does not follow from the amounts at {listed(odd)}. Rows may be missing there.")


def _breaks(steps: Sequence[_Step], slack: Decimal, *, signed: bool = True) -> list[str]:
    """The places where a balance is not the last one plus its row's change, whichever way the file runs."""

    def under(order: Sequence[_Step]) -> list[str]:
        moves = ((after - before, change, place) for (_, before, _), (change, after, place) in pairwise(order))
        return [
            place for move, change, place in moves if abs(move - change if signed else abs(move) - abs(change)) > slack
        ]

    return min(under(steps), under(steps[::-1]), key=len)


def _check_values(records: Records, read: Sequence[Read], reading: Reading) -> None:
    """A position whose value is out of step with the others' has a quantity that was misread."""
    checks: defaultdict[str, list[tuple[str, bool]]] = defaultdict(list)
    for record, entries in read:
        if entries and entries[0].action == "position" and entries[0].quantity:
            price = _size(records, record, "last_price") or _size(records, record, "price")
            if price and (value := _size(records, record, "value")):
                worth = abs(entries[0].quantity) * price
                # A value may be in the account's currency, so only a wide gap tells.
                checks[entries[0].currency].append(
                    (entries[0].place, any(value / 2 < worth * x < value * 2 for x in SCALES))
                )
    for rows in checks.values():
        odd = [place for place, fits in rows if not fits]
        if odd and (records.table.layout.own or len(odd) < len(rows)):
            reading.note(
                f"Quantity times price is far from {records.table.label('value')} at {listed(odd)}. Check the quantity."
            )


def _check_totals(records: Records, totals: Sequence[Record], reading: Reading) -> None:
    """A total may cover the rows since any earlier total, and may count sales as negative."""
    lines = {record.row.line for record in totals}
    for name in ("quantity", "amount", "cost", "value") if totals else ():
        signed = unsigned = net = ZERO
        starts = [(ZERO, ZERO, ZERO)]
        for record in records.all:
            if not (figure := records.clue(record, name)) or not figure.value:
                continue
            size = abs(figure.value)
            if record.row.line not in lines:
                signed, unsigned = signed + figure.value, unsigned + size
                net += -size if records.action(record) in ("sell", "short") else size
                continue
            parts = (
                abs(now - then)
                for start in (starts[0], *starts[-50:])
                for now, then in zip((signed, unsigned, net), start, strict=True)
            )
            if unsigned and not any(abs(size - part) <= part / 1000 + Decimal("0.5") for part in parts):
                text = "The rows do not add up to the file's total, so some may be missing or misread: {}."
                reading.note(text, f"{records.table.label(name)} on line {record.row.line}")
            starts.append((signed, unsigned, net))


def _contradiction(records: Records, reading: Reading, reason: str, remedy: str) -> None:
    if records.table.layout.own and not records.table.is_documented:
        raise Unsettled(f"Nothing was imported, as {reason}. {remedy}", [], records.table.preview)
    reading.note(f"Check the file, as {reason}.")


def _size(records: Records, record: Record, name: str) -> Decimal:
    figure = records.clue(record, name)
    return abs(figure.value) if figure else ZERO
