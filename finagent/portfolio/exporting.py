"""The portfolio as a CSV file that is safe to open in a spreadsheet, and that imports as the same portfolio."""

import csv
import io
import re
from collections.abc import Iterable
from fractions import Fraction

from finagent.language.text import inert
from finagent.portfolio.entries import ACTIONS, TRADES, Entry, plain
from finagent.portfolio.reading import dates
from finagent.portfolio.reading.numbers import Unreadable
from finagent.portfolio.reading.records import Record, Records, known_currency

_HEADER = (
    "Date", "Time", "Account", "Action", "Symbol", "ISIN", "Name", "Quantity", "Price", "Price currency", "Fees",
    "Amount", "Currency", "Ratio", "Reference", "Broker",
)  # fmt: skip


def as_csv(entries: Iterable[Entry]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_HEADER)
    for x in entries:
        # A spreadsheet would take 10:1 for a time of day.
        ratio = f"{x.ratio.numerator} for {x.ratio.denominator}" if x.ratio else ""
        names = map(inert, (x.account, x.action, x.symbol, x.isin, x.name))
        money = (plain(x.quantity), plain(x.price), x.price_currency, plain(x.fees), plain(x.amount), x.currency)
        writer.writerow([x.day, x.time, *names, *money, ratio, inert(x.reference), inert(x.broker)])
    return text.getvalue()


def restore(record: Record, records: Records, place: str) -> Entry:
    """The entry that an exported row was written from."""
    action, account, symbol, isin, name, reference, broker = (
        record[field].removeprefix("'").replace(";'", ";")
        for field in ("action", "account", "symbol", "isin", "name", "reference", "broker")
    )
    quantity, price, fees, amount = (
        figure.value if (figure := records.figure(record, field)) else None
        for field in ("quantity", "price", "fees", "amount")
    )
    action = action.lower()
    if action not in ACTIONS:
        raise Unreadable(f"the action {action[:40]!r} is not one that an export has")
    if action in TRADES and not (symbol and quantity and quantity > 0 and amount is not None):
        raise Unreadable("a trade needs a symbol, a positive quantity and an amount")
    priced_in, currency = (known_currency(x) if x else "" for x in (record["price_currency"], record["currency"]))
    if not currency and action not in ("rename", "split"):
        raise Unreadable("it has no currency")
    parts = re.fullmatch(r"([1-9]\d{0,30}) for ([1-9]\d{0,30})", record["ratio"])
    ratio = Fraction(int(parts[1]), int(parts[2])) if parts else None
    if action == "split" and not (ratio or quantity):
        raise Unreadable("a split needs a quantity, or a ratio such as 10 for 1")
    return Entry(
        records.day(record), action, account, symbol, isin, name, quantity, price, priced_in, fees, amount, currency,
        ratio, dates.time_in(record["time"]), reference, broker, place=place,
    )  # fmt: skip
