"""Which of a header's columns holds what, as far as their names tell."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from finagent.portfolio.reading.layouts import Layout, column_names, key, name_key, names_in
from finagent.portfolio.reading.numbers import currency_of

SALE = ("sell_date", "sell_quantity", "sell_price", "sell_amount", "sell_fees")
MONEY = ("price", "unit_cost", "last_price", "amount", "gross", "cost", "value", "fees", "balance", *SALE[2:])
_BRACKETED = re.compile(r"(.+?) ?[(\[](.+)[)\]]")
_WITH_UNIT = re.compile(r"(.+?)(?: in)?[ _,/]+(\S+)")
_RATE = re.compile(r"%|\b(bps?|basis points|pct|percent|rate\))", re.IGNORECASE)
_SCALES = {
    1000: r"['’]?000['’]?s?|k|thousands?|tsd",
    100_000: r"lakhs?|lacs?",
    1_000_000: r"m|mm|mn|millions?|mio",
    10_000_000: r"cr|crores?",
}


class Column(NamedTuple):
    position: int
    currency: str = ""
    """Named in the header."""
    currency_position: int | None = None
    scale: int = 1
    """A thousand under `Cost ($000)`."""


class Form(NamedTuple):
    name: str
    currency: str = ""
    scale: int = 1


def forms(name: str) -> Iterator[Form]:
    """Each way to read a column's name, with the unit that it then names: `Price (USD)`, `Qty (Quantity)`."""
    parts = _BRACKETED.fullmatch(name) or _WITH_UNIT.fullmatch(name)
    if _RATE.search(name) or not parts:
        yield Form(name_key(name))
    elif currency := currency_of(parts[2].removeprefix("in ")):
        yield Form(name_key(parts[1]), currency)
    elif scaled := _scaled(parts[1], parts[2]):
        yield scaled
    else:
        yield Form(name_key(name))
        if name[-1] in ")]" and key(parts[1]) != "currency":
            yield Form(name_key(parts[1]))
            yield Form(name_key(parts[2]))


def columns_of(
    header: Sequence[str], layout: Layout, mapping: Mapping[str, str], ignored: Collection[str]
) -> dict[str, list[Column]]:
    """By field, the likeliest first."""
    keys = [name_key(name) for name in header]
    mapped = {name: keys.index(name_key(title)) for name, title in mapping.items() if name_key(title) in keys}
    unread = {*ignored, *names_in(layout.unread)}
    free = {
        at: list(forms(name)) for at, name in enumerate(header) if at not in mapped.values() and keys[at] not in unread
    }
    columns: dict[str, list[Column]] = {}
    for name, wanted in column_names(layout).items():
        fits = sorted((wanted.index(x.name), at, x) for at, each in free.items() for x in each if x.name in wanted)
        if name in mapped:
            fits = [(0, mapped[name], next(forms(header[mapped[name]]))), *(fits if name == "fees" else ())]
        if fits:
            columns[name] = list({at: Column(at, form.currency, scale=form.scale) for _, at, form in fits}.values())
    if layout.own:
        _set_sales_apart(columns, free)
    else:
        columns = {name: each for name, each in columns.items() if name not in SALE}
    if "quantity" in columns and columns.get("share_balance", [None])[0] == columns["quantity"][0]:
        del columns["share_balance"]
    for name in columns.keys() & MONEY:
        for index, column in enumerate(columns[name]):
            own = keys[column.position]
            names = {f"currency{own}", f"{own}currency", f"{own}ccy", f"{own.removesuffix('amount') or own}currency"}
            partner = next((position for position, other in enumerate(keys) if other in names), None)
            columns[name][index] = column._replace(currency_position=partner)
    return columns


def _scaled(name: str, unit: str) -> Form | None:
    for scale, words in _SCALES.items():
        found = re.fullmatch(rf"(?:in )?(.*?) ?(?:{words})(?: (\w+))?", unit, re.IGNORECASE)
        if found and (not (sign := found[1] or found[2]) or currency_of(sign)):
            return Form(name_key(name), currency_of(sign) if sign else "", scale)
    return None


def _set_sales_apart(columns: dict[str, list[Column]], free: Mapping[int, Sequence[Form]]) -> None:
    """Beside a sale's date, a column that would otherwise be today's price or the trade's total is the sale's."""

    def named(*names: str) -> list[Column]:
        return [Column(at, x.currency, scale=x.scale) for at, each in free.items() for x in each if x.name in names]

    if "sell_date" in columns:
        closed = any("clos" in form.name for form in free.get(columns["sell_date"][0].position, ()))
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
