"""Runs a call to any tool of the catalogue, offered or not. A failure comes back as a result, never an exception."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langchain.agents.middleware.types import ToolCallRequest
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.types import Command

from finagent.agent.answer import Call
from finagent.agent.catalogue import Catalogue
from finagent.agent.fetched import tables_of
from finagent.agent.personal import are_personal, caller_saw_personal_data, personal_turns
from finagent.agent.stopwatch import Stopwatch
from finagent.agent.turns import Turn, facts, noting
from finagent.settings import Settings
from finagent.tools.context import using
from finagent.tools.fetched import Fetched
from finagent.tools.sources.running import arun_tool, run_tool

Outcome = ToolMessage | Command[Any]


class RunTools(AgentMiddleware[Any, Any]):
    """It stands above the user's middleware, which then sees the tool itself and any exception that it raises."""

    def __init__(self, catalogue: Catalogue, settings: Settings) -> None:
        self._catalogue = catalogue
        self._settings = settings

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Outcome]) -> Outcome:
        turn = Turn.last(request.state["messages"])
        if isinstance(tool := self._tool_or_refusal(request, turn), ToolMessage):
            return tool
        with self._running(turn) as stopwatch:
            outcome = run_tool(
                tool,
                request.tool_call,
                self._sized(turn),
                lambda it: handler(request.override(tool=it)),
                time_left=self._settings.agent.time_limit - turn.seconds,
            )
        return _timed(outcome, stopwatch)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Outcome]]
    ) -> Outcome:
        turn = Turn.last(request.state["messages"])
        if isinstance(tool := self._tool_or_refusal(request, turn), ToolMessage):
            return tool
        with self._running(turn) as stopwatch:
            outcome = await arun_tool(
                tool,
                request.tool_call,
                self._sized(turn),
                lambda it: handler(request.override(tool=it)),
                time_left=self._settings.agent.time_limit - turn.seconds,
            )
        return _timed(outcome, stopwatch)

    @contextmanager
    def _running(self, turn: Turn) -> Iterator[Stopwatch]:
        stopwatch, fetched = Stopwatch(), Fetched(self._settings, lambda: tables_of(_seen(turn)))
        sources = self._catalogue.sources.including(fetched, self._sized(turn))
        token = caller_saw_personal_data.set(caller_saw_personal_data.get() or _saw_personal_data(turn))
        try:
            with using(sources), stopwatch.stopping_for_questions():
                yield stopwatch
        finally:
            caller_saw_personal_data.reset(token)

    def _tool_or_refusal(self, request: ToolCallRequest, turn: Turn) -> BaseTool | ToolMessage:
        name, call_id = request.tool_call["name"], request.tool_call["id"]
        if reason := _noted(turn).get("skipped", {}).get(call_id):
            return noting(ToolMessage(reason, tool_call_id=call_id, name=name, status="error"), skipped=True)
        # A tool that the user's middleware brought comes with the request.
        if tool := request.tool or self._catalogue.get(name):
            return tool
        nearest = ", ".join(each.name for each in self._catalogue.nearest(name))
        text = f"Error: There is no tool named {name[:60]}." + (f" The nearest are {nearest}." if nearest else "")
        return ToolMessage(text, tool_call_id=call_id, name=name, status="error")

    def _sized(self, turn: Turn) -> Settings:
        """The settings, with as much room for a result as the model that asked for it has."""
        tools = self._settings.tools
        room = _noted(turn).get("result_chars", tools.max_result_chars)
        return self._settings.model_copy(update={"tools": tools.model_copy(update={"max_result_chars": room})})


class NoteEditedCall(AgentMiddleware[Any, Any]):
    """It stands below the user's middleware, which may edit a call. A result must cite the call that made it."""

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Outcome]) -> Outcome:
        return _with_edit(request, handler(request))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Outcome]]
    ) -> Outcome:
        return _with_edit(request, await handler(request))


def _with_edit(request: ToolCallRequest, outcome: Outcome) -> Outcome:
    name, arguments = request.tool_call["name"], request.tool_call["args"]
    reply = next((each for each in reversed(request.state["messages"]) if isinstance(each, AIMessage)), AIMessage(""))
    asked = [(call["name"], call["args"]) for call in reply.tool_calls if call["id"] == request.tool_call["id"]]
    if isinstance(outcome, ToolMessage) and (name, arguments) not in asked:
        return noting(outcome, ran={"name": name, "args": arguments})
    return outcome


def _noted(turn: Turn) -> dict[str, Any]:
    """About the reply whose calls are being run."""
    return next((facts(message) for message in reversed(turn.messages) if isinstance(message, AIMessage)), {})


def _seen(turn: Turn) -> list[Call]:
    """The calls of the conversation, without those of any turn that was kept from the model."""
    hidden = {id(each) for each in personal_turns(turn.earlier)} if _noted(turn).get("withheld") else set()
    return [call for each in (*turn.earlier, turn) if id(each) not in hidden for call in each.calls]


def _saw_personal_data(turn: Turn) -> bool:
    return are_personal(turn.calls) or (not _noted(turn).get("withheld") and bool(personal_turns(turn.earlier)))


def _timed(outcome: Outcome, stopwatch: Stopwatch) -> Outcome:
    return noting(outcome, took=round(stopwatch.seconds, 3)) if isinstance(outcome, ToolMessage) else outcome
