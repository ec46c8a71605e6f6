"""Middleware whose logic is written once, as a generator, and runs both sync and async."""

import asyncio
from collections.abc import Awaitable, Callable, Generator
from dataclasses import replace
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage

from finagent.agent.middleware.step import Step
from finagent.agent.turns import facts

__all__ = ["Behaviour", "Flow", "Response", "Step", "call_next"]

# Yield a step to get the reply of the middleware below. Yield a function to have it called off the event loop.
Flow = Generator[Step | Callable[[], Any], Any, AIMessage]
Response = ModelResponse[Any]


def call_next(step: Step) -> Flow:
    """The reply of the middleware below, as it is."""
    reply: AIMessage = yield step
    return reply


class Behaviour(AgentMiddleware[Any, Any]):
    def around(self, step: Step) -> Flow:
        raise NotImplementedError

    def begin(self, request: ModelRequest[Any]) -> Step:
        return Step(request)

    def wrap_model_call(self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Response]) -> Response:
        step = self.begin(request)
        flow = self.around(step)
        try:
            job = next(flow)
            while True:
                try:
                    result = handler(job.request).result[0] if isinstance(job, Step) else job()
                except Exception as error:
                    job = flow.throw(error)
                else:
                    job = flow.send(result)
        except StopIteration as done:
            return _response(done.value, step)
        finally:
            flow.close()

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[Response]]
    ) -> Response:
        step = self.begin(request)
        flow = self.around(step)
        try:
            job = next(flow)
            while True:
                try:
                    if isinstance(job, Step):
                        result = (await handler(job.request)).result[0]
                    else:
                        result = await asyncio.to_thread(job)
                except Exception as error:
                    job = flow.throw(error)
                else:
                    job = flow.send(result)
        except StopIteration as done:
            return _response(done.value, step)
        finally:
            flow.close()


def _response(reply: AIMessage, step: Step) -> Response:
    """A structured reply keeps the value and the tool message that came with it."""
    if facts(reply).get("structured") and (whole := step.visit.structured):
        return replace(whole, result=[reply, *whole.result[1:]])
    return ModelResponse([reply])
