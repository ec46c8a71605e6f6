"""Defines a tool outside finagent. `finagent.toolkit` exports it."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from finagent.tools.spec import Result, tool_spec

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

__all__ = ["Result", "finance_tool"]


def finance_tool(
    *, group: str, examples: Sequence[str], **declared: Any
) -> Callable[[Callable[..., Result]], "BaseTool"]:
    """`tool_spec`, but it gives the LangChain tool, which works in any graph and never raises."""
    define = tool_spec(group=group, examples=examples, **declared)
    return lambda function: define(function).tool
