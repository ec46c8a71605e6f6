"""Replays entries in order of time, to find what is held and what was gained, first in, first out."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from finagent.portfolio.counting import counted
from finagent.portfolio.entries import CASH, PAYMENTS, REORGANISATIONS, TRADES, ZERO, Entry, Key, in_bulk, plain
from finagent.portfolio.lots import DUST, Lot, Lots, scaled, total_cost, total_quantity
from finagent.portfolio.ordering import closing_first, steps

TRANSFER_DAYS = 14
# Brokers date one split by its record day, its pay day or its first trading day.
SAME_SPLIT_DAYS = 21
# Lists of positions round fractional shares.
SAME_QUANTITY = Decimal("0.001")


@dataclass(frozen=True)
class Holding:
    account: str
    symbol: str
    name: str
    quantity: Decimal
    cost: Decimal | None
    currency: str
    lots: Sequence[Lot]


@dataclass(frozen=True)
class Sale:
    key: Key
    day: date
    proceeds: Decimal
    currency: str
    lots: Sequence[Lot]


class Ledger:
    def __init__(self) -> None:
        self.sales: list[Sale] = []
        self.flows: list[Entry] = []
        """The entries that moved money."""
        self.isins: dict[str, str] = {}
        self._incomplete: set[Key] = set()
        self._links: list[tuple[Key, Key]] = []
        self._sent: dict[int, Key] = {}
        self._lots: defaultdict[Key, Lots] = defaultdict(Lots)
        self._names: dict[str, str] = {}
        self._cash: dict[tuple[str, str], Decimal] = {}
        self._overdrawn: set[tuple[str, str]] = set()
        self._oversold: defaultdict[Key, Decimal] = defaultdict(Decimal)
        self._oversold_earlier: list[str] = []
        self._in_transit: defaultdict[str, list[tuple[Entry, list[Lot]]]] = defaultdict(list)
        self._last_split: dict[Key, Entry] = {}
        self._stray_cancellations: list[str] = []

    def holdings(self) -> list[Holding]:
        """One for each account, symbol and currency of cost."""
        found = []
        for (account, symbol), lots in self._lots.items():
            for currency in dict.fromkeys(lot.currency for lot in lots.queue):
                same = [lot for lot in lots.queue if lot.currency == currency]
                quantity, cost = _rounded(total_quantity(same), 12), total_cost(same)
                name = self._names.get(symbol, "")
                found.append(Holding(account, symbol, name, quantity, cost and _rounded(cost, 8), currency, same))
        for (account, currency), cash in self._cash.items():
            if cash > 0 or (account, currency) in self._overdrawn:
                found.append(Holding(account, CASH, "Cash", cash, cash, currency, ()))
        return sorted((x for x in found if x.quantity), key=lambda x: (x.account, x.symbol == CASH, x.symbol))

    def untraceable(self, unpriced: Iterable[Key], seen: Callable[[Key], bool]) -> set[Key]:
        """Instruments whose shares came, went or stand at a price not `seen`, and all that passed shares to them."""
        found = {*unpriced, *self._incomplete, *self._sent.values()}
        found |= {key for link in self._links if seen(link[0]) != seen(link[1]) for key in link}
        while more := {key for link in self._links if not found.isdisjoint(link) for key in link} - found:
            found |= more
        return found

    @property
    def notes(self) -> list[str]:
        notes = []
        if self._oversold:
            gone = [f"{plain(_rounded(count, 8))} {symbol}" for (_, symbol), count in self._oversold.items()]
            notes.append(
                f"More shares left than the history shows arriving: {listed(gone)}. They are not in the realised gain, "
                "and what remains may be wrong. Import the earlier transactions, a missing split or a positions file."
            )
        if self._oversold_earlier:
            notes.append(
                f"The realised gain leaves out {listed(self._oversold_earlier)} sold with no purchase on record."
            )
        if self._stray_cancellations:
            notes.append(
                f"No trade on record fits the cancellation of {listed(self._stray_cancellations)}, so it changed "
                "nothing. If the trade is there, take it out with `finagent portfolio remove --id`."
            )
        if spent := [key[0] for key, cash in self._cash.items() if cash < 0 and key not in self._overdrawn]:
            notes.append(f"Later transactions spent more than the cash listed for {listed(spent)}, so none is counted.")
        return notes

    def record(self, entries: Sequence[Entry]) -> None:
        """Apply the entries of one account that share a step of the replay."""
        for entry in entries:
            if entry.name and (entry.action not in PAYMENTS or entry.symbol not in self._names):
                self._names[entry.symbol] = entry.name
            if entry.isin:
                self.isins[entry.symbol] = entry.isin
        if entries[0].action == "position":
            self._restate(entries)
        elif entries[0].action in REORGANISATIONS:
            self._reorganise(entries)
        elif any(entry.action in ("short", "cover") for entry in entries):
            for entry in closing_first(entries, lambda each: self._lots[each.account, each.symbol].quantity):
                self._apply(entry)
        else:
            for entry in entries:
                self._apply(entry)

    def _apply(self, entry: Entry) -> None:
        key, quantity = (entry.account, entry.symbol), entry.quantity or ZERO
        if entry.action in TRADES or entry.action in PAYMENTS:
            self.flows.append(entry)
            if (entry.account, entry.currency) in self._cash:
                self._cash[entry.account, entry.currency] += entry.amount or ZERO
        if entry.action in TRADES:
            self._trade(entry, quantity if entry.action in ("buy", "cover") else -quantity)
        elif entry.action == "expiry" and (held := self._lots[key].quantity):
            self._trade(entry, -min(abs(quantity or held), abs(held)).copy_sign(held))
        elif entry.action == "spinoff":
            self._spin_off(entry, quantity)
        elif entry.action == "transfer":
            self._transfer(entry, quantity)
        elif entry.action == "cancel":
            self._stray_cancellations.append(f"{plain(quantity)} {entry.symbol} on {entry.day}")

    def _trade(self, entry: Entry, change: Decimal) -> None:
        key, cash = (entry.account, entry.symbol), entry.amount or ZERO
        closed = self._lots[key].take(-change)
        rest = change + total_quantity(closed) if closed else change
        if closed:
            self.sales.append(Sale(key, entry.day, cash * (change - rest) / change, entry.currency, closed))
        if abs(rest) <= DUST:
            return
        if entry.action in ("buy", "short"):
            self._lots[key].add([Lot(rest, -cash * rest / change if closed else -cash, entry.currency, entry.day)])
        else:
            self._lacks(key, abs(rest))

    def _spin_off(self, entry: Entry, quantity: Decimal) -> None:
        """The parent keeps the whole cost, as no broker's file says how it was shared. It may be missing, though."""
        if any(lots.quantity for key, lots in self._lots.items() if key[0] == entry.account):
            self._lots[entry.account, entry.symbol].add([Lot(quantity, ZERO, entry.currency, entry.day)])
        else:
            self._arrive(entry, quantity, None)

    def _transfer(self, entry: Entry, quantity: Decimal) -> None:
        key, waiting = (entry.account, entry.symbol), self._in_transit[entry.symbol]
        waiting[:] = [each for each in waiting if (entry.day - each[0].day).days <= TRANSFER_DAYS]
        if quantity < 0:
            waiting.append((entry, taken := self._lots[key].take(-quantity)))
            self._lacks(key, -quantity - total_quantity(taken))
            self._sent[entry.id] = key
            return
        if match := next((each for each in waiting if each[0].quantity == -quantity), None):
            waiting.remove(match)
            sent, lots = match
            del self._sent[sent.id]
            self._lots[key].add(lots)
            self._links.append(((sent.account, sent.symbol), key))
            # A move between two parts of one account adds nothing, whatever the history lacks.
            quantity = ZERO if sent.account == entry.account else quantity - total_quantity(lots)
        if quantity > DUST:
            self._arrive(entry, quantity, None if match else entry.amount)

    def _reorganise(self, entries: Sequence[Entry]) -> None:
        """Rows that take shares away are paired with those that bring others, which inherit the cost."""
        entries = [entry for entry in entries if not self._is_repeat(entry)]
        leaving = [entry for entry in entries if (entry.quantity or 0) < 0]
        for entry in entries:
            key = (entry.account, entry.symbol)
            if entry.ratio:
                self._lots[key] = Lots(scaled(self._lots[key].queue, entry.ratio.numerator, entry.ratio.denominator))
            elif entry.quantity and entry.quantity > 0:
                old = min(leaving, key=lambda x: (x.symbol != entry.symbol, abs(x.id - entry.id)), default=None)
                if old and (old.symbol == entry.symbol or old.action == entry.action):
                    leaving.remove(old)
                    self._swap(old, entry)
                else:
                    self._resize(entry)
        for entry in leaving:
            self._resize(entry)

    def _is_repeat(self, entry: Entry) -> bool:
        """A split that was typed in as a ratio, and that a broker's file brings again."""
        if entry.action != "split":
            return False
        last = self._last_split.get(key := (entry.account, entry.symbol))
        if last and (entry.ratio or last.ratio) and (entry.day - last.day).days <= SAME_SPLIT_DAYS:
            return True
        self._last_split[key] = entry
        return False

    def _resize(self, entry: Entry) -> None:
        key, change = (entry.account, entry.symbol), entry.quantity or ZERO
        held = self._lots[key].quantity
        if entry.action == "split" and held > 0 and held + change > 0:
            self._lots[key] = Lots(scaled(self._lots[key].queue, held + change, held))
        elif change > 0:
            self._arrive(entry, change, None)
        else:
            self._lacks(key, -change - total_quantity(self._lots[key].take(-change)))
            self._incomplete.add(key)

    def _swap(self, old: Entry, new: Entry) -> None:
        given, received = -(old.quantity or ZERO), new.quantity or ZERO
        if self._lots[new.account, new.symbol].quantity < 0 and self._lots[old.account, old.symbol].quantity <= 0:
            # A short position is closed by the row that adds, and opened again by the row that takes away.
            source, target = (new.account, new.symbol), (old.account, old.symbol)
            self._lots[target].add(scaled(self._lots[source].take(-received), given, received))
            self._links.append((source, target))
            return
        source, target = self._holder(old, new), (new.account, new.symbol)
        taken = self._lots[source].take(given)
        self._lots[target].add(scaled(taken, received, given))
        self._links.append((source, target))
        if (missing := given - total_quantity(taken)) > DUST:
            self._arrive(new, missing * received / given, None)

    def _holder(self, old: Entry, new: Entry) -> Key:
        """US brokers name the shares that leave by their CUSIP, though they were bought under a ticker."""
        if self._lots[old.account, old.symbol].quantity:
            return old.account, old.symbol
        alike = [
            key
            for key, lots in self._lots.items()
            if key[0] == old.account
            and abs(lots.quantity + (old.quantity or ZERO)) < SAME_QUANTITY
            and self._names.get(key[1], "").upper().split()[:1] == old.name.upper().split()[:1]
        ]
        if len(alike) == 1:
            return alike[0]
        return old.account, new.symbol if new.action == "split" else old.symbol

    def _restate(self, positions: Sequence[Entry]) -> None:
        """A list of positions is the whole account. Earlier trades only lend their dates and costs where they agree."""
        account = positions[0].account
        stated: defaultdict[Key, list[Lot]] = defaultdict(list, {key: [] for key in self._lots if key[0] == account})
        for entry in positions:
            if entry.symbol == CASH:
                purse = (account, entry.currency)
                self._cash[purse] = self._cash.get(purse, ZERO) + (entry.quantity or ZERO)
            elif entry.quantity:
                stated[account, entry.symbol].append(Lot(entry.quantity, entry.amount, entry.currency, None))
        self._overdrawn |= {purse for purse, cash in self._cash.items() if purse[0] == account and cash < 0}
        for key, lots in stated.items():
            if self._oversold.pop(key, None):
                self._oversold_earlier.append(key[1])
            known, quantity, cost = self._lots[key], total_quantity(lots), total_cost(lots)
            traded = total_cost(known.queue)
            same_cost = cost is None or (traded is not None and abs(traded - cost) <= abs(cost) / 1000)
            if known.quantity and abs(known.quantity - quantity) < SAME_QUANTITY and same_cost:
                self._lots[key] = Lots(scaled(known.queue, quantity, known.quantity))
            elif lots or known.quantity:
                self._lots[key] = Lots(lots)
                self._incomplete.add(key)

    def _arrive(self, entry: Entry, quantity: Decimal, cost: Decimal | None) -> None:
        self._lots[entry.account, entry.symbol].add([Lot(quantity, cost, entry.currency, entry.day)])
        self._incomplete.add((entry.account, entry.symbol))

    def _lacks(self, key: Key, quantity: Decimal) -> None:
        if quantity > DUST:
            self._oversold[key] += quantity
            self._incomplete.add(key)


@in_bulk()
def replay(entries: Sequence[Entry]) -> Ledger:
    ledger = Ledger()
    for step in steps(counted(entries)):
        ledger.record(step)
    return ledger


def listed(items: Iterable[str], most: int = 6) -> str:
    items = list(dict.fromkeys(items))
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")


def _rounded(number: Decimal, places: int) -> Decimal:
    return Decimal(f"{number:.{places}f}").normalize() + 0
