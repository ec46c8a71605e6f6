"""Runs a call to any tool of the catalogue, offered or not. A failure comes back as a result, never an exception."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langchain.agents.middleware.types import ToolCallRequest
from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool, StructuredTool, Tool
from langgraph.errors import GraphBubbleUp
from langgraph.types import Command

from finagent.agent.catalogue import Catalogue
from finagent.agent.repairs import stray_arguments
from finagent.language.text import one_line
from finagent.market.service import Market
from finagent.settings import Settings
from finagent.tools.context import using

ERROR_LENGTH = 300

Outcome = ToolMessage | Command[Any]


class RunTools(AgentMiddleware[Any, Any]):
    def __init__(self, catalogue: Catalogue, market: Market, settings: Settings) -> None:
        self._catalogue = catalogue
        self._market = market
        self._settings = settings

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Outcome]) -> Outcome:
        try:
            with using(self._market):
                return self._tidy(handler(request.override(tool=_blocking(self._tool(request)))))
        except Exception as error:
            return self._failure(request, error)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Outcome]]
    ) -> Outcome:
        try:
            with using(self._market):
                return self._tidy(await handler(request.override(tool=self._tool(request))))
        except Exception as error:
            return self._failure(request, error)

    def _tool(self, request: ToolCallRequest) -> BaseTool:
        name = request.tool_call["name"]
        if tool := self._catalogue.get(name):
            # LangChain would drop an unknown argument silently, and the tool would answer another question.
            if strays := stray_arguments(tool, request.tool_call["args"]):
                raise _BadCall(f"{strays[0][:40]} is not an argument. {name} takes {', '.join(tool.args) or 'none'}.")
            return tool
        nearest = ", ".join(each.name for each in self._catalogue.nearest(name))
        raise _BadCall(f"There is no tool named {name[:60]}." + (f" The nearest are {nearest}." if nearest else ""))

    def _tidy(self, result: Outcome) -> Outcome:
        if not isinstance(result, ToolMessage):
            return result
        if isinstance(result.content, str):
            result.content = self._settings.redact(result.content)
        if isinstance(result.artifact, dict) and result.artifact.get("ok") is False:
            result.status = "error"
        return result

    def _failure(self, request: ToolCallRequest, error: Exception) -> ToolMessage:
        if isinstance(error, GraphBubbleUp):
            raise error
        call = request.tool_call
        said = one_line(self._settings.redact(str(error)))[:ERROR_LENGTH]
        text = said if isinstance(error, _BadCall) else f"{call['name']} failed: {said or type(error).__name__}"
        return ToolMessage(f"Error: {text}", tool_call_id=call["id"], name=call["name"], status="error")


class _BadCall(Exception):
    pass


def _blocking(tool: BaseTool) -> BaseTool:
    """A tool that is only a coroutine, made callable from a sync run, even inside a notebook's event loop."""
    if not isinstance(tool, StructuredTool | Tool) or tool.func or not (coroutine := tool.coroutine):
        return tool

    def run(*args: Any, **kwargs: Any) -> Any:
        async def call() -> Any:
            return await coroutine(*args, **kwargs)

        with ThreadPoolExecutor(1) as pool:
            return pool.submit(copy_context().run, asyncio.run, call()).result()

    return tool.model_copy(update={"func": run})
