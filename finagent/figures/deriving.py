"""Whether a figure follows by one step from figures that are traced already, and by what working."""

import re
import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

from finagent.figures.dating import order, times_in
from finagent.figures.figure import Figure
from finagent.figures.matching import conversions, rounds_to, scales
from finagent.figures.naming import MEASURES, measure_in, tags, widened
from finagent.figures.numbers import CURRENCIES, MONTH, PERCENT, TIMES, Keys, Number

NEAREST = 8  # A step starts from the nearest figures only: enough pairs would yield any number.
_PARAGRAPH = 300  # Characters.
_BASE = re.compile(r"(?i)\b(?:from|than|previous|prior|bought|paid|start\w*|beg[ai]n\w*)\b(?!.*\bto\b)")
_AGAINST = re.compile(r"^(?: \w+){0,2}? (?:above|below|under|over|than|ahead of|behind|short of|beneath)\b[^.;]*$")
_COMPOUNDS = re.compile(r"(?i)CAGR|compound|annual|(?:a|per) (?:year|annum)|p\.a")
_RATE_OF = re.compile(r"\b1 ([A-Z]{3}) = *$")


@dataclass(frozen=True, eq=False)
class Operand:
    """A traced figure. The model may have worked from it as `shown` or as its source has it, `exact`."""

    number: Number
    fact: Number
    figure: Figure
    exact: float
    shown: float
    units: Keys

    @classmethod
    def of(cls, number: Number, fact: Number, figure: Figure, size: float | None = None) -> "Operand":
        """`size` is the fact's, without its sign and in the unit that `number` is written in."""
        if size is None:
            size = number.value * max(scales(number))
        shown = min((number.value * scale for scale in scales(number)), key=lambda each: abs(each - size))
        units = number.units & fact.units or number.units or fact.units
        if not units and not fact.worked_scales and number.may_be_money:
            units = fact.implied_units & (CURRENCIES | PERCENT)
        return cls(
            number, fact, figure, size * (fact.direction or number.sign or 1), shown * (number.direction or 1), units
        )

    @property
    def text(self) -> str:
        """As it stands in a formula."""
        if self.number.sign:
            return f"({self.figure.text})"
        return f"(-{self.figure.text})" if self.exact < 0 else self.figure.text


@dataclass(frozen=True)
class Step:
    formula: str
    """With `{0}` and so on for its operands."""
    operands: Sequence[Operand]
    value: float
    units: Keys
    is_change: bool = False
    """Whether it is measured from its second operand, so that its sign is a direction."""

    @property
    def figure(self) -> Figure:
        texts = (each.text for each in self.operands)
        return Figure.worked(self.formula.format(*texts), [each.figure for each in self.operands])


def best_to_give(claim: Number, steps: Iterable[Step]) -> tuple[Step, float] | None:
    """Of the steps that give the claim, the one that its words fit best, with its result in the claim's unit."""
    found = [
        (step, abs(step.value * rate))
        for step in steps
        for rate in conversions(claim.units, step.units)
        if rounds_to(claim, step.value * rate) and not _contradicts(claim, step)
    ]

    def fit(step: Step) -> tuple[bool, bool]:
        is_named = all(each.number.name & claim.context - {"change"} for each in step.operands)
        return is_named, step.value * (claim.direction or 1) > 0

    return max(found, key=lambda each: fit(each[0]), default=None)


def in_prose(claim: Number, cited: Sequence[Operand], given: Sequence[Operand]) -> Iterator[Step]:
    # A table has too many cells for all to be tried: a figure of some measure takes those that it names.
    said = widened(tags(claim.sentence))
    meant = [each for each in cited if claim.cell or not each.number.cell or _is_spoken_of(each.number, claim, said)]
    near = sorted(meant, key=lambda each: _distance(claim, each.number))[:NEAREST]
    named = [each for each in meant if each.number.cell and each.number.name & claim.name - {"change", "total"}]
    near += [each for each in named if each not in near and len(named) <= NEAREST]
    restated = {each.fact for each in near}
    operands = [*near, *[each for each in given if each.fact not in restated][-NEAREST // 2 :]]
    yield from between(claim, permutations(operands, 2))
    alike = sorted((each for each in near if _is_like(claim, each)), key=lambda each: each.number.start)
    for count in range(3, len(alike) + 1):
        yield from summaries(claim, alike[:count])
    if re.search(r"year|annual", claim.label + claim.after[:15]):
        for each in alike:
            yield from (Step(f"{{0}} × {times}", [each], each.exact * times, each.units) for times in (4, 12))
    if re.match(r" (?:a|per) month", claim.after):
        yield from (Step("{0} / 12", [each], each.exact / 12, each.units) for each in alike)
    if re.match(r" (?:a|per) contract", claim.after):
        yield from (Step("{0} × 100", [each], each.exact * 100, each.units) for each in alike)
    if claim.units == PERCENT:
        shares = (each for each in alike if each.number.sentence == claim.sentence and not each.number.direction)
        yield from (Step("100% - {0}", [each], 100 - each.exact, PERCENT) for each in shares if claim.digits > 1)
        multiples = (each for each in near if "P/E" in each.fact.name and each.exact and "yield" in claim.name)
        yield from (Step("100 / {0}", [each], 100 / each.exact, PERCENT) for each in multiples)
    if re.search(r"(?i)\bhalf\b", claim.label):
        yield from (Step("{0} / 2", [each], each.exact / 2, each.units) for each in alike)
    # The total of a line or a column, however many other figures stand between its parts.
    columns = defaultdict(list)
    for each in {each.fact: each for each in cited if _is_like(claim, each)}.values():
        columns[tuple(re.findall(r"[a-z][a-z/]+", re.sub(MONTH, "", each.fact.label).lower())[-1:])].append(each)
    for column in columns.values():
        if len(column) > 2:
            yield from summaries(claim, column)


def _distance(claim: Number, other: Number) -> float:
    """The cells of a table below must not crowd out the figures of the claim's own paragraph."""
    is_in_table_below = other.cell and not claim.cell and other.start > claim.start
    return abs(other.start - claim.start) + (_PARAGRAPH if is_in_table_below else 0)


def _is_spoken_of(cell: Number, claim: Number, said: Keys) -> bool:
    return bool(cell.name & said) or not claim.name & MEASURES or claim.digits >= 3


def summaries(claim: Number, parts: Sequence[Operand]) -> Iterator[Step]:
    """The total of `parts`, and their mean or median where the claim's words ask for it."""
    words = (claim.label if claim.cell else claim.sentence).lower()
    places = [f"{{{at}}}" for at in range(len(parts))]
    for values in ([part.exact for part in parts], [part.shown for part in parts]):
        if "median" in words:
            yield Step(f"median({', '.join(places)})", parts, statistics.median(values), parts[0].units)
        if re.search(r"\b(?:mean|averag\w+|avg)\b", words):
            yield Step(f"mean({', '.join(places)})", parts, statistics.fmean(values), parts[0].units)
        yield Step(" + ".join(places), parts, sum(values), parts[0].units)


def converted(claim: Number, amounts: Sequence[Operand], rates: Sequence[Operand]) -> Iterator[Step]:
    """Each amount in another currency, at a fetched rate."""
    for rate in rates:
        base = Keys(_RATE_OF.findall(rate.fact.lead))
        for amount in amounts:
            for unit_rate in conversions(base, amount.units) if amount.units & CURRENCIES else ():
                formula = "{0} × {1}" if unit_rate == 1 else "{0} / 100 × {1}"
                for size in (amount.exact, amount.shown):
                    yield Step(formula, [amount, rate], size * unit_rate * rate.exact, rate.units)
            if amount.units & rate.units and rate.exact:
                yield Step("{0} / {1}", [amount, rate], amount.exact / rate.exact, base)


def is_exchange_rate(fact: Number) -> bool:
    return bool(_RATE_OF.search(fact.lead))


def between(claim: Number, pairs: Iterable[tuple[Operand, Operand]]) -> Iterator[Step]:
    for first, second in pairs:
        owners = first.fact.owners and second.fact.owners and first.fact.owners | second.fact.owners
        if claim.owners and owners and not claim.owners & owners:
            continue
        for a, b in dict.fromkeys([(first.exact, second.exact), (first.shown, second.shown)]):
            for formula, value, units, is_change in _results(claim, a, b, first, second):
                yield Step(formula, [first, second], value, units, is_change)


def _results(
    claim: Number, a: float, b: float, first: Operand, second: Operand
) -> Iterator[tuple[str, float, Keys, bool]]:
    """Each result that the units allow. The rarer steps are tried only for a figure too precise to match by chance."""
    if not b:
        return
    units, is_precise = first.units, claim.digits >= 3
    if units == second.units or units & second.units:
        yield "{0} - {1}", a - b, units if units & CURRENCIES else units | {"points"}, True
        yield "{0} + {1}", a + b, units, False
        yield "{0} / {1}", a / b, TIMES, False
        if units != PERCENT:
            yield "({0} / {1} - 1) × 100", (a - b) / abs(b) * 100, PERCENT, True
            yield "{0} / {1} × 100", a / b * 100, PERCENT, False
            years = _years_between(first, second)
            if years > 1 and a / b > 0 and _COMPOUNDS.search(f"{claim.label} {claim.sentence}"):
                yield f"(({{0}} / {{1}})^(1/{years}) - 1) × 100", ((a / b) ** (1 / years) - 1) * 100, PERCENT, True
    if units == second.units == PERCENT and "real" in claim.context and b != -100:
        yield "(1 + {0}) / (1 + {1}) - 1", ((100 + a) / (100 + b) - 1) * 100, units, False
    if units <= TIMES and second.units == PERCENT and claim.units <= TIMES and claim.context & {"gain", "peg"}:
        yield "{0} / {1}", a / b, TIMES, False
    if units == second.units == PERCENT and "tax" in second.number.context:
        yield "{0} × (1 - {1})", a * (1 - b / 100), units, False
    elif second.units == PERCENT != units:
        yield "{0} × {1}", a * b / 100, units, False
        yield "{0} × (1 + {1})", a * (1 + b / 100), units, False
        if is_precise or second.figure.assumed:
            yield "{0} × (1 - {1})", a * (1 - b / 100), units, False
            yield "{0} / {1}", a / b * 100, units, False
    elif second.units <= TIMES:
        yield "{0} × {1}", a * b, units, False
        yield "{0} / {1}", a / b, units, False
        if is_precise and "face" in first.number.context:
            yield "{0} × {1} / 100", a * b / 100, units, False
    elif units == PERCENT and second.units == {"points"}:
        yield "{0} + {1}", a + b, units, False
    elif units & CURRENCIES and second.units & CURRENCIES and not units & second.units:
        yield "{0} × {1}", a * b, second.units, False


def _years_between(first: Operand, second: Operand) -> int:
    late, early = (dict(each.fact.when or each.number.when).get("year") for each in (first, second))
    return late - early if late and early else 0


def _is_like(claim: Number, operand: Operand) -> bool:
    return bool(operand.units & claim.units) or operand.number.units == claim.units


def _contradicts(claim: Number, step: Step) -> bool:
    """Whether the step runs the other way from the claim."""
    if (claim.after.startswith(" CAGR") or "CAGR" in claim.label) and "^" not in step.formula:
        return True
    if _is_of_another_kind(claim, step):
        return True
    if not step.is_change:
        # A loss as a share of something is no rise.
        return step.value * claim.sign < 0 or (step.units == PERCENT and step.value < 0 < claim.direction)
    first, second = step.operands
    is_backwards = _signs_of_base(claim, first, second) > _signs_of_base(claim, second, first)
    is_relative = "/" in step.formula
    # Any small amount is some 90% below any large one.
    if is_relative and step.value < -50 and not claim.may_fall and not claim.direction:
        return True
    return step.value * claim.direction < 0 or (is_backwards and (is_relative or claim.direction != 0))


def _is_of_another_kind(claim: Number, step: Step) -> bool:
    """A margin is no rate of growth, and growth is one amount as a share of another only if the first is a change."""
    if step.units != PERCENT or "/" not in step.formula or len(step.operands) != 2:
        return False
    first = step.operands[0]
    if step.is_change:
        measure = measure_in(claim.label)
        is_level = measure is not None and measure.key.endswith("_pct") and not claim.name & {"gain", "change"}
        return is_level and first.units != PERCENT
    is_a_change = first.figure.working or first.number.direction or first.number.context & {"gain", "profit", "change"}
    return bool(claim.direction) and step.formula == "{0} / {1} × 100" and not is_a_change and bool(first.fact.name)


def _signs_of_base(claim: Number, operand: Operand, other: Operand) -> list[bool]:
    """The signs that a change is measured from this figure and not from the other, the surest first."""
    cited, fact = operand.number, operand.fact
    is_named = claim.after and cited.before.endswith(claim.after) and _AGAINST.match(claim.after)
    is_dated = "than" in claim.after and (since := times_in(claim.after)) and since <= fact.when
    is_object = claim.owners and fact.owners and not claim.owners & fact.owners
    is_older = fact.when and other.fact.when and order(fact.when) < order(other.fact.when) and "than" not in claim.after
    is_reference = cited.name & {"average", "estimate", "paid"} and "target" not in other.fact.name
    is_base = not cited.cell and _BASE.search(cited.before)
    return list(map(bool, (is_named or is_dated, is_base, is_object, is_older, is_reference)))
