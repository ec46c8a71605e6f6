"""The numbers of a conversation's questions and results, and which of them rest on what a model put in."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product

from finagent.errors import InputError
from finagent.figures import inputs
from finagent.figures.dating import order, times_in
from finagent.figures.inputs import Input
from finagent.figures.naming import measure_in, tags
from finagent.figures.numbers import CURRENCIES, Keys, Number, When, numbers
from finagent.figures.reading import read
from finagent.figures.sources import Names, plain
from finagent.finance.working import Line, work_out
from finagent.language import reader
from finagent.language.numbers import money, rates
from finagent.language.question import Question
from finagent.tools.builtin import builtin_specs
from finagent.tools.call import Call

CROWD = 20  # So many values under one label are a series, in which a match may be chance.
QUESTION = "your question"


@dataclass
class Result:
    call: Call
    index: int
    lines: list[Line] = field(default_factory=list)
    """For `calculate`, whose card is not read."""
    put_in: list[Input] = field(default_factory=list)
    dependent: list[Number] = field(default_factory=list)
    """The figures of its card that rest on `put_in`."""


class Evidence:
    """`facts` are the numbers of the results and then of the question."""

    def __init__(self, calls: Sequence[Call], question: str, planned: Collection[Call]) -> None:
        self.results = [Result(inner, index) for index, call in enumerate(calls) for inner in _made_by(call)]
        for result in self.results:
            result.lines = _lines_of(result.call)
        texts = ["" if result.lines else plain(result.call.text) for result in self.results]
        self.names = Names(texts)
        self.questions = [reader.read(line) for line in question.splitlines()]
        self.given = _given(question, self.names)
        self.lengths = _lengths_of_time(self.questions)
        self.facts: list[Number] = []
        self._calls: dict[Number, Call] = {}
        for result, text in zip(self.results, texts, strict=True):
            facts = _facts(text, result.index, self.names)
            if result.call in planned:
                self.given += [n for each in inputs.in_arguments(result.call.arguments) for n in _as_given(each)]
            elif not result.lines:
                facts = _without_echoes(result, facts)
            self._calls |= dict.fromkeys(facts, result.call)
            self.facts += facts
        # A calculator is not told the currency, so its amounts are in the question's.
        if not any((fact.units | fact.implied_units) & CURRENCIES for fact in self.facts):
            asked_in = Keys(unit for number in self.given for unit in number.units) & CURRENCIES
            for fact in self.facts:
                fact.implied_units = fact.implied_units or asked_in
        self.facts += self.given
        self.dependent = {fact for result in self.results if result.put_in for fact in result.dependent}

    @property
    def put_in(self) -> list[Input]:
        written = [inputs.in_formula(line.done.read_as) for result in self.results for line in result.lines]
        return [each for part in (*written, *(result.put_in for result in self.results)) for each in part]

    def rests_on_inputs(self, fact: Number) -> bool:
        return fact in self.dependent

    def on_other_days(self, fact: Number) -> Iterator[Number]:
        """The values of its line that other calls of the same tool gave."""
        tool = self._calls[fact].tool
        if not tool or "day" not in dict(fact.when):
            return
        for other, call in self._calls.items():
            is_same = (other.name, other.owners, other.units) == (fact.name, fact.owners, fact.units)
            if is_same and call.tool == tool and other.call != fact.call and "day" in dict(other.when):
                yield other

    def origin(self, fact: Number) -> str:
        return QUESTION if fact.call is None else self._calls[fact].citation


def _made_by(call: Call) -> Iterator[Call]:
    """An agent's own words prove nothing, and nor does an error, which may repeat what the model sent."""
    if call.inner is not None:
        for inner in call.inner:
            yield from _made_by(inner)
    elif call.ok:
        yield call


def _lines_of(call: Call) -> list[Line]:
    try:
        return work_out(str(call.arguments.get("expression"))) if call.tool == "calculate" else []
    except InputError:
        return []


def _without_echoes(result: Result, facts: list[Number]) -> list[Number]:
    """Notes on `result` what went into it. What its card repeats of that is no source."""
    call = result.call
    spec = builtin_specs().get(call.tool)
    if call.tool == "query_database":
        result.put_in, result.dependent = inputs.in_query(str(call.arguments.get("query"))), facts
        return facts
    put_in = [each for each in inputs.in_arguments(call.arguments) if not each.is_innocent]
    echoes = {fact: each for fact, each in product(facts, put_in) if _repeats(fact, each)}
    if spec and not spec.sources:
        result.put_in = put_in
        result.dependent = [fact for fact in facts if fact not in echoes]
        return result.dependent
    # A tool that fetches may also be given a number to choose rows by, such as a strike or a threshold.
    chosen_by = {each for fact, each in echoes.items() if fact.cell and each.name in fact.label.lower().split()}
    echoes = {fact: each for fact, each in echoes.items() if each not in chosen_by and not fact.cell}
    result.put_in = list(dict.fromkeys(echoes.values()))
    facts = [fact for fact in facts if fact not in echoes]
    if spec and echoes:
        has_rate = any(each.name.endswith("_pct") for each in result.put_in)
        result.dependent = list(filter(_rests_on_rates if has_rate else _rests_on_amounts, facts))
    return facts


def _rests_on_rates(fact: Number) -> bool:
    """Rates give a valuation. The other amounts of its card are what was fetched to make it."""
    return bool(fact.cell or "%" in fact.units or tags(fact.label) & {"value", "EV"})


def _rests_on_amounts(fact: Number) -> bool:
    is_quoted = (measure_in(fact.label) and not fact.cell) or fact.label.endswith("=")
    return not is_quoted and "%" not in fact.units


def _repeats(fact: Number, put_in: Input) -> bool:
    gap = abs(fact.value * fact.scale - put_in.value)
    is_same_kind = ("%" in fact.units) == put_in.name.endswith(("_pct", "_bp")) or not gap
    return is_same_kind and (gap <= min(fact.step * fact.scale / 2, put_in.value / 200) or fact.value == put_in.value)


def _given(question: str, names: Names) -> list[Number]:
    """The user's numbers, which may be about anything and of any time."""
    given = [n for n in read(question, names) if n.is_figure or not n.is_year or n.after.startswith(" share")]
    for number in given:
        number.owners, number.label, number.may_fall, number.implied_units = Keys(), "", True, Keys()
        number.name, number.when = Keys(), When()
    for mention in (*rates(question), *money(question)):
        is_in_digits = any(number.start < mention.end and mention.start < number.end for number in given)
        # In "the two things to fix", two is no amount.
        is_amount = mention.readings.get("amount", 0) > (0 if mention.currency else inputs.LARGEST_COUNT)
        if "rate" in mention.readings and not is_in_digits:
            given += numbers(f"{mention.readings['rate']:.15g}%")
        elif is_amount and not is_in_digits and not mention.text.isdigit():
            given += numbers(f"{mention.readings['amount']:.15g} {mention.currency or ''}")
    return given


def _lengths_of_time(questions: Sequence[Question]) -> list[Number]:
    """The 45 of "a 45-day call" is no figure, but it may go into a sum."""
    mentions = (mention for question in questions for mention in question.mentions if "duration" in mention.readings)
    return [number for mention in mentions for number in numbers(mention.text)]


def _as_given(put_in: Input) -> list[Number]:
    return numbers(put_in.text + ("%" if put_in.name.endswith("_pct") else ""))


def _facts(text: str, call: int, names: Names) -> list[Number]:
    facts = [fact for fact in read(text, names) if not (fact.whole and fact.after.startswith(":"))]
    series = defaultdict(list)
    title = text.partition("\n")[0]
    years = {year for unit, year in times_in(title) if unit == "year"}
    day = re.match(r"[^:]* on (20\d\d-\d\d-\d\d):", title)
    # Where the title names one year, it dates a column of the year before, and the columns that stand beside that.
    before = When(("year", year - 1) for year in years if len(years) == 1)
    for fact in facts:
        if fact.cell and not fact.when and "year before" in fact.label.lower():
            fact.when = before
    compared = {fact.cell.table for fact in facts if fact.cell and before and fact.when == before}
    # In "Treasury yield curve: 3 months 4.52%" the title is every figure's. In "Loan payment: 3,287" it is one's.
    if facts and facts[0].start < len(title):
        subject, _, own = facts[0].label.rpartition(": ")
        facts[0].title = tags(subject) if tags(own) else Keys()
    for fact in facts:
        fact.call = call
        if fact.cell.table in compared and not fact.when:
            fact.when = When(("year", year) for year in years)
        elif fact.cell and day and not fact.when:
            fact.when = times_in(day[1])
        series["".join(filter(str.isalpha, fact.label)), fact.owners].append(fact)
    for values in series.values():
        if len(values) >= CROWD:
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
