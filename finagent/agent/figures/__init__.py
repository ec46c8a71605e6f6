"""Traces each figure of an answer to what the model was shown. docs/figures.md has the rules."""

from collections import defaultdict
from collections.abc import Sequence

from finagent.agent.answer import Figure
from finagent.agent.figures.matching import derives, same_amount, same_direction, same_line, same_subject
from finagent.agent.figures.numbers import CURRENCIES, Number
from finagent.agent.figures.reading import RELATIVE, periods_in, read
from finagent.agent.figures.sources import Names, plain

__all__ = ["check"]

CROWD = 20  # So many values under one label are a series, in which a match may be chance.


def check(answer: str, shown: Sequence[str], question: str) -> list[Figure]:
    """Every figure of `answer`, in order. `shown` has the text of each tool result, which `Figure.call` indexes."""
    texts = [plain(text) for text in shown]
    names = Names(texts)
    given = [n for n in read(question, names) if n.is_figure or not n.is_year or n.after.startswith(" share")]
    for number in given:
        number.owners, number.label, number.may_fall, number.implied_units = frozenset(), "", True, frozenset()
    facts = [fact for call, text in enumerate(texts) for fact in _facts(text, call, names)]
    # A calculator is not told the currency, so its amounts are in the question's.
    if not any((fact.units | fact.implied_units) & CURRENCIES for fact in facts):
        asked = frozenset(unit for number in given for unit in number.units) & CURRENCIES
        for fact in facts:
            fact.implied_units = fact.implied_units or asked
    facts += given
    claims = [claim for claim in read(answer, names) if claim.is_figure or claim.after.startswith(" share")]
    alike = {claim: [f for f in facts if same_amount(claim, f) and same_subject(claim, f)] for claim in claims}
    named = None if RELATIVE.search(question) else periods_in(f"{question}\n{answer}")
    fits = ((c, f) for c in claims for f in reversed(alike[c][:CROWD]) if same_direction(c, f))
    sources = {claim: fact for claim, fact in fits if same_line(claim, fact, facts, named)}
    figures = []
    for claim in (claim for claim in claims if claim.is_figure):
        figure = Figure(text=answer[claim.start : claim.end], status="unverified", start=claim.start, end=claim.end)
        if claim in sources:
            figure.status, figure.call = "sourced", sources[claim].call
        # A shown figure with the wrong direction, unit or owner is a slip, whatever arithmetic also gives it.
        elif not (alike[claim] or any(_copies(claim, f) for f in facts)) and derives(claim, sources, given):
            figure.status = "derived"
        figures.append(figure)
    return figures


def _copies(claim: Number, fact: Number) -> bool:
    gap = abs(claim.value * claim.scale - fact.value * max(fact.scale, fact.implied_scale if claim.scale > 1 else 1))
    is_distinctive = claim.value >= 100 * claim.step and claim.value % 100 != 0
    return is_distinctive and gap <= claim.step * claim.scale / 2 and not fact.in_crowd


def _facts(text: str, call: int, names: Names) -> list[Number]:
    facts = [fact for fact in read(text, names) if not (fact.whole and fact.after.startswith(":"))]
    series = defaultdict(list)
    for fact in facts:
        fact.call, fact.periods = call, fact.periods | {(year, 0) for year, _ in fact.periods}
        series["".join(filter(str.isalpha, fact.label)), fact.owners].append(fact)
    for values in (values for values in series.values() if len(values) >= CROWD):
        ranked = sorted(values, key=lambda fact: fact.value)
        for fact in set(values) - {*values[:2], *values[-2:], ranked[0], ranked[-1]}:
            fact.in_crowd = True
    return facts
