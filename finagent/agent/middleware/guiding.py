"""Takes a small model through a turn: it chooses among calls that code has filled, and the cards are the answer."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from langchain_core.messages import AIMessage

from finagent.agent import schemas
from finagent.agent.catalogue import Catalogue
from finagent.agent.direct import DirectCall
from finagent.agent.direct.planner import as_written
from finagent.agent.guide import evidence, glossary, sums
from finagent.agent.guide.intents import Intent, unavailable
from finagent.agent.guide.planning import Plan
from finagent.agent.guide.turn_plans import TurnPlans
from finagent.agent.middleware.base import Behaviour, Flow, Guidance, Step, down
from finagent.agent.prompts import prompt
from finagent.agent.replies import new_call
from finagent.agent.subject import Subject, instruments_in
from finagent.agent.turns import facts, noting
from finagent.language.words import terms

NO_FORECAST = "I cannot predict prices or events."
NO_ORDERS = "I cannot place orders or move money. Use your broker or bank for that."
NO_TOOL = "I cannot match this to a tool. Name the company or spell out each figure, or try a larger model."
NO_MATCH = "I do not have data that matches {}. This is the nearest I have."
LEFT_OUT = "This leaves out {} from your question, so it may not be the figure you want."
FROM_MEMORY = "A small model wrote this from memory, and it may be wrong."
FROM_GLOSSARY = "This is from a glossary, so it explains the terms and may not answer the rest of your question."
NO_DATA = "I do not have data on {}."
GUESSED = "The model took your description to mean {}. If that is wrong, give the name."

# Asked for a symbol, a small model makes one up from the letters of a word.
_NAME = {"type": "string", "pattern": "^[A-Z][a-z][A-Za-z &-]{1,30}$"}
_EXPRESSION = {"type": "string", "pattern": "^[0-9(][0-9.+*/^() -]{2,60}$"}


class Guide(Behaviour):
    def __init__(self, catalogue: Catalogue, *, direct: bool) -> None:
        self._catalogue = catalogue
        self._direct = direct

    @cached_property
    def _plans(self) -> TurnPlans:
        return TurnPlans(self._catalogue)

    def around(self, step: Step) -> Flow:
        offered, rounds = step.opening["offered"], step.turn.rounds
        if not step.link.guided:
            return (yield from down(step))
        if rounds and (noted := facts(rounds[0].reply).get("guided")):
            return (yield from self._conclude(step, **noted))
        if not rounds and offered and (yield lambda: self._plans.can_fill(offered[0]["tool"], step.turn.question)):
            return (yield from self._open(step))
        # Only the model can fill a user's own tool. Once it has data, a second round would more often harm than help.
        return (yield from down(step.but(tools=()) if any(call.ok for call in step.turn.lookups) else step))

    def _open(self, step: Step) -> Flow:
        subject, question = Subject(step.turn), step.turn.question
        intent, plans = yield lambda: self._plans.first(subject)
        if intent == "concept" and (text := glossary.explained(question)):
            return noting(AIMessage(text), notices=[FROM_GLOSSARY])
        if intent == "concept":
            task = Guidance(prompt("explain", question=question), remembers=subject.follows_up)
            return noting((yield from down(step.but(tools=(), guidance=task))), notices=[FROM_MEMORY])
        if not plans and intent == "data" and (lacking := unavailable(subject.reading)):
            return AIMessage(NO_DATA.format(_quoted(lacking)))
        if not plans:
            return AIMessage({"order": NO_ORDERS, "forecast": NO_FORECAST}.get(intent, NO_TOOL))
        is_settled = len(plans) == 1 and not any(None in call.arguments.values() for call in plans[0].calls)
        if is_settled and (self._direct or intent in ("judgement", "forecast")):
            reply = _calling(plans[0].calls)
        else:
            reply = yield step.but(guidance=self._menu(question, plans))
        names = [call["name"] for call in reply.tool_calls]
        # A server that ignores the schema lets the model make calls of its own, which it must then see through.
        if plan := next((plan for plan in plans if names == [call.tool for call in plan.calls]), None):
            return noting(
                reply,
                guided={
                    "intent": intent,
                    "left_out": plan.left_out,
                    "unknown": plan.unknown,
                    "also": [list(call) for call in plan.also],
                    "note": plan.note or _guessed(plan, reply),
                },
            )
        return reply

    def _menu(self, question: str, plans: Sequence[Plan]) -> Guidance:
        names = dict.fromkeys(call.tool for plan in plans for call in plan.calls)
        lines = "\n".join(f"{name}: {schemas.summary(self._catalogue.tools[name])}" for name in names)
        options = [[schemas.one_call(call.tool, _fixed(call.arguments)) for call in plan.calls] for plan in plans]
        schema = schemas.calls({"anyOf": [schemas.exactly(calls) for calls in options]})
        return Guidance(prompt("choose_small", tools=lines, question=question), schema=schema)

    def _conclude(
        self, step: Step, intent: Intent, left_out: list[str], unknown: list[str], also: list[Any], note: str = ""
    ) -> Flow:
        turn = step.turn
        if intent == "judgement" and (text := evidence.weighed(turn.calls)):
            return AIMessage(text)
        if turn.all_failed:
            return step.in_hand()
        more = (yield lambda: self._plans.second(Subject(turn))) if intent == "data" else []
        calls = [each.call for each in more] or [DirectCall(*call) for call in also]
        if calls and step.tools and len(turn.rounds) == 1:
            return _calling(calls)
        if more and more[0].price and step.tools and len(turn.rounds) == 2 and (last := turn.calls[-1]).ok:
            return _calling([sums.quantity(last.data["converted"], more[0].price, turn.question).call])
        if intent == "data" and not more:
            left_out = list(dict.fromkeys([*left_out, *sums.unworked(turn.question, turn.calls)]))
        elif intent == "data":
            left_out = list(dict.fromkeys([*left_out, *sums.unconverted(turn.question, turn.calls)]))
        # A year is not left out when it has its column.
        columns = " ".join(re.findall(r"(?m)^(?:Fiscal year|Ratio) \|.*", "\n".join(call.text for call in turn.calls)))
        left_out = [text for text in left_out if not re.fullmatch(r"(?:\w+ )?20\d\d", text) or text[-4:] not in columns]
        shown = set(terms(" ".join(call.text for call in turn.calls)))
        unmatched = [words for words in unknown if not shown.issuperset(terms(words))]
        notices = [
            *([NO_FORECAST] if intent == "forecast" else []),
            *([NO_MATCH.format(_quoted(unmatched))] if unmatched and intent == "data" and not more else []),
            *([LEFT_OUT.format(_quoted(left_out))] if left_out else []),
            *([note] if note else []),
            *dict.fromkeys(each.note for each in more if each.note and len(turn.rounds) > 1),
            *(call.error or "" for call in (turn.lookups if more else turn.rounds[0].calls) if not call.ok),
        ]
        if intent != "explanation":
            return noting(step.in_hand(), notices=notices)
        task = Guidance(prompt("explain_data", question=turn.question), [call.text for call in turn.calls])
        return noting((yield step.but(tools=(), guidance=task)), notices=notices)


def _calling(calls: Sequence[DirectCall]) -> AIMessage:
    """A reply in the model's place, when there is nothing left to choose."""
    made = [new_call(call.tool, {name: as_written(value) for name, value in call.arguments.items()}) for call in calls]
    return AIMessage("", tool_calls=made)


def _guessed(plan: Plan, reply: AIMessage) -> str:
    pairs = zip(plan.calls, reply.tool_calls, strict=True)
    names = [name for call, made in pairs if None in call.arguments.values() for name in instruments_in(made["args"])]
    return GUESSED.format(_quoted(list(dict.fromkeys(names)))) if names else ""


def _fixed(arguments: dict[str, Any]) -> schemas.Schema:
    properties = {
        name: {"const": as_written(value)} if value is not None else _EXPRESSION if name == "expression" else _NAME
        for name, value in arguments.items()
    }
    return {"type": "object", "properties": properties, "required": list(properties)}


def _quoted(texts: Sequence[str]) -> str:
    return ", ".join(f'"{text}"' for text in texts[:3])
