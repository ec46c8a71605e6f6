"""Reads an own sheet that has a lot on each row, with its sale beside its purchase."""

from dataclasses import replace

from finagent.errors import InputError
from finagent.portfolio.entries import Entry
from finagent.portfolio.ledger import listed
from finagent.portfolio.reading.columns import SALE
from finagent.portfolio.reading.layouts import key
from finagent.portfolio.reading.numbers import Unreadable
from finagent.portfolio.reading.records import Record, Records
from finagent.portfolio.reading.report import Hints, Reading
from finagent.portfolio.reading.tables import Table
from finagent.portfolio.reading.transactions import Transactions

_UNSOLD = ("", "0", "0 00", "n a", "no", "open", "held", "hold", "holding", "unsold", "not sold", "still held")


def has_sales(records: Records) -> bool:
    """Raises if the table tells of sales, but not enough to read them."""
    columns = records.table.columns
    said = [name for name in SALE if name in columns and any(_says(record, name) for record in records.all)]
    needs = {
        "date": {"date"},
        "sell_date": {"sell_date", "action"},
        "sell_price": {"sell_price", "sell_amount", "action"},
    }
    if said and (missing := [name for name, any_of in needs.items() if any_of.isdisjoint(columns)]):
        raise InputError(
            f"It has sales under {listed(map(records.table.label, said))}, which need the purchase's date and the "
            f'sale\'s date and price. Add the missing column, or name it with --map "{missing[0]}=ITS NAME". '
            "If these are not sales, rename or delete their columns."
        )
    return bool(said)


class SoldLots(Transactions):
    def __init__(self, records: Records, hints: Hints, reading: Reading, account_currency: str) -> None:
        super().__init__(records, hints, reading, account_currency)
        sales = Records(_as_sales(records.table), hints.decimal, hints.dates)
        self._sales = Transactions(sales, hints, reading, account_currency)
        self._sale_on = {record.row.line: record for record in sales.all}

    def entries(self, record: Record, place: str) -> list[Entry]:
        if not any(_says(record, name) for name in SALE):
            return super().entries(record, place)
        if record["action"] and self._action(record) == "sell":
            # A list of trades, with a column of prices for each side.
            return super().entries(self._at_its_sale(record), place)
        sale = self._sale_on[record.row.line]
        if not _says(record, "sell_date"):
            raise Unreadable("it has a sale, but not the sale's date")
        if not (sale["price"] or sale["amount"]):
            raise Unreadable("it has a sale, but not the sale's price")
        if not (opened := super().entries(record, place)):
            return []
        bought = opened[0]
        if bought.action not in ("buy", "short"):
            raise Unreadable("it has a sale, but is not a purchase")
        # The sale is of the same listing, and in the same unit unless it names one.
        paid = self.records.figure(record, "unit_cost") or self.records.figure(record, "price")
        sale.text["currency"] = sale["currency"] or (paid.currency if paid else "")
        sale.text |= {"symbol": bought.symbol, "action": "sell" if bought.action == "buy" else "cover"}
        if not sale["quantity"] and (quantity := self.records.figure(record, "quantity")):
            sale.figures["quantity"] = quantity
        closed = self._sales.entries(sale, place)
        if closed[0].day < bought.day:
            raise Unreadable("its sale is dated before its purchase")
        if (closed[0].quantity or 0) > (bought.quantity or 0):
            raise Unreadable("it sells more shares than it bought")
        self.reading.note(
            f"Rows with a {self.table.label('sell_date')} were read as a purchase and a sale. "
            "A sale takes the oldest shares of its symbol, whichever row it is on."
        )
        return [*opened, *closed]

    def _action(self, record: Record) -> str:
        return super()._action(record) if "action" in self.table.columns else "buy"

    def _at_its_sale(self, record: Record) -> Record:
        if any(_says(record, name) for name in ("sell_date", "sell_quantity", "sell_fees")):
            raise Unreadable("its action is a sale, but it has a lot's sale beside it. Make the action a buy")
        for name, own in (("sell_price", "unit_cost"), ("sell_amount", "amount")):
            if figure := self.records.figure(record, name):
                record.figures[own] = figure
        return record


def _says(record: Record, name: str) -> bool:
    return key(record[name]) not in _UNSOLD


def _as_sales(table: Table) -> Table:
    """The same rows, with the sale's columns in the purchase's places."""
    shared = ("symbol", "isin", "name", "currency", "exchange", "status")
    columns = {name: table.columns[name] for name in shared if name in table.columns}
    columns |= {name.removeprefix("sell_"): table.columns[name] for name in SALE if name in table.columns}
    # The purchase's columns stay in sight, as they help to settle the order of dates and the decimal mark.
    columns["date"], columns["sell_date"] = columns.get("date", table.columns["date"]), table.columns["date"]
    columns["cost"] = [x for name in ("unit_cost", "price", "amount") for x in table.columns.get(name, ())]
    return replace(table, columns={name: each for name, each in columns.items() if each}, action="sell")
