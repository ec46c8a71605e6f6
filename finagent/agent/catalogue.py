"""The tools of one graph, by name, with the selector that ranks them and the tool that searches them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from copy import copy
from difflib import get_close_matches
from functools import cached_property
from typing import Any

from langchain_core.tools import BaseTool, tool

from finagent.agent.answer import FIND_TOOLS
from finagent.agent.schemas import signature
from finagent.agent.turns import Turn
from finagent.errors import InputError
from finagent.language.reader import read
from finagent.selection import Selector, build_selector
from finagent.settings import Settings
from finagent.tools.context import Sources
from finagent.tools.spec import AlwaysOffered, spec_of

NEAREST = 3


class Catalogue:
    """A caller's own selector needs only `select(question)`; `offer`, `rank` and `nearest` are used if it has them."""

    def __init__(self, tools: Sequence[BaseTool], selector: Selector | None, settings: Settings) -> None:
        self.tools = {each.name: each for each in tools}
        if len(self.tools) < len(tools):
            name = Counter(each.name for each in tools).most_common(1)[0][0]
            raise InputError(f"Two tools are named {name}. Rename one of them.")
        self.selector = selector or build_selector(None, tools, settings=settings)
        self.sources = Sources(settings)
        # A selector that the caller built keeps its own top k.
        self._may_widen = selector is None

    def get(self, name: str) -> BaseTool | None:
        return self.tools.get(name) or (self.finder if name == FIND_TOOLS else None)

    def has(self, name: str) -> bool:
        return name in self.tools or name == FIND_TOOLS

    def always_offered(self, *, is_capable: bool) -> list[str]:
        return self._always["to every model"] + (self._always["to a capable model"] if is_capable else [])

    @cached_property
    def _always(self) -> dict[AlwaysOffered | None, list[str]]:
        names = defaultdict(list)
        for spec in filter(None, map(spec_of, self.tools.values())):
            names[spec.always_offered].append(spec.name)
        return names

    def would_offer_more(self, count: int) -> bool:
        return self._may_widen and self.selector.top_k < min(count, len(self.tools))

    def offer(self, turn: Turn, top_k: int | None = None) -> tuple[list[dict[str, Any]], str]:
        """The tools for a turn. One with no data behind it gives way to the next, and if it is the best, to advice."""
        selector, asked = self.selector, (turn.question, turn.earlier_questions, turn.used_before)
        if not self.tools:
            return [], ""
        if top_k:
            selector = copy(selector)
            selector.top_k = top_k
        if hasattr(selector, "offer"):
            scored = [(match.tool.name, match.score) for match in selector.offer(*asked)]
        else:
            scored = [(each.name, 1.0) for each in selector.select(turn.question)]
        empty, count = self._empty([name for name, _ in scored]), len(scored)
        # Some tool always ranks first, also for "what did I say?", so advice needs a sign that the data is the user's.
        advice = empty.get(scored[0][0], "") if scored and empty and read(turn.question).is_about_own_data else ""
        if empty and hasattr(selector, "explain"):
            scored = [(line.tool, line.score) for line in selector.explain(*asked, limit=count + len(empty))]
        usable = [(name, score) for name, score in scored if name in self.tools and name not in empty]
        return [{"tool": name, "score": round(float(score), 4)} for name, score in usable[:count]], advice

    def usable(self, tools: Sequence[BaseTool]) -> list[BaseTool]:
        empty = self._empty([each.name for each in tools])
        return [each for each in tools if each.name in self.tools and each.name not in empty]

    def _empty(self, names: Sequence[str]) -> dict[str, str]:
        """The advice for every tool that is unavailable, if any of `names` is."""
        if not any(map(self._advice, names)):
            return {}
        return {name: advice for name in self.tools if (advice := self._advice(name))}

    def _advice(self, name: str) -> str | None:
        spec = spec_of(self.tools.get(name))
        return spec.unavailable(self.sources) if spec else None

    def nearest(self, name: str) -> list[BaseTool]:
        if self.tools and hasattr(self.selector, "nearest"):
            return self.usable(self.selector.nearest(name, 2 * NEAREST))[:NEAREST]
        return [self.tools[near] for near in get_close_matches(name, self.tools, NEAREST, cutoff=0)]

    @cached_property
    def finder(self) -> BaseTool:
        @tool(FIND_TOOLS, response_format="content_and_artifact")
        def find_tools(need: str) -> tuple[str, list[str]]:
            """Search for other tools."""
            found = self.usable(self.selector.select(need))[:NEAREST]
            lines = ["You can now call:", *map(signature, found)] if found else ["No tool does that."]
            return "\n".join(lines), [each.name for each in found]

        return find_tools
