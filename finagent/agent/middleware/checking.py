"""Traces each figure of the model's answer, and gives the model one chance to mend those that cannot be traced."""

import json
import re
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage

from finagent.agent.answer import Call, Figure
from finagent.agent.context import fitted
from finagent.agent.middleware.base import Behaviour, Flow, Step
from finagent.agent.prompts import prompt
from finagent.agent.turns import facts, noting
from finagent.errors import ModelError
from finagent.figures.tracing import check
from finagent.models.info import UNKNOWN_WINDOW

# Results older than these have left the window of most models.
EARLIER_RESULTS = 40


class CheckFigures(Behaviour):
    def around(self, step: Step) -> Flow:
        turn = step.turn
        reply: AIMessage = yield step
        if (reply.tool_calls and not facts(reply).get("structured")) or turn.all_failed or facts(reply).get("verbatim"):
            return reply
        reply = _checked(reply, step)
        wrong = _unverified(reply)
        is_final = facts(reply).get("structured") or facts(reply).get("error")
        if not wrong or is_final or any(facts(round_.reply).get("mending") for round_ in turn.rounds):
            return reply
        try:
            second: AIMessage = yield step.telling(prompt("mend", figures=", ".join(wrong)), draft=reply.text)
        except Exception as error:
            if isinstance(error, ModelError) or error is step.visit.failure:
                return reply
            raise
        if facts(second).get("error"):
            return reply
        if second.tool_calls:
            made = [(call.tool, call.arguments) for call in turn.calls]
            fetches = step.tools and any((call["name"], call["args"]) not in made for call in second.tool_calls)
            return noting(second, mending=True) if fetches else reply
        second = _checked(second, step)
        return second if len(_unverified(second)) <= len(wrong) else reply


def _checked(reply: AIMessage, step: Step) -> AIMessage:
    turn = step.turn
    before = [call.evidence for earlier in reversed(turn.earlier) for call in earlier.calls][:EARLIER_RESULTS]
    # What was cut to fit the window is no source: the model never saw it.
    window = step.visit.used.window if step.visit.used else UNKNOWN_WINDOW
    shown = [*fitted([call.evidence for call in turn.calls], window), *fitted(before, window)]
    question = "\n".join([*turn.earlier_questions[-3:], turn.question])
    figures: list[dict[str, Any]] = []
    for figure in _not_circular(_written(reply), shown, question, turn.calls):
        is_earlier = figure.call is not None and figure.call >= len(turn.calls)
        noted = {"text": figure.text, "status": figure.status, "start": figure.start, "end": figure.end}
        calls = [*turn.calls, *(call for earlier in reversed(turn.earlier) for call in earlier.calls)]
        if figure.status == "sourced":
            noted["origin"] = "your question" if figure.call is None else calls[figure.call].citation
        figures.append(noted | {"call": None if is_earlier else figure.call, "earlier": is_earlier})
    return noting(reply, figures=figures)


def _written(reply: AIMessage) -> str:
    """A structured answer may come as the arguments of a call."""
    return json.dumps(reply.tool_calls[0]["args"], indent=1) if reply.tool_calls else reply.text


def _not_circular(text: str, shown: list[str], question: str, calls: Sequence[Call]) -> list[Figure]:
    """A number that the model put into a sum cannot be derived back from that sum's result."""
    figures = check(text, shown, question)
    sums = {at: str(call.arguments.get("expression")) for at, call in enumerate(calls) if call.tool == "calculate"}
    put_in = _numbers(" ".join(sums.values()))
    doubted = {each.start for each in figures if each.status == "derived" and _numbers(each.text) & put_in}
    if not doubted:
        return figures
    without = check(text, ["" if at in sums else each for at, each in enumerate(shown)], question)
    again = {each.start: each for each in without if each.start in doubted}
    return [again.get(each.start, each) for each in figures]


def _numbers(text: str) -> set[float]:
    return {float(digits.replace(",", "")) for digits in re.findall(r"\d[\d,]*(?:\.\d+)?", text)}


def _unverified(reply: AIMessage) -> list[str]:
    return [figure["text"] for figure in facts(reply)["figures"] if figure["status"] == "unverified"]
