"""The calls of a whole turn: the first ones, and those that take their arguments from the first results."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from finagent.agent.catalogue import Catalogue
from finagent.agent.direct import DirectCall
from finagent.agent.guide import chains, evidence, glossary, ratios, sums
from finagent.agent.guide.intents import Intent, intent_of, is_appraisal, is_talk, unavailable
from finagent.agent.guide.lines import PRICE_TOOL, STATS_TOOL
from finagent.agent.guide.planning import MOST_CALLS, Plan, Plans, Setting
from finagent.agent.subject import Subject, instruments_in
from finagent.agent.turns import Turn
from finagent.language.reader import read

# "Its largest holding" stands for the first row of a list that must be fetched first.
_POINTER = re.compile(
    r"(?:\b(?:top|biggest|largest|main|closest|best|worst|first|no\.? ?1|number one|heaviest) (?:\w+ )?"
    r"(?:gainer|loser|faller|riser|holding|position|competitor|rival|peer|performer)|most (?:active|traded) (?:\w+ )?stock|"
    r"(?:best|worst|top).performing (?:\w+ )?(?:stock|share))\b",
    re.I,
)
_WHY = re.compile(r"\bwhy\b", re.I)
_FIRST = re.compile(r"\b(?:the|that) (?:(?:first|top|biggest|largest) (?:one|stock|company)|former)\b", re.I)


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
        if intent == "data" and (lacking := unavailable(reading)):
            return intent, [replace(plan, unknown=lacking) for plan in plans]
        if intent == "data" and (not plans or plans[0].unknown):
            if subjects and is_appraisal(reading):
                intent = "judgement"
            elif is_talk(reading, glossary.explained(reading.text)) and not (len(reading.text.split()) > 3 and inherits):
                return "concept", []
        if intent == "explanation" and len(subjects) == 1 and _WHY.search(reading.text):
            news = DirectCall("get_stock_news", {"ticker": subjects[0], "limit": 3})
            others = [call for plan in plans[:1] for call in plan.calls if call.tool != news.tool]
            plans = self._only([*others, news])
        elif intent == "judgement":
            plans = self._only(evidence.calls_for(subjects))
        elif intent == "forecast":
            plans = self._only(DirectCall(PRICE_TOOL, {"ticker": each}) for each in subjects)
        return "concept" if intent in ("judgement", "explanation") and not plans else intent, plans

    def _only(self, calls: Iterable[DirectCall]) -> list[Plan]:
        possible = [call for call in calls if self._has(call.tool)][:MOST_CALLS]
        return [Plan(possible)] if possible else []

    def _for_data(self, subject: Subject) -> list[Plan]:
        turn, text = subject.turn, subject.turn.question
        subjects = subject.instruments or subject.inherited
        # Any figure serves to tell whether a calculator can take the question.
        if (feed := chains.feed(text)) and self._plans.calculator(feed.question(5)):
            return self._only([feed.line.call(subjects[0], "")])
        if (both := chains.alternatives(text)) and (one := self._plans.calculator(both[0])):
            if (other := self._plans.calculator(both[1], Setting(subjects, [one]))) and other != one:
                return self._only([one, other])
        if len(subjects) == 1 and (ratio := ratios.asked_for(text)):
            own = ratio.calls(subjects[0])
            # "Net debt and P/E" asks for more than the measure.
            rest = self._plans.of(ratios.without_names(text), Setting(subjects)) if " and " in text else []
            others = [call for plan in rest[:1] for call in plan.calls if call.tool not in {each.tool for each in own}]
            return self._only([*own, *others])
        if sums.EXTREME.search(text) and len(subjects) == 1:
            return self._only(DirectCall(tool, {"ticker": subjects[0]}) for tool in (PRICE_TOOL, STATS_TOOL))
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
        if (feed := chains.feed(question)) and (fetched := feed.line.on(results)):
            if call := self._plans.calculator(feed.question(fetched.value)):
                return [sums.Sum(call, f"Its amounts are in {fetched.currency}." if fetched.currency else "")]
        if chained := chains.afterwards(question, results):
            return [each for each in chained if self._has(each.call.tool)]
        is_one = len({name for call in results for name in instruments_in(call.arguments)}) == 1
        if is_one and (ratio := ratios.asked_for(question)) and (worked := ratio.worked(results)):
            return [each for each in worked if self._has(each.call.tool)]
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
