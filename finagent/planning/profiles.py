"""A tool's declarations, in the form in which a question is fitted to them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args, get_origin

from pydantic import ValidationError

from finagent.language.parameters import Fill, NotWith
from finagent.language.phrases import Phrases, Word
from finagent.language.question import measure_names
from finagent.language.text import phrases
from finagent.language.vocabulary import FREQUENCIES
from finagent.tools.spec import ToolSpec

INSTRUMENTS = frozenset({"instrument", "company", "security", "fund", "coin", "name"})
PLACES = frozenset({"place", "country", "region", "exchange"})
PERIODS = frozenset({"window", "start", "end", "day", "fiscal_year", "first_year", "quarter", "years", "quarters"})
FIGURES = frozenset({"amount", "rate", "duration", "age"})


@dataclass(frozen=True, eq=False)
class Slot:
    """One way to fill one parameter."""

    name: str
    fill: Fill
    is_list: bool
    is_required: bool
    before: Phrases
    after: Phrases
    beside: Phrases
    never: Phrases
    never_then: Phrases
    choices: Phrases
    marks: Phrases | None
    """For a recurring amount that is not plain, its own cues, one of which it needs besides a frequency."""

    @property
    def kind(self) -> str:
        return self.fill.kind


class Profile:
    def __init__(self, spec: ToolSpec) -> None:
        self.spec = spec
        self.name = spec.name
        self.keywords = Phrases(spec.keywords)
        self.words = Phrases(spec.words)
        self.slots = [
            _slot(name, each, fill, _is_list(field.annotation), field.is_required())
            for name, field in spec.arguments.model_fields.items()
            for fill in field.metadata
            if isinstance(fill, Fill)
            for each in _by_frequency(fill)
        ]
        self._vetoes = [
            (name, Phrases(veto.phrases), veto.when)
            for name, field in spec.arguments.model_fields.items()
            for veto in field.metadata
            if isinstance(veto, NotWith)
        ]
        self.kinds = {slot.kind for slot in self.slots}
        cues = [each for slot in self.slots for each in (slot.before, slot.after, slot.beside, slot.choices)]
        self.forms = frozenset().union(*(each.forms for each in (self.keywords, self.words, *cues)))

    def taking(self, *kinds: str) -> list[Slot]:
        return [slot for slot in self.slots if slot.kind in kinds]

    def names(self, kinds: frozenset[str]) -> set[str]:
        return {slot.name for slot in self.taking(*kinds)}

    @property
    def places(self) -> set[str]:
        """The parameters that say where. A tool may know more countries than the reader does, as choices."""
        return self.names(PLACES) | {slot.name for slot in self.slots if slot.name in PLACES}

    def rules_out(self, name: str, value: Any, words: Sequence[Word]) -> bool:
        return any(name == own and found.spans(words) and when(value) for own, found, when in self._vetoes)

    def missing(self, arguments: Mapping[str, Any]) -> list[str]:
        fields = self.spec.arguments.model_fields
        return [name for name, field in fields.items() if field.is_required() and name not in arguments]

    def accepts(self, arguments: Mapping[str, Any]) -> bool:
        """An argument of `None` is the unknown that the question asks for."""
        try:
            self.spec.arguments.model_validate(dict(arguments))
        except ValidationError:
            return False
        return self.spec.accepts is None or self.spec.accepts(arguments)


def _slot(name: str, fill: Fill, declared: Fill, is_list: bool, is_required: bool) -> Slot:
    choices = Phrases(values={cue: value for value, cues in fill.choices.items() for cue in phrases(cues)})
    if fill.kind in ("measure", "condition") and not fill.choices:
        choices = measure_names()
    cues = map(Phrases, (fill.before, fill.after, fill.beside, fill.never, fill.never_then))
    before, after, beside, never, never_then = cues
    marks = Phrases(declared.before, declared.after) if declared.every and not declared.plain else None
    return Slot(name, fill, is_list, is_required, before, after, beside, never, never_then, choices, marks)


def _by_frequency(fill: Fill) -> Iterator[Fill]:
    """A recurring amount has the words of its frequency as its cues, and is never taken without one."""
    if not fill.every:
        yield fill
        return
    beside = phrases(f"{fill.beside}, {fill.before}, {fill.after}")
    for period, (times, adjectives, adverbs) in FREQUENCIES.items():
        if fill.every in FREQUENCIES and fill.every != period:
            continue
        named = [f"{adjective} {noun}" for adjective in phrases(adjectives) for noun in ("", *beside)]
        inner = [f"{cue} {adverb}" for cue in phrases(fill.after) for adverb in phrases(f"{adverbs}, {adjectives}")]
        yield replace(
            fill,
            before=", ".join(named),
            after=", ".join([*named, *inner, adverbs]),
            beside=", ".join(beside),
            plain=False,
            sets=fill.sets if fill.every == period else {**fill.sets, fill.every: times},
        )


def _is_list(annotation: Any) -> bool:
    return get_origin(annotation) is list or any(map(_is_list, get_args(annotation)))
