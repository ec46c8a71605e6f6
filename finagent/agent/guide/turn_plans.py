"""The calls of a whole turn: the first ones, and those that take their arguments from the first results."""

import re
from collections.abc import Iterable
from typing import Any

from finagent.agent.catalogue import Catalogue
from finagent.agent.direct import DirectCall
from finagent.agent.guide import evidence, ratios, sums
from finagent.agent.guide.intents import Intent, intent_of, is_appraisal, is_talk
from finagent.agent.guide.planning import MOST_CALLS, Plan, Plans, Setting
from finagent.agent.subject import Subject
from finagent.agent.turns import Turn
from finagent.language.reader import read

# "Its largest holding" stands for the first row of a list that must be fetched first.
_POINTER = re.compile(
    r"(?:\b(?:top|biggest|largest|main|closest|best|worst|first|no\.? ?1|number one|heaviest) (?:\w+ )?"
    r"(?:gainer|loser|faller|riser|holding|position|competitor|rival|peer|performer)|most (?:active|traded) stock)\b",
    re.I,
)
_WHY = re.compile(r"\bwhy\b", re.I)
_FIRST = re.compile(r"\bthe (?:(?:first|top) (?:one|stock|company)|former)\b", re.I)


class TurnPlans:
    def __init__(self, catalogue: Catalogue) -> None:
        self._has = catalogue.has
        self._plans = Plans(catalogue)

    def can_fill(self, tool: str) -> bool:
        return tool in self._plans.wording.profiles

    def first(self, subject: Subject) -> tuple[Intent, list[Plan]]:
        """What the question wants, and the calls that could serve. With no calls, a concept is one to explain."""
        reading, subjects = subject.reading, subject.instruments or subject.inherited
        inherits = bool(subject.follows_up and subject.turn.calls_before)
        intent = intent_of(reading, inherits=inherits)
        plans = self._for_data(subject) if intent in ("data", "explanation") else []
        if intent == "data" and (not plans or plans[0].unknown):
            if subjects and is_appraisal(reading):
                intent = "judgement"
            elif is_talk(reading) and not (len(reading.text.split()) > 3 and inherits):
                return "concept", []
        if intent == "explanation" and len(subjects) == 1 and _WHY.search(reading.text):
            news = DirectCall("get_stock_news", {"ticker": subjects[0], "limit": 3})
            others = [call for plan in plans[:1] for call in plan.calls if call.tool != news.tool]
            plans = self._only([*others, news])
        elif intent == "judgement":
            plans = self._only(evidence.calls_for(subjects))
        elif intent == "forecast":
            plans = self._only(DirectCall(sums.PRICE_TOOL, {"ticker": each}) for each in subjects)
        return "concept" if intent in ("judgement", "explanation") and not plans else intent, plans

    def _only(self, calls: Iterable[DirectCall]) -> list[Plan]:
        possible = [call for call in calls if self._has(call.tool)][:MOST_CALLS]
        return [Plan(possible)] if possible else []

    def _for_data(self, subject: Subject) -> list[Plan]:
        turn, text = subject.turn, subject.turn.question
        subjects = subject.instruments or subject.inherited
        if len(subjects) == 1 and (ratio := ratios.asked_for(text)):
            own = ratio.calls(subjects[0])
            # "Net debt and P/E" asks for more than the measure.
            left = re.sub(ratio.words, "", text, flags=re.I)
            rest = self._plans.of(left, Setting(subjects)) if " and " in text else []
            others = [call for plan in rest[:1] for call in plan.calls if call.tool not in {each.tool for each in own}]
            return self._only([*own, *others])
        if sums.EXTREME.search(text) and len(subjects) == 1:
            return self._only(DirectCall(tool, {"ticker": subjects[0]}) for tool in (sums.PRICE_TOOL, sums.STATS_TOOL))
        if pointer := _POINTER.search(text):
            named = [each.text for each in subject.reading.sure if {"instrument", "place"} & set(each.readings)]
            text = " ".join([pointer[0], *named])
        if _FIRST.search(text) and (first := _first_mentioned(turn)):
            return self._plans.of(_FIRST.sub("it", text), Setting([first]))
        # A question that has no reading of its own may be a follow-up after all.
        if not subject.follows_up and ((plans := self._plans.of(text, Setting())) or not turn.earlier):
            return plans
        rounds = turn.earlier[-1].rounds[:1]
        before = [DirectCall(call.tool, call.arguments) for round_ in rounds for call in round_.calls if call.ok]
        plans = self._plans.of(text, Setting(subject.latest, before))
        return [plan for plan in plans if subject.follows_up or not (plan.left_out or plan.unknown)]

    def second(self, subject: Subject) -> list[sums.Sum]:
        question, results = subject.turn.question, subject.turn.rounds[0].calls
        if (ratio := ratios.asked_for(question)) and (worked := ratio.worked(question, results)):
            return [worked] if self._has(worked.call.tool) else []
        if not (pointer := _POINTER.search(question)):
            return [each for each in sums.following(question, results) if self._has(each.call.tool)]
        rest = question.replace(pointer[0], "")
        for mention in subject.reading.sure:
            rest = rest if mention.kind in ("window", "duration", "date") else rest.replace(mention.text, "")
        symbol, wording = _first_symbol(results[0].data), self._plans.wording
        if not symbol or not (wording.asking(wording.read(rest)) or read(rest).kinds):
            return []
        calls = [call for plan in self._plans.of(rest, Setting([symbol]))[:1] for call in plan.calls]
        return [sums.Sum(call) for call in calls if call.tool != results[0].tool and symbol in str(call.arguments)]


def _first_mentioned(turn: Turn) -> str | None:
    """The head of the list that was last shown, or else the earlier of the last instruments asked about."""
    listed = next(filter(None, (_first_symbol(call.data) for call in turn.calls_before)), None)
    named = [read(earlier.question).instruments for earlier in turn.earlier[-2:]] or [()]
    return listed or next(iter(named[-1] if len(named[-1]) > 1 else named[0]), None)


def _first_symbol(data: Any) -> str | None:
    values = data.values() if isinstance(data, dict) else ()
    rows = [value[0] for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    return rows[0].get("listing", rows[0]).get("symbol") if rows else None
