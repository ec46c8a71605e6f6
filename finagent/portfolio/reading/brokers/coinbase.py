"""Coinbase's transaction history."""

import re

from finagent.portfolio.reading import numbers
from finagent.portfolio.reading.files import Row
from finagent.portfolio.reading.numbers import Unreadable
from finagent.portfolio.reading.quirks import QuirkyLayout
from finagent.portfolio.reading.records import Figure, Record, Records
from finagent.portfolio.reading.tables import Table

_CONVERTED = re.compile(r"Converted [\d.,]+ (\w+) to ([\d.,]+) (\w+)", re.IGNORECASE)
_PAIR = re.compile(r" on \w+-(\w+)")
# Staked ether had a ticker of its own.
_SAME_COIN = {"ETH2": "ETH"}


def _with_both_sides(table: Table) -> None:
    """Older files give a conversion one row, and name the coin received only in its note."""
    if not {"details", "symbol", "date"} <= table.columns.keys():
        return
    note, asset, when = (table.columns[name][0].position for name in ("details", "symbol", "date"))
    whole = [row for row in table.rows if len(row.cells) > max(note, asset, when)]
    listed = {(row.cells[when], row.cells[asset].upper(), row.cells[note]) for row in whole}
    for row in whole:
        found = _CONVERTED.match(row.cells[note])
        if found and (row.cells[when], found[3].upper(), row.cells[note]) not in listed:
            table.rows.append(Row(row.line, [found[3] if at == asset else cell for at, cell in enumerate(row.cells)]))
    table.rows.sort(key=lambda row: row.line)


def _mend(record: Record, records: Records) -> None:
    asset = record["symbol"].upper()
    record.text["symbol"] = _SAME_COIN.get(asset, asset)
    if found := _CONVERTED.match(record["details"]):
        given, count, received = found[1].upper(), numbers.parse(found[2]), found[3].upper()
        record.text["action"] = "sell"
        if _SAME_COIN.get(given, given) == _SAME_COIN.get(received, received):
            record.text["action"] = "stake"
        elif asset == received and count:
            record.text |= {"action": "buy", "price": ""}
            record.figures["quantity"] = Figure(numbers.settle(count, ".", found[2]))
    elif (pair := _PAIR.search(record["details"])) and not numbers.currency_of(pair[1].upper().replace("USDC", "USD")):
        raise Unreadable(f"it was settled in {pair[1]}, which has no row. Add both sides with `finagent portfolio add`")


LAYOUTS = [
    QuirkyLayout(
        "Coinbase",
        ["timestamp, transaction type, asset, quantity transacted"],
        dates="mdy",
        decimal=".",
        kind="crypto",
        market_priced_transfers=True,
        columns={
            "quantity": "quantity transacted",
            "price": "price at transaction, spot price at transaction",
            "currency": "price currency, spot price currency",
            "amount": "total inclusive of fees and or spread, total inclusive of fees",
            "gross": "subtotal",
            "fees": "fees and or spread",
            "reference": "id",
        },
        actions={
            "internal": "^retail (un)?staking transfer|^retail eth2 deprecation|^vault",
            "unknown": "^(pro|exchange) (deposit|withdrawal)",
            "reward": "income$|reward|^coinbase earn",
            "sell": "^card spend",
        },
        mend_table=_with_both_sides,
        mend_record=_mend,
    )
]
