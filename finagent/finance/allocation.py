"""Weights: how concentrated they are, what two sets share, and the trades that lead from one to another."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Concentration:
    holdings: int
    largest_pct: float
    top_5_pct: float
    top_10_pct: float
    effective_holdings: float
    """How many equal holdings would be as concentrated: one over the sum of the squared weights."""


def concentration(values: Iterable[float]) -> Concentration:
    """A short position counts by its size."""
    sizes = sorted(map(abs, values), reverse=True)
    total = sum(sizes)
    largest, top_5, top_10 = (sum(sizes[:count]) / total * 100 for count in (1, 5, 10))
    return Concentration(len(sizes), largest, top_5, top_10, total**2 / sum(size**2 for size in sizes))


def overlap_pct(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    """The part of each of two funds that the other holds too."""
    return sum(min(weight, other.get(name, 0)) for name, weight in one.items())


def trades_to(values: Mapping[str, float], targets: Mapping[str, float], cash: float) -> dict[str, float]:
    """What to buy of each, negative to sell. `targets` are fractions that sum to one, with the keys of `values`."""
    total = sum(values.values()) + cash
    return {name: targets[name] * total - value for name, value in values.items()}


def purchases_towards(values: Mapping[str, float], targets: Mapping[str, float], cash: float) -> dict[str, float]:
    """With no sale: the cash lifts whatever is furthest below its target, until that is level with the next."""
    wanted = sorted((name for name in values if targets[name]), key=lambda name: values[name] / targets[name])
    money, weight, level = cash, 0.0, 0.0
    for name in wanted:
        if weight and values[name] / targets[name] >= level:
            break
        money, weight = money + values[name], weight + targets[name]
        level = money / weight
    return {name: max(0.0, targets[name] * level - value) for name, value in values.items()}


def cash_to_reach(values: Mapping[str, float], targets: Mapping[str, float]) -> float | None:
    """The least new money that reaches the targets with no sale. None if something that is held has no target."""
    if any(value > 0 and not targets[name] for name, value in values.items()):
        return None
    return max(value / targets[name] for name, value in values.items() if targets[name]) - sum(values.values())
