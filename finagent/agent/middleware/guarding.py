"""Keeps holdings and passages from a hosted model until the user has agreed."""

from finagent.agent.middleware.base import Behaviour, Flow, Step, call_next
from finagent.agent.personal import are_personal, caller_saw_personal_data, personal_turns
from finagent.settings import Settings
from finagent.tools import sharing


class GuardPersonalData(Behaviour):
    """It stands below the user's middleware, so that it also guards a fallback model."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._refused: set[str] = set()

    def around(self, step: Step) -> Flow:
        now = are_personal(step.turn.calls) or caller_saw_personal_data.get()
        before = personal_turns(step.turn.earlier)
        if not (now or before) or (yield lambda: self._may_share(step)):
            return (yield from call_next(step))
        if now:
            return step.answer_from_results(notice=sharing.REFUSAL)
        step.visit.withheld = True
        hidden = {id(message) for turn in before for message in turn.messages}
        shown = [message for message in step.request.messages if id(message) not in hidden]
        return (yield from call_next(step.override(messages=shown)))

    def _may_share(self, step: Step) -> bool:
        destination = step.model.destination
        with step.visit.stopwatch.stopping_for_questions():
            if destination not in self._refused and sharing.may_share(self._settings, destination):
                return True
        self._refused.add(destination)
        return False
