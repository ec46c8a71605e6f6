"""Traces each figure of an answer to what the model was shown. docs/figures.md has the rules."""

from collections import defaultdict
from collections.abc import Sequence

from finagent.figures.dating import order, same_time, times_asked, times_in
from finagent.figures.figure import Figure
from finagent.figures.matching import could_be, derives, is_placed, same_amount, same_direction, same_owner
from finagent.figures.naming import same_measure, same_name
from finagent.figures.numbers import CURRENCIES, Keys, Number, When
from finagent.figures.reading import read
from finagent.figures.sources import Names, plain

__all__ = ["check"]

CROWD = 20  # So many values under one label are a series, in which a match may be chance.


def check(answer: str, shown: Sequence[str], question: str) -> list[Figure]:
    """Every figure of `answer`, in order. `shown` has the text of each tool result, which `Figure.call` indexes."""
    texts = [plain(text) for text in shown]
    names = Names(texts)
    given = [n for n in read(question, names) if n.is_figure or not n.is_year or n.after.startswith(" share")]
    for number in given:
        number.owners, number.label, number.may_fall, number.implied_units = frozenset(), "", True, frozenset()
        number.name, number.when = frozenset(), frozenset()
    facts = [fact for call, text in enumerate(texts) for fact in _facts(text, call, names)]
    # A calculator is not told the currency, so its amounts are in the question's.
    if not any((fact.units | fact.implied_units) & CURRENCIES for fact in facts):
        money = frozenset(unit for number in given for unit in number.units) & CURRENCIES
        for fact in facts:
            fact.implied_units = fact.implied_units or money
    facts += given
    claims = [claim for claim in read(answer, names) if claim.is_figure or claim.after.startswith(" share")]
    about, asked_near = {keys for _, _, keys in names.find(question)}, times_in(question)
    for claim in claims:
        if not (claim.owners or claim.is_implied) and len(about) == 1 and not any(names.find(answer[: claim.start])):
            claim.owners = Keys().union(*about)
        claim.times_near = claim.times_near or asked_near
        # After "Reddit is its largest holding", "the expense ratio" is the fund's again.
        if claim.is_implied and not any(claim.name & fact.name and same_owner(claim, fact) for fact in facts):
            claim.owners = Keys() if any(fact.name and fact.name <= claim.name for fact in facts) else claim.owners
    alike = {claim: [fact for fact in facts if _is_alike(claim, fact)] for claim in claims}
    asked = times_asked(question)
    fits = ((c, f) for c in claims for f in reversed(alike[c][:CROWD]) if same_direction(c, f))
    sources = {claim: fact for claim, fact in fits if _is_best(claim, fact, facts, asked)}
    figures = []
    for claim in claims:
        figure = Figure(text=answer[claim.start : claim.end], status="unverified", start=claim.start, end=claim.end)
        if claim in sources:
            figure.status, figure.call = "sourced", sources[claim].call
        # A shown figure with the wrong direction, unit or owner is a slip, whatever arithmetic also gives it.
        elif not _is_slip(claim, alike[claim], facts) and derives(claim, sources, given):
            figure.status = "derived"
        # A number of shares is worth showing only when it was worked out, or made up. "For every 100" is an example.
        if claim.is_figure or (figure.status != "sourced" and claim.value % 10 and claim.value > 10):
            figures.append(figure)
    return figures


def _is_alike(claim: Number, fact: Number) -> bool:
    return same_amount(claim, fact) and same_owner(claim, fact) and same_measure(claim, fact) and is_placed(claim, fact)


def _is_best(claim: Number, fact: Number, facts: Sequence[Number], asked: When | None) -> bool:
    """False if another figure of the same result fits the claim's words or its time better."""
    if fact.call is None or not claim.is_figure:
        return True
    beside = (other for other in facts if other.call == fact.call and other.is_figure)
    alike = (other for other in beside if other.units == fact.units or other.units & claim.units)
    rivals = [other for other in alike if same_owner(fact, other) and could_be(claim, other)]
    line = [other for other in rivals if other.name == fact.name or "day" in dict(claim.when)] or [fact]
    return same_name(claim, fact, rivals) and same_time(claim, fact, line, asked)


def _is_slip(claim: Number, alike: Sequence[Number], facts: Sequence[Number]) -> bool:
    return any(not same_direction(claim, fact) or fact.name & claim.name - {"change"} for fact in alike) or any(
        _copies(claim, fact) for fact in facts
    )


def _copies(claim: Number, fact: Number) -> bool:
    gap = abs(claim.value * claim.scale - fact.value * max(fact.scale, fact.implied_scale if claim.scale > 1 else 1))
    is_distinctive = claim.value >= 100 * claim.step and claim.value % 100 != 0
    return is_distinctive and gap <= claim.step * claim.scale / 2 and not fact.in_series


def _facts(text: str, call: int, names: Names) -> list[Number]:
    facts = [fact for fact in read(text, names) if not (fact.whole and fact.after.startswith(":"))]
    series = defaultdict(list)
    for fact in facts:
        fact.call = call
        series["".join(filter(str.isalpha, fact.label)), fact.owners].append(fact)
    for values in (values for values in series.values() if len(values) >= CROWD):
        _mark_series(values)
    return facts


def _mark_series(values: Sequence[Number]) -> None:
    """The first, last, highest and lowest of a month, a year or the whole can be cited without their day."""
    spans = defaultdict(list)
    values = sorted(values, key=lambda fact: order(fact.when))
    for fact in values:
        fact.in_series, times = True, dict(fact.when)
        for unit in ("month", "year"):
            spans[frozenset({(unit, times.get(unit, 0))}), times.get("year")].append(fact)
    for (span, _), part in [*spans.items(), ((When(), None), values)]:
        ranked = sorted(part, key=lambda fact: fact.value)
        for fact, role in ((ranked[0], "low"), (ranked[-1], "high"), (part[0], "first"), (part[-1], "last")):
            fact.landmarks += ((span, role),)
