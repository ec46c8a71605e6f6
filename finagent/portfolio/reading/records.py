"""A table's rows as records: each field's text, with numbers and dates read in the light of their whole column."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from finagent.portfolio.reading import dates, numbers
from finagent.portfolio.reading.columns import MONEY, Column
from finagent.portfolio.reading.files import Row
from finagent.portfolio.reading.layouts import DIRECTIONS, action_of, key
from finagent.portfolio.reading.numbers import Ambiguous, Number, Unreadable
from finagent.portfolio.reading.tables import Table

_TOTAL = re.compile(
    r"((account|transactions?|grand|portfolio|positions?|sub) ?)?totals?"
    r"( (of|for|in) .*| (value|cost|stocks|shares|bonds|funds|etfs|assets|holdings|portfolio|account|invested|\w{3}))?"
    r"|sum|summe|gesamt\w*|totaal|totale|totalt|summa"
)

VOID = re.compile(r"cancel|reject|fail|pending|expired|storn|void|annul|working|queued|submitted|declined|revers")
# Where one column says Buy and another one of these, the row is not a plain purchase.
EVENTS = ("split", "spinoff", "exchange", "reinvest", "cancel")


class Figure(NamedTuple):
    value: Decimal
    currency: str = ""


@dataclass(slots=True)
class Record:
    row: Row
    text: dict[str, str]
    figures: dict[str, Figure] = field(default_factory=dict)
    """Figures that a broker gives in a sentence, and not in their column."""
    unreconciled: bool = False
    """Its amount is not its quantity times its price."""

    def __getitem__(self, name: str) -> str:
        return self.text.get(name, "")

    @property
    def instrument(self) -> str:
        return self["symbol"] or self["isin"] or self["name"]

    def cell(self, position: int) -> str:
        return self.row.cells[position] if position < len(self.row.cells) else ""


class Records:
    def __init__(self, table: Table, decimal: str, order: str) -> None:
        """`decimal` and `order` are the user's choices, or empty."""
        self.table = table
        rows = table.rows
        first = [(name, columns[0].position) for name, columns in table.columns.items()]
        self.all = [Record(row, {name: row.cells[at] for name, at in first if at < len(row.cells)}) for row in rows]
        self._width = max(
            len(table.header), Counter(len(row.cells) for row in rows).most_common(1)[0][0] if rows else 0
        )
        self._numbers: dict[str, Number | None] = {}
        self._marks = self._decimal_marks(rows, decimal)
        self.decimal = decimal
        self._orders = {order} if order else self._date_orders(rows)
        self._forced = bool(order)

    def figure(self, record: Record, name: str) -> Figure | None:
        if name in record.figures:
            return record.figures[name]
        return self._figure(record, self.table.columns[name][0]) if record.text.get(name) else None

    def clue(self, record: Record, name: str) -> Figure | None:
        """A figure that only helps to read others, so that it does no harm when it cannot be read itself."""
        with suppress(Unreadable, Ambiguous):
            return self.figure(record, name)
        return None

    def action(self, record: Record) -> str | None:
        """By the first of its columns that says, or else by a corporate action that its description names."""
        layout = self.table.layout
        found = action_of(record["action"] or self.table.action, layout)
        others = self.table.columns.get("action", [])[1:]
        if found and (not others or not layout.own or self.is_named_by_user(record)):
            return found
        said = [x for column in others if (x := action_of(record.cell(column.position), layout))]
        if found:
            return next((x for x in said if x in EVENTS), found) if found in ("buy", "sell") else found
        moves_only_shares = record["quantity"] and not key(record["amount"]).strip("0 ")
        if record["action"] and moves_only_shares and (described := action_of(record["details"], layout)) in EVENTS:
            return described
        is_unclear = layout.own and record["action"] and record["quantity"]
        return next((x for x in said if not (is_unclear and x in DIRECTIONS)), None)

    def words(self, record: Record) -> str:
        """What the row calls its action."""
        cells = (record.cell(column.position) for column in self.table.columns.get("action", ()))
        return record["action"] or next(filter(None, cells), "")

    def is_void(self, record: Record) -> bool:
        """An order that was not carried out. What was filled before a cancellation stands."""
        if not VOID.match(key(record["status"])):
            return False
        return not (self.counts_fills and (filled := self.clue(record, "quantity")) and filled.value)

    @property
    def counts_fills(self) -> bool:
        return bool(re.search("fill|execut", key(self.table.label("quantity"))))

    @property
    def is_day_first(self) -> bool:
        return self._orders == {"dmy"}

    @cached_property
    def is_foreign(self) -> bool:
        """Its dates, its numbers, their signs or its header are not written the American way."""
        signs = {number.currency for number in self._numbers.values() if number} - {"", "$", "USD"}
        return self.is_day_first or self.has_decimal_commas or bool(signs) or self.has_foreign_header

    @cached_property
    def has_foreign_header(self) -> bool:
        return not all(letter.isascii() for letter in "".join(self.table.header) if letter.isalpha())

    @property
    def has_decimal_commas(self) -> bool:
        return "," in self._marks.values()

    def is_named_by_user(self, record: Record) -> bool:
        return self.table.layout.named(key(self.words(record))) is not None

    def fees(self, record: Record) -> list[Figure]:
        return [each for column in self.table.columns.get("fees", ()) if (each := self._figure(record, column))]

    def day(self, record: Record, name: str = "date") -> date:
        text = record[name]
        if self._forced and (found := dates.readings(text)) and self._orders.isdisjoint(found):
            raise Unreadable(f"{text} does not fit the order given with --dates")
        day = dates.settle(text, self._orders)
        if dates.is_future(day):
            raise Unreadable(f"its date, {day}, is in the future")
        return day

    def check_width(self, record: Record) -> None:
        cells = record.row.cells
        spills = any(cells[self._width :]) or (len(cells) > self._width and _has_broken_number(cells))
        # In a sheet whose every row is too wide, only a number cut at its comma shows it.
        spills = spills or (
            any(cells[len(self.table.header) :]) and _has_broken_number(cells[len(self.table.header) - 1 :])
        )
        if spills or (not self.table.layout.own and any(cells[len(self.table.header) + 1 :])):
            raise Unreadable("it has more cells than the header has names. Is a separator inside a cell unquoted?")

    def is_total(self, record: Record) -> bool:
        what = record["symbol"] or record["isin"]
        if dates.readings(record["date"]):
            # A spreadsheet adds up a column of 20240116 too. In an own sheet, this Total is the oil company.
            return not self.table.layout.own and key(what) == "total"
        labels = (what or next(filter(None, record.row.cells)), "" if what else record["name"], record["date"])
        # SUM is a ticker too, but a total has no price.
        is_share = what == "SUM" and (record["price"] or record["unit_cost"] or record["name"])
        return any(_TOTAL.fullmatch(key(x)) for x in labels) and not is_share

    def is_remark(self, record: Record) -> bool:
        """A heading, a footnote or a total, which records nothing."""
        if dates.readings(record["date"]):
            return self.is_total(record)
        filled, what = [cell for cell in record.row.cells if cell], record["symbol"] or record["isin"]
        if self.is_total(record) or key(record["date"]) in ("balance", "cost"):
            return True
        if (
            len(filled) <= 2
            and not (record["quantity"] and what)
            and not any(map(numbers.parse, filled[0 if what else 1 :]))
        ):
            # A row typed with another separator is one cell too, and a lone ticker is a position without a quantity.
            is_data = re.search(r"([;\t|,]).*\1[-$ ]*\d", filled[0]) and len(filled[0]) < 120
            return not is_data and not (self.table.layout.own and re.fullmatch(r"[A-Z][A-Z.:]{0,9}", what))
        return not any(record[name] for name in ("date", "action", "symbol", "isin", "name", "price", "unit_cost"))

    def _figure(self, record: Record, column: Column) -> Figure | None:
        if not (text := record.cell(column.position)):
            return None
        if (number := self._number(text)) is None:
            raise Unreadable(f"{text[:40]!r} under {self.table.header[column.position] or 'an amount'} is not a number")
        code = record.cell(column.currency_position) if column.currency_position is not None else ""
        currency = (known_currency(code) if code else "") or number.currency or column.currency
        return Figure(numbers.settle(number, self._marks[column.position], text) * column.scale, currency)

    def _number(self, text: str) -> Number | None:
        if text not in self._numbers:
            self._numbers[text] = numbers.parse(text)
        return self._numbers[text]

    def _decimal_marks(self, rows: list[Row], chosen: str) -> dict[int, str]:
        """By the column's own numbers, or else the table's, or else the broker's habit, or else a currency sign."""
        positions = {
            column.position
            for name in (*MONEY, "quantity", "sell_quantity", "share_balance", "rate")
            for column in self.table.columns.get(name, ())
        }
        if chosen:
            return dict.fromkeys(positions, chosen)
        seen = {
            at: numbers.marks_in(map(self._number, {row.cells[at] for row in rows if at < len(row.cells)}))
            for at in positions
        }
        anywhere = set().union(*seen.values()) or set(self.table.layout.decimal)
        if not anywhere and any(number and number.grouped for number in self._numbers.values()):
            anywhere = {"."}
        return {at: "".join(marks) if len(marks := own or anywhere) == 1 else "" for at, own in seen.items()}

    def _date_orders(self, rows: list[Row]) -> set[str]:
        columns = self.table.columns.get("date") or self.table.columns.get("as_of", [])
        columns = [*columns, *self.table.columns.get("sell_date", ())]
        fitting = [dates.orders_in(row.cells[at] for row in rows if at < len(row.cells)) for at, *_ in columns]
        orders = set(dates.ORDERS).intersection(*fitting) or (fitting[0] if fitting else set())
        return {self.table.layout.dates} & orders or orders


def known_currency(text: str) -> str:
    if code := numbers.currency_of(text.rstrip(".")):
        return code
    raise Unreadable(f"{text[:20]!r} is not a currency")


def _has_broken_number(cells: list[str]) -> bool:
    return bool(re.search(r"\0[-$€£]*\d{1,3}\0\d{2,3}(\.\d+)?\0", "\0".join(["", *cells, ""])))
