"""Puts the model in the request, above the user's middleware, and insists on one below it."""

from langchain_core.messages import SystemMessage

from finagent.agent.middleware.base import Behaviour, Flow, Step, call_next
from finagent.agent.prompts import prompt, role
from finagent.errors import ModelError
from finagent.models.failures import explain
from finagent.settings import Settings


class FindModel(Behaviour):
    """A model that is missing or fails is no error until the user's middleware has had its chance to supply another."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def around(self, step: Step) -> Flow:
        visit = step.visit
        try:
            if visit.why_no_model is None:
                step = step.override(model=(yield visit.models.connect).chat)
        except ModelError as error:
            visit.why_no_model = error
        if step.request.system_message is None:
            size = step.model.size if step.has_model else "capable"
            step = step.override(system_message=SystemMessage(prompt("system_task") if step.task else role(size)))
        try:
            return (yield from call_next(step))
        except Exception as error:
            if error is not visit.failure or visit.used is None:
                raise
            visit.models.forget()
            raise explain(error, visit.used, self._settings) from None


class RequireModel(Behaviour):
    def around(self, step: Step) -> Flow:
        # To learn about a model that the user's middleware has brought, its server may have to be asked.
        step.visit.used = yield lambda: step.model
        return (yield from call_next(step))
