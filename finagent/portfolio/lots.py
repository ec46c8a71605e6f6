"""The shares of one instrument in one account, oldest first."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from finagent.portfolio.entries import ZERO

# A one-for-three split leaves a remainder in the 28th digit, which is not a holding.
DUST = Decimal("1e-15")


@dataclass(slots=True)
class Lot:
    quantity: Decimal
    """Negative, like its cost, when sold short."""
    cost: Decimal | None
    currency: str
    day: date | None
    """None when only a list of positions tells of it."""


class Lots:
    def __init__(self, lots: Iterable[Lot] = ()) -> None:
        self.queue: deque[Lot] = deque()
        self.quantity = ZERO
        self.add(lots)

    def add(self, lots: Iterable[Lot]) -> None:
        in_order = True
        for lot in lots:
            in_order &= not self.queue or _age(self.queue[-1]) <= _age(lot)
            self.queue.append(lot)
            self.quantity += lot.quantity
        if not in_order:
            self.queue = deque(sorted(self.queue, key=_age))

    def take(self, quantity: Decimal) -> list[Lot]:
        """Remove up to `quantity` of the oldest shares. A negative quantity takes from a short position."""
        taken = []
        while self.queue and abs(quantity) > DUST and self.queue[0].quantity * quantity > 0:
            lot = self.queue[0]
            if abs(lot.quantity) <= abs(quantity) + DUST:
                part = self.queue.popleft()
            else:
                cost = None if lot.cost is None else lot.cost * quantity / lot.quantity
                part = Lot(quantity, cost, lot.currency, lot.day)
                lot.quantity -= quantity
                lot.cost = None if lot.cost is None or cost is None else lot.cost - cost
            taken.append(part)
            quantity -= part.quantity
            self.quantity -= part.quantity
        if not self.queue:
            self.quantity = ZERO
        return taken


def scaled(lots: Iterable[Lot], new: Decimal | int, old: Decimal | int) -> list[Lot]:
    """The same lots at the same cost, with `new` shares for every `old`."""
    return [replace(lot, quantity=lot.quantity * new / old) for lot in lots] if new else []


def total_quantity(lots: Iterable[Lot]) -> Decimal:
    return sum((lot.quantity for lot in lots), ZERO)


def total_cost(lots: Iterable[Lot]) -> Decimal | None:
    costs = [lot.cost for lot in lots]
    return None if None in costs else sum(filter(None, costs), ZERO)


def _age(lot: Lot) -> date:
    return lot.day or date.min
