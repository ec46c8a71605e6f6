"""The calls of a whole turn: the first ones, and those that take their arguments from the first results."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from finagent.agent.answer import Call
from finagent.agent.catalogue import Catalogue
from finagent.agent.direct import DirectCall
from finagent.agent.guide import baskets, chains, evidence, follow_ups, formulas, glossary, ratios, sums
from finagent.agent.guide.intents import Intent, intent_of, is_about_a_term, is_appraisal, is_talk, unavailable
from finagent.agent.guide.lines import FUND_TOOL, PRICE_TOOL
from finagent.agent.guide.plain_words import in_terms
from finagent.agent.guide.planning import MOST_CALLS, Plan, Plans, Setting
from finagent.agent.subject import Subject, instruments_in
from finagent.language.reader import read

# "Its largest holding" stands for the first row of a list that must be fetched first.
_POINTER = re.compile(
    r"\b(?:(?:top|biggest|largest|main|closest|best|worst|first|no\.? ?1|number one|heaviest) (?:\w+ )?"
    r"(?:gainer|loser|faller|riser|holding|position|competitor|rival|peer|performer)|"
    r"(?:most (?:active|traded)|(?:best|worst|top).performing) (?:\w+ )?(?:stock|share)|"
    r"(?:leads|tops|heads) (?:the|today\S*) (?:gainer|loser|riser|faller)s)\b",
    re.I,
)
_WHY = re.compile(r"\bwhy\b", re.I)


class TurnPlans:
    def __init__(self, catalogue: Catalogue) -> None:
        self._has = catalogue.has
        self._plans = Plans(catalogue)

    def can_fill(self, tool: str, question: str) -> bool:
        """An everyday sum needs no tool but the calculator, whichever ranked first."""
        return tool in self._plans.wording.profiles or (self._has("calculate") and bool(formulas.worked(question)))

    def first(self, subject: Subject) -> tuple[Intent, list[Plan]]:
        """What the question wants, and the calls that could serve. With no calls, a concept is one to explain."""
        reading = read(_question(subject))
        subjects = reading.instruments or subject.inherited
        inherits = bool(subject.follows_up and subject.turn.calls_before)
        intent = intent_of(reading, inherits=inherits)
        plans = self._for_data(subject, reading.text, subjects) if intent in ("data", "explanation") else []
        if intent == "data" and (lacking := unavailable(reading)):
            return intent, [replace(plan, unknown=lacking) for plan in plans]
        if intent == "data" and (not plans or plans[0].unknown):
            is_general = is_talk(reading, glossary.explained(reading.text))
            is_example = not (plans or subjects) and is_about_a_term(reading) and glossary.term_in(reading.text)
            if subjects and is_appraisal(reading):
                intent = "judgement"
            elif is_example or (is_general and not (len(reading.text.split()) > 3 and inherits)):
                return "concept", []
        if intent == "explanation" and len(subjects) == 1 and _WHY.search(reading.text):
            news = DirectCall("get_stock_news", {"ticker": subjects[0], "limit": 3})
            others = [call for plan in plans[:1] for call in plan.calls if call.tool != news.tool]
            plans = self._only([*others, news])
        elif intent == "judgement":
            plans = self._only(evidence.calls_for(subjects))
        elif intent == "forecast":
            plans = self._prices(subjects)
        return "concept" if intent in ("judgement", "explanation") and not plans else intent, plans

    def _only(self, calls: Iterable[DirectCall]) -> list[Plan]:
        possible = [call for call in calls if self._has(call.tool)][:MOST_CALLS]
        return [Plan(possible)] if possible else []

    def _prices(self, subjects: Sequence[str]) -> list[Plan]:
        return self._only(DirectCall(PRICE_TOOL, {"ticker": each}) for each in subjects)

    def _for_data(self, subject: Subject, text: str, subjects: Sequence[str]) -> list[Plan]:
        turn = subject.turn
        is_spelt_out = text != in_terms(turn.question)
        if worked_out := self._for_a_sum(text, subjects):
            return worked_out
        if pointer := _POINTER.search(text):
            named = [each.text for each in read(text).sure if {"instrument", "place"} & set(each.readings)]
            text = " ".join([pointer[0], *named])
        # A question that has no reading of its own may be a follow-up after all.
        is_whole = not subject.follows_up or (is_spelt_out and not pointer)
        if is_whole and ((plans := self._plans.of(text, Setting())) or not turn.earlier):
            return plans
        rounds = turn.earlier[-1].rounds[:1]
        before = [DirectCall(call.tool, call.arguments) for round_ in rounds for call in round_.calls if call.ok]
        if before and (follow_ups.is_on_the_card(turn) or sums.is_income(text, before)):
            return [Plan(before)]
        plans = self._plans.of(text, Setting(read(text).instruments if is_spelt_out else subject.latest, before))
        return [plan for plan in plans if subject.follows_up or plan.is_fitting]

    def _for_a_sum(self, text: str, subjects: Sequence[str]) -> list[Plan]:
        """The look-ups for a sum that `second` will make."""
        # Any figure serves to tell whether a calculator can take the question.
        if (feed := chains.feed(text)) and self._plans.calculator(feed.question(5)):
            return self._only([feed.line.call(subjects[0], "")])
        both = chains.alternatives(text)
        one = both and self._plans.calculator(both[0])
        if both and one and (other := self._plans.calculator(both[1])) and other != one:
            return self._only([one, other])
        if len(subjects) == 1 and (ratio := ratios.asked_for(text)):
            own = ratio.calls(subjects[0])
            # "Net debt and P/E" asks for more than the measure.
            left = ratios.without_names(text)
            rest = self._plans.of(left, Setting(subjects)) if " and " in text and left != text else []
            others = [call for plan in rest[:1] for call in plan.calls if call.tool not in {each.tool for each in own}]
            return self._only([*own, *others])
        if len(subjects) == 1 and baskets.top_count(text) and read(text).kinds & {"fund"}:
            return self._only([DirectCall(FUND_TOOL, {"ticker": subjects[0]})])
        return self._prices(subjects) if baskets.is_swap(text) else []

    def second(self, subject: Subject) -> list[sums.Sum]:
        question, results = _question(subject), subject.turn.rounds[0].calls
        if worked := self._sums(question, results):
            return [each for each in worked if self._has(each.call.tool)]
        if not (pointer := _POINTER.search(question)):
            return []
        rest = question.replace(pointer[0], "")
        for mention in read(question).sure:
            is_kept = mention.kind in ("window", "duration", "date", "number", "amount")
            rest = rest if is_kept else rest.replace(mention.text, "")
        listed, wording = follow_ups.symbols_in(results[0].data), self._plans.wording
        if not listed or not (wording.asking(wording.read(rest)) or read(rest).kinds):
            return []
        calls = [call for plan in self._plans.of(rest, Setting(listed[:1]))[:1] for call in plan.calls]
        return [sums.Sum(call) for call in calls if call.tool != results[0].tool and listed[0] in str(call.arguments)]

    def _sums(self, question: str, results: Sequence[Call]) -> list[sums.Sum]:
        fetched = (feed := chains.feed(question)) and feed.line.on(results)
        if feed and fetched and (call := self._plans.calculator(feed.question(fetched.value))):
            return [sums.Sum(call, f"Its amounts are in {fetched.currency}." if fetched.currency else "")]
        is_one = len({name for call in results for name in instruments_in(call.arguments)}) == 1
        if is_one and (ratio := ratios.asked_for(question)):
            return ratio.worked(results)
        if _POINTER.search(question):
            return baskets.following(question, results[:1])
        return (
            chains.afterwards(question, results)
            or baskets.following(question, results)
            or sums.following(question, results)
        )


def _question(subject: Subject) -> str:
    return in_terms(follow_ups.spelt_out(subject.turn))
