"""What a position of options and shares makes or loses at expiry. All its options expire together."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from finagent.errors import InputError
from finagent.finance import checks

MAX_LEGS = 12
# Sums of premiums are rounded to this many decimals, so that a float's last digit cannot hide a zero.
_DECIMALS = 8


@dataclass(frozen=True)
class Leg:
    kind: Literal["call", "put", "stock"]
    shares: float
    """How many shares the leg covers; negative when sold."""
    price: float
    """Paid or received for one share."""
    strike: float = 0
    """Zero for stock, which pays what a call at zero does."""

    def profit(self, spot: float) -> float:
        worth = max(self.strike - spot if self.kind == "put" else spot - self.strike, 0)
        return self.shares * (worth - self.price)


@dataclass(frozen=True)
class Payoff:
    net_cost: float
    """Negative for a credit."""
    break_evens: tuple[float, ...]
    max_profit: float | None
    """None when unlimited. Negative for a position that can only lose."""
    max_loss: float | None
    """None when unlimited. Negative for a position that cannot lose."""


def profit_at(legs: Sequence[Leg], spot: float) -> float:
    return round(sum(leg.profit(spot) for leg in legs), _DECIMALS)


def payoff(legs: Sequence[Leg]) -> Payoff:
    """Profit is a straight line between strikes, so the strikes and the slope past the last say everything."""
    _check(legs)
    corners = [(spot, profit_at(legs, spot)) for spot in sorted({0, *(leg.strike for leg in legs)})]
    final_slope = round(sum(leg.shares for leg in legs if leg.kind != "put"), _DECIMALS)
    profits = [profit for _, profit in corners]
    return Payoff(
        net_cost=round(sum(leg.shares * leg.price for leg in legs), _DECIMALS),
        break_evens=_break_evens(corners, final_slope),
        max_profit=None if final_slope > 0 else max(profits),
        max_loss=None if final_slope < 0 else 0 - min(profits),
    )


def _break_evens(corners: Sequence[tuple[float, float]], final_slope: float) -> tuple[float, ...]:
    """Where profit crosses zero. A stretch that stays at zero is given by its ends."""
    found = set()
    for (low, before), (high, after) in pairwise(corners):
        if before != after and before * after <= 0:
            found.add(round(low + (high - low) * before / (before - after), _DECIMALS))
    last, profit = corners[-1]
    if final_slope and profit * final_slope <= 0:
        found.add(round(last - profit / final_slope, _DECIMALS))
    return tuple(sorted(found))


def _check(legs: Sequence[Leg]) -> None:
    if not 1 <= len(legs) <= MAX_LEGS:
        raise InputError(f"Give from 1 to {MAX_LEGS} legs, not {len(legs):,}.")
    for leg in legs:
        checks.positive("size of each leg", abs(leg.shares))
        checks.not_negative("price of each leg", leg.price)
        if leg.kind != "stock":
            checks.positive("strike", leg.strike)
