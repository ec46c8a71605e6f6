"""Traces each figure of an answer to what the model was shown. docs/figures.md has the rules."""

from collections import defaultdict
from collections.abc import Sequence

from finagent.agent.answer import Figure
from finagent.agent.figures.matching import derives, same_amount, same_direction, same_subject
from finagent.agent.figures.numbers import CURRENCIES, Number
from finagent.agent.figures.reading import read
from finagent.agent.figures.sources import Names, plain

__all__ = ["check"]

CROWD = 20  # So many values under one label are a series, in which a match may be chance.
OPERANDS = 8  # A step starts from the nearest figures only: enough pairs would yield any number.


def check(answer: str, shown: Sequence[str], question: str) -> list[Figure]:
    """Every figure of `answer`, in order. `shown` has the text of each tool result, which `Figure.call` indexes."""
    texts = [plain(text) for text in shown]
    names = Names(texts)
    given = [number for number in read(question, names) if not number.is_year or number.after.startswith(" share")]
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
    sources = {claim: fact for claim in claims for fact in reversed(alike[claim]) if same_direction(claim, fact)}
    quantities = [(number, number) for number in given if not number.units][-OPERANDS:]
    figures = []
    for claim in (claim for claim in claims if claim.is_figure):
        figure = Figure(text=answer[claim.start : claim.end], status="unverified", start=claim.start, end=claim.end)
        if claim in sources:
            figure.status, figure.call = "sourced", sources[claim].call
        # A shown figure with the wrong direction, unit or owner is a slip, whatever arithmetic also gives it.
        elif not alike[claim] and not any(_copies(claim, fact) for fact in facts):
            nearest = sorted(sources, key=lambda cited: abs(cited.start - claim.start))[:OPERANDS]
            if derives(claim, [*((cited, fact) for cited, fact in sources.items() if cited in nearest), *quantities]):
                figure.status = "derived"
        figures.append(figure)
    return figures


def _copies(claim: Number, fact: Number) -> bool:
    gap = abs(claim.value * claim.scale - fact.value * fact.scale)
    is_distinctive = claim.value >= 100 * claim.step and claim.value % 100 != 0
    return is_distinctive and gap <= claim.step * claim.scale / 2 and not fact.in_crowd


def _facts(text: str, call: int, names: Names) -> list[Number]:
    facts = [fact for fact in read(text, names) if not (fact.whole and fact.after.startswith(":"))]
    series = defaultdict(list)
    for fact in facts:
        fact.call = call
        series["".join(filter(str.isalpha, fact.label)), fact.owners].append(fact)
    for values in (values for values in series.values() if len(values) >= CROWD):
        ranked = sorted(values, key=lambda fact: fact.value)
        for fact in set(values) - {values[0], values[-1], ranked[0], ranked[-1]}:
            fact.in_crowd = True
    return facts
