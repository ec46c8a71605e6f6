"""What is left over when a question is not explained in full, and the calls that a small model may then make."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from finagent.language import vocabulary
from finagent.language.question import Question
from finagent.planning.binding import Fit
from finagent.planning.calls import PlannedCall, as_written, planned
from finagent.planning.claims import choice_claims, may_be_a_word, mention_claims, values_of
from finagent.planning.planner import MAX_CALLS, MAX_WORDS, Planner
from finagent.planning.profiles import FIGURES, INSTRUMENTS, Profile


@dataclass(frozen=True)
class Doubt:
    """How near the nearest tool came."""

    tool: str | None = None
    unexplained: Sequence[range] = ()
    """Runs of the question's words."""
    missing: Sequence[str] = ()
    """Required parameters that nothing filled."""


@dataclass(frozen=True)
class Option:
    """What a small model may call: the `calls` as they stand, or else the tool with some of the `values`."""

    tool: str
    calls: Sequence[PlannedCall]
    values: Mapping[str, Sequence[Any]]
    """By parameter. One that has none is for the model to write, as a search's words are."""


def doubt_about(planner: Planner, question: Question) -> Doubt:
    if len(question.words) > MAX_WORDS:
        return Doubt()
    tools = [tool for tool in planner.tools.values() if "term" not in tool.kinds or question.asks_meaning]
    fits = [fit for tool in tools if (fit := _nearest(planner, question, tool))]
    if asked := [fit for fit in fits if fit.asking or (fit.tool.spec.bare and len(fit.claims) > 1)]:
        fit = min(asked, key=_distance)
        return Doubt(fit.tool.name, _telling(question, fit.unexplained), fit.tool.missing(fit.calls[0]))
    named = {at for mention in question.sure for at in question.positions(mention)}
    unknown = {at for at, word in enumerate(planner.words(question)) if word.form not in planner.known}
    return Doubt(unexplained=_telling(question, unknown - named))


def options_for(planner: Planner, question: Question, ranking: Sequence[str], subjects: Sequence[str]) -> list[Option]:
    """For the ranked tools that explain about as much as any. `subjects` are those of the turns before."""
    found = []
    for tool in (planner.tools[name] for name in ranking if name in planner.tools):
        fit = _nearest(planner, question, tool)
        if option := _option(planner, question, tool, fit, () if question.subjects else subjects):
            found.append((len(fit.unexplained if fit else question.words), option))
    return [option for left, option in found if left <= min(least for least, _ in found) + 1]


def _option(
    planner: Planner, question: Question, tool: Profile, fit: Fit | None, subjects: Sequence[str]
) -> Option | None:
    """None if the question says too little for the tool."""
    values = _values(planner, question, tool)
    if subjects:
        values |= {name: list(subjects) for name in tool.names(INSTRUMENTS)}
    missing = tool.missing(values)
    if any(slot.name in missing and slot.kind != "text" for slot in tool.slots):
        return None
    # One keyword, or a passing mention of a country, does not make a long question a look-up.
    is_near = fit and fit.asking and 2 * len(fit.unexplained) <= len(question.words)
    figures = {value for name in tool.names(FIGURES) for value in values.get(name, ())}
    if not (is_near or len(figures) > 1 or tool.names(INSTRUMENTS | {"currency", "expression"}) & set(values)):
        return None
    named = {at for mention in question.sure for at in question.positions(mention)}
    is_whole = fit and not subjects and len(fit.calls) <= MAX_CALLS and all(map(tool.accepts, fit.calls))
    if fit and is_whole and named.isdisjoint(fit.unexplained):
        return Option(tool.name, [planned(tool, arguments) for arguments in fit.calls], {})
    return Option(tool.name, [], values | dict.fromkeys(missing, ()))


def left_out(planner: Planner, question: Question, calls: Sequence[PlannedCall]) -> list[str]:
    """The words of a question that a model's calls do not account for."""
    unexplained = set(range(len(question.words)))
    given = [value for call in calls for value in call.arguments.values()]
    given = [each for value in given for each in (value if isinstance(value, list) else [value])]
    used: set[int] = set()
    for tool in (planner.tools[call.tool] for call in calls if call.tool in planner.tools):
        if fit := _nearest(planner, question, tool):
            unused = {at for claim in fit.claims if as_written(claim.value) not in given for at in claim.span}
            unexplained &= fit.unexplained | unused
        for mention in question.mentions:
            if any(as_written(value) in given for slot in tool.slots for value, _ in values_of(mention, slot, tool)):
                used.update(question.positions(mention))
    return [question.quote(run) for run in _telling(question, unexplained - used)]


def _nearest(planner: Planner, question: Question, tool: Profile) -> Fit | None:
    if len(question.words) > MAX_WORDS:
        return None
    return min(planner.binder(question, tool).fits(), key=_distance, default=None)


def _distance(fit: Fit) -> tuple[int, ...]:
    return len(fit.unexplained) + 2 * len(fit.tool.missing(fit.calls[0])), -fit.asking, -fit.cued, -fit.likeliness


def _values(planner: Planner, question: Question, tool: Profile) -> dict[str, list[Any]]:
    """What the question could give each parameter. An optional one that needs a cue is given nothing without it."""
    words = planner.words(question)
    claims = choice_claims(words, tool, ())
    uncued = [slot for slot in tool.slots if slot.is_required or (slot.fill.plain and slot.kind in FIGURES)]
    pairs: list[tuple[str, Any]] = []
    for mention in question.mentions:
        forms = [words[at].form for at in question.positions(mention)]
        is_guess = not mention.sure and (question.subjects or "instrument" not in mention.readings)
        if not (is_guess or may_be_a_word(mention, forms, planner.known)):
            claims += mention_claims(mention, question, words, tool)
            pairs += [(slot.name, value) for slot in uncued for value, _ in values_of(mention, slot, tool)]
    pairs += [pair for claim in claims for pair in ((claim.slot.name, claim.value), *claim.also.items())]
    values: dict[str, list[Any]] = {}
    for name, value in pairs:
        if value is not None and as_written(value) not in values.get(name, ()):
            values.setdefault(name, []).append(as_written(value))
    return values


def _telling(question: Question, positions: Iterable[int]) -> list[range]:
    """Runs of adjacent words, less the small words at their ends."""
    runs: list[list[int]] = []
    for at in sorted(positions):
        if runs and runs[-1][-1] == at - 1 and not question.words[at].after_pause:
            runs[-1].append(at)
        else:
            runs.append([at])
    small = vocabulary.LINKS | vocabulary.JOINERS
    inner = ([at for at in run if question.words[at].form not in small] for run in runs)
    return [range(run[0], run[-1] + 1) for run in inner if run]
