"""Traces the numbers that went into each call. A result is only as good as the worst of them."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import inf, log10
from textwrap import shorten

from finagent.figures import inputs
from finagent.figures.evidence import Evidence, Result
from finagent.figures.figure import Figure
from finagent.figures.inputs import Input
from finagent.figures.numbers import CURRENCIES, Keys, Number
from finagent.figures.retracing import Retracer
from finagent.finance.working import Line
from finagent.tools.call import Call

_QUOTES = re.compile(r"(?<=[\[{ ])'(?=\w+'[:,\]}])|(?<=\w)'(?=[:,\]}])")
_A_CHANGE = re.compile(r"\(?[\w.]+ / [\w.]+ - 1(?:\) \* 100)?")


@dataclass(frozen=True)
class _Traced:
    """An input, with the known numbers that it is or comes from."""

    figure: Figure
    known: Sequence[Number] = ()
    scale: float = 1


class Provenance:
    """`cited` are the facts that the answer restates. `stated` are its assumptions, and the figures that it derives."""

    def __init__(self, evidence: Evidence, cited: Collection[Number], stated: Mapping[Number, Figure]) -> None:
        self._evidence, self._cited, self._stated = evidence, cited, stated
        self._bases: dict[Number, Figure] = {}
        self.worked: list[Number] = []
        """The results of `calculate`."""
        self._trace_results()
        # A model may work an input out in its head, and show the sum only in a later call.
        sound = [fact for fact in self.worked if not self.figure(fact).is_doubted]
        if sound and self.has_doubts:
            self.worked = sound
            self._trace_results()

    @property
    def has_doubts(self) -> bool:
        return any(basis.is_doubted for basis in self._bases.values())

    def figure(self, fact: Number) -> Figure:
        """A fact with its origin, or with its working if it rests on inputs."""
        if basis := self._bases.get(fact) or self._stated.get(fact):
            return basis.model_copy(update={"text": fact.text})
        return Figure(text=fact.text, status="sourced", call=fact.call, origin=self._evidence.origin(fact))

    def _trace_results(self) -> None:
        # Until its call is traced, a result cannot vouch for an input.
        self._pending = set(self._evidence.dependent)
        for result in self._evidence.results:
            self._retracer: Retracer | None = None
            if result.lines:
                self._trace_lines(result)
            elif result.dependent:
                self._trace_call(result)

    def _trace_call(self, result: Result) -> None:
        traced = [each.figure for each in map(self._trace, result.put_in) if each]
        if traced:
            basis = Figure.worked(_in_words(result.call), traced, call=result.index)
            self._bases |= dict.fromkeys(result.dependent, basis)
        self._pending -= set(result.dependent)

    def _trace_lines(self, result: Result) -> None:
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
                fact.owners = self._named_for(name, own) or fact.owners
                self._bases[fact] = basis
                self.worked.append(fact)

    def _named_for(self, name: str, own: Sequence[_Traced]) -> Keys:
        """A line such as `msft_sale = 9198.40 * share` is that company's, whatever else went into it."""
        named = Keys().union(*(self._evidence.names.known.get(word.upper(), ()) for word in name.split("_")))
        return named if any(named & number.owners for each in own for number in each.known) else Keys()

    def _trace(self, put_in: Input) -> _Traced | None:
        """None for an innocent constant."""
        # The 1 of "1 + rate" and the 100 of a percentage are no one's assumption.
        is_plainly_constant = put_in.is_count or (put_in.may_be_constant and put_in.value in (1, 2, 100))
        assumed = (claim for claim, figure in self._stated.items() if not figure.working and not is_plainly_constant)
        for known in (*self._evidence.given, *assumed):
            if scale := inputs.scale_between(put_in, known, may_be_rounded=put_in.digits >= 4):
                return _Traced(self.figure(known), [known], scale)
        is_length = put_in.may_be_constant and any(put_in.value == each.value for each in self._evidence.lengths)
        if put_in.is_innocent or is_length:
            return None
        fetched = [fact for fact in self._evidence.facts if fact not in self._pending and _may_be_put_in(fact)]
        derived = (claim for claim, figure in self._stated.items() if figure.working and put_in.digits > 1)
        for known in (*sorted(fetched, key=lambda fact: fact not in self._cited), *reversed(self.worked), *derived):
            may_be_rounded = put_in.digits >= self._digits_to_trust(put_in, known)
            if scale := inputs.scale_between(put_in, known, may_be_rounded=may_be_rounded):
                return _Traced(self.figure(known), [known], scale)
        return self._retrace(put_in, fetched) or _Traced(Figure(text=put_in.text, status="unverified"))

    def _retrace(self, put_in: Input, fetched: Sequence[Number]) -> _Traced | None:
        if self._retracer is None:
            sound = [fact for fact in fetched if fact not in self._bases or not self._bases[fact].is_doubted]
            assumed = (claim for claim, figure in self._stated.items() if not figure.working)
            cited = (fact for fact in sound if fact in self._cited)
            self._retracer = Retracer([*self._evidence.given, *assumed, *cited], sound)
        if not (way := self._retracer.way_to(put_in)):
            return None
        formula = way.formula.format(*(f"({each.text})" if each.sign else each.text for each in way.operands))
        figure = Figure.worked(formula, [self.figure(each) for each in way.operands])
        scale = 10.0 ** round(log10(way.value / put_in.value))
        return _Traced(figure.model_copy(update={"text": put_in.text}), way.operands, scale)

    def _digits_to_trust(self, put_in: Input, known: Number) -> float:
        """How many digits a rounded input needs. Among hundreds of numbers, a few digits agree with one by chance."""
        if known in self._cited or known in self._stated or known.worked_scales:
            return 2
        if known.in_series:
            return inf
        is_large = max(known.scale, known.implied_scale) > 1 and put_in.step != 1
        return 3 if is_large else 4


def _in_words(call: Call) -> str:
    arguments = ", ".join(f"{name}={value}" for name, value in call.arguments.items() if value is not None)
    return f"{call.tool}({shorten(re.sub(_QUOTES, '', arguments), 300, placeholder=' …')})"


def _may_be_put_in(fact: Number) -> bool:
    return fact.call is not None and (fact.is_figure or not fact.is_year)


def _worked_fact(line: Line, traced: Sequence[_Traced], call: int) -> Number:
    """A result has no unit, so it takes its owners, currencies and scale from what went in."""
    value = line.done.value
    fact = Number(0, 0, line.done.text, abs(value), step=0, scale=1, units=Keys(), sign=-(value < 0), whole=False)
    known = [number for each in traced for number in each.known]
    scales = {each.scale for each in traced} | {scale for each in known for scale in each.worked_scales}
    scales |= {divisor for divisor in (1e3, 1e6, 1e9, 1e12) if re.search(rf"/ {divisor:.0f}\b", line.done.read_as)}
    fact.worked_scales = frozenset(
        {1, *scales, *(large / small for large, small in product(scales, scales) if large > small)}
    )
    owners = {each.owners for each in known if each.owners}
    # What is worked from many companies, such as a portfolio's return, is none of theirs.
    fact.owners = Keys().union(*owners) if len(owners) <= 2 else Keys()
    fact.implied_units = Keys(unit for each in known for unit in each.units or each.implied_units) & CURRENCIES
    is_rise = value > 0 and _A_CHANGE.fullmatch(line.done.read_as)
    fact.call, fact.direction, fact.may_fall = call, 1 if is_rise else fact.sign, True
    return fact
