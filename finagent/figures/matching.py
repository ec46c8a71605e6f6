"""Whether a figure restates one that was shown."""

import re
from collections.abc import Iterator

from finagent.figures.naming import measure_in
from finagent.figures.numbers import CURRENCIES, MONTH, PERCENT, Keys, Number
from finagent.market.currencies import MINOR_UNITS

_NO_RATE = re.compile(
    r"(?i)\b(?:P/?E|beta|sharpe|RSI|EPS|price|close|[SE]MA|MACD|shares|volume|current ratio|duration|convexity)\b"
)
_RATE = re.compile(r"(?i)(?<!free )rate|yield|margin|return|change|growth|weight|(?<!sharpe )ratio|share\b|= *$")
_CHANGE = re.compile(r"(?i)change|return|growth|yoy|qoq|gain|income|profit|p&?n?l\b")
_HEDGE = re.compile(
    r"(?i)(?:\b(?:(over|above|more than|at least|exceed\w*)|(under|below|less than)|about|around|roughly|approx\S*"
    r"|near(?:ly)?|almost|close to|some)|[~≈]) *$"
)
_BARE = re.compile(r"(?i)(?:[:(|=]|\b(?:is|was|(?:return|income|EPS|change|margin|flow) of|returned|made|earned)) *$")
_LAST = re.compile(r"(?i)\b(?:end(?:ed|ing)|finish\w+|latest|now|current\w*|last closed)\b|^to$")
_SHARE = re.compile(r" of (?:the|your|its|total|all)\b")
_NEARBY = re.compile(r"(?i)previous|yesterday|day before")
_TOTALS = frozenset({"revenue", "net", "profit", "cash", "debt", "asset", "ebitda", "cap"})


def size_as(claim: Number, fact: Number) -> float | None:
    """The fact's size in the claim's unit, if it is the claim's at the precision that the claim is written to."""
    sizes = (fact.value * scale * rate for rate in _rates(claim, fact) for scale in scales(fact))
    return next((size for size in sizes if rounds_to(claim, size)), None)


def size_as_result(claim: Number, result: Number) -> float | None:
    """Likewise for a line of `calculate`, which has no unit: 0.21 may be 21%, and 19.7 may be $19.7B."""
    if not same_owner(claim, result) or result.direction < 0 < claim.direction or claim.sign < 0 < result.direction:
        return None
    if "x" in claim.units and (measure := measure_in(claim.label)) and measure.key.endswith("_pct"):
        return None
    if claim.units & {"%", "points"}:
        factors = [1, 100, claim.scale]
    elif claim.units & CURRENCIES:
        rates = list(conversions(claim.units, result.implied_units))
        # A sum in pence may or may not have been divided by 100.
        factors = [scale * rate for scale in result.worked_scales for rate in ([*rates, 1] if rates else [])]
    else:
        factors = list(result.worked_scales)
    return next((result.value * factor for factor in factors if rounds_to(claim, result.value * factor)), None)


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
    if fact.sign > 0 and not claim.direction and claim.units == PERCENT and _SHARE.match(claim.after):
        return False
    if fact.direction < 0 and not claim.direction:
        # There are endless ways to say that something fell, so only a bare value is held to have lost its sign.
        is_signed = (fact.sign or fact.units == PERCENT) and not re.search(r"drawdown|expend", fact.label)
        return claim.may_fall or not is_signed or not _BARE.search(claim.before)
    if claim.direction < 0 and not fact.direction:
        return fact.may_fall or not (claim.sign or _CHANGE.search(fact.label))
    return claim.direction * fact.direction >= 0


def rounds_to(claim: Number, value: float) -> bool:
    step, hedge = claim.step, _HEDGE.search(claim.before[-16:])
    # Zeros at the end are rounding in "about 80,000" or "295,000", but "$80" for 84 is a wrong price.
    shortest = 1000 if not hedge else 10 if claim.scale < 1 else 100
    while step >= 1 and claim.value % (step * 10) == 0 and claim.value >= step * shortest:
        step *= 10
    # Shares are bought whole, so their number may be rounded down.
    is_whole = claim.whole and claim.after.startswith(" share")
    below, above = (
        (0.5, 1) if is_whole else (0, 1) if hedge and hedge[1] else (1, 0) if hedge and hedge[2] else (0.5, 0.5)
    )
    return any(-below - 1e-6 <= (abs(value) / scale - claim.value) / step <= above + 1e-6 for scale in scales(claim))


def _words(number: Number) -> list[str]:
    return re.findall(r"[a-z][a-z/]+", re.sub(MONTH, "", number.label).lower())


def scales(number: Number) -> set[float]:
    """Under "in millions" a figure per share is still not in millions."""
    if number.scale != 1 or "%" in number.units | number.implied_units:
        return {number.scale}
    return {number.implied_scale} | (set() if number.name & _TOTALS else {1})


def _rates(claim: Number, fact: Number) -> Iterator[float]:
    """What the fact may be multiplied by to be in the claim's unit: nothing, if it is another kind of thing."""
    if fact.units and not claim.is_figure:
        return
    if fact.units or fact.implied_units & {"%", "bp"}:
        yield from conversions(claim.units, fact.units or fact.implied_units)
        # A formula writes 8% as 0.08.
        is_in_formula = not claim.units and claim.step < 0.1 and re.search(r"[×*/+=^]| x ", claim.sentence)
        yield from [0.01] if fact.units == PERCENT and is_in_formula else []
    elif claim.units == PERCENT:
        unstated = fact.may_be_rate and fact.value % 1 and fact.may_be_money
        is_rate = (unstated or _RATE.search(fact.label)) and not _NO_RATE.search(" ".join(_words(fact)[-2:]))
        if is_rate and fact.value * fact.scale < 1000:
            yield from (1, 100) if fact.value < 10 else (1,)
    elif not claim.units & CURRENCIES:
        yield 1
    elif fact.may_be_money and not (fact.step == 1 and re.match(r" +[a-z]+[^su\W]s\b", fact.after)):
        yield from conversions(claim.units, fact.implied_units)


def conversions(wanted: Keys, given: Keys) -> Iterator[float]:
    if not wanted or wanted & given or (not given and wanted != PERCENT):
        yield 1
    for minor, major in (*MINOR_UNITS.items(), ("bp", "%")):
        yield from [0.01] if minor in given and major in wanted else [100] if major in given and minor in wanted else []
