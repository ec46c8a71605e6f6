"""Finds the tables in a sheet, and which column holds what."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from finagent.market.exchanges import find_exchange
from finagent.market.symbols.directory import ISIN
from finagent.portfolio.ledger import listed
from finagent.portfolio.reading import dates
from finagent.portfolio.reading.columns import MONEY, Column, columns_of, forms
from finagent.portfolio.reading.files import Row, Sheet
from finagent.portfolio.reading.layouts import OWN, Layout, action_of, all_column_names, broker_of, key, name_key
from finagent.portfolio.reading.numbers import currency_of
from finagent.portfolio.reading.report import Hints
from finagent.portfolio.reading.values import are_dates, are_times

_SAMPLE = 200
_PREVIEW = 4
# The names that the manual gives for a sheet of one's own.
_DOCUMENTED = frozenset(
    {"date", "action", "symbol", "name", "quantity", "price", "amount", "fees", "currency", "account", "notes"}
    | {"costbasis", "averagecost", ""}
)
# A statement may start each line with its section. These are the sections that record something, with its action.
_SECTIONS = {
    "transaction history": "", "trades": "", "open positions": "", "dividends": "dividend", "withholding tax": "tax",
    "payment in lieu of dividends": "dividend", "interest": "interest", "fees": "fee", "transfers": "transfer",
    "deposits withdrawals": "transfer", "corporate actions": "merger",
}  # fmt: skip
_OTHER_TYPES = re.compile(
    r"stocks?|shares?|equit(y|ies)|etfs?|(mutual |index )?funds?|bonds?|crypto\w*|reit|cash|margin|"
    r"|calls?|puts?|options?|futures?|cfds?"
)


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
    ignored: frozenset[str] = frozenset()
    """The names that the user set aside."""

    def values(self, position: int) -> list[str]:
        """A sample of the cells that are filled."""
        filled = (row.cells[position] for row in self.rows if position < len(row.cells) and row.cells[position])
        return list(islice(filled, _SAMPLE))

    def sample(self, position: int) -> str:
        """For a message, so that a person can tell what the column is."""
        return listed((repr(value[:30]) for value in self.values(position)), 3)

    @property
    def unread(self) -> list[int]:
        """The columns that have values, and that no field takes."""
        used = {
            x for each in self.columns.values() for column in each for x in (column.position, column.currency_position)
        }
        left = (at for at, name in enumerate(self.header) if at not in used and name_key(name) not in self.ignored)
        return [at for at in left if self.values(at)]

    @property
    def is_documented(self) -> bool:
        """Whether it is the layout that the manual gives for one's own sheet, and so not an unknown one."""
        return all(name_key(name) in _DOCUMENTED for name in self.header)

    @property
    def preview(self) -> list[list[str]]:
        return [self.header, *(row.cells for row in self.rows[:_PREVIEW])]

    def add_column(self, name: str, value: str) -> None:
        """For a field that the title gives for every row."""
        width = len(self.header)
        self.columns[name], self.header = [Column(width)], [*self.header, name]
        self.rows = [Row(row.line, [*(row.cells + [""] * width)[:width], value]) for row in self.rows]

    def label(self, name: str) -> str:
        return self.header[self.columns[name][0].position] if name in self.columns else name


def find_tables(sheet: Sheet, hints: Hints) -> list[Table]:
    """Their columns are as the names suggest, until `settle_by_values`."""
    tables: list[Table] = []
    titles: list[str] = []
    current: Table | None = None
    sectioned = any(key(row.cells[1]) == "header" for row in sheet.rows[:20] if len(row.cells) > 2)
    known = all_column_names() | {name_key(name) for name in hints.columns.values()}
    for row in sheet.rows:
        cells = row.cells
        if sectioned and len(cells) > 2 and key(cells[1]) == "header":
            section = key(cells[0])
            current = usable(_table(cells, hints, titles, _SECTIONS[section])) if section in _SECTIONS else None
            tables += filter(None, [current])
        elif not sectioned and _may_be_header(cells, known) and (found := usable(_table(cells, hints, titles))):
            tables.append(current := found)
            titles = []
        elif current is None:
            titles.append(" ".join(filter(None, cells)))
        elif not sectioned or key("".join(cells[1:2])) not in ("total", "subtotal", "notes"):
            current.rows.append(row)
            # A line of its own may be a remark in this table or the title of the next.
            titles = titles if sectioned else [] if sum(map(bool, cells)) > 1 else [*titles[-5:], "".join(cells)]
    return tables


def likeliest_table(sheets: Sequence[Sheet], hints: Hints) -> Table:
    """Where no table was found: the row that looks most like a header, with those below it."""

    def fit(place: tuple[Sheet, int]) -> tuple[int, int]:
        cells = [cell for cell in place[0].rows[place[1]].cells if cell]
        known = sum(any(form.name in all_column_names() for form in forms(cell)) for cell in cells)
        return sum(not any(map(str.isdigit, cell)) for cell in cells) + known, -place[1]

    sheet, index = max(((sheet, at) for sheet in sheets for at in range(min(len(sheet.rows), 50))), key=fit)
    table = _table([cell[:60] for cell in sheet.rows[index].cells], hints, [])
    table.rows = sheet.rows[index + 1 :]
    return table


def _may_be_header(cells: Sequence[str], known: frozenset[str]) -> bool:
    if any(cell[:1].isdigit() and not any(map(str.isalpha, cell)) for cell in cells):
        return False
    return sum(name_key(cell) in known or any(x.name in known for x in forms(cell)) for cell in cells if cell) >= 2


def _table(header: list[str], hints: Hints, titles: list[str], action: str = "") -> Table:
    layout = broker_of([{name_key(name), next(forms(name)).name} for name in header if name]) or hints.layout
    if hints.actions:
        # What is ignored as a column is not also ignored as an action.
        as_columns = hints.ignored.intersection(map(name_key, header))
        layout = replace(
            layout, words={word: x for word, x in hints.actions.items() if name_key(word) not in as_columns}
        )
    columns = columns_of(header, layout, hints.columns, hints.ignored)
    return Table(header, layout, columns, list(titles), action, ignored=hints.ignored)


def usable(table: Table) -> Table | None:
    columns, own = table.columns, table.layout.own
    # A broker's layout may bring the missing field when it mends the table.
    mended = not own and not table.action and columns.keys() & {"quantity", "amount"}
    holds = "quantity" in columns and columns.keys() & {"symbol", "isin", "name"}
    pays = "date" in columns and "amount" in columns and (table.action or "action" in columns)
    # Without a quantity, a sheet of trades would pass for one of payments.
    pays = pays and not (own and columns.keys() & {"price", "unit_cost"})
    return table if holds or pays or mended else None


def settle_by_values(table: Table, hints: Hints) -> None:
    """What a name alone cannot tell: `Type` may hold Buy or ETF, and `Time` a date or an hour."""
    columns, mapping = table.columns, hints.columns
    for name in mapping.keys() & columns.keys():
        # Of two columns with one name, the user means the one that has values.
        same = (at for at, title in enumerate(table.header) if title == table.label(name) and table.values(at))
        columns[name][0] = columns[name][0]._replace(position=next(same, columns[name][0].position))
    if table.layout.own:
        _drop_misnamed(table, mapping)
    if "action" not in mapping and not table.action:
        _settle_actions(table)
    if table.layout.own and "date" in columns and "action" not in columns and "amount" not in mapping:
        _as_purchases(columns)
    if "date" in columns and "date" not in mapping:
        dated = [each for each in columns["date"] if any(map(dates.readings, table.values(each.position)))]
        columns["date"] = dated or columns["date"]
        if table.layout.own and "action" in columns and table.rows and not table.values(columns["date"][0].position):
            del columns["date"]
    for name in columns.keys() & MONEY:
        columns[name] = [_with_neighbour(table, column) for column in columns[name]]
    if "currency" in columns and "currency" not in mapping and table.header.count(table.label("currency")) > 1:
        # Each is the currency of the figure before it, and none is the row's.
        del columns["currency"]
    for name, fits in (("isin", ISIN.fullmatch), ("exchange", find_exchange)) if table.layout.own else ():
        if name not in columns and (found := [at for at in table.unread if all(map(fits, table.values(at)))]):
            columns[name] = [Column(found[0])]
    for name in ("symbol", "name", "account"):
        filled = [column for column in columns.get(name, ()) if table.values(column.position)]
        if filled and table.layout.own:
            columns[name] = filled
    if table.layout.own and "name" not in columns and len(columns.get("symbol", ())) > 1:
        # Beside a Ticker, an Investment is a name, and all that a fund or cash may have.
        columns["name"] = columns["symbol"][1:]


def _drop_misnamed(table: Table, mapping: Mapping[str, str]) -> None:
    """`Valuta` is a currency to some banks and a date to others."""
    for name, is_other in (("currency", are_dates), ("action", are_dates), ("date", are_times)):
        if name in table.columns and name not in mapping:
            table.columns[name] = [x for x in table.columns[name] if not is_other(table.values(x.position))]
            if not table.columns[name]:
                del table.columns[name]


def _settle_actions(table: Table) -> None:
    """Keep every column that names actions, the one that says buy or sell first."""
    columns = table.columns

    def share(column: Column) -> float:
        values = table.values(column.position)
        return sum(action_of(value, table.layout) is not None for value in values) / max(len(values), 1)

    def has_sides(column: Column) -> bool:
        starts = (" ".join(key(value).removeprefix("you ").split()[:1]) for value in table.values(column.position))
        return any(action_of(start, OWN) in ("buy", "sell") for start in starts)

    def is_asset_type(column: Column) -> bool:
        values = table.values(column.position)
        return bool(values) and all(_OTHER_TYPES.fullmatch(key(value)) for value in values)

    named = columns.pop("action", [])
    if kinds := [column for column in named if is_asset_type(column)]:
        columns.setdefault("asset_type", kinds)
    named = [column for column in named if column not in kinds]
    found = [column for column in named if share(column)]
    if table.layout.own and "date" in columns:
        # Beside a symbol, a description may be the only word on what was done.
        spare = ("details", "name") if "symbol" in columns and not any(map(has_sides, found)) else ("details",)
        taken = {each[0].position for name, each in columns.items() if name not in spare} | {x.position for x in found}
        free = (at for at, name in enumerate(table.header) if at not in taken and name_key(name) not in table.ignored)
        unnamed = [column for column in map(Column, free) if share(column) > 0.6 and has_sides(column)][:1]
        if unnamed and columns.get("name", [None])[0] == unnamed[0]:
            del columns["name"]
        found += unnamed
    if table.layout.own:
        found.sort(key=lambda column: not has_sides(column))
    else:
        found = named
    if found := found or named[:1]:
        columns["action"] = found


def _as_purchases(columns: dict[str, list[Column]]) -> None:
    """A list of lots has what they are worth today beside what was paid, and only the latter is the trade's."""
    if "cost" in columns:
        columns["amount"] = columns["cost"]
        if "value" in columns:
            columns.pop("price", None)
    elif "amount" in columns and columns["amount"][0] in columns.get("value", ()):
        del columns["amount"]


def _with_neighbour(table: Table, column: Column) -> Column:
    """An amount and its currency may have two columns under one name, or each amount a Currency after it."""
    here, beside = column.position, column.position + 1
    currencies = [each.position for each in table.columns.get("currency", ())]
    if beside in currencies and table.header.count(table.header[beside]) > 1:
        return column._replace(currency_position=beside)
    if not "".join(table.header[beside : beside + 1]):
        for amounts, codes in ((here, beside), (beside, here)):
            if (values := table.values(codes)) and all(map(currency_of, values)):
                return Column(amounts, currency_position=codes)
    return column
