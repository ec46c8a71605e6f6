"""Selects tools once for each question, and adds those that the model finds or asks for on the way."""

import asyncio
import json
import time
from typing import Any

from langchain_core.tools import BaseTool

from finagent.agent.answer import FIND_TOOLS
from finagent.agent.catalogue import Catalogue
from finagent.agent.middleware.base import Behaviour, Flow, Step, call_next
from finagent.agent.questions import LONGEST_QUESTION
from finagent.agent.schemas import native
from finagent.agent.turns import Opening, Turn, noting
from finagent.errors import FinagentError
from finagent.models.info import allowance
from finagent.settings import Settings

# The characters of selected tools' definitions that keep a small model's first prompt under 700 tokens.
SMALL_DEFINITIONS = 1250


class SelectTools(Behaviour):
    def __init__(self, catalogue: Catalogue, settings: Settings) -> None:
        self._settings = settings
        self._catalogue = catalogue

    def before_agent(self, state: Any, runtime: Any) -> dict[str, Any]:
        turn = Turn.last(state["messages"])
        opening = Opening(started=time.time(), offered=[], refusal=_refusal(turn))
        try:
            if not opening["refusal"]:
                opening["offered"], opening["advice"], opening["lacking"] = self._catalogue.offer(turn)
        except FinagentError as error:
            opening["refusal"] = str(error)
        return {"turn": opening}

    async def abefore_agent(self, state: Any, runtime: Any) -> dict[str, Any]:
        return await asyncio.to_thread(self.before_agent, state, runtime)

    def around(self, step: Step) -> Flow:
        turn, offered = step.turn, step.turn.offered or step.opening["offered"]
        model = step.model if step.has_model else None
        count = allowance(model, self._settings).tools
        # The opening cannot go by the model, as a direct answer must not wait for one to be found.
        widens = not turn.offered and self._catalogue.would_offer_more(count)
        is_capable = model is not None and model.size == "capable"
        if widens:
            offered = yield lambda: self._catalogue.offer(turn, count, is_capable=is_capable).offered
        always = self._catalogue.always_offered(is_capable=is_capable)
        # Only native calling sends whole definitions.
        narrows = not turn.offered and model is not None and model.size == "small" and model.calling == "native"
        if narrows and not self._catalogue.is_size_set:
            offered = self._within_budget(offered, always)
        tools = self._tools([*(offer["tool"] for offer in offered), *always], turn)
        # Tools that the user's middleware declares are in the request already.
        reply = yield from call_next(step.override(tools=[*tools, *step.request.tools]))
        return noting(reply, offered=offered) if widens or narrows else reply

    def _within_budget(self, offered: list[dict[str, Any]], always: list[str]) -> list[dict[str, Any]]:
        """The best tool, and then those whose definitions still fit. `find_tools` reaches the others."""
        kept: list[dict[str, Any]] = []
        left = SMALL_DEFINITIONS
        for offer in offered:
            definition = json.dumps(native(self._catalogue.tools[offer["tool"]]), separators=(",", ":"))
            size = 0 if offer["tool"] in always else len(definition)
            if size <= left or not kept:
                kept.append(offer)
                left -= size
        return kept

    def _tools(self, names: list[str], turn: Turn) -> list[BaseTool]:
        """The list only ever grows, and only when it must: a change loses the model its reasoning and its cache."""
        catalogue = self._catalogue
        for call in turn.calls:
            if call.tool == FIND_TOOLS and isinstance(call.data, list):
                names += call.data
            elif not call.ok:
                names += [call.tool] if catalogue.has(call.tool) else [t.name for t in catalogue.nearest(call.tool)]
        tools = [catalogue.tools[name] for name in dict.fromkeys(names) if name in catalogue.tools]
        if len(tools) < len(catalogue.tools) and FIND_TOOLS not in catalogue.tools:
            tools.append(catalogue.finder)
        return tools


def _refusal(turn: Turn) -> str | None:
    question = turn.question
    if not (question or turn.attachments):
        return 'The question is empty. Ask something such as "What is Apple trading at?"'
    if len(question) > LONGEST_QUESTION:
        return f"The question has {len(question):,} characters and the limit is {LONGEST_QUESTION:,}. Shorten it."
    return None
