"""How many shares of each holding there were on every past day, counted in today's shares as the source's prices are.

The count is checked against the ledger's, and a holding on which the two disagree is marked as unknown.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import accumulate, groupby

from finagent.market.records import Event, History
from finagent.portfolio.book import Book
from finagent.portfolio.entries import BY_HAND, CASH, REORGANISATIONS, TRADES, Entry, Key
from finagent.portfolio.ledger import SAME_QUANTITY, SAME_SPLIT_DAYS
from finagent.portfolio.splits import as_ratio

# Even an idle account gets a dividend each quarter, so a longer silence before a list of positions is a missing file.
LONGEST_SILENCE_DAYS = 100
_PAYMENTS = frozenset({"dividend", "interest", "tax", "fee", "other"})
_TOLERANCE = float(SAME_QUANTITY)
_ROUNDING = 1e-9


@dataclass(slots=True)
class Move:
    day: date
    shares: float
    amount: float | None = None
    """Money received, negative when paid. None for shares that come or go in kind, at their market value."""
    currency: str = ""


@dataclass
class Trail:
    moves: list[Move] = field(default_factory=list)
    payments: list[Entry] = field(default_factory=list)
    unknown_until: date = date.min
    """Before this day the files contradict each other."""
    assumed_since: date | None = None
    """Shares that only a later list of positions tells of are taken as held since this day."""
    listed_on: date | None = None
    """Shares that only a list of positions tells of count from this day, as nothing is known of the time before."""


@dataclass(frozen=True)
class _Account:
    listed_on: date | None
    """The day of its list of positions."""
    list_id: int
    covered_since: date | None
    """The start of the transactions that lead up to that list, if there are any."""
    adjusted_days: Sequence[date]
    """Those on which the source adjusted the price of one of its holdings for a spin-off."""

    def precedes_list(self, entry: Entry) -> bool:
        typed_later = entry.reference == BY_HAND and entry.id > self.list_id
        return self.listed_on is not None and (entry.day, typed_later) <= (self.listed_on, False)


def trails(book: Book) -> dict[Key, Trail]:
    by_account: defaultdict[str, list[Entry]] = defaultdict(list)
    by_key: defaultdict[Key, list[Entry]] = defaultdict(list)
    for entry in sorted(book.entries, key=lambda entry: entry.day):
        by_account[entry.account].append(entry)
        if entry.symbol not in ("", CASH):
            by_key[entry.account, entry.symbol].append(entry)
    accounts = {name: _account(rows, book) for name, rows in by_account.items()}
    held: defaultdict[Key, float] = defaultdict(float)
    for holding in book.held:
        held[holding.account, holding.symbol] += float(holding.quantity)
    return {
        key: _trail(rows, accounts[key[0]], book.prices.histories.get(key[1]), held[key])
        for key, rows in by_key.items()
        if book.only(key)
    }


def _account(rows: Sequence[Entry], book: Book) -> _Account:
    histories = filter(None, map(book.prices.histories.get, {entry.symbol for entry in rows}))
    adjusted = [split.day for history in histories for split in history.splits or () if not as_ratio(split.value)]
    if not (positions := [entry for entry in rows if entry.action == "position"]):
        return _Account(None, 0, None, adjusted)
    day = positions[-1].day
    # The splits that were looked up have no id, and show nothing of what the files cover.
    earlier = [entry.day for entry in rows if entry.day < day and entry.id and entry.reference != BY_HAND]
    is_covered = bool(earlier) and (day - earlier[-1]).days <= LONGEST_SILENCE_DAYS
    return _Account(day, max(entry.id for entry in positions), earlier[0] if is_covered else None, adjusted)


def _trail(rows: Sequence[Entry], account: _Account, history: History | None, held_now: float) -> Trail:
    splits, spin_offs, rows = _splits(rows, (history.splits or ()) if history else ())

    def in_todays_shares(quantity: float, day: date) -> float:
        return quantity * math.prod(split.value for split in splits if split.day > day)

    def move(entry: Entry) -> Move:
        shares = in_todays_shares(_change(entry), entry.day)
        if entry.action in TRADES and entry.amount is not None:
            return Move(entry.day, shares, float(entry.amount), entry.currency)
        # Where the parent's price was not adjusted it fell, and the new shares make up for that.
        is_gain = entry.action == "spinoff" and not any(_is_near(day, entry.day) for day in account.adjusted_days)
        return Move(entry.day, shares, 0.0 if is_gain else None)

    trail = Trail(payments=[entry for entry in rows if entry.action in _PAYMENTS and entry.amount])
    changes = [entry for entry in rows if _change(entry)]
    trail.moves = [move(entry) for entry in changes if account.precedes_list(entry)]
    if account.listed_on:
        stated = sum(float(entry.quantity or 0) for entry in rows if entry.action == "position")
        may_be_short = stated < 0 or any(entry.action == "short" for entry in rows)
        _reconcile(trail, in_todays_shares(stated, account.listed_on), account.listed_on, account, may_be_short)
    trail.moves += [move(entry) for entry in changes if not account.precedes_list(entry)]

    _check(trail, held_now, rows, splits)
    trail.moves.sort(key=lambda each: each.day)
    for spin_off in spin_offs:
        _allow_for(spin_off, trail.moves)
    return trail


def _check(trail: Trail, held_now: float, rows: Sequence[Entry], splits: Sequence[Event]) -> None:
    """Against what the ledger says is held."""
    if not trail.moves:
        trail.unknown_until = date.max
        return
    gap = held_now - sum(move.shares for move in trail.moves)
    if abs(gap) <= _ROUNDING * max(abs(move.shares) for move in trail.moves):
        return
    lived_through = [split for split in splits if split.day > trail.moves[0].day]
    if lived_through and abs(gap) < math.prod(split.value for split in lived_through[1:]):
        # A split's fraction of a share is rounded, or paid in cash, which is a gain if it has a row.
        day = lived_through[-1].day
        is_paid = any(entry.action == "other" and _is_near(entry.day, day) for entry in trail.payments)
        trail.moves.append(Move(day, gap, 0.0 if is_paid else None))
    elif held_now:
        trail.unknown_until = date.max
    else:
        # However it was closed, as by an option's expiry, it plays no part afterwards.
        trail.unknown_until = max(entry.day for entry in rows if entry.action not in _PAYMENTS)
        trail.moves.append(Move(trail.unknown_until, gap))


def _reconcile(trail: Trail, stated: float, day: date, account: _Account, may_be_short: bool) -> None:
    """Works back from a list of positions to the shares that were there before the first transaction."""
    missing = stated - sum(move.shares for move in trail.moves)
    by_day = [sum(move.shares for move in same) for _, same in groupby(trail.moves, key=lambda move: move.day)]
    lowest = min(accumulate(by_day, initial=missing))
    if lowest < -_TOLERANCE and not may_be_short:
        trail.moves, trail.unknown_until = [Move(day, stated)], day
    elif abs(missing) <= _TOLERANCE:
        trail.moves += [Move(trail.moves[-1].day, missing)] if trail.moves and missing else []
    elif account.covered_since:
        trail.moves.insert(0, Move(account.covered_since, missing))
        trail.assumed_since = account.covered_since
    elif trail.moves:
        trail.moves, trail.unknown_until = [Move(day, stated)], day
    else:
        trail.moves, trail.listed_on = [Move(day, stated)], day
        trail.payments = [entry for entry in trail.payments if entry.day > day]


def _splits(rows: Sequence[Entry], listed: Sequence[Event]) -> tuple[list[Event], list[Event], list[Entry]]:
    """The splits, each on the day that the files give it; the source's adjustments for spin-offs; the other rows."""
    splits, spin_offs = [], []
    for event in listed:
        recorded = [x for x in rows if x.action in REORGANISATIONS and _is_near(x.day, event.day)]
        if recorded or as_ratio(event.value):
            splits.append(Event(day=recorded[0].day if recorded else event.day, value=event.value))
            rows = [x for x in rows if not (x.action in REORGANISATIONS and _is_near(x.day, event.day))]
        else:
            spin_offs.append(event)
    own: list[Event] = []
    for entry in (x for x in rows if x.action == "split"):
        if own and _is_near(own[-1].day, entry.day):
            continue
        added = sum(float(x.quantity or 0) for x in rows if x.action == "split" and x.day == entry.day)
        held = sum(
            _change(x) * math.prod(split.value for split in splits + own if x.day < split.day < entry.day)
            for x in rows
            if x.day < entry.day
        )
        if entry.ratio or (held > 0 and held + added > 0):
            own.append(Event(day=entry.day, value=float(entry.ratio or (held + added) / held)))
    return sorted(splits + own, key=lambda split: split.day), spin_offs, list(rows)


def _allow_for(spin_off: Event, moves: list[Move]) -> None:
    """The source lowers earlier prices by the part that was spun off, so that part leaves in kind on the day."""
    earlier = [move for move in moves if move.day < spin_off.day]
    held = sum(move.shares for move in earlier)
    for move in earlier:
        move.shares *= spin_off.value
    moves.insert(len(earlier), Move(spin_off.day, held * (1 - spin_off.value)))


def _change(entry: Entry) -> float:
    if entry.action in ("sell", "short"):
        return -float(entry.quantity or 0)
    return float(entry.quantity or 0) if entry.action in ("buy", "cover", "transfer", "spinoff", "exchange") else 0.0


def _is_near(one: date, other: date) -> bool:
    return abs((one - other).days) <= SAME_SPLIT_DAYS
