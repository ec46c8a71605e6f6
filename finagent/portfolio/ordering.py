"""The order in which entries take effect. Few files give a time of day, so within a day it follows from the actions."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from itertools import groupby

from finagent.portfolio.entries import BY_HAND, TRADES, ZERO, Entry

_ORDER = {"split": 0, "exchange": 0, "buy": 1, "spinoff": 1, "position": 6}
_TWO_WAY, _LAST = 4, 5


def steps(entries: Sequence[Entry]) -> Iterator[list[Entry]]:
    """Each step is the entries of one account and one day that take effect together."""
    two_way = {(x.account, x.symbol, x.day) for x in entries if x.action in ("short", "cover")}
    listed_by = {entry.account: entry.id for entry in entries if entry.action == "position"}

    def step(entry: Entry) -> tuple[date, bool, int, str]:
        # The day's positions include the day's trades, except those typed in afterwards.
        late = entry.reference == BY_HAND and entry.id > listed_by.get(entry.account, entry.id)
        # With FIFO, taking a day's purchases before its sales changes no result, and needs no time of day.
        order = 2 + ((entry.quantity or 0) > 0) if entry.action == "transfer" else _ORDER.get(entry.action, _LAST)
        if two_way and entry.action in TRADES and (entry.account, entry.symbol, entry.day) in two_way:
            order = _TWO_WAY
        return entry.day, late, order, entry.account

    in_order = sorted(entries, key=lambda entry: (*step(entry), entry.time, entry.id))
    return (list(same) for _, same in groupby(in_order, key=step))


def closing_first(trades: Sequence[Entry], held_of: Callable[[Entry], Decimal]) -> Iterator[Entry]:
    """A day's trades, in an order in which each can do what it says: a long is closed before a short is opened.

    Each must be applied before the next is asked for, as that depends on what is then held.
    """

    def fits(entry: Entry) -> bool:
        held, quantity = held_of(entry), entry.quantity or ZERO
        return {"buy": held >= 0, "short": held <= 0, "sell": held >= quantity, "cover": -held >= quantity}[
            entry.action
        ]

    for _, same in groupby(sorted(trades, key=lambda x: x.symbol), key=lambda x: x.symbol):
        waiting = list(same)
        while waiting:
            index = next((at for at, entry in enumerate(waiting) if fits(entry)), None)
            if index is None:
                index = next((at for at, entry in enumerate(waiting) if entry.action in ("buy", "short")), 0)
            yield waiting.pop(index)
