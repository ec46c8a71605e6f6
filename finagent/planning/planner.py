"""Chooses the calls that answer a question in full, or says what it could not explain."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from finagent.language import vocabulary
from finagent.language.phrases import Word
from finagent.language.question import Question, measure_names
from finagent.language.reader import read
from finagent.language.words import Speller
from finagent.market import symbols
from finagent.planning.binding import Binder, Fit
from finagent.planning.calls import PlannedCall, planned
from finagent.planning.profiles import FIGURES, INSTRUMENTS, PERIODS, Profile
from finagent.tools.spec import ToolSpec

# Past these a question is for a model, which also bounds the time that planning takes.
MAX_WORDS = 80
MAX_CLAUSES = 12
MAX_CALLS = 8


class Planner:
    def __init__(self, specs: Iterable[ToolSpec]) -> None:
        self.tools = {spec.name: Profile(spec) for spec in specs}
        self._common = vocabulary.SUM_FILLER.forms | vocabulary.COMPARING.forms | vocabulary.COMPARATORS.forms
        self._common |= vocabulary.JOINERS | {"between"}
        own = (tool.forms for tool in self.tools.values())
        self.known = self._common.union(*own, vocabulary.QUALIFIERS, measure_names().forms)
        self._speller = Speller(" ".join(self.known))
        self.words = lru_cache(maxsize=256)(self._mend)
        """A question's words, with slips of the keyboard mended."""

    def plan(self, text: str, previous: Sequence[PlannedCall] = ()) -> list[PlannedCall]:
        """Calls that explain every word, or none. `previous` has the calls of the turn before."""
        if len(text.split()) > MAX_WORDS:
            return []
        question = read(" ".join(text.split()))
        previous = [call for call in previous if call.tool in self.tools]
        calls = self._following(question, previous) if previous and question.follows_up else self._new(question)
        distinct = list({str(call): call for call in calls}.values())
        return distinct if len(distinct) <= MAX_CALLS else []

    def _new(self, question: Question) -> list[PlannedCall]:
        # On its own, "And Microsoft?" would be a quote whatever was asked before.
        if question.fragment is not None:
            calls = self._whole(read(question.fragment), keyword_needed=True) or self._whole(
                question, keyword_needed=True
            )
        else:
            calls = self._whole(question)
        return calls or self._in_parts(question) or self._whole(question, defining=True)

    def _whole(self, question: Question, *, keyword_needed: bool = False, defining: bool = False) -> list[PlannedCall]:
        """The calls of the one tool that best explains all of it. A meaning is given only when no figure can be."""
        if question.asks_verdict or (question.asks_meaning and not defining):
            return []
        best = []
        for tool in self.tools.values():
            if ("term" in tool.kinds) == defining:
                fits = [fit for fit in self._complete(question, tool) if all(map(tool.accepts, fit.calls))]
                asked = [fit for fit in fits if _is_asked(fit, question, keyword_needed)]
                best += [(max(asked, key=_merit), asked)] if asked else []
        if not best:
            return []
        fit, rivals = max(best, key=lambda each: _preference(each[0]))
        return [planned(fit.tool, arguments) for arguments in fit.calls] if _is_sole(fit, rivals) else []

    def _in_parts(self, question: Question) -> list[PlannedCall]:
        """Several requests, each explained in full. One that names no subject shares its neighbour's."""
        clauses = [clause for clause in question.clauses if clause.start < clause.end]
        if not 1 < len(clauses) <= MAX_CLAUSES:
            return []
        calls: list[PlannedCall] = []
        scopes: dict[int, frozenset[str]] = {}
        first = 0
        while first < len(clauses):
            for last in range(len(clauses) - 1 - (first == 0), first - 1, -1):
                part = read(question.text[clauses[first].start : clauses[last].end])
                is_unclear = not part.subjects and self._lists_others(calls)
                if not is_unclear and (found := self._part(part, _shared_subjects(question))):
                    break
            else:
                return []
            # In "revenue and dividends in 2023" the year may be meant for both.
            if scopes.setdefault(clauses[first].sentence, part.scope) != part.scope:
                return []
            calls, first = calls + found, last + 1
        return calls

    def _lists_others(self, calls: Sequence[PlannedCall]) -> bool:
        return any(self.tools[call.tool].spec.lists_others for call in calls)

    def _part(self, part: Question, subjects: Sequence[str]) -> list[PlannedCall]:
        if not part.subjects and subjects and (calls := self._about(subjects, part, keyword_needed=True)):
            return calls
        return [] if part.has_pronoun and subjects else self._whole(part, keyword_needed=True)

    def _about(self, subjects: Sequence[str], question: Question, *, keyword_needed: bool) -> list[PlannedCall]:
        if question.asks_meaning:
            return []
        calls = self._whole(read(f"{' and '.join(subjects)}, {question.text}"), keyword_needed=keyword_needed)
        return calls if calls and self.tools[calls[0].tool].kinds & INSTRUMENTS else []

    def _following(self, question: Question, previous: Sequence[PlannedCall]) -> list[PlannedCall]:
        rest = question if question.fragment is None else read(question.fragment)
        # A name alone is a follow-up with a question mark, and a quote without one.
        is_opened = question.fragment is not None or question.text.endswith("?")
        alone = self._whole(rest, keyword_needed=is_opened)
        earlier = self.tools[previous[0].tool]
        if alone and not (question.fragment is not None and alone[0].tool == earlier.name):
            # "And is the market open?" may be about the place, and "it" about the instrument, of the turn before.
            tool = self.tools[alone[0].tool]
            subjects = tool.places | tool.names(INSTRUMENTS)
            lacks_subject = subjects and not subjects & set(alone[0].arguments)
            had_place = earlier.places & set(previous[0].arguments)
            if not (lacks_subject and (had_place or (rest.has_pronoun and tool.kinds & INSTRUMENTS))):
                # After a company's price, "any news?" is about that company and not the whole market.
                about = [] if tool.kinds & INSTRUMENTS else self._same_subject(rest, previous)
                return about or alone
        # "And on 5 March?" is likely in the year of the earlier date.
        if rest.has_yearless_date and earlier.names(PERIODS) & set(previous[0].arguments):
            return []
        amended = self._amended(rest, previous[0], is_opened) if len(previous) == 1 else []
        calls = amended or self._same_subject(rest, previous)
        return calls or ([] if alone or rest.has_pronoun else self._new(question))

    def _amended(self, fragment: Question, previous: PlannedCall, is_opened: bool) -> list[PlannedCall]:
        """The previous call with what the fragment changes: "and Microsoft?", "in euros?", "at 6%?"."""
        tool = self.tools[previous.tool]
        fits = (
            []
            if fragment.asks_meaning
            else [fit for fit in self._complete(fragment, tool, continued=True) if fit.claims]
        )
        if not fits or not _is_sole(fit := max(fits, key=_merit), fits, in_order=False):
            return []
        changed = {claim.slot.kind for claim in fit.claims}
        if (changed & INSTRUMENTS and not is_opened) or not _replaces_plainly(fit, previous):
            return []
        dropped = tool.names(PERIODS) if changed & PERIODS or fragment.is_about_now else set()
        kept = {name: value for name, value in previous.arguments.items() if name not in dropped}
        calls = [kept | arguments for arguments in fit.calls]
        return [planned(tool, arguments) for arguments in calls] if all(map(tool.accepts, calls)) else []

    def _same_subject(self, question: Question, previous: Sequence[PlannedCall]) -> list[PlannedCall]:
        """Another question about the previous instruments: "and its 52-week high?"."""
        subjects = list(dict.fromkeys(name for call in previous for name in _subjects(self.tools[call.tool], call)))
        earlier, arguments = self.tools[previous[0].tool], previous[0].arguments
        if not subjects or question.subjects or (len(subjects) > 1 and question.has_singular_pronoun):
            return []
        if question.has_pronoun and self._lists_others(previous):
            return []
        if any(arguments.get(slot.name) not in (None, "USD") for slot in earlier.taking("currency")):
            return []
        # After a price, "what about five years?" is about prices. After a balance sheet it is not.
        is_price = earlier.spec.bare and len(previous) == 1 and not earlier.kinds & FIGURES
        calls = self._about(subjects, question, keyword_needed=not (is_price and question.mentions))
        period = {name: arguments[name] for name in earlier.names(PERIODS) if arguments.get(name)}
        if (
            not (calls and period)
            or question.is_about_now
            or self.tools[calls[0].tool].names(PERIODS) & set(calls[0].arguments)
        ):
            return calls
        if set(period) <= self.tools[calls[0].tool].names(PERIODS):
            return [PlannedCall(call.tool, call.arguments | period) for call in calls]
        # After "revenue in 2020", "and its dividend?" may be that year's, which the tool cannot give.
        return [] if {"end", "fiscal_year"} & set(period) else calls

    def _complete(self, question: Question, tool: Profile, *, continued: bool = False) -> list[Fit]:
        words = self.words(question)
        named = {at for mention in question.mentions for at in question.positions(mention)}
        others = {word.form for at, word in enumerate(words) if at not in named} - self._common
        if not (others <= tool.forms or "text" in tool.kinds):
            return []
        return [fit for fit in self.binder(question, tool).fits(continued=continued) if not fit.unexplained]

    def binder(self, question: Question, tool: Profile) -> Binder:
        return Binder(question, self.words(question), tool, self.known)

    def _mend(self, question: Question) -> list[Word]:
        return [word._replace(form=self._speller.certain(word.form)) for word in question.words]


def _is_asked(fit: Fit, question: Question, keyword_needed: bool) -> bool:
    if "term" in fit.tool.kinds:
        return bool(fit.keywords) or question.asks_what
    if fit.asking:
        return True
    mentions = [claim.mention for claim in fit.claims if claim.mention]
    is_clear = bool(mentions) and all(mention.sure or mention.text.isupper() for mention in mentions)
    # "$200 in Apple" is a sum invested, and "Apple $200" a price.
    kinds = [claim.slot.kind for claim in fit.claims]
    is_price = any(first in INSTRUMENTS and second == "amount" for first, second in pairwise(kinds))
    return fit.tool.spec.bare and is_clear and not (keyword_needed or is_price)


def _merit(fit: Fit) -> tuple[int, ...]:
    """Among the readings by one tool."""
    return fit.asking, fit.cued, fit.likeliness


def _preference(fit: Fit) -> tuple[int, ...]:
    """Among tools, each of which explains every word.

    A tool's own keyword outranks the table of measures, unless it only names a line of the books for some year: the
    table gives that line, and the tool a whole statement.
    """
    kinds = {claim.slot.kind for claim in fit.claims}
    is_one_line = "measure" not in kinds and bool(kinds & {"fiscal_year", "years", "quarters"})
    return fit.asking, -len(fit.calls), 0 if is_one_line else len(fit.keywords), fit.likeliness, fit.tool.spec.priority


def _is_sole(best: Fit, fits: Iterable[Fit], *, in_order: bool = True) -> bool:
    """Whether no other reading is as good. Two currencies with no cue are read in order, as in "euro dollar"."""

    def values(fit: Fit) -> list[tuple[str, Any]]:
        return [
            ("" if in_order and each.slot.kind == "currency" else each.slot.name, each.value) for each in fit.claims
        ]

    return all(_merit(fit) < _merit(best) or fit.calls == best.calls or values(fit) == values(best) for fit in fits)


def _replaces_plainly(fit: Fit, previous: PlannedCall) -> bool:
    """Whether what a fragment gives can only be meant to take the place of one earlier argument."""
    tool = fit.tool
    for claim in fit.claims:
        slot, mention, earlier = claim.slot, claim.mention, previous.arguments.get(claim.slot.name)
        # "And Microsoft?" after a comparison may add to the list or replace it.
        if slot.is_list and slot.kind != "measure" and (len(earlier or ()) > 1 or slot.kind not in INSTRUMENTS):
            return False
        alike = tool.names(frozenset({slot.kind})) - {slot.name}
        if mention and not claim.cue and alike & set(previous.arguments):
            return False
        # "And 15?" may be years or a rate, "and 2020?" a year, and "and £500?" may not be the listing's currency.
        if mention and slot.kind == "amount":
            is_unitless = mention.kind == "date" or (
                mention.kind == "number" and "rate" in tool.kinds and not claim.cue
            )
            if is_unitless or (mention.currency and tool.kinds & INSTRUMENTS):
                return False
        # After one quarter, "and 2023?" may be that year or its same quarter.
        quarter = tool.names(frozenset({"quarter"}))
        if slot.kind == "fiscal_year" and quarter & set(previous.arguments) - set(claim.also):
            return False
        # The amount was in the old listing's currency.
        if slot.kind in INSTRUMENTS and tool.names(frozenset({"amount"})) & set(previous.arguments):
            found = [symbols.find(name) for name in (*_subjects(tool, previous), claim.value)]
            if not all(found) or len({listing.currency for listings in found for listing in listings}) > 1:
                return False
    return True


def _subjects(tool: Profile, call: PlannedCall) -> list[str]:
    values = [value for name, value in call.arguments.items() if name in tool.names(INSTRUMENTS) and value]
    return [str(each) for value in values for each in (value if isinstance(value, list) else [value])]


def _shared_subjects(question: Question) -> list[str]:
    """The subjects of a part that names none: all the question's, if they stand together, or else none."""
    subjects = question.subjects
    if not subjects:
        return []
    first, last = question.positions(subjects[0]), question.positions(subjects[-1])
    named = {at for subject in subjects for at in question.positions(subject)}
    between = {question.words[at].form for at in range(first.stop, last.start) if at not in named}
    return list(question.instruments) if between <= vocabulary.JOINERS or len(question.instruments) == 1 else []
