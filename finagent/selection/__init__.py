"""Strategies that pick the few tools a question needs, from any LangChain tools."""

from finagent.selection.base import Explanation, Selector, ToolMatch
from finagent.selection.conversation import is_follow_up
from finagent.selection.semantic import SemanticToolSelector
from finagent.selection.strategies import STRATEGIES, build_selector

__all__ = [
    "STRATEGIES",
    "Explanation",
    "Selector",
    "SemanticToolSelector",
    "ToolMatch",
    "build_selector",
    "is_follow_up",
]
