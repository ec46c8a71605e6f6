"""Finds the tables in a sheet, and which column holds what."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from finagent.errors import InputError
from finagent.portfolio.reading import dates
from finagent.portfolio.reading.files import Row, Sheet
from finagent.portfolio.reading.layouts import (
    OWN,
    Layout,
    action_of,
    all_column_names,
    column_names,
    key,
    layout_of,
    name_key,
)
from finagent.portfolio.reading.numbers import currency_of

SALE = ("sell_date", "sell_quantity", "sell_price", "sell_amount", "sell_fees")
MONEY = ("price", "unit_cost", "last_price", "amount", "gross", "cost", "value", "fees", *SALE[2:])
_SAMPLE = 200
_BRACKETED = re.compile(r"(.+?) ?[(\[](.+)[)\]]")
_WITH_UNIT = re.compile(r"(.+?)(?: in)?[ _,/]+(\S+)")
# Interactive Brokers starts each line with its section. These are the sections that record something, with its action.
_SECTIONS = {
    "transaction history": "", "trades": "", "open positions": "", "dividends": "dividend", "withholding tax": "tax",
    "payment in lieu of dividends": "dividend", "interest": "interest", "fees": "fee", "transfers": "transfer",
    "deposits withdrawals": "transfer", "corporate actions": "merger",
}  # fmt: skip
_OTHER_TYPES = re.compile(
    r"stocks?|shares?|equit(y|ies)|etfs?|(mutual |index )?funds?|bonds?|crypto\w*|reit|cash|margin|"
)


class Column(NamedTuple):
    position: int
    currency: str = ""
    """Named in the header."""
    currency_position: int | None = None


@dataclass
class Table:
    header: list[str]
    layout: Layout
    columns: dict[str, list[Column]]
    """By field, the likeliest first."""
    titles: list[str]
    """The lines above the header."""
    action: str = ""
    """Of every row, where the table's title gives it."""
    rows: list[Row] = field(default_factory=list)

    def values(self, position: int) -> list[str]:
        return [row.cells[position] for row in self.rows[:_SAMPLE] if position < len(row.cells) and row.cells[position]]

    def unread(self, pattern: re.Pattern[str]) -> list[str]:
        """The names that fit `pattern`, of an own sheet's columns that have values and that no field takes."""
        if self.layout is not OWN:
            return []
        used = {column.position for columns in self.columns.values() for column in columns}
        left = ((position, name) for position, name in enumerate(self.header) if position not in used)
        return [name for position, name in left if pattern.search(key(name)) and self.values(position)]

    def label(self, name: str) -> str:
        return self.header[self.columns[name][0].position] if name in self.columns else name


def find_tables(sheet: Sheet, mapping: Mapping[str, str]) -> list[Table]:
    tables: list[Table] = []
    titles: list[str] = []
    current: Table | None = None
    sectioned = any(key(row.cells[1]) == "header" for row in sheet.rows[:20] if len(row.cells) > 2)
    known = all_column_names() | {name_key(name) for name in mapping.values()}
    for row in sheet.rows:
        cells = row.cells
        if sectioned and len(cells) > 2 and key(cells[1]) == "header":
            section = key(cells[0])
            current = _table(cells, mapping, titles, _SECTIONS[section]) if section in _SECTIONS else None
            tables += filter(None, [current])
        elif not sectioned and _may_be_header(cells, known) and (found := _table(cells, mapping, titles)):
            tables.append(current := found)
            titles = []
        elif current is None:
            titles.append(" ".join(filter(None, cells)))
        elif not sectioned or key("".join(cells[1:2])) not in ("total", "subtotal", "notes"):
            current.rows.append(row)
            # A line of its own may be a remark in this table or the title of the next.
            titles = titles if sectioned else [] if sum(map(bool, cells)) > 1 else [*titles[-5:], "".join(cells)]
    for table in tables:
        _settle_by_values(table, mapping)
    return tables


def unknown_layout(sheets: Sequence[Sheet]) -> InputError:
    def fit(row: Row) -> tuple[int, int]:
        return sum(any(form in all_column_names() for form, _ in _forms(x)) for x in row.cells), sum(
            map(bool, row.cells)
        )

    header = max((row for sheet in sheets for row in sheet.rows[:50]), key=fit)
    names = [cell[:30] for cell in header.cells if cell]
    return InputError(
        f"Its columns are not a layout that finagent knows. Found on line {header.line}: {', '.join(names[:30])}. "
        "Positions need symbol and quantity. Transactions need date, action, symbol, quantity, and price or amount. "
        f'Say which column is which, as in --map "quantity={names[-1]}", once for each.'
    )


def _may_be_header(cells: Sequence[str], known: frozenset[str]) -> bool:
    if any(cell[:1].isdigit() and not any(map(str.isalpha, cell)) for cell in cells):
        return False
    return sum(any(form in known for form, _ in _forms(cell)) for cell in cells if cell) >= 2


def _forms(name: str) -> Iterator[tuple[str, str]]:
    """Each way to read a column's name, with the currency that it then names: `Price (USD)`, `Qty (Quantity)`."""
    parts = _BRACKETED.fullmatch(name) or _WITH_UNIT.fullmatch(name)
    if "%" in name:
        yield name_key(name), ""
    elif parts and (currency := currency_of(parts[2].removeprefix("in "))):
        yield name_key(parts[1]), currency
    else:
        yield name_key(name), ""
        if parts and name[-1] in ")]" and key(parts[1]) != "currency":
            yield name_key(parts[1]), ""
            yield name_key(parts[2]), ""


def _table(header: list[str], mapping: Mapping[str, str], titles: list[str], action: str = "") -> Table | None:
    layout = layout_of(header)
    forms = [list(_forms(name)) for name in header]
    keys = [name_key(name) for name in header]
    mapped = {name: keys.index(name_key(title)) for name, title in mapping.items() if name_key(title) in keys}
    columns: dict[str, list[Column]] = {}
    for name, wanted in column_names(layout).items():
        fits = sorted(
            (wanted.index(form), position, currency)
            for position, each in enumerate(forms)
            for form, currency in each
            if form in wanted and position not in mapped.values()
        )
        if name in mapped:
            fits = [(0, mapped[name], forms[mapped[name]][0][1]), *(fits if name == "fees" else ())]
        if fits:
            columns[name] = list({position: Column(position, currency) for _, position, currency in fits}.values())
    if layout is OWN:
        _set_sales_apart(columns, forms, mapped)
    else:
        columns = {name: each for name, each in columns.items() if name not in SALE}
    for name in columns.keys() & MONEY:
        for index, column in enumerate(columns[name]):
            own = keys[column.position]
            names = {f"currency{own}", f"{own}currency", f"{own}ccy"}
            partner = next((position for position, other in enumerate(keys) if other in names), None)
            columns[name][index] = column._replace(currency_position=partner)
    if layout.name == "DEGIRO" and not columns.keys() & {"date", "quantity"} and "amount" in columns:
        columns["quantity"] = columns.pop("amount")
    holds = "quantity" in columns and columns.keys() & {"symbol", "isin", "name"}
    pays = "date" in columns and "amount" in columns and (action or "action" in columns)
    # Without a quantity, a sheet of trades would pass for one of payments.
    pays = pays and (layout is not OWN or not columns.keys() & {"price", "unit_cost"})
    return Table(header, layout, columns, list(titles), action) if holds or pays else None


def _set_sales_apart(
    columns: dict[str, list[Column]], forms: Sequence[Sequence[tuple[str, str]]], mapped: Mapping[str, int]
) -> None:
    """Beside a sale's date, a column that would otherwise be today's price or the trade's total is the sale's."""

    def named(*names: str) -> list[Column]:
        free = (position for position in range(len(forms)) if position not in mapped.values())
        return [Column(at, currency) for at in free for form, currency in forms[at] if form in names]

    if "sell_date" in columns:
        closed = "clos" in forms[columns["sell_date"][0].position][0][0]
        if closed and (found := named("closeprice", "closingprice", "closedprice")):
            columns.setdefault("sell_price", found)
            if found := named("openprice", "openingprice"):
                columns.setdefault("unit_cost", found)
        if "action" not in columns and (found := named("proceeds", "netproceeds", "totalproceeds")):
            columns.setdefault("sell_amount", found)
    taken = {column.position for name in SALE for column in columns.get(name, ())}
    for name in columns.keys() - SALE:
        columns[name] = [column for column in columns[name] if column.position not in taken]
        if not columns[name]:
            del columns[name]


def _settle_by_values(table: Table, mapping: Mapping[str, str]) -> None:
    """What a name alone cannot tell: `Type` may hold Buy or ETF, and `Time` a date or an hour."""
    columns = table.columns

    def share(column: Column) -> float:
        values = table.values(column.position)
        return sum(action_of(value, table.layout) is not None for value in values) / max(len(values), 1)

    def has_sides(column: Column) -> bool:
        values = table.values(column.position)
        return share(column) > 0.6 and any(action_of(x, OWN) in ("buy", "sell") and len(x) < 12 for x in values)

    def is_asset_type(column: Column) -> bool:
        values = table.values(column.position)
        return bool(values) and all(_OTHER_TYPES.fullmatch(key(value)) for value in values)

    if "action" not in mapping and not table.action:
        named = [column for column in columns.pop("action", []) if not is_asset_type(column)]
        taken = {column[0].position for name, column in columns.items() if name != "details"}
        others = [Column(position) for position in range(len(table.header)) if position not in taken]
        unnamed = [each for each in others if table.layout is OWN and "date" in columns and has_sides(each)]
        if found := [each for each in named if share(each) > 0.5] or unnamed or named:
            columns["action"] = found[:1]
    if table.layout is OWN and "date" in columns and "action" not in columns and "amount" not in mapping:
        _as_purchases(columns)
    if "date" in columns and "date" not in mapping:
        dated = [each for each in columns["date"] if any(map(dates.readings, table.values(each.position)))]
        columns["date"] = dated or columns["date"]
    for name in columns.keys() & MONEY:
        columns[name] = [_with_neighbour(table, column) for column in columns[name]]
    for name in ("symbol", "name", "account"):
        filled = [column for column in columns.get(name, ()) if table.values(column.position)]
        if filled and table.layout is OWN:
            columns[name] = filled


def _as_purchases(columns: dict[str, list[Column]]) -> None:
    """A list of lots has what they are worth today beside what was paid, and only the latter is the trade's."""
    if "cost" in columns:
        columns["amount"] = columns["cost"]
        if "value" in columns:
            columns.pop("price", None)
    elif "amount" in columns and columns["amount"][0] in columns.get("value", ()):
        del columns["amount"]


def _with_neighbour(table: Table, column: Column) -> Column:
    """DEGIRO gives an amount and its currency two columns under one name, in either order."""
    here, beside = column.position, column.position + 1
    if not "".join(table.header[beside : beside + 1]):
        for amounts, codes in ((here, beside), (beside, here)):
            if (values := table.values(codes)) and all(map(currency_of, values)):
                return Column(amounts, currency_position=codes)
    return column
