"""The one way to run a tool, sync or async: within a time limit, to a `ToolMessage` that is a success or a failure."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from math import inf
from typing import Any, TypeVar

from langchain_core.messages import ToolCall, ToolMessage
from langchain_core.tools import BaseTool, StructuredTool, Tool
from pydantic import ValidationError

from finagent.settings import Settings
from finagent.tools.arguments import explain_invalid
from finagent.tools.sources.background import in_thread
from finagent.tools.sources.clock import TICK, Clock, loop
from finagent.tools.sources.results import excerpt, failure, masked, parsed
from finagent.tools.sources.shortening import shortened_text

T = TypeVar("T")


def run_tool(
    tool: BaseTool,
    call: ToolCall,
    settings: Settings,
    invoke: Callable[[BaseTool], T] | None = None,
    *,
    cut: bool = True,
    time_left: float = inf,
) -> ToolMessage | T:
    """Run `call`. Only LangGraph's interrupts and Ctrl-C are raised. A tool's `metadata["timeout"]` is its own limit,
    unless the turn has less `time_left`.

    `invoke` is for a graph, whose handler injects arguments: it is given the tool to use. A thread cannot be stopped,
    so a sync tool that is out of time is left behind; an async one is cancelled.
    """
    if refusal := _unknown_argument(tool, call):
        return refusal
    clock = _clock_for(tool, settings, time_left)
    done = clock.run(invoke or (lambda it: it.invoke(_whole(call))), _with_invoke(tool, clock))
    return _outcome(done.result, tool, call, settings, cut) if done else _message(call, clock.excuse)


async def arun_tool(
    tool: BaseTool,
    call: ToolCall,
    settings: Settings,
    invoke: Callable[[BaseTool], Awaitable[T]] | None = None,
    *,
    time_left: float = inf,
) -> ToolMessage | T:
    """`run_tool` for an async run. An async tool runs in the caller's event loop, and a sync one in its own thread."""
    if refusal := _unknown_argument(tool, call):
        return refusal
    clock = _clock_for(tool, settings, time_left)
    ready = _with_ainvoke(tool)
    with clock.stopping_for_questions():
        task = asyncio.ensure_future(invoke(ready) if invoke else ready.ainvoke(_whole(call)))
    try:
        for _ in clock.ticks():
            if (await asyncio.wait([task], timeout=TICK))[0]:
                return _outcome(task.result, tool, call, settings, True)
    finally:
        clock.end()
        task.cancel()
    return _message(call, clock.excuse)


def _clock_for(tool: BaseTool, settings: Settings, time_left: float) -> Clock:
    return Clock(tool.name, settings, time_left, (tool.metadata or {}).get("timeout"))


def _is_async(tool: BaseTool) -> bool:
    if isinstance(tool, StructuredTool | Tool):
        return tool.coroutine is not None
    return type(tool)._arun is not BaseTool._arun


def _with_invoke(tool: BaseTool, clock: Clock) -> BaseTool:
    """The tool, callable from a sync run even if it is only a coroutine, and even inside a notebook's event loop."""

    def invoke(*args: Any, **kwargs: Any) -> Any:
        if getattr(tool, "func", True):
            # A class must define `_run`, so one that is only async says so by raising.
            with suppress(NotImplementedError):
                return tool.invoke(*args, **kwargs)
        clock.coroutines.append(future := loop.submit(_without_exit(tool).ainvoke(*args, **kwargs)))
        return future.result()

    return tool.model_copy(update={"invoke": invoke}) if _is_async(tool) else tool


def _with_ainvoke(tool: BaseTool) -> BaseTool:
    """LangChain would put a sync tool in the loop's small pool, where a hanging one blocks others and the exit."""

    async def ainvoke(*args: Any, **kwargs: Any) -> Any:
        with _exit_as_error():
            return await asyncio.wrap_future(in_thread(tool.invoke, *args, **kwargs))

    return _without_exit(tool) if _is_async(tool) else tool.model_copy(update={"ainvoke": ainvoke})


def _without_exit(tool: BaseTool) -> BaseTool:
    @wraps(tool._arun)
    async def arun(*args: Any, **kwargs: Any) -> Any:
        with _exit_as_error():
            return await tool._arun(*args, **kwargs)

    return tool.model_copy(update={"_arun": arun})


@contextmanager
def _exit_as_error() -> Iterator[None]:
    """A `sys.exit` that reaches a task stops its whole event loop."""
    try:
        yield
    except SystemExit as error:
        raise RuntimeError(_said(error)) from None


def _said(error: BaseException) -> str:
    return f"it tried to exit with {error.code}" if isinstance(error, SystemExit) else str(error)


def _whole(call: ToolCall) -> ToolCall:
    # Only a call with a type and an id is answered with a message.
    return {**call, "type": "tool_call", "id": call.get("id") or "call"}


def _outcome(result: Callable[[], T], tool: BaseTool, call: ToolCall, settings: Settings, cut: bool) -> ToolMessage | T:
    try:
        reply = result()
    except (Exception, SystemExit, asyncio.CancelledError) as error:
        from langgraph.errors import GraphBubbleUp

        if isinstance(error, GraphBubbleUp):
            raise
        if isinstance(error, ValidationError) and error.title == getattr(tool.args_schema, "__name__", None):
            return _refusal(call, explain_invalid(tool.name, tool.args, error))
        return _message(call, f"{tool.name} failed: {excerpt(_said(error), settings) or type(error).__name__}")
    return _tidy(reply, settings, cut) if isinstance(reply, ToolMessage) else reply


def _message(call: ToolCall, error: str) -> ToolMessage:
    text, artifact = failure(error)
    return ToolMessage(text, artifact=artifact, tool_call_id=_whole(call)["id"], name=call["name"], status="error")


def _refusal(call: ToolCall, error: str) -> ToolMessage:
    # Wrong arguments come without an artifact, as they do from a graph.
    return _message(call, error).model_copy(update={"artifact": None})


def _unknown_argument(tool: BaseTool, call: ToolCall) -> ToolMessage | None:
    """LangChain would drop it silently, and the tool would answer another question."""
    for name in stray_arguments(tool, call["args"]):
        return _refusal(call, f"{name[:40]} is not an argument. {tool.name} takes {', '.join(tool.args) or 'none'}.")
    return None


def stray_arguments(tool: BaseTool, arguments: dict[str, Any]) -> list[str]:
    schema = tool.args_schema
    if isinstance(schema, dict):
        takes_any = schema.get("additionalProperties") or schema.get("patternProperties") or "properties" not in schema
    else:
        takes_any = getattr(schema, "model_config", {}).get("extra") == "allow"
    if takes_any or isinstance(tool, Tool) or "kwargs" in (known := tool.args):
        return []
    return [name for name in arguments if name not in known]


def _tidy(reply: ToolMessage, settings: Settings, cut: bool) -> ToolMessage:
    redact = settings.redactor()
    reply.content, reply.artifact = masked(reply.content, redact), masked(reply.artifact, redact)
    if isinstance(reply.artifact, dict) and reply.artifact.get("ok") is False:
        reply.status = "error"
    if cut and len(text := str(reply.text)) > settings.tools.max_result_chars:
        reply.content = shortened_text(text, settings.tools.max_result_chars)
        if reply.artifact is None:
            reply.artifact = text
            with suppress(ValueError):
                reply.artifact = parsed(text)
    return reply
