"""How a line is read from the tags that one filing gives for one period."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

Tags = Mapping[str, float]
# A note may round up what a statement gives in full.
_ROUNDING = 1.05


class Found(NamedTuple):
    value: float
    tag: str
    """Or the sum of tags that gave it."""


Rule = str | Callable[[Tags], Found | None]


def read(rule: Rule, tags: Tags) -> Found | None:
    if isinstance(rule, str):
        return Found(tags[rule], rule) if rule in tags else None
    return rule(tags)


def each_of(rules: tuple[Rule, ...], tags: Tags) -> list[Found]:
    return [found for rule in rules if (found := read(rule, tags))]


def first(*rules: Rule) -> Rule:
    return lambda tags: next((found for rule in rules if (found := read(rule, tags))), None)


def largest(*rules: Rule) -> Rule:
    """For tags that one company puts on the total and another on a part of it."""
    return lambda tags: max(each_of(rules, tags), key=lambda found: found.value, default=None)


def any_of(*rules: Rule) -> Rule:
    """The sum of those that are there."""
    return lambda tags: _sum(each_of(rules, tags))


def all_of(*rules: Rule, plus: Rule = "") -> Rule:
    """Their sum if each is there, with `plus` if that is."""

    def total(tags: Tags) -> Found | None:
        parts = each_of(rules, tags)
        return _sum(parts + each_of((plus,), tags)) if len(parts) == len(rules) else None

    return total


def less(whole: Rule, part: Rule) -> Rule:
    def difference(tags: Tags) -> Found | None:
        one, other = read(whole, tags), read(part, tags)
        return Found(one.value - other.value, f"{one.tag} - {other.tag}") if one and other else None

    return difference


def unless_below(total: Rule, *parts: Rule, share: float = 1) -> Rule:
    """A total that is under that share of one of its parts is itself only a part, and the whole is unknown."""

    def checked(tags: Tags) -> Found | None:
        found = read(total, tags)
        return None if found and any(found.value < each.value * share for each in each_of(parts, tags)) else found

    return checked


def with_larger(total: Rule, part: Rule) -> Rule:
    """A total that is smaller than its part cannot include it, so the two are lines of their own, and are added."""

    def whole(tags: Tags) -> Found | None:
        one, other = read(total, tags), read(part, tags)
        return _sum([one, other]) if one and other and other.value > one.value * _ROUNDING else one

    return whole


def agree(one: Found | None, other: Found | None, within: float = 0.002) -> bool:
    return one is not None and other is not None and math.isclose(one.value, other.value, rel_tol=within)


def _sum(parts: list[Found]) -> Found | None:
    return Found(sum(part.value for part in parts), " + ".join(part.tag for part in parts)) if parts else None
