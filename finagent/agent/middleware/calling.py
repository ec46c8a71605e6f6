"""The model call itself: it ends at the turn's time limit, and what it cost is counted."""

import asyncio
import concurrent.futures
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, cast

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain.agents.structured_output import StructuredOutputError
from langchain_core.exceptions import IncompleteStreamError
from langchain_core.messages import AIMessage
from langgraph.errors import GraphBubbleUp

from finagent.agent.middleware.base import Response, Step
from finagent.agent.replies import loose_json
from finagent.agent.turns import noting
from finagent.models.endings import BROKE_OFF, why_cut_off
from finagent.models.failures import BadReply, OutOfTime
from finagent.models.watching import Watch, watch
from finagent.settings import Settings
from finagent.tools.sources.background import in_thread

TICK = 0.1


class CallModel(AgentMiddleware[Any, Any]):
    """A client's timeout covers only silence, so a server's keep-alive lines or its Retry-After would outlast it."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def wrap_model_call(self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Response]) -> Response:
        step = Step(request)
        with self._watching(step) as watched:
            future = in_thread(handler, request)
            while not concurrent.futures.wait([future], TICK).done:
                watched.check()
            return self._taken(future.result, step, watched)

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[Response]]
    ) -> Response:
        step = Step(request)
        with self._watching(step) as watched:
            task = asyncio.ensure_future(handler(request))
            try:
                while not (await asyncio.wait([task], timeout=TICK))[0]:
                    watched.check()
            finally:
                task.cancel()
            return self._taken(task.result, step, watched)

    @contextmanager
    def _watching(self, step: Step) -> Iterator[Watch]:
        worked = step.visit.worked_before + step.visit.stopwatch.seconds
        watched = Watch(time.time() + self._settings.agent.time_limit - worked)
        watched.check()
        step.visit.model_calls += 1
        token = watch.set(watched)
        try:
            yield watched
        finally:
            watched.end()
            watch.reset(token)

    def _taken(self, result: Callable[[], Response], step: Step, watched: Watch) -> Response:
        visit, cut_off = step.visit, None
        try:
            response = result()
        except IncompleteStreamError as error:
            response, cut_off = (
                ModelResponse([AIMessage(error.raw_message.text if error.raw_message else "")]),
                BROKE_OFF,
            )
        except (GraphBubbleUp, StructuredOutputError, OutOfTime):
            raise
        except Exception as error:
            visit.failure = error
            raise
        reply = cast(AIMessage, response.result[0])
        if reply.usage_metadata:
            visit.input_tokens += reply.usage_metadata["input_tokens"]
            visit.output_tokens += reply.usage_metadata["output_tokens"]
        if any(written and loose_json(written) is None for written in watched.arguments.values()):
            raise BadReply
        if isinstance(reply.content, str) or not reply.tool_calls:
            reply.content = self._settings.redact(reply.text)
        if response.structured_response is not None or len(response.result) > 1:
            visit.structured, reply = response, noting(reply, structured=True)
        elif cut_off := cut_off or why_cut_off(reply, visit.used):
            reply = noting(reply, cut_off=cut_off)
        return replace(response, result=[reply, *response.result[1:]])
