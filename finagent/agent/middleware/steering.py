"""Holds the model to `tool_use`: whether it must call a tool, and whether a tool's result ends the turn."""

from collections.abc import Collection

from langchain_core.messages import AIMessage

from finagent.agent.answer import FIND_TOOLS
from finagent.agent.catalogue import Catalogue
from finagent.agent.failures import BadReply
from finagent.agent.middleware.base import Behaviour, Flow, Step, down
from finagent.agent.prompts import prompt
from finagent.agent.turns import noting

TRIES = 2


class ChooseTool(Behaviour):
    """Servers take `tool_choice` as a wish, or drop it, so each reply is checked here."""

    def __init__(self, catalogue: Catalogue, choice: str) -> None:
        self._catalogue = catalogue
        self._choice = choice

    def around(self, step: Step) -> Flow:
        if self._choice == "none":
            return (yield from self._forbid(step.but(tools=())))
        # Only the first call is forced, or the turn could never end.
        if step.turn.rounds or not step.tools:
            return (yield from down(step))
        return (yield from self._require(step))

    def _forbid(self, step: Step) -> Flow:
        for _ in range(TRIES):
            reply: AIMessage = yield step
            if not reply.tool_calls:
                return reply
            step = step.but(note=prompt("answer"))
        raise BadReply(f"{step.link.name} kept calling tools, which tool_choice none forbids. Use auto.")

    def _require(self, step: Step) -> Flow:
        named = None if self._choice == "required" else self._catalogue.tools[self._choice]
        tools = [named] if named else [tool for tool in step.tools if tool.name != FIND_TOOLS]
        step = step.but(tools=tools, request=step.request.override(tool_choice=self._choice))
        wanted = named.name if named else "a tool"
        for _ in range(TRIES):
            reply: AIMessage = yield step
            allowed = [self._choice] if named else self._catalogue.tools
            calls = [call for call in reply.tool_calls if call["name"] in allowed]
            if calls:
                return reply if calls == reply.tool_calls else AIMessage("", id=reply.id, tool_calls=calls)
            step = step.but(note=prompt("require", tool=wanted))
        raise BadReply(f"{step.link.name} would not call {wanted}, as tool_choice demands. Use auto, or another model.")


class StopAtTool(Behaviour):
    """A result of one of `names` is the answer. After a failure the model gets its turn as usual."""

    def __init__(self, names: Collection[str]) -> None:
        self._names = names

    def around(self, step: Step) -> Flow:
        calls = [call for round_ in step.turn.rounds[-1:] for call in round_.calls if call.tool in self._names]
        if calls and all(call.ok for call in calls):
            return noting(AIMessage("\n\n".join(call.text for call in calls)), verbatim=True)
        return (yield from down(step))
