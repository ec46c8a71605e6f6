"""The ways in which a stretch of a question could fill a parameter."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import pairwise
from typing import Any

from dateutil.relativedelta import relativedelta

from finagent.language import vocabulary
from finagent.language.mentions import Mention, Period
from finagent.language.phrases import Word
from finagent.language.question import Question
from finagent.market import spans
from finagent.planning.neighbours import after, allowed_beside, before, linked, touching
from finagent.planning.profiles import FIGURES, INSTRUMENTS, PERIODS, Profile, Slot

_READINGS = {"start": ("window", "date"), "quantity": ("quantity", "number")}
_READINGS_AHEAD = {"start": ("ahead", "date", "future"), "days": ("days_ahead",)}


@dataclass(frozen=True)
class Claim:
    slot: Slot
    value: Any
    span: range
    """The words that give the value."""
    mention: Mention | None = None
    cue: range = range(0)
    also: Mapping[str, Any] = field(default_factory=dict)
    """Other arguments that the same words give."""
    excused: frozenset[int] = frozenset()
    """The words next to a figure that its parameter allows there."""
    touching: frozenset[int] = frozenset()
    """The words next to a figure that might qualify it. The claim stands only if another claim takes them."""


def mention_claims(mention: Mention, question: Question, words: Sequence[Word], tool: Profile) -> Iterator[Claim]:
    span = question.positions(mention)
    fitting = [(slot, *given) for slot in tool.slots for given in values_of(mention, slot, tool)]
    cues = {slot: before(slot.before, span, words) + after(slot.after, span, words) for slot, *_ in fitting}
    for slot, value, also in fitting:
        if before(slot.never, span, words) or after(slot.never_then, span, words):
            continue
        claim = Claim(slot, value, span, mention, also={**slot.fill.sets, **also})
        found = [replace(claim, cue=cue) for cue in cues[slot]]
        if slot.fill.plain and _needs_no_cue(claim, mention, words, tool):
            # Another parameter's cue cannot be passed over.
            rivals = (
                cue for other in cues if other.name != slot.name and other.kind == slot.kind for cue in cues[other]
            )
            found.append(replace(claim, touching=frozenset(at for cue in rivals for at in cue)))
        yield from filter(None, (_guarded(each, words) for each in found)) if slot.kind in FIGURES else found


def _needs_no_cue(claim: Claim, mention: Mention, words: Sequence[Word], tool: Profile) -> bool:
    kind, span = claim.slot.kind, claim.span
    previous = words[span.start - 1].form if span.start else ""
    if kind == "quantity":
        return "quantity" in mention.readings or bool(after(vocabulary.UNITS, span, words))
    if kind == "start" and mention.kind == "duration" and not (tool.taking("window") or claim.slot.fill.ahead):
        # A "15 year" mortgage rate is not one of the last 15 years.
        return previous in vocabulary.LEADS["duration"]
    return not (kind in PERIODS and previous in vocabulary.BOUNDS)


def _guarded(claim: Claim, words: Sequence[Word]) -> Claim | None:
    slot, span = claim.slot, claim.span
    excused = allowed_beside(slot, span, claim.cue, words)
    if slot.marks and not any(excused.issuperset(mark) for mark in slot.marks.spans(words)):
        return None
    return replace(
        claim, excused=excused, touching=(claim.touching | touching(slot.kind, span, excused, words)) - excused
    )


def values_of(mention: Mention, slot: Slot, tool: Profile) -> Iterator[tuple[Any, dict[str, Any]]]:
    """The value that a mention gives a parameter, if any, with the other arguments that must go with it."""
    kind, readings = slot.kind, mention.readings
    for reading in (_READINGS_AHEAD if slot.fill.ahead else _READINGS).get(kind, (kind,)):
        if reading not in readings:
            continue
        value = readings[reading]
        if slot.fill.when and not slot.fill.when(value):
            return
        if kind == "window":
            yield from [(value.window, {})] if value.window else []
        elif kind == "start":
            yield from _dates(_coming(value) if slot.fill.ahead else value, slot, tool)
        elif kind == "day":
            period = readings.get("date") or readings["future"]
            yield (_coming(period) if slot.fill.ahead else period).start, {}
        elif kind == "first_year":
            first, last = value
            yield first, {each.name: last for each in tool.taking("fiscal_year") if last}
        elif kind == "fiscal_year" and mention.quarter:
            yield from ((value, {**each.fill.sets, each.name: mention.quarter}) for each in tool.taking("quarter"))
        elif mention.currency and kind in ("amount", "coin", "currency") and (currencies := tool.taking("currency")):
            # The currency of an amount is the one to convert from, and the second of a pair the one to convert to.
            yield value, {currencies[0 if kind == "amount" else -1].name: mention.currency}
        elif not (mention.currency and kind in ("coin", "currency")):
            yield value, {}
        return


def _dates(period: Period, slot: Slot, tool: Profile) -> Iterator[tuple[date, dict[str, Any]]]:
    first = spans.today().replace(month=1, day=1) if period.window == "YTD" else period.start
    if first is None or (period.window and tool.taking("window")):
        return
    if period.end is None or (slot.fill.opens and not period.ranged):
        yield first, {}
    else:
        yield from ((first, {end.name: period.end}) for end in tool.taking("end"))


def _coming(period: Period) -> Period:
    """Looking ahead, "in January" is the next one."""
    if period.yearless and period.start and period.end and period.end < spans.today():
        return Period(period.start + relativedelta(years=1), period.end + relativedelta(years=1))
    return period


def compound_claims(question: Question, words: Sequence[Word], tool: Profile) -> list[Claim]:
    """Those that are made of several mentions or words, and so can be read in one way only."""
    finders = {"weight": _weights, "condition": _conditions, "text": _text}
    return [claim for slot in tool.taking(*finders) for claim in finders[slot.kind](slot, question, words)]


def _weights(slot: Slot, question: Question, words: Sequence[Word]) -> Iterator[Claim]:
    """ "60% VTI" or "VTI 60%". In place of an instrument may stand one of the slot's choices, such as "bonds"."""
    mentions = [each for each in question.mentions if each.sure or each.text.isupper()]
    rates = {question.positions(each): f"{each.value:g}" for each in mentions if each.kind == "rate"}
    # BND is a currency's code first, but beside a percentage it is the fund.
    names = {question.positions(x): x.readings["instrument"] for x in mentions if "instrument" in x.readings}
    names |= dict(slot.choices.longest(words, {at for span in names for at in span}))
    parts = sorted([*rates, *names], key=lambda span: span.start)
    for first, second in zip(parts[::2], parts[1::2], strict=False):
        rate, name = (first, second) if first in rates else (second, first)
        if rate in rates and name in names and linked(first.stop, second.start, ("in", "of", "at"), words):
            yield Claim(slot, f"{names[name]} {rates[rate]}", range(first.start, second.stop), also=slot.fill.sets)


def _conditions(slot: Slot, question: Question, words: Sequence[Word]) -> Iterator[Claim]:
    """ "P/E under 10" or "P/E between 10 and 15"."""
    figures = {question.positions(each).start: each for each in question.sure if each.currency in (None, "USD")}
    fields = slot.choices.longest(words)
    for start, bounds in _comparisons(question, words, figures):
        values = [figure.readings.get("rate", figure.readings.get("amount")) for _, figure in bounds]
        if None in values or (slot.fill.when and not all(slot.fill.when(figure) for _, figure in bounds)):
            continue
        for span, name in fields:
            if linked(span.stop, start, ("of", "is"), words):
                tests = [f"{name} {sign} {value:.15g}" for (sign, _), value in zip(bounds, values, strict=True)]
                # Each bound is a claim, on the words up to the end of its figure.
                stops = [span.start, *(question.positions(figure).stop for _, figure in bounds)]
                for test, (first, stop) in zip(tests, pairwise(stops), strict=True):
                    yield Claim(slot, test, range(first, stop), also=slot.fill.sets)


def _comparisons(
    question: Question, words: Sequence[Word], figures: Mapping[int, Mention]
) -> Iterator[tuple[int, list[tuple[str, Mention]]]]:
    """Where each starts, and its signs with their figures. `figures` are by their first word."""
    for comparator, sign in vocabulary.COMPARATORS.longest(words):
        if comparator.stop in figures:
            yield comparator.start, [(sign, figures[comparator.stop])]
    for at, low in figures.items():
        stop = question.positions(low).stop
        high = figures.get(stop + 1)
        if at and high and (words[at - 1].form, words[stop].form) == ("between", "and") and low.scale == high.scale:
            yield at - 1, [(">=", low), ("<=", high)]


def _text(slot: Slot, question: Question, words: Sequence[Word]) -> Iterator[Claim]:
    """From a cue to the end of its clause, or to a mention that another parameter may want."""
    kinds = {"instrument", "form", "window", "date", "vague", "unclear", *PERIODS}
    wanted = [each for each in question.sure if kinds & set(each.readings)]
    for cue, _ in slot.before.longest(words):
        ends = [clause.end for clause in question.clauses] + [each.start for each in wanted]
        end = min((end for end in ends if end >= words[cue[-1]].end), default=0)
        stop = sum(word.end <= end for word in words)
        while stop > cue.stop and words[stop - 1].form in vocabulary.FILLER.forms:
            stop -= 1
        if stop > cue.stop:
            span = range(cue.stop, stop)
            yield Claim(slot, question.quote(span), span, cue=cue, also=slot.fill.sets)
            return


def choice_claims(words: Sequence[Word], tool: Profile, taken: Collection[int]) -> list[Claim]:
    """The longest cues first, so that "annual report" is not also "annual"."""
    found = [
        Claim(slot, value, span, also=slot.fill.sets)
        for slot in tool.taking("choice", "term", "measure")
        for span, value in slot.choices.longest(words, taken)
    ]
    return [claim for claim in found if not any(set(claim.span) < set(other.span) for other in found)]


def may_be_a_word(mention: Mention, forms: Sequence[str], known: Collection[str]) -> bool:
    """In "price target" and "a momentum strategy", the last word names no company."""
    if mention.sure or not INSTRUMENTS & set(mention.readings):
        return False
    if mention.text.isupper() and "listing" in mention.readings:
        return False
    return mention.is_everyday_word or all(form in known for form in forms)
