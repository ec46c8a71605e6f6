"""Holds the model to `tool_use`: whether it must call a tool, and whether a tool's result ends the turn."""

from collections.abc import Collection

from langchain_core.messages import AIMessage

from finagent.agent.answer import FIND_TOOLS, Call
from finagent.agent.catalogue import Catalogue
from finagent.agent.middleware.base import Behaviour, Flow, Step, call_next
from finagent.agent.prompts import prompt
from finagent.agent.reasoning import with_calls
from finagent.agent.turns import facts, noting
from finagent.models.failures import BadReply

TRIES = 2


class ChooseTool(Behaviour):
    """Servers take `tool_choice` as a wish, or drop it, so each reply is checked here."""

    def __init__(self, catalogue: Catalogue, choice: str) -> None:
        self._catalogue = catalogue
        self._choice = choice

    def around(self, step: Step) -> Flow:
        if self._choice == "none":
            return (yield from self._forbid(step.override(tools=[])))
        # Only the first call is forced, or the turn could never end.
        if step.turn.rounds or not step.tools:
            return (yield from call_next(step))
        return (yield from self._require(step))

    def _forbid(self, step: Step) -> Flow:
        for _ in range(TRIES):
            reply: AIMessage = yield step
            if not reply.tool_calls or facts(reply).get("structured"):
                return reply
            step = step.telling(prompt("answer"))
        raise BadReply(f"{_name(step)} kept calling tools, which tool_choice none forbids. Use auto.")

    def _require(self, step: Step) -> Flow:
        named = None if self._choice == "required" else self._catalogue.tools[self._choice]
        tools = [named] if named else [tool for tool in step.tools if tool.name != FIND_TOOLS]
        step = step.override(tools=tools, tool_choice=named.name if named else "any")
        wanted = named.name if named else "a tool"
        for _ in range(TRIES):
            reply: AIMessage = yield step
            allowed = [self._choice] if named else self._catalogue.tools
            calls = [call for call in reply.tool_calls if call["name"] in allowed]
            if calls:
                return reply if calls == reply.tool_calls else with_calls(reply, calls)
            step = step.telling(prompt("require", tool=wanted))
        raise BadReply(f"{_name(step)} would not call {wanted}, as tool_choice demands. Use auto, or another model.")


class StopAtTool(Behaviour):
    """Ends the turn at a tool's result.

    A result of one of `names` is the answer, unless it failed. So are the results of a round whose tools are all
    `return_direct`, as in `create_agent`.
    """

    def __init__(self, catalogue: Catalogue, names: Collection[str]) -> None:
        self._catalogue = catalogue
        self._names = names

    def around(self, step: Step) -> Flow:
        last = [call for round_ in step.turn.rounds[-1:] for call in round_.calls]
        if last and all(getattr(self._catalogue.get(call.tool), "return_direct", False) for call in last):
            return _answer(last)
        named = [call for call in last if call.tool in self._names]
        if named and all(call.ok for call in named):
            return _answer(named)
        return (yield from call_next(step))


def _answer(calls: list[Call]) -> AIMessage:
    return noting(AIMessage("\n\n".join(call.text for call in calls)), verbatim=True)


def _name(step: Step) -> str:
    return step.visit.used.name if step.visit.used else "The model"
