"""Turns a question into the few sets of calls that could answer it, for the model to choose among."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import combinations, pairwise, product
from typing import Any

from babel.numbers import get_territory_currencies

from finagent.agent.catalogue import Catalogue
from finagent.agent.direct import DirectCall, Planner
from finagent.agent.direct.options import INSTRUMENTS
from finagent.agent.direct.planner import PERIODS
from finagent.agent.direct.profiles import Profile, Question
from finagent.agent.guide import calculators, formulas, sums
from finagent.agent.guide.filling import everything, fill
from finagent.agent.guide.lines import PRICE_TOOL
from finagent.agent.guide.restating import restated, without_asides
from finagent.agent.guide.wording import Wording, covered, instruments, positions, text_of
from finagent.language.reader import read

# A plan's score is the selector's, from 0 to 1, with these added. They were set on benchmarks/questions/*_tuning.jsonl.
UNUSED_MENTION = -0.35
MISSED_WORD = -0.2
OWN_WORD = 0.05
FOLLOWS = 0.25
LOWEST = 0.2
LOWEST_PART = 0.6
CLOSE = 0.1
NEAR = 0.3

MOST_PLANS = 3
MOST_CALLS = 8
MOST_JOINTS = 5
TERSE = 5
STORY = 12

_JOINT = re.compile(
    r"[?!;:.]\s+(?:and |also )?|,\s+(?!\W?\d)(?:and |then |plus |also )*|"
    r"\s+(?:and|also|plus|then|as well as|(?:along|together) with|[&+])\s+",
    re.I,
)
_FIRM = r"(?:company|firm|bank|giant|chain|retailer|airline|coin)\b"
_DESCRIBED = re.compile(
    rf"\b(?:maker|(?:{_FIRM}|one|people) (?:that|which|who|behind|with)|owner of|parent)\b|"
    rf"\b[Tt]he (?-i:[A-Za-z]?[A-Z])\w+(?: \w+){{0,2}} {_FIRM}|['’]s {_FIRM}",
    re.I,
)
_ADDING = re.compile(r"\b(?:than|add|throw in|include|compares?|compared|against|vs|versus)\b", re.I)
_AGAIN = re.compile(r"\b(?:how|what|which|again|now)\b", re.I)
_STEERING = frozenset({"make", "made", "what", "if", "compare", "change", "vs", "versus", "against"})
_REVERSED = re.compile(r"\b(?:other way|reverse\w*|vice versa|inverse|opposite|flip\w*)\b", re.I)


@dataclass(frozen=True)
class Plan:
    """An argument that is None is for the model to write."""

    calls: list[DirectCall]
    score: float = 1
    loose_ends: float = 0
    """How many mentions and requests of the question no call accounts for."""
    left_out: list[str] = field(default_factory=list)
    """The mentions among those that would have changed the result."""
    unknown: list[str] = field(default_factory=list)
    """What the question seems to ask for, when it is not what these tools give."""
    also: list[DirectCall] = field(default_factory=list)
    """Look-ups that may serve as well, to be made afterwards."""
    note: str = ""
    """What the calculator's bare result is."""

    @property
    def is_fitting(self) -> bool:
        """Whether its answer would need no warning."""
        return not (self.left_out or self.unknown)


@dataclass(frozen=True)
class Setting:
    """What a question takes from the conversation, or a part from the rest of the question."""

    subjects: Sequence[str] = ()
    before: Sequence[DirectCall] = ()


class Plans:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._planner = Planner(list(catalogue.tools.values()))
        self.wording = Wording(list(catalogue.tools.values()))

    def of(self, text: str, setting: Setting) -> list[Plan]:
        """The likeliest first. There are none when no likely tool can be filled from the question."""
        plans = self._of(text, setting)
        if (plans and plans[0].is_fitting) or (gist := without_asides(text)) == text:
            return plans
        # A word of the story around a question may have asked for the wrong tool.
        plainer = self._of(gist, setting)
        return plainer if plainer and plainer[0].is_fitting else plans

    def _of(self, text: str, setting: Setting) -> list[Plan]:
        text = restated(self._catalogue.respelt(text))
        if exact := self._planner.plan(text, (), setting.before[0] if len(setting.before) == 1 else None):
            return [Plan([exact])]
        question = self.wording.read(text)
        whole = self._ranked(question, setting)
        is_whole = whole and not whole[0].loose_ends
        # The calculator of returns says more than a formula, where it fits.
        if not (is_whole and whole[0].calls[0].tool == calculators.RETURN) and (sum_ := formulas.worked(text)):
            return [Plan([sum_.call], note=sum_.note)] if self._is_valid(sum_.call) else whole
        if not is_whole and (flows := calculators.yield_of_flows(text)) and self._is_valid(flows):
            return [Plan([flows])]
        if is_whole or sums.is_holding(text):
            return whole
        parts = self._in_parts(question, setting)
        # Any clause of a story with figures would fill some calculator, so each must have used all of its own.
        parts = [plan for plan in parts if not (plan.left_out and any(map(self._is_calculation, plan.calls)))]
        return parts if parts and (not whole or parts[0].loose_ends < whole[0].loose_ends) else whole

    def calculator(self, text: str) -> DirectCall | None:
        """The one call of a calculator that uses every figure of the question."""
        plans = self._ranked(self.wording.read(restated(text)), Setting())
        fitting = (plan.calls for plan in plans if len(plan.calls) == 1 and not plan.left_out)
        return next((calls[0] for calls in fitting if self._is_calculation(calls[0])), None)

    def _is_calculation(self, call: DirectCall) -> bool:
        return self.wording.profiles[call.tool].is_calculation

    def _in_parts(self, question: Question, setting: Setting) -> list[Plan]:
        """The plans of the split into clauses that leaves the least unexplained."""
        text, sure = question.text, [each for each in question.mentions if each.sure]
        joints = [j for j in _JOINT.finditer(text) if not any(m.start <= j.start() < m.end for m in sure)][:MOST_JOINTS]

        @cache
        def ranked(start: int, end: int) -> list[Plan]:
            # A clause that names no instrument is about those of the nearest clause before it.
            earlier = (read(text[at:start]).instruments for at in (*(joint.end() for joint in joints[::-1]), 0))
            subjects = next(filter(None, earlier), ()) or setting.subjects or instruments(question)
            part = self.wording.read(text[start:end])
            plans = self._ranked(part, replace(setting, subjects=subjects))
            is_request = self.wording.asking(part) or any(mention.sure for mention in part.mentions)
            return plans if plans and plans[0].score >= LOWEST_PART and not plans[0].unknown and is_request else []

        splits = [
            [ranked(a.end() if a else 0, b.start() if b else len(text)) for a, b in pairwise([None, *chosen, None])]
            for count in range(1, len(joints) + 1)
            for chosen in combinations(joints, count)
        ]

        def merit(parts: list[list[Plan]]) -> tuple[float, int, float]:
            plan = _joined([plans[0] for plans in parts])
            return -plan.loose_ends, -len(plan.calls), plan.score

        best = max(filter(all, splits), key=merit, default=None)
        return sorted(map(_joined, product(*best)), key=lambda plan: -plan.score)[:MOST_PLANS] if best else []

    def _ranked(self, question: Question, setting: Setting) -> list[Plan]:
        asking = self.wording.asking(question)
        scores = self._catalogue.scores(question.text)
        if is_holding := sums.is_holding(question.text, setting.subjects):
            # The words of "what are my 20 shares worth, and my profit?" are about the sum. The look-up is the price.
            asking = {at for at in asking if question.words[at].stem not in sums.WORDS | sums.OPERATORS}
            scores = {name: score * bool(asking) for name, score in scores.items()} | sums.look_ups(question.text)
        if named := instruments(question):
            # Between two instruments, "minus" is a sum on their prices.
            asking = {at for at in asking if len(named) < 2 or question.words[at].stem not in sums.OPERATORS}
            scores[PRICE_TOOL] = max(scores.get(PRICE_TOOL, 0), 2 * LOWEST)
        if setting.before:
            asking = {at for at in asking if question.words[at].stem not in _STEERING}
        for name in {call.tool for call in setting.before if not is_holding}:
            # A fragment with no request of its own repeats the last one.
            scores[name] = max(scores.get(name, 0), LOWEST_PART) + FOLLOWS if asking else 1 + 2 * FOLLOWS
        tools = [tool for name, tool in self.wording.profiles.items() if scores.get(name)]
        fitting = [plan for tool in tools if (plan := self._plan(question, tool, setting, asking, scores[tool.name]))]
        plans = sorted((plan for plan in fitting if plan.score >= LOWEST), key=lambda plan: -plan.score)
        if plans and plans[0].left_out and self._is_calculation(plans[0].calls[0]):
            # The calculator that has a place for every figure is the one meant, whichever words were used.
            plans = [plan for plan in fitting if not plan.left_out and self._is_calculation(plan.calls[0])] or plans
            plans.sort(key=lambda plan: -plan.score)
        if plans and plans[0].left_out and setting.subjects:
            # The last tool is not repeated for a fragment that only another can take: "and over five years?"
            plans = [plan for plan in plans if not plan.loose_ends and plan.score >= LOWEST_PART] or plans
        close = [plan for plan in plans[:MOST_PLANS] if plan.score >= plans[0].score - CLOSE]
        # A calculator may have been swapped for an expression, which has no score and no neighbours.
        fitting = [plan for plan in fitting if plan.calls[0].tool in scores]
        if not close or close[0] not in fitting or not (named or (setting.subjects and asking)) or is_holding:
            return close
        # A keyword can mislead: "earn for each share" is no income statement. So unless the best tool accounts for
        # every word, those that are near it in meaning are worth a look too, and their cards follow.
        best = self.wording.profiles[close[0].calls[0].tool]
        least = scores[best.name] - (NEAR if self.wording.is_loose(question, best) or not asking else 0)
        near = [plan for plan in fitting if not plan.left_out and len(plan.calls) <= max(len(named), 1)]
        near = [plan for plan in near if plan.calls[0] not in setting.before]
        fuller = [plan for plan in near if plan.loose_ends < close[0].loose_ends]
        near = [plan for plan in near if plan in fuller or scores[plan.calls[0].tool] >= least]
        near = sorted(near, key=lambda plan: -scores[plan.calls[0].tool])[:MOST_PLANS]
        if not close[0].left_out and any(plan in near and not plan.unknown for plan in fuller):
            close = [replace(plan, unknown=[]) for plan in close]
        return [replace(plan, also=[c for each in near for c in each.calls if c not in plan.calls]) for plan in close]

    def _plan(self, question: Question, tool: Profile, setting: Setting, asking: set[int], score: float) -> Plan | None:
        before = next((call.arguments for call in setting.before if call.tool == tool.name), {})
        later = sums.taken_later(question.mentions, question.text, tool)
        filling = fill(question, tool, self.wording.known, later, before)
        own = positions(tool.keywords, question) & asking
        is_first = score >= 1
        figures = [each.kind for each in question.mentions if each.sure]
        is_arithmetic = len(figures) in (2, 3) and set(figures) <= {"amount", "number", "rate"}
        if tool.plain("expression") and score >= LOWEST_PART and is_arithmetic:
            return Plan([DirectCall(tool.name, dict.fromkeys(tool.plain("expression")))], 2 * LOWEST)
        calls = [each for given in filling.calls for each in self._completed(given, question, tool, setting, is_first)]
        if not (own or before):
            # Nothing says which statement has the figure.
            calls = [everything(tool) | call for call in calls]
        reverses = before and _REVERSED.search(question.text) and len(pair := tool.plain("currency")) == 2
        if reverses:
            calls = [call | dict(zip(pair, (before[name] for name in pair[::-1]), strict=True)) for call in calls]
        made = [calculators.adjusted(DirectCall(tool.name, call), question.text) for call in calls[:MOST_CALLS]]
        if not made or not all(map(self._is_valid, made)):
            return None
        # Any two numbers would fill most calculators.
        is_full = len(filling.used) == len(figures) > 2 and score >= 1 - NEAR
        if not (own or is_first or before or is_full) and (tool.is_calculation or not filling.used):
            return None
        # "Thanks!" asks for nothing, though some tool ranks first for it.
        is_idle = not (own or filling.used or later or reverses) and calls in ([{}], [before])
        if is_idle and len(question.words) < TERSE and not _AGAIN.search(question.text):
            return None
        unused = [
            mention
            for mention in question.mentions
            if mention.sure
            and mention not in (*filling.used, *later)
            and "trailing" not in mention.text
            and all(mention.value != each.value for each in filling.used if each.kind == mention.kind)
            and not all(question.words[at].stem in tool.stems for at in question.positions(mention))
        ]
        left_out = [mention.text for mention in unused if mention.kind not in ("place", "currency", "venue")]
        # A sum that has no place for two of the figures is some other sum.
        if tool.is_calculation and len(left_out) > 1:
            return None
        mentions, missed = len(left_out) + 0.3 * (len(unused) - len(left_out)), len(asking - covered(question, tool))
        mentions += sum("instrument" in mention.readings for mention in unused)
        is_clear = later or reverses or tool.is_calculation or len(filling.used) > (0 if before else len(calls))
        runs = [] if is_clear else self.wording.foreign(question, tool)
        # A foreign word before the only keyword changes what it means: "ESG rating", "inflation rate".
        unknown = [range(run[0], run.stop + 1) for run in runs if own == {run.stop}]
        # The longer the question and the more keywords it has, the likelier that such words are only chat.
        unknown = unknown or (runs if len(question.words) <= (STORY, TERSE, 0)[min(len(own), 2)] else [])
        return Plan(
            made,
            score
            + OWN_WORD * min(len(own), 2)
            + MISSED_WORD * min(missed * (1 if own else 0.5 if is_first else 2), 3)
            + UNUSED_MENTION * mentions,
            mentions + missed,
            left_out,
            [text_of(run, question) for run in unknown],
        )

    def _is_valid(self, call: DirectCall) -> bool:
        tool = self.wording.profiles.get(call.tool)
        arguments = {name: "x" if value is None else value for name, value in call.arguments.items()}
        return bool(tool and tool.accepts(arguments) and calculators.is_complete(call))

    def _completed(
        self, given: dict[str, Any], question: Question, tool: Profile, setting: Setting, is_first: bool
    ) -> Iterator[dict[str, Any]]:
        """The arguments with the period and the instruments that the question leaves out, in one call or several."""
        name = next((name for name, each in tool.fills.items() if each.kind in INSTRUMENTS), None)
        named = instruments(question)
        if setting.before and not set(PERIODS) & set(given):
            given = given | {k: v for k, v in setting.before[0].arguments.items() if k in PERIODS and k in tool.fills}
        if len(free := [each for each in tool.plain("currency") if each not in given]) == 1 and name is None:
            yield given | dict(zip(free, _local_currency(question, given), strict=False))
        elif name is None:
            yield given
        elif named and setting.before and _ADDING.search(question.text):
            both = list(dict.fromkeys([*setting.subjects, *named]))
            yield from (given | {name: each} for each in ([both] if name in tool.lists else both))
        elif named or (name in given and not (setting.subjects or _DESCRIBED.search(question.text))):
            yield given
        elif setting.subjects:
            subjects = [each for each in setting.subjects if _takes(tool.fills[name].kind, each)]
            yield from (given | {name: each} for each in ([subjects] if name in tool.lists else subjects))
        elif _DESCRIBED.search(question.text):
            yield from [] if name in tool.lists else [given | {name: None}]
        elif is_first and len(names := self._unlisted(question, tool)) == 1:
            yield given | {name: names if name in tool.lists else names[0]}

    def _unlisted(self, question: Question, tool: Profile) -> list[str]:
        """What may be a name that the directory lacks."""
        typed = [each for each in question.mentions if "name" in each.readings and each.start]
        if names := [each.readings["name"] for each in typed if each.text.lower() not in self.wording.known]:
            return names
        is_terse = len(question.words) <= TERSE and positions(tool.keywords, question)
        return [text_of(run, question) for run in self.wording.foreign(question, tool)] if is_terse else []


def _local_currency(question: Question, given: dict[str, Any]) -> list[str]:
    """The money of the place that a sum is going to, as in "I'm taking 600 pounds to Thailand"."""
    countries = [each.readings["country"] for each in question.mentions if each.sure and "country" in each.readings]
    codes = {code for country in countries for code in get_territory_currencies(country)[:1]} - set(given.values())
    return list(codes) if len(codes) == 1 and "amount" in given else []


def _takes(kind: str, subject: str) -> bool:
    found = [each for each in read(subject).sure if each.text == subject]
    return kind in (found[0].readings if found else INSTRUMENTS - {"coin"})


def _joined(plans: Sequence[Plan]) -> Plan:
    calls = [call for plan in plans for call in plan.calls]
    return Plan(
        [call for at, call in enumerate(calls) if call not in calls[:at]][:MOST_CALLS],
        sum(plan.score for plan in plans) / len(plans),
        sum(plan.loose_ends for plan in plans),
        [text for plan in plans for text in plan.left_out],
        also=[call for plan in plans for call in plan.also if call not in calls],
    )
