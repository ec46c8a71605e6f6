"""Makes the call in the model's place when the question is a plain look-up. The tool's text is then the answer."""

from functools import cached_property

from langchain_core.messages import AIMessage

from finagent.agent.catalogue import Catalogue
from finagent.agent.direct import DirectCall, Planner
from finagent.agent.middleware.base import Behaviour, Flow, Step, call_next
from finagent.agent.replies import new_call
from finagent.agent.turns import facts, noting


class AnswerDirectly(Behaviour):
    def __init__(self, catalogue: Catalogue, choice: str) -> None:
        self._catalogue = catalogue
        self._choice = choice

    @cached_property
    def _planner(self) -> Planner:
        return Planner(list(self._catalogue.tools.values()))

    def around(self, step: Step) -> Flow:
        rounds = step.turn.rounds
        if rounds and (reading := facts(rounds[0].reply).get("reading")):
            return noting(step.answer_from_results(), reading=reading)
        if (
            not (rounds or step.turn.attachments or step.request.response_format)
            and (plan := (yield lambda: self._plan(step)))
            and self._choice in ("auto", "required", plan.tool)
        ):
            call = AIMessage("", tool_calls=[new_call(plan.tool, plan.arguments)])
            return noting(call, reading=_spelt(plan))
        return (yield from call_next(step))

    def _plan(self, step: Step) -> DirectCall | None:
        before = step.turn.calls_before
        previous = DirectCall(before[0].tool, before[0].arguments) if len(before) == 1 and before[0].ok else None
        return self._planner.plan(step.turn.question, [offer["tool"] for offer in step.opening["offered"]], previous)


def _spelt(plan: DirectCall) -> str:
    shown = {
        name: f"[{', '.join(map(str, value))}]" if isinstance(value, list) else str(value)
        for name, value in plan.arguments.items()
    }
    return f"{plan.tool}({', '.join(f'{name}={value}' for name, value in shown.items())})"
