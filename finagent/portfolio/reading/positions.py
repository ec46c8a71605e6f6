"""Reads the rows of a table of what is held."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cached_property
from statistics import median

from finagent.market import spans
from finagent.market.currencies import major
from finagent.portfolio.entries import CASH, TRADES, ZERO, Entry
from finagent.portfolio.reading import dates
from finagent.portfolio.reading.clues import Clues, in_whole_units
from finagent.portfolio.reading.layouts import OWN, action_of, key
from finagent.portfolio.reading.numbers import Ambiguous, Unreadable, currency_of
from finagent.portfolio.reading.records import VOID, Figure, Record, Records
from finagent.portfolio.reading.tables import Table
from finagent.portfolio.reading.values import are_dates

_PRICED_WITHIN_DAYS = 5


def are_positions(records: Records) -> bool:
    table = records.table
    if "date" not in table.columns:
        return not any(records.action(record) in TRADES for record in records.all) and not _are_orders(table)
    if "action" in table.columns or table.action or not table.layout.own:
        return False
    if not table.columns.keys() & {"last_price", "value"} or key(table.label("date")) not in ("date", "datum"):
        return False
    # A list of what is held may carry the day it was drawn up on every row, or the day of each one's last price.
    dated = [record for record in records.all if dates.readings(record["date"])]
    if len({record["date"] for record in dated}) == 1:
        return True
    days, held = _days(records), {(x["account"], x["symbol"], x["isin"], x["name"]) for x in dated}
    is_valued = bool(table.columns.keys() & {"cost", "unit_cost"}) and len(held) == len(dated)
    return is_valued and bool(days) and (max(days) - min(days)).days <= _PRICED_WITHIN_DAYS


def _are_orders(table: Table) -> bool:
    """Dates under a name that is not known, beside a column of nothing but trades or an order's status."""
    unread = [table.values(at) for at in table.unread] if table.layout.own else []
    states = (key(value) for column in table.columns.get("status", ()) for value in table.values(column.position))
    has_sides = any(all(len(x) < 12 and action_of(x, OWN) in TRADES for x in values) for values in unread)
    return any(map(are_dates, unread)) and (has_sides or any(map(VOID.match, states)))


def _days(records: Records) -> list[date]:
    days = []
    for record in records.all:
        # A date that cannot be read is reported when its row's turn comes.
        with suppress(Unreadable, Ambiguous):
            days += [records.day(record)] if record["date"] else []
    return days


class Positions(Clues):
    as_of: date | None = None

    def entries(self, record: Record, place: str) -> list[Entry]:
        dated_by = next((name for name in ("as_of", "date") if record[name]), None)
        day = self.records.day(record, dated_by) if dated_by else self.as_of
        day = self._last_priced if dated_by == "date" else day
        self.reading.dated &= day is not None
        entry = Entry(day or spans.today(), "position", place=place)
        if self.is_cash(record):
            return [self._cash(record, entry)]
        if (quantity := self.records.figure(record, "quantity")) is None:
            raise Unreadable("it has no quantity")
        each, total = self._costs(record)
        shown = total or each or self.records.clue(record, "value") or self.records.clue(record, "price")
        quoted_in = self.identify(record, entry, each or shown)
        currency = self.currency(record, shown, quoted_in, is_price=not total)
        entry.quantity, entry.currency = quantity.value, major(currency)
        if total:
            entry.amount = in_whole_units(total.value, currency)[0].copy_sign(quantity.value)
        elif each:
            fees = sum((abs(fee.value) for fee in self.records.fees(record)), ZERO)
            entry.amount = in_whole_units(each.value, currency)[0] * quantity.value + fees
        return [entry]

    @cached_property
    def _last_priced(self) -> date:
        return max(_days(self.records))

    def _cash(self, record: Record, entry: Entry) -> Entry:
        figures = (self.records.figure(record, name) for name in ("value", "amount", "quantity", "cost", "price"))
        if (balance := next(filter(None, figures), None)) is None:
            raise Unreadable("it has no balance")
        named = filter(None, map(currency_of, re.findall(r"\b[A-Z]{3}\b", record["symbol"] or record["name"])))
        balance = balance._replace(currency=balance.currency or next(named, ""))
        amount, currency = in_whole_units(balance.value, self.currency(record, balance))
        return replace(entry, symbol=CASH, name="Cash", quantity=amount, amount=amount, currency=currency)

    def _costs(self, record: Record) -> tuple[Figure | None, Figure | None]:
        """Of one share, and of all."""
        each, total = self.records.figure(record, "unit_cost"), self.records.figure(record, "cost")
        if total and self._cost_is_per_share:
            return total, None
        other_figures = self.table.columns.keys() & {"value", "cost", "unit_cost"}
        if self.own and not other_figures and (each := self.records.figure(record, "price")):
            label = self.table.label("price")
            self.reading.note(f'{label} was read as the price paid. If it is today\'s, use --map "last_price={label}".')
        return each, total

    @cached_property
    def _cost_is_per_share(self) -> bool:
        """A column named just Cost holds either. Today's prices tell which, if the table has them."""
        label = self.table.label("cost")
        vague = re.fullmatch(r"cost( basis)?( \w{3})?", key(label))
        if not (self.own and vague) or "cost" in self.hints.columns or "unit_cost" in self.table.columns:
            return False
        leanings = []
        for record in self.records.all:
            cost, count, value, price, last = (
                figure.value if (figure := self.records.clue(record, name)) else ZERO
                for name in ("cost", "quantity", "value", "price", "last_price")
            )
            if cost > 0 and count > 0 and (each := last or price or value / count) > 0:
                leanings.append(abs((cost / count / each).ln()) - abs((cost / each).ln()))
        per_share = bool(leanings) and median(leanings) > 0
        if per_share or (not leanings and "basis" not in key(label)):
            taken, other = ("one share", "cost") if per_share else ("all the shares", "unit_cost")
            self.reading.note(f'{label} was read as the cost of {taken}. If it is not, use --map "{other}={label}".')
        return per_share
