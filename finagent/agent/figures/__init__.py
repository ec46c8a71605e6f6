"""Traces each figure of an answer to what the model was shown. docs/figures.md has the rules."""

from collections import defaultdict
from collections.abc import Sequence

from finagent.agent.answer import Figure
from finagent.agent.figures.matching import derives, same_amount, same_direction, same_subject
from finagent.agent.figures.numbers import CURRENCIES, Number, is_year
from finagent.agent.figures.reading import read
from finagent.agent.figures.sources import Names, plain

__all__ = ["check"]

CROWD = 20
"""So many values under one label are a series, in which a match may be chance."""
OPERANDS = 8
"""A step starts from the nearest figures only: enough pairs would yield any number."""


def check(answer: str, shown: Sequence[str], question: str) -> list[Figure]:
    """Every figure of `answer`, in order. `shown` has the text of each tool result, which `Figure.call` indexes."""
    texts = [plain(text) for text in shown]
    names = Names(texts)
    given = [number for number in read(question, Names([])) if not is_year(number)]
    facts = [fact for call, text in enumerate(texts) for fact in _facts(text, call, names)]
    # A calculator is not told the currency, so its amounts are in the question's.
    if not any((fact.units | fact.implied_units) & CURRENCIES for fact in facts):
        asked = frozenset(unit for number in given for unit in number.units) & CURRENCIES
        for fact in facts:
            fact.implied_units = fact.implied_units or asked
    for number in given:
        number.owners, number.label, number.may_fall = frozenset(), "", True

    claims = list(read(answer, names))
    sources, reversed_ = {}, set()
    for claim in claims:
        alike = [fact for fact in (*facts, *given) if same_amount(claim, fact) and same_subject(claim, fact)]
        if source := next((fact for fact in alike if same_direction(claim, fact)), None):
            sources[claim] = source
        elif alike:
            # Read backwards, the two prices of a fall would derive the rise that the source denies.
            reversed_.add(claim)

    figures = []
    for claim in (claim for claim in claims if claim.is_figure):
        figure = Figure(text=answer[claim.start : claim.end], status="unverified", start=claim.start, end=claim.end)
        if claim in sources:
            figure.status, figure.call = "sourced", sources[claim].call
        elif claim not in reversed_:
            cited = [pair for pair in sources.items() if pair[0].is_figure or pair[0].after.startswith(" share")]
            nearest = sorted(cited, key=lambda pair: abs(pair[0].start - claim.start))[:OPERANDS]
            nearest.sort(key=lambda pair: pair[0].start)
            if derives(claim, [*nearest, *((number, number) for number in given[-OPERANDS:] if not number.units)]):
                figure.status = "derived"
        figures.append(figure)
    return figures


def _facts(text: str, call: int, names: Names) -> list[Number]:
    facts = [fact for fact in read(text, names) if not (fact.whole and fact.after[:1] == ":")]
    series = defaultdict(list)
    for fact in facts:
        fact.call = call
        series["".join(filter(str.isalpha, fact.label)), fact.owners].append(fact)
    for values in (values for values in series.values() if len(values) >= CROWD):
        ranked = sorted(values, key=lambda fact: fact.value)
        for fact in set(values) - {values[0], *values[-2:], ranked[0], ranked[-1]}:
            fact.in_crowd = True
    return facts
