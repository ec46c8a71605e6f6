"""The one kind of row that every file is read into, and that the database keeps."""

import gc
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from fractions import Fraction

Key = tuple[str, str]
"""An account and a symbol."""

ZERO = Decimal(0)
CASH = "CASH"
BY_HAND = "by hand"
"""The reference of an entry made with `portfolio add`."""

# A sell and a cover only close: with nothing to close, the history is incomplete, and no position is opened.
TRADES = frozenset({"buy", "sell", "short", "cover"})
PAYMENTS = frozenset({"dividend", "interest", "tax", "fee", "deposit", "withdrawal", "other"})
REORGANISATIONS = frozenset({"split", "exchange"})
ACTIONS = TRADES | PAYMENTS | REORGANISATIONS | {"transfer", "spinoff", "expiry", "position", "rename", "cancel"}


@dataclass(slots=True)
class Entry:
    day: date
    action: str
    account: str = ""
    symbol: str = ""
    isin: str = ""
    name: str = ""
    """For a rename, the new symbol."""
    quantity: Decimal | None = None
    """Positive in a trade and its cancellation. Elsewhere, negative for shares that leave."""
    price: Decimal | None = None
    price_currency: str = ""
    fees: Decimal | None = None
    amount: Decimal | None = None
    """Cash received after fees, negative when paid. For a position or a transfer, the cost of its shares."""
    currency: str = ""
    """Of the amount and the fees. Never a minor unit such as pence."""
    ratio: Fraction | None = None
    """A split's new shares for each old one. A split without it gives the shares added as its quantity."""
    time: str = ""
    reference: str = ""
    broker: str = ""
    id: int = 0
    place: str = ""
    """Where in its file the row stood. Not stored."""


@contextmanager
def in_bulk() -> Iterator[None]:
    """Pause the cycle collector. Entries form no cycles, and it would walk all of them again as their number grows."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def plain(number: Decimal | None) -> str:
    return "" if number is None else f"{number.normalize() + 0:f}"


def unmatched(entries: Sequence[Entry], known: Iterable[Entry]) -> list[Entry]:
    """The entries that `known` lacks. Each known one accounts for one, so two identical trades both count."""
    marks: dict[object, Counter[str]] = {}
    for entry in known:
        marks.setdefault(_fingerprint(entry), Counter())[_mark(entry)] += 1
    unsure = []
    for entry in entries:
        same, mark = marks.get(_fingerprint(entry)), _mark(entry)
        if not (same and _take(same, mark)):
            unsure.append((entry, same, mark))
    # A reference or a time tells two rows apart only when both have one.
    return [entry for entry, same, mark in unsure if not (same and _take(same, "" if mark else next(iter(same))))]


def _take(marks: Counter[str], mark: str) -> bool:
    if mark not in marks:
        return False
    marks[mark] -= 1
    if not marks[mark]:
        del marks[mark]
    return True


def _mark(entry: Entry) -> str:
    return "" if entry.reference == BY_HAND else entry.reference or entry.time


def _fingerprint(entry: Entry) -> object:
    # One broker's reports agree on a trade's price, but not on which fees its amount includes.
    money = entry.price if entry.action in TRADES and entry.price else (entry.amount, entry.currency)
    # The exchange, a coin's suffix and whether a trade opens are left out, as a later release may know better.
    what = entry.isin or entry.symbol.partition(":")[0].removesuffix("-USD")
    action = {"short": "sell", "cover": "buy"}.get(entry.action, entry.action)
    return entry.account, entry.day, action, what, entry.quantity, entry.ratio, money
