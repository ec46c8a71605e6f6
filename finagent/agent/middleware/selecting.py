"""Selects tools once for each question, and adds those that the model finds or asks for on the way."""

import asyncio
import time
from typing import Any

from finagent.agent.answer import FIND_TOOLS
from finagent.agent.catalogue import Catalogue
from finagent.agent.middleware.base import Behaviour, Flow, Step, down
from finagent.agent.turns import Opening, Turn
from finagent.errors import FinagentError

LONGEST_QUESTION = 4000


class SelectTools(Behaviour):
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    def before_agent(self, state: Any, runtime: Any) -> dict[str, Any]:
        turn = Turn.last(state["messages"])
        opening = Opening(started=time.time(), offered=[], refusal=_refusal(turn.question))
        try:
            if not opening["refusal"]:
                opening["offered"], opening["advice"] = self._catalogue.offer(turn)
        except FinagentError as error:
            opening["refusal"] = str(error)
        return {"turn": opening}

    async def abefore_agent(self, state: Any, runtime: Any) -> dict[str, Any]:
        return await asyncio.to_thread(self.before_agent, state, runtime)

    def around(self, step: Step) -> Flow:
        catalogue = self._catalogue
        names = [offer["tool"] for offer in step.opening["offered"]]
        for call in step.turn.calls:
            if call.tool == FIND_TOOLS and isinstance(call.data, list):
                names += call.data
            else:
                names += [call.tool] if catalogue.has(call.tool) else [t.name for t in catalogue.nearest(call.tool)]
        tools = [catalogue.tools[name] for name in dict.fromkeys(names) if name in catalogue.tools]
        if len(tools) < len(catalogue.tools) and FIND_TOOLS not in catalogue.tools:
            tools.append(catalogue.finder)
        return (yield from down(step.but(tools=tools)))


def _refusal(question: str) -> str | None:
    if not question:
        return 'The question is empty. Ask something such as "What is Apple trading at?"'
    if len(question) > LONGEST_QUESTION:
        return f"The question has {len(question):,} characters and the limit is {LONGEST_QUESTION:,}. Shorten it."
    return None
