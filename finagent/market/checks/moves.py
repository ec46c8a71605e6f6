"""Which moves from one price to the next a market does not make by itself."""

import math

from finagent.market.records import Listing

# A change of unit may hide a real move of up to this factor.
UNIT_TOLERANCE = 1.35
# Coins do treble in a day, and so do the indexes of volatility.
WILD_FACTORS = {"crypto": 10, "index": 10}
WILD_FACTOR = 3


def factor(before: float, after: float) -> float:
    """How many times the larger of two prices is the smaller."""
    return max(before / after, after / before)


def unit_step(before: float, after: float) -> int:
    """1 if the price grew about a hundredfold, -1 if it shrank so, or else 0."""
    if factor(factor(before, after), 100) > UNIT_TOLERANCE:
        return 0
    return 1 if after > before else -1


def is_wild(listing: Listing, before: float, after: float) -> bool:
    if listing.kind == "yield":
        return False
    size = factor(before, after)
    like_a_split = listing.has_shares and math.isclose(size, 2, rel_tol=0.03)
    return like_a_split or size >= WILD_FACTORS.get(listing.kind, WILD_FACTOR)


def figure(price: float) -> str:
    return f"{price:,.2f}" if price >= 1 else f"{price:.4g}"
