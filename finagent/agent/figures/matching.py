"""Whether a figure restates one that was shown, or follows from two by one step."""

import re
from collections.abc import Iterator, Sequence
from itertools import permutations

from finagent.agent.figures.numbers import CURRENCIES, Number
from finagent.market.currencies import MINOR_UNITS

# One word may stand in several: "earnings" can be a total, a figure per share or the base of a multiple.
_MEASURES = [
    re.compile(rf"\b(?:{words})\b", re.IGNORECASE)
    for words in (
        *(
            "market (?:cap|val)\\w*|valu\\w+|worth",
            "enterprise|EV|valu\\w+",
            "P/?E|earnings|multiple|valuation",
            "book",
        ),
        *("EPS|earn\\w+|per share", "yield\\w*|dividends?", "beta", "volume", "revenues?|sales", "gross", "operating"),
        *("net (?:income|profit|margin|loss)|earn\\w+|(?<!gross )(?<!operating )profits?", "EBITDA", "sharpe", "RSI"),
        *("volatil\\w+", "drawdown", "ROE|on equity", "ROA|on assets"),
    )
]
_EXTREMES = [
    re.compile(words, re.IGNORECASE) for words in (r"\b(?:high|highest|peak\w*)\b", r"\b(?:low|lowest|bottom\w*)\b")
]
_NO_MONEY = re.compile(r"\b(?:P/?E|beta|sharpe|RSI|ratio|volume|outstanding|count|quantity|employees|to book)\b", re.I)
_NO_RATE = re.compile(r"\b(?:P/?E|beta|sharpe|RSI|EPS|price|close|[SE]MA|MACD|shares|volume|current ratio)\b", re.I)
_RATE = re.compile(r"rate|yield|margin|return|change|growth|weight|ratio|share\b|= *$", re.IGNORECASE)
_CHANGE = re.compile(r"change|return|growth|gain|income|profit|p&?n?l\b", re.IGNORECASE)
_HEDGE = re.compile(
    r"(?:\b(?:(over|above|more than|at least|exceed\w*)|(under|below|less than)|about|around|roughly|approx\S*|nearly"
    r"|near|almost|close to|some)|[~≈]) *$",
    re.IGNORECASE,
)
_BASE = re.compile(r"\b(?:from|previous|prior|bought|paid|versus|vs|compared)\b(?!.*\bto\b(?<!compared to))", re.I)


def same_amount(claim: Number, fact: Number) -> bool:
    """The same size in the same unit, at the precision that the claim is written to."""
    sizes = {fact.scale, fact.implied_scale if fact.scale == 1 else fact.scale}
    return any(_rounds_to(claim, fact.value * size * rate) for rate in _rates(claim, fact) for size in sizes)


def same_subject(claim: Number, fact: Number) -> bool:
    if claim.owners and fact.owners and not claim.owners & fact.owners:
        return False
    for patterns in (_MEASURES, _EXTREMES):
        shown = [pattern for pattern in patterns if pattern.search(fact.label)]
        near = f"{claim.label} {' '.join(claim.after.split(',')[0].split()[:3])}"
        if shown and any(p.search(claim.label) for p in patterns) and not any(p.search(near) for p in shown):
            return False
    if not fact.in_crowd:
        return True
    # Among a year of prices, nearly any rough figure has a match by chance.
    if claim.days and fact.days:
        return any(day in fact.days or (not day[1] and day[0] == min(fact.days)[0]) for day in claim.days)
    is_landmark = any(p.search(claim.label) for p in _EXTREMES) or re.search(r"\b(?:now|current|latest)", claim.before)
    return not is_landmark and claim.step <= max(fact.step, 0.01)


def same_direction(claim: Number, fact: Number) -> bool:
    if fact.direction < 0 and not claim.direction:
        return claim.may_fall or not (fact.sign or fact.units == {"%"})
    if claim.direction < 0 and not fact.direction:
        return fact.may_fall or not (claim.sign or _CHANGE.search(fact.label))
    return claim.direction * fact.direction >= 0


def derives(claim: Number, cited: Sequence[tuple[Number, Number]]) -> bool:
    """`cited` pairs each figure of the answer that has a source with that source."""
    for (one, one_fact), (other, other_fact) in permutations(cited, 2):
        owners = one_fact.owners | other_fact.owners
        if claim.owners and one_fact.owners and other_fact.owners and not claim.owners & owners:
            continue
        units = [
            each.units or fact.units or fact.implied_units for each, fact in ((one, one_fact), (other, other_fact))
        ]
        backwards = _BASE.search(one.before) and not _BASE.search(other.before)
        for a, b in {(_size(one), _size(other)), (_size(one_fact, one), _size(other_fact, other))}:
            for value, unit, is_change in _steps(a, b, *units):
                if is_change and claim.direction and (backwards or value * claim.direction < 0):
                    continue
                if any(_rounds_to(claim, abs(value) * rate) for rate in _conversions(claim.units, unit)):
                    return True
    alike = [_size(each) for each, _ in cited if each.units and each.units == claim.units]
    if len(alike) > 2 and any(_rounds_to(claim, abs(sum(alike[:size]))) for size in range(3, len(alike) + 1)):
        return True
    yearly = re.search(r"year|annual", claim.label + claim.after[:15])
    return bool(yearly) and any(_rounds_to(claim, abs(size) * times) for size in alike for times in (4, 12))


def _steps(
    a: float, b: float, first: frozenset[str], second: frozenset[str]
) -> Iterator[tuple[float, frozenset[str], bool]]:
    """Each result of `a` with `b` that their units allow: its value, its unit, and whether it is a change from `b`."""
    percent, plain = frozenset("%"), frozenset("x")
    if not b:
        return
    if first == second or first & second:
        yield from ((a + b, first, False), (a - b, first, True), (a / b, plain, False))
        if first != percent:
            yield from (((a - b) / abs(b) * 100, percent, True), (a / b * 100, percent, False))
    if second == percent and first != percent:
        yield from ((a * factor, first, False) for factor in (b / 100, 1 + b / 100))
    elif not second or second == plain:
        yield from ((a * b, first, False), (a / b, first, False))
    elif first & CURRENCIES and second & CURRENCIES and not first & second:
        yield a * b, second, False


def _size(number: Number, written: Number | None = None) -> float:
    """Signed, and in the unit that the answer wrote it in."""
    rate = next(_conversions(written.units, number.units), 1) if written and number.units else 1
    return number.value * number.scale * rate * (-1 if number.direction < 0 else 1)


def _rates(claim: Number, fact: Number) -> Iterator[float]:
    """What the fact may be multiplied by to be in the claim's unit: nothing, if it is another kind of thing."""
    if fact.units or "%" in fact.implied_units:
        yield from _conversions(claim.units, fact.units or fact.implied_units)
    elif "%" in claim.units:
        if (
            fact.scale == 1
            and not _NO_RATE.search(" ".join(fact.label.split()[-2:]))
            and (_RATE.search(fact.label) or fact.value % 1)
        ):
            yield from (1, 100) if fact.value < 10 else (1,)
    elif not claim.units & CURRENCIES:
        yield 1
    elif not _NO_MONEY.search(fact.label) and not (
        fact.whole and re.match(r" +(?:shares|[a-z]*[^s\W]s)\b", fact.after)
    ):
        yield from _conversions(claim.units, fact.implied_units or claim.units)


def _conversions(wanted: frozenset[str], given: frozenset[str]) -> Iterator[float]:
    if not wanted or wanted & given or (not given and "%" not in wanted):
        yield 1
    for minor, major in MINOR_UNITS.items():
        if minor in given and major in wanted:
            yield 0.01
        if major in given and minor in wanted:
            yield 100


def _rounds_to(claim: Number, value: float) -> bool:
    step, hedge = claim.step, _HEDGE.search(claim.before)
    # Zeros at the end are rounding in "about 80,000" or "295,000", but "$80" for 84 is a wrong price.
    while step >= 1 and claim.value % (step * 10) == 0 and claim.value >= step * (10 if hedge else 1000):
        step *= 10
    step = min(step, max(claim.step, claim.value / 10))
    below, above = (0, 1) if hedge and hedge[1] else (1, 0) if hedge and hedge[2] else (0.5, 0.5)
    return any(
        -below - 1e-6 <= (value / scale - claim.value) / step <= above + 1e-6
        for scale in {claim.scale, claim.implied_scale if claim.scale == 1 else claim.scale}
    )
