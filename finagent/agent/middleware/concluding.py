"""Gives every reply its cost, and the last one its status and its warnings, such as of sample data."""

import time
from typing import Any

from langchain.agents.middleware import ModelRequest
from langchain_core.messages import AIMessage

from finagent.agent.answer import Figure, doubting
from finagent.agent.middleware.base import Behaviour, Flow, Step
from finagent.agent.middleware.step import Visit
from finagent.agent.personal import are_personal, personal_turns
from finagent.agent.results import notices_of, why_all_failed, with_notices
from finagent.agent.turns import Turn, facts, noting
from finagent.errors import ModelError
from finagent.models.failures import NoModel
from finagent.models.finding import Models
from finagent.selection.conversation import is_follow_up


class Conclude(Behaviour):
    def __init__(self, models: Models, agent_name: str | None) -> None:
        self._models = models
        self._agent_name = agent_name

    def begin(self, request: ModelRequest[Any]) -> Step:
        return Step(request).carrying(finagent_visit=Visit(self._models, Turn.last(request.messages).seconds))

    def around(self, step: Step) -> Flow:
        if refusal := step.opening["refusal"]:
            reply = noting(step.answer_from_results(error=refusal), refused=True)
        else:
            try:
                reply = yield step
            except NoModel as error:
                reply = noting(AIMessage(""), status="needs_model", error=str(error))
            except ModelError as error:
                reply = step.answer_from_results(error=str(error))
        if any(reply.id == message.id for message in step.request.messages):
            # A message with a known id would replace the earlier one.
            reply = reply.model_copy(update={"id": None})
        reply.name, visit = self._agent_name or reply.name, step.visit
        reply = noting(
            reply,
            model=visit.used.name if visit.used else None,
            model_calls=visit.model_calls,
            input_tokens=visit.input_tokens,
            output_tokens=visit.output_tokens,
            withheld=visit.withheld,
            took=round(visit.stopwatch.seconds, 3),
        )
        if facts(reply).get("structured"):
            # Its content is the caller's, so the warnings go only into the metadata.
            return noting(reply, **facts(self._final(step, reply)))
        return reply if reply.tool_calls else self._final(step, reply)

    def _final(self, step: Step, reply: AIMessage) -> AIMessage:
        turn, noted = step.turn, facts(reply)
        text, status, error = str(reply.text), noted.get("status", "answered"), noted.get("error")
        if turn.all_failed:
            # Whatever the model wrote, it had nothing to go on.
            text, status, error = "", "failed", why_all_failed(turn.lookups)
            reply = noting(reply, figures=[])
        used = turn.calls
        if any(figure["earlier"] for figure in noted.get("figures", ())):
            used = [*used, *(call for earlier in turn.earlier for call in earlier.calls)]
        elif not used and is_follow_up(turn.question):
            used = turn.calls_before
        raised = [notice for each in (*turn.messages, reply) for notice in facts(each).get("notices", ())]
        notices = notices_of(used, raised) if text or noted.get("structured") else []
        models = (facts(message).get("model") for message in (reply, *turn.messages))
        model = next(filter(None, models), None)
        # Calls that the planner made cover the whole question. A model's may cover only the part that has data.
        may_lack_data = bool(model) or not turn.lookups
        if may_lack_data and (advice := step.opening.get("advice")) and advice not in (error or ""):
            notices, error = ([*notices, advice], error) if text else (notices, f"{advice} {error}")
        answer = with_notices(text, notices)
        doubts = doubting([Figure(**each) for each in facts(reply).get("figures", ())])
        return noting(
            reply.model_copy(update={"content": "\n\n".join(filter(None, [answer, doubts, error]))}),
            status=status,
            answer=answer,
            error=error,
            notices=notices,
            personal=are_personal(turn.calls) or (bool(personal_turns(turn.earlier)) and not step.visit.withheld),
            model=model,
            seconds=round(time.time() - step.opening["started"], 3),
        )
