"""The two ends of a model call: finding the model, and counting what it cost or explaining why it failed."""

from langchain_core.messages import AIMessage
from langgraph.errors import GraphBubbleUp

from finagent.agent.failures import NO_MODEL, BadReply, explain
from finagent.agent.middleware.base import Behaviour, Flow, Step, down
from finagent.agent.models import Models
from finagent.agent.replies import loose_json
from finagent.agent.turns import noting
from finagent.agent.watching import Watch, watch
from finagent.errors import ModelError
from finagent.settings import Settings

NEEDS_MODEL = f"This question needs a language model, and none is set up. {NO_MODEL}"


class FindModel(Behaviour):
    def __init__(self, models: Models) -> None:
        self._models = models

    def around(self, step: Step) -> Flow:
        link = yield self._models.link
        if link is None:
            switched_off = " Then leave out --model none or FINAGENT_MODEL=none." if self._models.is_off else ""
            return noting(AIMessage(""), status="needs_model", error=NEEDS_MODEL + switched_off)
        step.meter.model = link.name
        try:
            return (yield from down(step.but(connected=link)))
        except ModelError:
            self._models.forget()
            raise


class CallModel(Behaviour):
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def around(self, step: Step) -> Flow:
        meter = step.meter
        meter.model_calls += 1
        watched = Watch(step.opening["started"] + self._settings.agent.time_limit)
        token = watch.set(watched)
        try:
            reply: AIMessage = yield step
        except GraphBubbleUp:
            raise
        except Exception as error:
            raise explain(error, step.link.name, step.link.address, self._settings) from None
        finally:
            watch.reset(token)
        if reply.usage_metadata:
            meter.input_tokens += reply.usage_metadata["input_tokens"]
            meter.output_tokens += reply.usage_metadata["output_tokens"]
        if any(written and loose_json(written) is None for written in watched.arguments.values()):
            raise BadReply
        if isinstance(reply.content, str):
            reply.content = self._settings.redact(reply.content)
        return reply
