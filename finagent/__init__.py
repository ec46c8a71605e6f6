"""A financial analysis agent. Each name is imported on first use, because LangChain takes over a second to load."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from finagent.agent.answer import Answer
    from finagent.agent.graph import build_graph
    from finagent.agent.session import ask
    from finagent.errors import FinagentError
    from finagent.selection import SemanticToolSelector, ToolMatch, build_selector
    from finagent.settings import Settings
    from finagent.tools import ALL_TOOLS, TOOL_EXAMPLES

__all__ = [
    "ALL_TOOLS",
    "TOOL_EXAMPLES",
    "Answer",
    "FinagentError",
    "SemanticToolSelector",
    "Settings",
    "ToolMatch",
    "ask",
    "build_graph",
    "build_selector",
]

_HOMES = {
    "ALL_TOOLS": "tools",
    "TOOL_EXAMPLES": "tools",
    "Answer": "agent.answer",
    "FinagentError": "errors",
    "SemanticToolSelector": "selection",
    "Settings": "settings",
    "ToolMatch": "selection",
    "ask": "agent.session",
    "build_graph": "agent.graph",
    "build_selector": "selection",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'finagent' has no attribute {name!r}")
    return getattr(import_module(f"finagent.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
