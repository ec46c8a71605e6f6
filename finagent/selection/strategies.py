"""The five strategies by name."""

from collections.abc import Iterable, Mapping
from typing import Any, get_args

from langchain_core.embeddings import Embeddings
from langchain_core.tools import BaseTool

from finagent.errors import InputError
from finagent.selection.base import Selector, StandardSelector
from finagent.selection.catalogue import Examples
from finagent.selection.hierarchical import HierarchicalSelector
from finagent.selection.hybrid import HybridSelector
from finagent.selection.rules import RuleSelector
from finagent.selection.semantic import SemanticToolSelector
from finagent.settings import Settings, load_settings
from finagent.settings.sections import Strategy

STRATEGIES: tuple[str, ...] = get_args(Strategy)
_EMBEDDING = {"semantic": SemanticToolSelector, "hierarchical": HierarchicalSelector, "hybrid": HybridSelector}


def build_selector(
    strategy: str | None,
    tools: Iterable[BaseTool],
    examples: Examples | None = None,
    top_k: int | None = None,
    *,
    embeddings: Embeddings | None = None,
    settings: Settings | Mapping[str, Any] | None = None,
) -> Selector:
    """A selector over `tools`. None means from the settings, and for `examples` from each tool's metadata."""
    settings = load_settings(settings)
    strategy = settings.selection.strategy if strategy is None else strategy
    if strategy not in STRATEGIES:
        raise InputError(f"{strategy!r} is not a selection strategy. Use one of {', '.join(STRATEGIES)}.")
    if strategy == "standard":
        return StandardSelector(tools, examples, top_k, settings=settings)
    if strategy == "rules":
        return RuleSelector(tools, examples, top_k, settings=settings)
    return _EMBEDDING[strategy](tools, embeddings, examples, top_k, settings=settings)
