"""Traces each figure of an answer to a source, to working, or to a stated assumption. docs/figures.md has the rules."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from finagent.figures import deriving, matching, operands
from finagent.figures.assuming import is_assumption
from finagent.figures.dating import times_named
from finagent.figures.deriving import Operand, Step
from finagent.figures.evidence import Evidence
from finagent.figures.figure import Figure
from finagent.figures.matching import could_be, same_direction, same_owner
from finagent.figures.numbers import Keys, Number, When
from finagent.figures.provenance import Provenance
from finagent.figures.reading import read
from finagent.figures.sourcing import Sourcing
from finagent.tools.call import Call

__all__ = ["check"]

_ADDS_UP = re.compile(r"(?i)\b(?:together|combined)\b")
_SUPPOSES = re.compile(r"(?i)\b(?:would|will|if|assum\w+|impl\w+|after|new|per|each|(?:a|per) (?:year|month))\b|'d\b")
_OF_ANOTHER = re.compile(r" (?:the|its|that|as|what|\w+'s)\b")
_DEEPEST = 20
_ROUNDS = 4  # How long a chain may be, when the answer shows each of its steps.


def check(answer: str, calls: Sequence[Call | str], question: str, *, planned: Collection[Call] = ()) -> list[Figure]:
    """Every figure of `answer`, in order.

    `calls` are oldest first, and `Figure.call` indexes them. A text stands for a call that took no numbers. `planned`
    are the calls that code made, whose arguments came from the user.
    """
    made = [Call(tool="", arguments={}, ok=True, text=call) if isinstance(call, str) else call for call in calls]
    return _Check(answer, Evidence(made, question, planned), question).figures()


class _Check:
    def __init__(self, answer: str, evidence: Evidence, question: str) -> None:
        self.answer, self.evidence = answer, evidence
        self.claims = [n for n in read(answer, evidence.names) if n.is_figure or n.after.startswith(" share")]
        self._fill_in_from(question, times_named(evidence.questions))
        self.sourcing = Sourcing(self.claims, evidence)
        self.traced: dict[Number, Operand] = {}

    def figures(self) -> list[Figure]:
        sources = {claim: fact for claim in self.claims if (fact := self.sourcing.of(claim))}
        assumed = self._assumptions(sources)
        self._trace(sources, assumed)
        # A figure that the answer derives may be what went into a call.
        if self.provenance.has_doubts:
            derived = {claim: each.figure for claim, each in self.traced.items() if each.fact.call is None}
            self._trace(sources, {claim: each for claim, each in derived.items() if each.working} | assumed)
        figures = []
        for claim in self.claims:
            figure = self.traced[claim].figure if claim in self.traced else Figure(text="", status="unverified")
            # A number of shares is shown only when it was worked out or made up. "For every 100" is an example.
            if claim.is_figure or (figure.status != "sourced" and claim.value % 10 and claim.value > 10):
                place = {"text": self.answer[claim.start : claim.end], "start": claim.start, "end": claim.end}
                figures.append(_pruned(figure, set()).model_copy(update=place))
        return figures

    def _fill_in_from(self, question: str, times: When) -> None:
        """What a claim does not say of its owner and its time, the question may."""
        names, facts = self.evidence.names, self.evidence.facts
        about = {keys for _, _, keys in names.find(question)}
        put_in = {each.value for each in self.evidence.put_in}
        first_name = next((start for start, _, _ in names.find(self.answer)), len(self.answer))
        for claim in self.claims:
            if not (claim.owners or claim.is_implied) and len(about) == 1 and claim.start <= first_name:
                claim.owners = Keys().union(*about)
            # The 10-year yield in a company's cost of capital is not that company's.
            if claim.digits >= 3 and claim.value in put_in and not any(names.find(f"{claim.sentence} {claim.label}")):
                claim.owners = Keys()
            claim.times_near = claim.times_near or times
            # After "Reddit is its largest holding", "the expense ratio" is the fund's again.
            is_unowned = claim.is_implied and not any(claim.name & f.name and same_owner(claim, f) for f in facts)
            if is_unowned and any(fact.name and fact.name <= claim.name for fact in facts):
                claim.owners = Keys()

    def _assumptions(self, sources: dict[Number, Number]) -> dict[Number, Figure]:
        put_in, assumed = self.evidence.put_in, {}
        for claim in self.claims:
            if not is_assumption(claim, put_in):
                continue
            # What the user gave is no assumption of the model's, whatever the answer calls it.
            if given := next((fact for fact in self.sourcing.alike[claim] if fact.call is None), None):
                sources[claim] = given
            elif (
                claim not in sources
                or self.evidence.rests_on_inputs(sources[claim])
                or not _is_surely(claim, sources[claim])
            ):
                assumed[claim] = Figure(text=claim.text, status="unverified", assumed=True)
        return assumed

    def _trace(self, sources: Mapping[Number, Number], stated: Mapping[Number, Figure]) -> None:
        self.provenance = Provenance(self.evidence, set(sources.values()), stated)
        self.traced = {}
        self._given = self._operands(self.evidence.given)
        fetched = (fact for fact in self.evidence.facts if fact.call is not None and fact.is_figure)
        self._fetched = self._operands(fact for fact in fetched if not fact.in_series)
        self._restate(sources, {claim: figure for claim, figure in stated.items() if not figure.working})
        for _ in range(_ROUNDS):
            derived = [each for claim in self.claims if claim not in self.traced and (each := self._derived(claim))]
            self.traced |= {each.number: each for each in derived}
            if not derived:
                break

    def _operands(self, facts: Iterable[Number]) -> list[Operand]:
        found = (Operand.of(fact, fact, self.provenance.figure(fact)) for fact in facts)
        return [each for each in found if not each.figure.is_doubted]

    def _restate(self, sources: Mapping[Number, Number], assumed: Mapping[Number, Figure]) -> None:
        """Finds the claims that restate a fact, an assumption or a calculator's result."""
        figure_of = self.provenance.figure
        for claim in self.claims:
            fact = None if claim in assumed else sources.get(claim)
            if (fact is None or figure_of(fact).is_doubted) and not (claim in assumed and claim.digits < 3):
                results = [each for each in self.provenance.worked if matching.size_as_result(claim, each) is not None]
                fact = min(results, key=lambda each: figure_of(each).is_doubted, default=fact)
            if fact:
                size = matching.size_as_result(claim, fact) if fact.worked_scales else matching.size_as(claim, fact)
                figure = figure_of(fact).model_copy(update={"text": claim.text})
                self.traced[claim] = Operand.of(claim, fact, figure, size)
            elif same := next((each for each in (claim, *assumed) if each in assumed and _repeats(claim, each)), None):
                self.traced[claim] = Operand.of(claim, claim, assumed[same])

    def _derived(self, claim: Number) -> Operand | None:
        found = deriving.best_to_give(claim, self._steps(claim))
        if found is None:
            return None
        step, size = found
        figure = step.figure.model_copy(update={"text": claim.text})
        owners = Keys(owner for each in step.operands for owner in each.fact.owners)
        return Operand.of(claim, replace(claim, owners=owners), figure, size)

    def _steps(self, claim: Number) -> Iterator[Step]:
        # Nothing is worked back from a result that is itself in doubt.
        cited = [each for each in self.traced.values() if not each.figure.is_doubted]
        if claim.cell:
            yield from operands.summarising(claim, cited)
        if self._is_slip(claim):
            return
        if claim.cell:
            yield from operands.in_table(claim, cited, self._given)
            yield from operands.in_source_row(claim, cited, self._fetched)
        else:
            yield from deriving.in_prose(claim, cited, self._given)
        owners = claim.owners.union(*(keys for _, _, keys in self.evidence.names.find(claim.sentence)))
        if not claim.cell:
            yield from operands.in_named_rows(claim, self._fetched)
            yield from operands.over_owners(claim, self._fetched, self.evidence.names)
        yield from operands.from_named(claim, self._fetched, owners)
        rates = [each for each in self._fetched if deriving.is_exchange_rate(each.fact)]
        yield from deriving.converted(claim, [*cited, *self._given], rates)

    def _is_slip(self, claim: Number) -> bool:
        """A shown figure with the wrong direction, unit or owner is a slip, whatever arithmetic also gives it."""
        if _ADDS_UP.search(claim.label):
            return False
        if "assum" in claim.name or any(_has_its_own_line(claim, fact) for fact in self.evidence.facts):
            return True
        for fact in self.sourcing.alike[claim]:
            if (not same_direction(claim, fact) or fact.name & claim.name - {"change"}) and claim.digits > 1:
                return True
        return "points" not in claim.units and any(_copies(claim, fact) for fact in self.evidence.facts)


def _pruned(figure: Figure, opened: set[int], depth: int = 0) -> Figure:
    """A step that a trail uses twice is opened once, or lines that each use the two before would never end."""
    is_closed = id(figure.inputs) in opened or depth == _DEEPEST
    opened.add(id(figure.inputs))
    inputs = [] if is_closed else [_pruned(each, opened, depth + 1) for each in figure.inputs]
    return figure.model_copy(update={"inputs": inputs})


def _is_surely(claim: Number, fact: Number) -> bool:
    """An assumed 5% is not sourced by some 5.04% that has nothing to do with it."""
    return claim.digits >= 3 or bool(claim.name & fact.name)


def _repeats(claim: Number, assumption: Number) -> bool:
    is_same = (claim.value, claim.scale, claim.units) == (assumption.value, assumption.scale, assumption.units)
    return is_same and (
        claim is assumption or not claim.has_own_name or bool(claim.context & assumption.context) or not claim.owners
    )


def _has_its_own_line(claim: Number, fact: Number) -> bool:
    """Whether a result states the very thing that the claim does, which is then not to be worked out another way."""
    is_named = claim.has_own_name and (
        claim.name - {"change"} == fact.name - {"change"} or (len(fact.name) > 1 and fact.name < claim.name)
    )
    is_multiple = "x" in claim.units and (fact.scale > 1 or _OF_ANOTHER.match(claim.after))
    is_comparison = claim.direction or "points" in claim.units or is_multiple
    is_same = is_named and not is_comparison
    is_then = not claim.when or claim.when <= fact.when
    return is_same and is_then and could_be(claim, fact) and not _SUPPOSES.search(claim.sentence)


def _copies(claim: Number, fact: Number) -> bool:
    gap = abs(claim.value * claim.scale - fact.value * max(fact.scale, fact.implied_scale if claim.scale > 1 else 1))
    is_distinctive = claim.value >= 100 * claim.step and claim.value % 100 != 0
    return is_distinctive and gap <= claim.step * claim.scale / 2 and not fact.in_series
