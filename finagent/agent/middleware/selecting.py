"""Selects tools once for each question, and adds those that the model finds or asks for on the way."""

import asyncio
import time
from typing import Any

from langchain_core.tools import BaseTool

from finagent.agent.answer import FIND_TOOLS
from finagent.agent.catalogue import Catalogue
from finagent.agent.middleware.base import Behaviour, Flow, Step, call_next
from finagent.agent.questions import LONGEST_QUESTION
from finagent.agent.turns import Opening, Turn, noting
from finagent.errors import FinagentError
from finagent.models.info import allowance
from finagent.settings import Settings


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
        tools = self._tools([*(offer["tool"] for offer in offered), *always], turn)
        # Tools that the user's middleware declares are in the request already.
        reply = yield from call_next(step.override(tools=[*tools, *step.request.tools]))
        return noting(reply, offered=offered) if widens else reply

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
