"""The one policy for a question, by its plan and by the model at hand.

A plan that explains every word runs, and its cards are the answer. Otherwise a capable model has the turn, a small
one chooses or fills a call, and with none the user is told what was not understood and what would work.
"""

from collections.abc import Sequence
from functools import cached_property

from langchain_core.messages import AIMessage

from finagent.agent import choosing, declining
from finagent.agent.catalogue import Catalogue
from finagent.agent.direct import direct_calls, planner_for, reading_of
from finagent.agent.middleware.base import Behaviour, Flow, Step, call_next
from finagent.agent.middleware.step import Task
from finagent.agent.prompts import prompt
from finagent.agent.replies import new_call
from finagent.agent.results import errors_of
from finagent.agent.subject import Subject
from finagent.agent.turns import facts, noting
from finagent.errors import ModelError
from finagent.language.reader import read
from finagent.models.failures import NoModel
from finagent.planning.calls import PlannedCall
from finagent.planning.doubts import Option, left_out, options_for
from finagent.planning.planner import Planner
from finagent.tools.spec import spec_of

FROM_MEMORY = "No tool serves this question. A small model wrote the answer from memory, and it may be wrong."
LEFT_OUT = "This leaves out {} from your question, so it may not be what you asked for."
CHOSEN = "A small model chose how to read your question. Check that the reading is what you meant."


class Plan(Behaviour):
    def __init__(self, catalogue: Catalogue, choice: str, *, direct: bool) -> None:
        self._catalogue = catalogue
        self._choice = choice
        self._direct = direct

    @cached_property
    def _planner(self) -> Planner:
        return planner_for(tuple(filter(None, map(spec_of, self._catalogue.tools.values()))))

    def around(self, step: Step) -> Flow:
        turn = step.turn
        if turn.rounds and (planned := facts(turn.rounds[0].reply).get("reading")):
            # From the calls that ran, since a person may have edited them.
            reading = reading_of([PlannedCall(call.tool, call.arguments) for call in turn.rounds[0].calls]) or planned
            reply = step.answer_from_results()
            return noting(reply, reading=reading, notices=errors_of(turn.lookups))
        if turn.attachments or step.request.response_format:
            return (yield from call_next(step))
        if self._direct and not turn.rounds and (calls := (yield lambda: self._plan(step))):
            return _reading(AIMessage("", tool_calls=[new_call(*call) for call in calls]))
        try:
            is_small = (yield step.visit.models.connect).calling == "guided"
        except ModelError as error:
            # The user's middleware may still supply a model.
            step.visit.why_no_model, is_small = error, False
        if is_small and self._choice == "auto":
            return (yield from self._with_small_model(step))
        try:
            return (yield from call_next(step))
        except NoModel as error:
            if turn.rounds or not self._direct:
                raise
            no_model = error
        answer: AIMessage = yield lambda: declining.decline(self._planner, self._catalogue, step, no_model)
        return answer

    def _plan(self, step: Step) -> list[PlannedCall]:
        if not self._leads(step):
            return []
        turn = step.turn
        asked_before = turn.earlier[-1].question if turn.earlier else ""
        return direct_calls(self._planner, turn.question, turn.calls_before, self._choice, asked_before)

    def _leads(self, step: Step) -> bool:
        """A user's own tool says nothing of the words it answers to, so only a model can weigh it against ours."""
        return all(offer["tool"] in self._planner.tools for offer in step.opening["offered"][:1])

    def _with_small_model(self, step: Step) -> Flow:
        turn, question = step.turn, read(step.turn.question)
        if turn.rounds or not self._leads(step):
            # Once it has data, a second round would more often harm than help.
            has_data = any(call.ok for call in turn.lookups)
            answering = Task(prompt("explain_data", question=turn.question), [call.text for call in turn.calls])
            return (yield from call_next(step.with_task(answering) if has_data else step))
        if question.asks_help:
            introduction: AIMessage = yield lambda: declining.introduce(self._planner, self._catalogue)
            return introduction
        options = yield lambda: self._options(step)
        if not options:
            task = Task(prompt("explain", question=turn.question), remembers=Subject(turn).follows_up)
            prose: AIMessage = yield step.with_task(task)
            return noting(prose, notices=[*facts(prose).get("notices", ()), FROM_MEMORY])
        reply: AIMessage = yield step.with_task(choosing.task_of(options, self._catalogue, Subject(turn)))
        if not reply.tool_calls:
            return reply
        calls = [PlannedCall(call["name"], call["args"]) for call in reply.tool_calls]
        unused = yield lambda: left_out(self._planner, question, calls)
        notice = LEFT_OUT.format(declining.quoted(unused)) if unused else CHOSEN
        return noting(_reading(reply), notices=[*facts(reply).get("notices", ()), notice])

    def _options(self, step: Step) -> Sequence[Option]:
        # With direct answers switched off, a plan is still the one call to make.
        if planned := self._plan(step):
            return [Option(planned[0].tool, planned, {})]
        ranking = [offer["tool"] for offer in step.opening["offered"]]
        return options_for(self._planner, read(step.turn.question), ranking, Subject(step.turn).inherited)


def _reading(reply: AIMessage) -> AIMessage:
    """Marks calls whose results are to be the answer."""
    return noting(reply, reading=reading_of([PlannedCall(call["name"], call["args"]) for call in reply.tool_calls]))
