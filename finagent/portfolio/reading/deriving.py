"""What an unknown layout gives in another way than a column: in a sentence, in two columns, or in the row above."""

import re
from collections.abc import Sequence
from dataclasses import replace

from finagent.portfolio.entries import TRADES
from finagent.portfolio.reading.columns import Column, forms
from finagent.portfolio.reading.files import Row
from finagent.portfolio.reading.layouts import DIRECTIONS, OWN, action_of, key, name_key
from finagent.portfolio.reading.tables import Table
from finagent.portfolio.reading.values import is_filled

# `Sold 40 KO @ 61.20`. In `BUY 3/10 @ 61.20`, three of the order's ten shares were filled.
_SENTENCE = re.compile(
    r"(?P<action>[^\W\d]+(?: [^\W\d]+){0,2}) (?P<quantity>[-+]?\d[\d.,]*)(?:/[\d.,]+)?"
    r"(?: (?P<symbol>[A-Z0-9.:]{1,12}))? (?:@|at) ?(?P<price>[$€£]?[\d.,]*\d(?: [A-Z]{3})?)"
)
_DEBITS = ("debit", "debitamount", "paidout", "moneyout")
_CREDITS = ("credit", "creditamount", "paidin", "moneyin")
JOIN = " + "


def join_actions(table: Table, mapping: str) -> None:
    """`Kind + Sign` names two columns that say only together what a row does."""
    keys, names = [name_key(name) for name in table.header], [name_key(name) for name in mapping.split(JOIN)]
    if name_key(mapping) in keys or not set(names) <= set(keys):
        return
    parts = list(zip(*(_cells(table, keys.index(name)) for name in names), strict=True))
    _append(table, "action", mapping, [" ".join(filter(None, cells)) for cells in parts])
    table.ignored |= set(names)
    unclear = sorted(
        key(" ".join(cells))
        for cells in set(parts)
        if cells[0] and not action_of(cells[0], OWN) and action_of(" ".join(cells), OWN) in DIRECTIONS
    )
    actions = {"unknown": f"^({'|'.join(unclear)})$", **table.layout.actions}
    table.layout = replace(table.layout, whole_words=True, actions=actions)


def derive_columns(table: Table) -> None:
    """What is derived is proved like any column: quantity times price must come to the amount."""
    if not table.layout.own or "date" not in table.columns:
        return
    if "quantity" not in table.columns:
        _from_sentences(table)
    # With no action, a credit may be a sale or a dividend.
    if "action" in table.columns and not table.columns.keys() & {"amount", "gross"}:
        _from_debits_and_credits(table)
    if table.columns.keys() >= {"action", "symbol", "strike"}:
        _date_legs(table)


def _date_legs(table: Table) -> None:
    """An order for several options on one share is dated on its first row only."""
    day, symbol = (table.columns[name][0].position for name in ("date", "symbol"))
    days, symbols = _cells(table, day), _cells(table, symbol)
    for at, row in enumerate(table.rows[1:], 1):
        if symbols[at] and symbols[at] == symbols[at - 1] and not any(row.cells[: day + 1]):
            days[at] = days[at - 1]
            table.rows[at] = Row(row.line, [*row.cells[:day], days[at], *row.cells[day + 1 :]])


def _from_sentences(table: Table) -> None:
    at = next((at for at in range(len(table.header)) if any(map(_trade_in, table.values(at)))), None)
    if at is None:
        return
    texts = _cells(table, at)
    trades = [_trade_in(text) for text in texts]
    actions = table.columns.get("action", [])
    # A column of its own knows better: a sale may be written `CLOSE BUY 5 @ 20`.
    if not actions or not any(action_of(x, table.layout) in TRADES for x in table.values(actions[0].position)):
        _add(table, "action", at, [trade.get("action", text) for trade, text in zip(trades, texts, strict=True)])
        table.columns["action"] += actions
    for name in ("symbol", "quantity", "price"):
        cells = [trade.get(name) or "" for trade in trades]
        if name not in table.columns and any(cells):
            _add(table, name, at, cells)


def _trade_in(text: str) -> dict[str, str]:
    found = _SENTENCE.fullmatch(text)
    return found.groupdict() if found and action_of(found["action"], OWN) in TRADES else {}


def _from_debits_and_credits(table: Table) -> None:
    names = {next(forms(name)).name: at for at, name in enumerate(table.header) if name_key(name) not in table.ignored}
    debit, credit = (next((names[x] for x in wanted if x in names), None) for wanted in (_DEBITS, _CREDITS))
    if debit is None or credit is None:
        return
    pairs = zip(_cells(table, debit), _cells(table, credit), strict=True)
    cells = [f"-{paid.strip('-()')}" if is_filled(paid) else received for paid, received in pairs]
    _add(table, "amount", debit, cells, next(forms(table.header[debit])).currency)
    table.ignored |= {name_key(table.header[at]) for at in (debit, credit)}


def _cells(table: Table, position: int) -> list[str]:
    return ["".join(row.cells[position : position + 1]) for row in table.rows]


def _add(table: Table, name: str, source: int, cells: Sequence[str], currency: str = "") -> None:
    label = f"{name.capitalize()} in {table.header[source]}"
    if name_key(label) not in table.ignored:
        _append(table, name, label, cells, currency)


def _append(table: Table, name: str, label: str, cells: Sequence[str], currency: str = "") -> None:
    width = len(table.header)
    table.columns[name], table.header = [Column(width, currency)], [*table.header, label]
    table.rows = [
        Row(row.line, [*(row.cells + [""] * width)[:width], cell, *row.cells[width:]])
        for row, cell in zip(table.rows, cells, strict=True)
    ]
