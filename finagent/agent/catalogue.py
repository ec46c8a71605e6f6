"""The tools of one graph, by name, with the selector that ranks them and the tool that searches them."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import Any

from langchain_core.tools import BaseTool, tool

from finagent.agent.answer import FIND_TOOLS
from finagent.agent.schemas import signature
from finagent.agent.turns import Turn
from finagent.errors import InputError
from finagent.selection import Selector
from finagent.settings import Settings
from finagent.tools.context import Sources
from finagent.tools.spec import spec_of

NEAREST = 3
SCORED = 15
# Some tool always ranks first, also for "what did I say?", so advice needs a sign that the data is the user's.
_OWN = re.compile(r"\b(?:my|our|i (?:own|hold|added|saved|wrote)|database|knowledge base|sql)\b", re.IGNORECASE)


class Catalogue:
    """A caller's own selector needs only `select(question)`; `offer`, `rank` and `nearest` are used if it has them."""

    def __init__(self, tools: Sequence[BaseTool], selector: Selector, settings: Settings) -> None:
        self.tools = {each.name: each for each in tools}
        if len(self.tools) < len(tools):
            name = Counter(each.name for each in tools).most_common(1)[0][0]
            raise InputError(f"Two tools are named {name}. Rename one of them.")
        self._selector = selector
        self._sources = Sources(settings)

    def get(self, name: str) -> BaseTool | None:
        return self.tools.get(name) or (self.finder if name == FIND_TOOLS else None)

    def has(self, name: str) -> bool:
        return name in self.tools or name == FIND_TOOLS

    def offer(self, turn: Turn) -> tuple[list[dict[str, Any]], str]:
        """The tools for a turn. One with no data behind it gives way to the next, and if it is the best, to advice."""
        selector, asked = self._selector, (turn.question, turn.earlier_questions, turn.used_before)
        if not self.tools:
            return [], ""
        if hasattr(selector, "offer"):
            scored = [(match.tool.name, match.score) for match in selector.offer(*asked)]
        else:
            scored = [(each.name, 1.0) for each in selector.select(turn.question)]
        empty, count = self._empty([name for name, _ in scored]), len(scored)
        advice = empty.get(scored[0][0], "") if scored and _OWN.search(turn.question) else ""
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
        return spec.unavailable(self._sources) if spec else None

    def scores(self, question: str) -> dict[str, float]:
        """On one scale for every strategy: 1 for the best tool, and 0 for those outside the best few."""
        if not hasattr(self._selector, "rank"):
            return {each.name: 1 / place for place, each in enumerate(self._selector.select(question), 1)}
        best = self._selector.rank(question)[:SCORED]
        span = best[0].score - best[-1].score or 1
        return {match.tool.name: (match.score - best[-1].score) / span for match in best}

    def respelt(self, question: str) -> str:
        """With its slips mended as the selector mends them, if it does."""
        return self._selector.respelt(question) if hasattr(self._selector, "respelt") else question

    def nearest(self, name: str) -> list[BaseTool]:
        if self.tools and hasattr(self._selector, "nearest"):
            return self.usable(self._selector.nearest(name, 2 * NEAREST))[:NEAREST]
        return [self.tools[near] for near in get_close_matches(name, self.tools, NEAREST, cutoff=0)]

    @cached_property
    def finder(self) -> BaseTool:
        @tool(FIND_TOOLS, response_format="content_and_artifact")
        def find_tools(need: str) -> tuple[str, list[str]]:
            """Search for other tools."""
            found = self.usable(self._selector.select(need))[:NEAREST]
            lines = ["You can now call:", *map(signature, found)] if found else ["No tool does that."]
            return "\n".join(lines), [each.name for each in found]

        return find_tools
