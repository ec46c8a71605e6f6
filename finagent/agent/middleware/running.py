"""Runs a call to any tool of the catalogue, offered or not. A failure comes back as a result, never an exception."""

from collections.abc import Awaitable, Callable
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langchain.agents.middleware.types import ToolCallRequest
from langchain_core.messages import ToolMessage
from langgraph.types import Command

from finagent.agent.catalogue import Catalogue
from finagent.market.service import Market
from finagent.settings import Settings
from finagent.tools.context import using
from finagent.tools.sources.running import arun_tool, run_tool

Outcome = ToolMessage | Command[Any]


class RunTools(AgentMiddleware[Any, Any]):
    def __init__(self, catalogue: Catalogue, market: Market, settings: Settings) -> None:
        self._catalogue = catalogue
        self._market = market
        self._settings = settings

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Outcome]) -> Outcome:
        if (tool := self._catalogue.get(request.tool_call["name"])) is None:
            return self._unknown(request)
        with using(self._market):
            return run_tool(tool, request.tool_call, self._settings, lambda it: handler(request.override(tool=it)))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Outcome]]
    ) -> Outcome:
        if (tool := self._catalogue.get(request.tool_call["name"])) is None:
            return self._unknown(request)
        with using(self._market):
            return await arun_tool(
                tool, request.tool_call, self._settings, lambda it: handler(request.override(tool=it))
            )

    def _unknown(self, request: ToolCallRequest) -> ToolMessage:
        name = request.tool_call["name"]
        nearest = ", ".join(each.name for each in self._catalogue.nearest(name))
        text = f"Error: There is no tool named {name[:60]}." + (f" The nearest are {nearest}." if nearest else "")
        return ToolMessage(text, tool_call_id=request.tool_call["id"], name=name, status="error")
