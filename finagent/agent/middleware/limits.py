"""Ends a turn that loops, or takes too many steps or too long, with an answer from the data in hand.

LangChain's own limits end such a turn with no answer, and count a direct call as the model's.
"""

from langchain_core.messages import AIMessage

from finagent.agent.middleware.base import Behaviour, Flow, Step, call_next
from finagent.agent.turns import facts, noting
from finagent.models.failures import OutOfTime
from finagent.models.info import Allowance, allowance
from finagent.settings import Settings

REPEATED = "Not run again: you have made this very call, and have its result."
TOO_MANY = "Not run: at most {} calls run in one round. Make this call again if you still need it."


class Limit(Behaviour):
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def around(self, step: Step) -> Flow:
        try:
            return (yield from self._within(allowance(step.model if step.has_model else None, self._settings), step))
        except OutOfTime:
            seconds = self._settings.agent.time_limit
            notice = f"Stopped at the time limit of {seconds:g} s. Raise agent.time_limit for more."
            return step.answer_from_results(notice=notice)

    def _within(self, allowed: Allowance, step: Step) -> Flow:
        notices = []
        if len(step.turn.rounds) >= allowed.steps:
            notices = [f"Stopped at the limit of {allowed.steps} steps. Raise agent.max_steps for more."]
        else:
            reply = yield from call_next(step)
            if _is_answer(reply):
                return reply
            # The reply stays as it came, since its reasoning is bound to its calls.
            skipped = _skipped(reply, step, allowed.calls_in_a_round)
            if len(skipped) < len(reply.tool_calls):
                return noting(reply, skipped=skipped, result_chars=allowed.result_chars)
        if step.turn.all_failed:
            return step.answer_from_results()
        reply = yield from call_next(step.override(tools=[]))
        if not _is_answer(reply):
            notice = notices[0] if notices else "Stopped, as the model kept repeating a call."
            return step.answer_from_results(notice=notice)
        return noting(reply, notices=[*facts(reply).get("notices", ()), *notices])


def _is_answer(reply: AIMessage) -> bool:
    return not reply.tool_calls or bool(facts(reply).get("structured"))


def _skipped(reply: AIMessage, step: Step, most: int) -> dict[str, str]:
    """What the model is told in place of a result, by the id of each call that is not to run."""
    # A playbook's tools answer differently as the work goes on.
    stateful = {tool.name for tool in step.tools if (tool.metadata or {}).get("stateful")}
    made = [(call.tool, call.arguments) for call in step.turn.calls if call.tool not in stateful]
    room, skipped = most, {}
    for call in reply.tool_calls:
        if (call["name"], call["args"]) in made:
            skipped[call["id"] or ""] = REPEATED
        elif not room:
            skipped[call["id"] or ""] = TOO_MANY.format(most)
        else:
            made.append((call["name"], call["args"]))
            room -= 1
    return skipped
