"""What the calls of a conversation prove. A result is only as good as the numbers that went into it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import inf

from finagent.errors import InputError
from finagent.figures import inputs
from finagent.figures.dating import order, times_in
from finagent.figures.figure import Figure
from finagent.figures.inputs import Input
from finagent.figures.naming import measure_in
from finagent.figures.numbers import CURRENCIES, Keys, Number, When, numbers
from finagent.figures.reading import read
from finagent.figures.sources import Names, plain
from finagent.finance.working import Line, work_out
from finagent.language.numbers import money, rates
from finagent.tools.builtin import builtin_specs
from finagent.tools.call import Call

CROWD = 20  # So many values under one label are a series, in which a match may be chance.
QUESTION = "your question"


@dataclass
class _Result:
    call: Call
    index: int
    lines: list[Line] = field(default_factory=list)
    """For `calculate`, whose card is not read."""
    put_in: list[Input] = field(default_factory=list)
    dependent: list[Number] = field(default_factory=list)
    """The figures of its card that rest on `put_in`."""


@dataclass(frozen=True)
class _Traced:
    """An input, with the known number that it is, if it is one."""

    figure: Figure
    known: Number | None = None
    scale: float = 1


class Evidence:
    """`facts` are the numbers of the results and then of the question. `worked` is filled by `trace_inputs`."""

    def __init__(self, calls: Sequence[Call], question: str, planned: Collection[Call]) -> None:
        self._results = [_Result(inner, index) for index, call in enumerate(calls) for inner in _made_by(call)]
        for result in self._results:
            result.lines = _lines_of(result.call)
        texts = ["" if result.lines else plain(result.call.text) for result in self._results]
        self.names = Names(texts)
        self.given = _given(question, self.names)
        self.facts: list[Number] = []
        self.worked: list[Number] = []
        self._origins: dict[Number, str] = {}
        self._bases: dict[Number, Figure] = {}
        for result, text in zip(self._results, texts, strict=True):
            facts = _facts(text, result.index, self.names)
            if result.call in planned:
                self.given += [n for each in inputs.in_arguments(result.call.arguments) for n in _as_given(each)]
            elif not result.lines:
                facts = _without_echoes(result, facts)
            self._origins |= dict.fromkeys(facts, result.call.citation)
            self.facts += facts
        # A calculator is not told the currency, so its amounts are in the question's.
        if not any((fact.units | fact.implied_units) & CURRENCIES for fact in self.facts):
            asked_in = Keys(unit for number in self.given for unit in number.units) & CURRENCIES
            for fact in self.facts:
                fact.implied_units = fact.implied_units or asked_in
        self.facts += self.given
        # Until its call is traced, a result cannot vouch for an input.
        self._pending = {fact for result in self._results if result.put_in for fact in result.dependent}

    @property
    def put_in(self) -> list[Input]:
        written = [inputs.in_formula(line.done.read_as) for result in self._results for line in result.lines]
        return [each for part in (*written, *(result.put_in for result in self._results)) for each in part]

    def rests_on_inputs(self, fact: Number) -> bool:
        return fact in self._pending

    def figure(self, fact: Number) -> Figure:
        """A fact with its origin, or with its working if it rests on inputs."""
        if fact in self._bases:
            return self._bases[fact].model_copy(update={"text": fact.text})
        origin = QUESTION if fact.call is None else self._origins[fact]
        return Figure(text=fact.text, status="sourced", call=fact.call, origin=origin)

    def trace_inputs(self, cited: Collection[Number], assumed: Mapping[Number, Figure]) -> None:
        """`cited` are the facts that the answer restates, and `assumed` its stated assumptions."""
        self._cited, self._assumed = cited, assumed
        pending = set(self._pending)
        self._trace_results()
        # A model may work an input out in its head, and show the sum only in a later call.
        sound = [fact for fact in self.worked if not self.figure(fact).is_doubted]
        if sound and any(basis.is_doubted for basis in self._bases.values()):
            self._pending, self.worked = pending, sound
            self._trace_results()

    def _trace_results(self) -> None:
        for result in self._results:
            if result.lines:
                self._trace_lines(result)
            elif result.dependent:
                self._trace_call(result)

    def _trace_call(self, result: _Result) -> None:
        traced = [each.figure for each in map(self._trace, result.put_in) if each]
        arguments = ", ".join(f"{name}={value}" for name, value in result.call.arguments.items())
        if traced:
            basis = Figure.worked(f"{result.call.tool}({arguments[:300]})", traced, call=result.index)
            self._bases |= dict.fromkeys(result.dependent, basis)
        self._pending -= set(result.dependent)

    def _trace_lines(self, result: _Result) -> None:
        named: dict[str, list[_Traced]] = {}
        steps: dict[str, list[Figure]] = {}
        for line in result.lines:
            formula, name = line.done.read_as, line.name or ""
            own = [each for each in map(self._trace, inputs.in_formula(formula, name)) if each]
            used = [word for word in dict.fromkeys(re.findall(r"[a-z_]\w*", formula)) if word in named]
            parts = [*(figure for word in used for figure in steps[word]), *(each.figure for each in own)]
            named[name] = list({id(each): each for word in used for each in named[word]}.values()) + own
            basis = Figure.worked(formula, parts, call=result.index)
            steps[name] = [basis.model_copy(update={"text": name})] if parts else []
            # A line that only names a number says nothing new.
            if parts and not re.fullmatch(r"-?[\w.]+(?: / 100)?", formula):
                fact = _worked_fact(line, named[name], result.index)
                self._bases[fact] = basis
                self.worked.append(fact)

    def _trace(self, put_in: Input) -> _Traced | None:
        """None for an innocent constant."""
        # The 1 of "1 + rate" and the 100 of a percentage are no one's assumption.
        is_plainly_constant = put_in.is_count or (put_in.may_be_constant and put_in.value in (1, 2, 100))
        for known in (*self.given, *(() if is_plainly_constant else self._assumed)):
            if scale := inputs.scale_between(put_in, known, may_be_rounded=put_in.digits >= 4):
                return _Traced(self._assumed.get(known) or self.figure(known), known, scale)
        if put_in.is_innocent:
            return None
        fetched = (fact for fact in self.facts if fact not in self._pending and _may_be_put_in(fact))
        for known in (*sorted(fetched, key=lambda fact: fact not in self._cited), *reversed(self.worked)):
            may_be_rounded = put_in.digits >= self._digits_to_trust(put_in, known)
            if scale := inputs.scale_between(put_in, known, may_be_rounded=may_be_rounded):
                return _Traced(self.figure(known), known, scale)
        return _Traced(Figure(text=put_in.text, status="unverified"))

    def _digits_to_trust(self, put_in: Input, known: Number) -> float:
        """How many digits a rounded input needs. Among hundreds of numbers, a few digits agree with one by chance."""
        if known in self._cited or known.worked_scales:
            return 2
        if known.in_series:
            return inf
        is_large = max(known.scale, known.implied_scale) > 1 and put_in.step != 1
        return 3 if is_large else 4


def _may_be_put_in(fact: Number) -> bool:
    return fact.call is not None and (fact.is_figure or not fact.is_year)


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


def _without_echoes(result: _Result, facts: list[Number]) -> list[Number]:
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
        result.dependent = [fact for fact in facts if not _is_reported(fact) and (has_rate or "%" not in fact.units)]
    return facts


def _is_reported(fact: Number) -> bool:
    """Whether a figure of a tool that both fetches and calculates is among those that it fetched."""
    measure = measure_in(fact.label)
    is_quoted = measure is not None and measure.key != "enterprise_value" and "%" not in fact.units and not fact.cell
    return is_quoted or fact.label.endswith("=")


def _repeats(fact: Number, put_in: Input) -> bool:
    gap = abs(fact.value * fact.scale - put_in.value)
    is_same_kind = ("%" in fact.units) == put_in.name.endswith(("_pct", "_bp")) or not gap
    return is_same_kind and (gap <= min(fact.step * fact.scale / 2, put_in.value / 200) or fact.value == put_in.value)


def _worked_fact(line: Line, traced: Sequence[_Traced], call: int) -> Number:
    """A result has no unit, so it takes its owners, currencies and scale from what went in."""
    value = line.done.value
    fact = Number(0, 0, line.done.text, abs(value), step=0, scale=1, units=Keys(), sign=-(value < 0), whole=False)
    known = [each.known for each in traced if each.known]
    scales = {each.scale for each in traced} | {scale for each in known for scale in each.worked_scales}
    scales |= {divisor for divisor in (1e3, 1e6, 1e9, 1e12) if re.search(rf"/ {divisor:.0f}\b", line.done.read_as)}
    fact.worked_scales = frozenset(
        {1, *scales, *(large / small for large, small in product(scales, scales) if large > small)}
    )
    owners = {each.owners for each in known if each.owners}
    # What is worked from many companies, such as a portfolio's return, is none of theirs.
    fact.owners = Keys().union(*owners) if len(owners) <= 2 else Keys()
    fact.implied_units = Keys(unit for each in known for unit in each.units or each.implied_units) & CURRENCIES
    fact.call, fact.direction, fact.may_fall = call, fact.sign, True
    return fact


def _given(question: str, names: Names) -> list[Number]:
    """The user's numbers, which may be about anything and of any time."""
    given = [n for n in read(question, names) if n.is_figure or not n.is_year or n.after.startswith(" share")]
    for number in given:
        number.owners, number.label, number.may_fall, number.implied_units = Keys(), "", True, Keys()
        number.name, number.when = Keys(), When()
    for mention in (*rates(question), *money(question)):
        is_in_digits = any(number.start < mention.end and mention.start < number.end for number in given)
        if "rate" in mention.readings and not is_in_digits:
            given += numbers(f"{mention.readings['rate']:f}%")
        elif "amount" in mention.readings and not is_in_digits and not mention.text.isdigit():
            given += numbers(f"{mention.readings['amount']:f} {mention.currency or ''}")
    return given


def _as_given(put_in: Input) -> list[Number]:
    return numbers(put_in.text + ("%" if put_in.name.endswith("_pct") else ""))


def _facts(text: str, call: int, names: Names) -> list[Number]:
    facts = [fact for fact in read(text, names) if not (fact.whole and fact.after.startswith(":"))]
    series = defaultdict(list)
    years = {year for unit, year in times_in(text.partition("\n")[0]) if unit == "year"}
    for fact in facts:
        fact.call = call
        # A column of the year before is dated from the one year that the title names.
        if fact.cell and len(years) == 1 and not fact.when and "year before" in fact.label.lower():
            fact.when = When(("year", year - 1) for year in years)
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
