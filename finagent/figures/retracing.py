"""Finds the step by which a model worked out, in its head, a number that it then put into a call."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, permutations
from typing import NamedTuple

from finagent.figures.inputs import Input
from finagent.figures.numbers import CURRENCIES, PERCENT, Keys, Number

CHANCE = 0.02  # How often an invented number may be expected to match one of the steps that are tried.
_AROUND = 1.25  # The steps within this factor of a number show how thickly they lie there.
_MOST_PAIRED = 60
_MOST_ADDED = 10


class Way(NamedTuple):
    value: float
    formula: str
    """With `{0}` and so on for its operands."""
    operands: Sequence[Number]


class Retracer:
    """`near` are the numbers that the question, the answer or the call itself has, and `fetched` all the rest."""

    def __init__(self, near: Sequence[Number], fetched: Sequence[Number]) -> None:
        self._near = [each for each in near if each.value][:_MOST_PAIRED]
        self._fetched = [each for each in fetched if each.value and each.is_figure and not each.in_series]

    def way_to(self, put_in: Input) -> Way | None:
        if put_in.digits < 2:
            return None
        # An invented number is mostly a round one, so two digits can only come from the question's own numbers.
        tiers = self._tiers if put_in.digits > 2 else self._tiers[:1]
        return next(filter(None, (_unlikely_match(put_in, ways) for ways in tiers)), None)

    @cached_property
    def _tiers(self) -> list[list[Way]]:
        """The fewer the steps of a kind, the fewer digits a match among them needs."""
        given = [each for each in self._near if each.call is None]
        related = list(dict.fromkeys(_related(self._fetched)))
        tiers = (
            [*_sums(combinations(given, 2)), *_products(permutations(given, 2)), *_by_period(given)],
            [*_sums(combinations(self._near, 2)), *_by_period(self._near)],
            _sums(related),
            _products(permutations(self._near, 2)),
            _totals(self._fetched),
            _products([*related, *((second, first) for first, second in related)]),
        )
        return [sorted(ways, key=_value) for ways in tiers]


def _value(way: Way) -> float:
    return way.value


def _unlikely_match(put_in: Input, ways: Sequence[Way]) -> Way | None:
    """Enough steps would yield any number, so one counts only where few others fall near it."""
    for unit in (1, 1e3, 1e6, 1e9):
        value, step = put_in.value * unit, put_in.step * unit
        around = ways[bisect_left(ways, value / _AROUND, key=_value) : bisect_right(ways, value * _AROUND, key=_value)]
        if unit > 1:
            around = [way for way in around if any(_scale(each) > 1 for each in way.operands)]
        # Nobody rounds a working figure to two digits, so such a one is exact, and so are its competitors.
        if put_in.digits < 3:
            around = [way for way in around if abs(way.value / step - round(way.value / step)) < 1e-6]
        match = min(around, key=lambda way: abs(way.value - value), default=None)
        others = len({f"{way.value:.9g}" for way in around}) - 1
        is_unlikely = others * step / (value * (_AROUND - 1 / _AROUND)) <= CHANCE
        if match and abs(match.value - value) <= step / 2 and is_unlikely:
            return match
    return None


def _scale(number: Number) -> float:
    return number.scale if number.scale != 1 or number.units == PERCENT else number.implied_scale


def _size(number: Number) -> float:
    return number.value * _scale(number) * (number.sign or 1)


def _kind(number: Number) -> Keys:
    """Money is one kind, as a question's $ and a calculator's bare amounts name no one currency."""
    return (number.units or number.implied_units & PERCENT) - CURRENCIES


def _related(facts: Sequence[Number]) -> Iterator[tuple[Number, Number]]:
    """The pairs of one row, of one column or card, or of one name."""
    groups: defaultdict[object, list[Number]] = defaultdict(list)
    for fact in facts:
        groups["row", fact.call, fact.cell.row].append(fact)
        groups["column", fact.call, fact.cell.table, fact.cell.column].append(fact)
        groups["name", fact.name].append(fact)
    for group in groups.values():
        yield from combinations(group[:_MOST_PAIRED], 2)


def _sums(pairs: Iterable[tuple[Number, Number]]) -> Iterator[Way]:
    for pair in pairs:
        if _kind(pair[0]) == _kind(pair[1]):
            large, small = sorted(pair, key=_size, reverse=True)
            a, b, is_rate = _size(large), _size(small), _kind(large) == PERCENT
            yield from _forms(abs(a + b), "{0} + {1}", (large, small), is_rate)
            yield from _forms(a - b, "{0} - {1}", (large, small), is_rate)
            # The middle of a range.
            if is_rate and large.call == small.call and 0 < large.start - small.end <= len(" and "):
                yield from _forms(abs(a + b) / 2, "({0} + {1}) / 2", (large, small), is_rate)


def _products(pairs: Iterable[tuple[Number, Number]]) -> Iterator[Way]:
    for pair in pairs:
        a, b = (abs(_size(each)) for each in pair)
        first_is_rate, second_is_rate = (_kind(each) == PERCENT for each in pair)
        if first_is_rate and second_is_rate:
            yield from _forms(a * (1 - b / 100), "{0} × (1 - {1})", pair, is_rate=True)
            yield from _forms(abs((100 + a) / (100 + b) - 1) * 100, "(1 + {0}) / (1 + {1}) - 1", pair, is_rate=True)
        elif second_is_rate:
            for formula, share in (("{1}", b), ("(1 + {1})", 100 + b), ("(1 - {1})", 100 - b)):
                yield Way(a * share / 100, f"{{0}} × {formula}", pair)
        elif not first_is_rate:
            yield Way(a * b, "{0} × {1}", pair)
            yield Way(a / b, "{0} / {1}", pair)
            if not pair[1].units and pair[1].call is None:
                # A bond's price is for 100 of face value.
                yield Way(a * b / 100, "{0} × {1} / 100", pair)
            if a < 2 * b:
                yield Way(a / b * 100, "{0} / {1} × 100", pair)
                yield from _forms(abs(a / b - 1) * 100, "{0} / {1} - 1", pair, is_rate=True)


def _forms(value: float, formula: str, operands: Sequence[Number], is_rate: bool) -> Iterator[Way]:
    yield Way(value, formula, operands)
    if is_rate:
        yield Way(value / 100, formula, operands)
        yield Way(1 + value / 100, f"1 + ({formula})", operands)


def _by_period(numbers: Sequence[Number]) -> Iterator[Way]:
    for number in numbers:
        for periods in (4, 12) if _kind(number) != PERCENT else ():
            yield Way(abs(_size(number)) * periods, f"{{0}} × {periods}", [number])
            yield Way(abs(_size(number)) / periods, f"{{0}} / {periods}", [number])


def _totals(facts: Sequence[Number]) -> Iterator[Way]:
    """Of some cells of a column, or of a line's periods."""
    lines: defaultdict[object, list[Number]] = defaultdict(list)
    for fact in (fact for fact in facts if fact.cell):
        lines["column", fact.call, fact.cell.table, fact.cell.column, _kind(fact)].append(fact)
        lines["row", fact.call, fact.cell.row, fact.name].append(fact)
    for line in lines.values():
        for count in range(3, len(line) + 1) if len(line) <= _MOST_ADDED else [len(line)]:
            formula = " + ".join(f"{{{at}}}" for at in range(count))
            yield from (Way(abs(sum(map(_size, parts))), formula, parts) for parts in combinations(line, count))
