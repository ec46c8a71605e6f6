"""Ends a turn that loops, or takes too many steps or too long, with an answer from the data in hand."""

import time
from typing import Any

from langchain_core.messages import AIMessage

from finagent.agent.failures import OutOfTime
from finagent.agent.middleware.base import Behaviour, Flow, Step
from finagent.agent.turns import facts, noting
from finagent.agent.watching import abandoned
from finagent.settings.schema import AgentSettings

MOST_CALLS_AT_ONCE = 12


class Limit(Behaviour):
    def __init__(self, limits: AgentSettings) -> None:
        self._limits = limits

    def around(self, step: Step) -> Flow:
        seconds = self._limits.time_limit
        try:
            # Loading the embedder for the first question must not use up the model's only chance.
            if abandoned.get().is_set() or (step.turn.rounds and time.time() - step.opening["started"] > seconds):
                raise OutOfTime
            return (yield from self._within_steps(step))
        except OutOfTime:
            return step.in_hand(notice=f"Stopped at the time limit of {seconds:g} s. Raise agent.time_limit for more.")

    def _within_steps(self, step: Step) -> Flow:
        notices = []
        if len(step.turn.rounds) >= self._limits.max_steps:
            notices = [f"Stopped at the limit of {self._limits.max_steps} steps. Raise agent.max_steps for more."]
        else:
            reply: AIMessage = yield step
            if not reply.tool_calls:
                return reply
            # A playbook's tools answer differently as the work goes on.
            stateful = {tool.name for tool in step.tools if (tool.metadata or {}).get("stateful")}
            made = [(call.tool, _plain(call.arguments)) for call in step.turn.calls if call.tool not in stateful]
            fresh = []
            for call in reply.tool_calls:
                if (key := (call["name"], _plain(call["args"]))) not in made:
                    made.append(key)
                    fresh.append(call)
            if fresh == reply.tool_calls and len(fresh) <= MOST_CALLS_AT_ONCE:
                return reply
            if fresh:
                return noting(AIMessage("", id=reply.id, tool_calls=fresh[:MOST_CALLS_AT_ONCE]), **facts(reply))
        if step.turn.all_failed:
            return step.in_hand()
        reply = yield step.but(tools=())
        if reply.tool_calls:
            return step.in_hand(notice=notices[0] if notices else "Stopped, as the model kept repeating a call.")
        return noting(reply, notices=[*facts(reply).get("notices", ()), *notices])


def _plain(arguments: dict[str, Any]) -> dict[str, Any]:
    """A symbol in another case is the same call. Longer text, such as a query, is compared as it is."""
    return {name: v.upper() if isinstance(v, str) and " " not in v else v for name, v in arguments.items()}
