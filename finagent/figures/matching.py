"""Whether a figure restates one that was shown, or follows from two by one step."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, permutations

from finagent.figures.dating import order, times_in
from finagent.figures.numbers import CURRENCIES, MONTH, Keys, Number
from finagent.market.currencies import MINOR_UNITS

_NO_MONEY = re.compile(
    r"(?i)\b(?:P/?E|beta|sharpe|RSI|ratio|volume|shares|count|quantity|employees|holdings|duration|debt/equity|"
    r"to book)\b"
)
_NO_RATE = re.compile(r"(?i)\b(?:P/?E|beta|sharpe|RSI|EPS|price|close|[SE]MA|MACD|shares|volume|current ratio)\b")
_RATE = re.compile(r"(?i)(?<!free )rate|yield|margin|return|change|growth|weight|(?<!sharpe )ratio|share\b|= *$")
_CHANGE = re.compile(r"(?i)change|return|growth|yoy|qoq|gain|income|profit|p&?n?l\b")
_HEDGE = re.compile(
    r"(?i)(?:\b(?:(over|above|more than|at least|exceed\w*)|(under|below|less than)|about|around|roughly|approx\S*"
    r"|near(?:ly)?|almost|close to|some)|[~≈]) *$"
)
_BASE = re.compile(r"(?i)\b(?:from|than|previous|prior|bought|paid|start\w*|beg[ai]n\w*)\b(?!.*\bto\b)")
_BARE = re.compile(r"(?i)(?:[:(|=]|\b(?:is|was|(?:return|income|EPS|change|margin|flow) of|returned|made|earned)) *$")
_LAST = re.compile(r"(?i)\b(?:end(?:ed|ing)|finish\w+|latest|now|current\w*|last closed)\b|^to$")
_NEARBY = re.compile(r"(?i)previous|yesterday|day before")
_AGAINST = re.compile(r"^(?: \w+){0,2}? (?:above|below|under|over|than|ahead of|behind|short of|beneath)\b[^.;]*$")
_TOTALS = frozenset({"revenue", "net", "profit", "cash", "debt", "asset", "ebitda", "cap"})
OPERANDS = 8  # A step starts from the nearest figures only: enough pairs would yield any number.
_PERCENT, _TIMES = frozenset("%"), frozenset("x")


def same_amount(claim: Number, fact: Number) -> bool:
    """The same size in the same unit, at the precision that the claim is written to."""
    return any(rounds_to(claim, fact.value * scale * rate) for rate in _rates(claim, fact) for scale in _scales(fact))


def same_owner(claim: Number, fact: Number) -> bool:
    return not (claim.owners and fact.owners) or "correl" in claim.name & fact.name or bool(claim.owners & fact.owners)


def is_placed(claim: Number, fact: Number) -> bool:
    """Among a year of prices nearly any figure has a match by chance, so it must say which day's it is."""
    if not fact.in_series:
        return True
    shared = dict(claim.times_near & fact.when)
    is_last = bool(_LAST.search(claim.label) or re.match(r" (?:at|by) the end of", claim.after))
    role = next((role for role in ("high", "low") if role in claim.name), "last" * is_last)
    if "day" in shared and role not in ("high", "low"):
        return True
    if any(span <= claim.times_near and role in ("", own) for span, own in fact.landmarks):
        return True
    is_near = not fact.when or "month" in shared or _NEARBY.search(claim.before + claim.after)
    return bool(is_near) and claim.step <= max(fact.step, 0.01) and (not role or claim.label == "to")


def could_be(claim: Number, fact: Number) -> bool:
    """Whether the two are of one kind and one owner, whatever their sizes."""
    return same_owner(claim, fact) and any(_rates(claim, fact))


def same_direction(claim: Number, fact: Number) -> bool:
    if fact.direction < 0 and not claim.direction:
        # There are endless ways to say that something fell, so only a bare value is held to have lost its sign.
        is_signed = (fact.sign or fact.units == _PERCENT) and not re.search(r"drawdown|expend", fact.label)
        return claim.may_fall or not is_signed or not _BARE.search(claim.before)
    if claim.direction < 0 and not fact.direction:
        return fact.may_fall or not (claim.sign or _CHANGE.search(fact.label))
    return claim.direction * fact.direction >= 0


def derives(claim: Number, sources: dict[Number, Number], given: Sequence[Number]) -> bool:
    """`sources` pairs figures of the answer with what they restate. The model may have worked from either."""
    nearest = sorted(sources, key=lambda n: abs(n.start - claim.start))[:OPERANDS]
    cited = [
        *(pair for pair in sources.items() if pair[0] in nearest),
        *[(n, n) for n in given if not n.units][-OPERANDS:],
    ]
    units = {n: n.units & fact.units or n.units or fact.units or fact.implied_units for n, fact in cited}
    for sizes in ({n: _size(n, n) for n, _ in cited}, {n: _size(fact, n) for n, fact in cited}):
        for (a, a_fact), (b, b_fact) in permutations(cited, 2):
            if claim.owners and a_fact.owners and b_fact.owners and not claim.owners & (a_fact.owners | b_fact.owners):
                continue
            is_backwards = _baseness(claim, a, a_fact, b_fact) > _baseness(claim, b, b_fact, a_fact)
            for value, unit, is_change in _steps(sizes[a], sizes[b], units[a], units[b]):
                direction = claim.direction if is_change else claim.sign
                contradicts = value * direction < 0 or (is_change and is_backwards and (direction or unit != units[a]))
                if not contradicts and any(rounds_to(claim, value * r) for r in _conversions(claim.units, unit)):
                    return True
        alike = [size for n, size in sizes.items() if units[n] & claim.units or units[n] == claim.units]
        yearly = (4, 12) if re.search(r"year|annual", claim.label + claim.after[:15]) else ()
        totals = [*list(accumulate(alike))[2:], *(size * times for size in alike for times in yearly)]
        if any(rounds_to(claim, total) for total in totals):
            return True
    # The total of a line or a column, however many other figures stand between its parts.
    parts = {fact: _size(fact, n) for n, fact in sources.items() if n.units == claim.units}
    columns = defaultdict(list)
    for fact, size in parts.items():
        columns[tuple(_words(fact)[-1:])].append(size)
    return any(len(column) > 2 and rounds_to(claim, sum(column)) for column in columns.values())


def _baseness(claim: Number, cited: Number, fact: Number, other: Number) -> list[bool]:
    """The signs that a change is measured from this figure and not from the other, the surest first."""
    is_named = claim.after and cited.before.endswith(claim.after) and _AGAINST.match(claim.after)
    is_dated = "than" in claim.after and (since := times_in(claim.after)) and since <= fact.when
    is_object = claim.owners and fact.owners and not claim.owners & fact.owners
    is_older = fact.when and other.when and order(fact.when) < order(other.when) and "than" not in claim.after
    is_reference = cited.name & {"average", "estimate", "paid"} and "target" not in other.name
    return list(map(bool, (is_named or is_dated, _BASE.search(cited.before), is_object, is_older, is_reference)))


def rounds_to(claim: Number, value: float) -> bool:
    step, hedge = claim.step, _HEDGE.search(claim.before[-16:])
    # Zeros at the end are rounding in "about 80,000" or "295,000", but "$80" for 84 is a wrong price.
    while step >= 1 and claim.value % (step * 10) == 0 and claim.value >= step * (100 if hedge else 1000):
        step *= 10
    # Shares are bought whole, so their number may be rounded down.
    is_whole = claim.whole and claim.after.startswith(" share")
    below, above = (
        (0.5, 1) if is_whole else (0, 1) if hedge and hedge[1] else (1, 0) if hedge and hedge[2] else (0.5, 0.5)
    )
    return any(-below - 1e-6 <= (abs(value) / scale - claim.value) / step <= above + 1e-6 for scale in _scales(claim))


def _steps(a: float, b: float, first: Keys, second: Keys) -> Iterator[tuple[float, Keys, bool]]:
    """Each result of `a` with `b` that their units allow: its value, its unit, and whether it is a change from `b`."""
    if b and (first == second or first & second):
        gap = first | {"points"} if not first & CURRENCIES else first
        yield from ((a + b, first, False), (a - b, gap, True), (a / b, _TIMES, False))
        if first != _PERCENT:
            yield from (((a - b) / abs(b) * 100, _PERCENT, True), (a / b * 100, _PERCENT, False))
    if second == _PERCENT and first != _PERCENT:
        yield from ((a * b / 100, first, False), (a * (1 + b / 100), first, False))
    elif b and second <= _TIMES:
        yield from ((a * b, first, False), (a / b, first, False))
    elif first & CURRENCIES and second & CURRENCIES and not first & second:
        yield a * b, second, False


def _words(number: Number) -> list[str]:
    return re.findall(r"[a-z][a-z/]+", re.sub(MONTH, "", number.label).lower())


def _scales(number: Number) -> set[float]:
    """Under "in millions" a figure per share is still not in millions."""
    if number.scale != 1 or "%" in number.units | number.implied_units:
        return {number.scale}
    return {number.implied_scale} | (set() if number.name & _TOTALS else {1})


def _size(number: Number, written: Number) -> float:
    """Signed, and in the unit that the answer wrote it in."""
    rate = next(_conversions(written.units, number.units or number.implied_units), 1)
    return number.value * (max(_scales(number)) if written.scale > 1 else number.scale) * rate * (number.direction or 1)


def _rates(claim: Number, fact: Number) -> Iterator[float]:
    """What the fact may be multiplied by to be in the claim's unit: nothing, if it is another kind of thing."""
    if fact.units or fact.implied_units & {"%", "bp"}:
        yield from _conversions(claim.units, fact.units or fact.implied_units)
        # A formula writes 8% as 0.08.
        yield from [0.01] if fact.units == _PERCENT and not claim.units and claim.step < 0.1 else []
    elif claim.units == _PERCENT:
        unstated = fact.may_be_rate and fact.value % 1 and not _NO_MONEY.search(fact.label)
        is_rate = (unstated or _RATE.search(fact.label)) and not _NO_RATE.search(" ".join(_words(fact)[-2:]))
        if is_rate and fact.value * fact.scale < 1000:
            yield from (1, 100) if fact.value < 10 else (1,)
    elif not claim.units & CURRENCIES:
        yield 1
    elif not _NO_MONEY.search(fact.label) and not (fact.step == 1 and re.match(r" +[a-z]+[^su\W]s\b", fact.after)):
        yield from _conversions(claim.units, fact.implied_units)


def _conversions(wanted: Keys, given: Keys) -> Iterator[float]:
    if not wanted or wanted & given or (not given and wanted != _PERCENT):
        yield 1
    for minor, major in (*MINOR_UNITS.items(), ("bp", "%")):
        yield from [0.01] if minor in given and major in wanted else [100] if major in given and minor in wanted else []
