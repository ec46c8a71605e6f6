"""The columns that an unknown layout lacks, and gives in another way: in a sentence, or as debit and credit."""

import re
from collections.abc import Sequence

from finagent.portfolio.entries import TRADES
from finagent.portfolio.reading.columns import Column, forms
from finagent.portfolio.reading.files import Row
from finagent.portfolio.reading.layouts import OWN, action_of, name_key
from finagent.portfolio.reading.tables import Table
from finagent.portfolio.reading.values import is_filled

# `Sold 40 KO @ 61.20`. In `BUY 3/10 @ 61.20`, three of the order's ten shares were filled.
_SENTENCE = re.compile(
    r"(?P<action>[^\W\d]+(?: [^\W\d]+){0,2}) (?P<quantity>[-+]?\d[\d.,]*)(?:/[\d.,]+)?"
    r"(?: (?P<symbol>[A-Z0-9.:]{1,12}))? (?:@|at) ?(?P<price>[$€£]?[\d.,]*\d(?: [A-Z]{3})?)"
)
_DEBITS = ("debit", "debitamount", "paidout", "moneyout")
_CREDITS = ("credit", "creditamount", "paidin", "moneyin")


def derive_columns(table: Table) -> None:
    """What is derived is proved like any column: quantity times price must come to the amount."""
    if not table.layout.own or "date" not in table.columns:
        return
    if "quantity" not in table.columns:
        _from_sentences(table)
    # With no action, a credit may be a sale or a dividend.
    if "action" in table.columns and not table.columns.keys() & {"amount", "gross"}:
        _from_debits_and_credits(table)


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
    label, width = f"{name.capitalize()} in {table.header[source]}", len(table.header)
    if name_key(label) in table.ignored:
        return
    table.columns[name], table.header = [Column(width, currency)], [*table.header, label]
    table.rows = [
        Row(row.line, [*(row.cells + [""] * width)[:width], cell, *row.cells[width:]])
        for row, cell in zip(table.rows, cells, strict=True)
    ]
