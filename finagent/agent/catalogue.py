"""The tools of one graph, by name, with the selector that ranks them and the tool that searches them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import Any, NamedTuple

from langchain_core.tools import BaseTool, tool

from finagent.agent.answer import FIND_TOOLS
from finagent.agent.schemas import signature
from finagent.agent.turns import Turn
from finagent.errors import InputError
from finagent.language.question import Question
from finagent.language.reader import read
from finagent.selection import Selector, build_selector
from finagent.settings import Settings
from finagent.tools.context import Sources
from finagent.tools.spec import AlwaysOffered, spec_of

NEAREST = 3


class Selection(NamedTuple):
    """The fields of a turn's `Opening` that come from the selector."""

    offered: list[dict[str, Any]]
    advice: str
    lacking: str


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
        chosen = settings.selection
        self.is_size_set = selector is not None or "top_k" in chosen.model_fields_set or chosen.strategy == "standard"
        """Whether the user has said how many tools a model gets."""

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

    def offer(self, turn: Turn, top_k: int | None = None, *, is_capable: bool = False) -> Selection:
        """The tools for a turn. One that is offered anyway, or has no data behind it, leaves its place to the next."""
        if not self.tools:
            return Selection([], "", "")
        free = self.always_offered(is_capable=is_capable)
        scores = self._scores(turn, top_k, free)
        if empty := self._empty(list(scores)):
            scores = self._scores(turn, top_k, [*free, *empty])
        usable = [name for name in scores if name in self.tools and name not in empty]
        lacking = [name for name in scores if name in empty]
        question, best = read(turn.question), next(iter(scores), None)
        return Selection(
            offered=[{"tool": name, "score": round(float(scores[name]), 4)} for name in usable],
            advice=_joined(empty[name] for name in lacking if _asks_for(question, self.tools[name], name == best)),
            lacking=_joined(empty[name] for name in lacking),
        )

    def _scores(self, turn: Turn, top_k: int | None, free: list[str]) -> dict[str, float]:
        selector, asked = self.selector, (turn.question, turn.earlier_questions, turn.used_before)
        if not hasattr(selector, "offer"):
            return {each.name: 1.0 for each in selector.select(turn.question)}
        # A caller's own `offer` need not take the keywords.
        is_ours = getattr(type(selector), "offer", None) is Selector.offer
        matches = selector.offer(*asked, top_k=top_k, free=free) if is_ours else selector.offer(*asked)
        return {match.tool.name: match.score for match in matches}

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
            selected = self.selector.select(need)
            found = self.usable(selected)[:NEAREST]
            lines = ["You can now call:", *map(signature, found)] if found else ["No tool does that."]
            if selected and (advice := self._advice(selected[0].name)):
                lines.append(f"{selected[0].name} is not available. {advice}")
            return "\n".join(lines), [each.name for each in found]

        return find_tools


def _asks_for(question: Question, tool: BaseTool, is_best: bool) -> bool:
    """Some tool always ranks first, also for "what did I say?", so there must be a sign that the data is the user's."""
    spec = spec_of(tool)
    # "My return" beside a buy price and a sale price is a sum, which needs no portfolio.
    is_sum = bool(question.kinds & {"amount", "rate"})
    is_named = spec is not None and question.names_own(spec.keywords) and not is_sum
    return is_named or (is_best and question.is_about_own_data)


def _joined(advice: Iterable[str]) -> str:
    return " ".join(dict.fromkeys(advice))
