"""Middleware whose logic is written once, as a generator, and runs both sync and async."""

import asyncio
from collections.abc import Awaitable, Callable, Generator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage
from langchain_core.tools import BaseTool

from finagent.agent.models import Link
from finagent.agent.schemas import Schema
from finagent.agent.turns import Opening, Turn, noting


@dataclass
class Meter:
    """What a step has cost, its retries included."""

    model: str | None = None
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True)
class Guidance:
    """A narrower task for a small model, in place of the whole conversation."""

    instruction: str
    data: Sequence[str] = ()
    schema: Schema | None = None
    """What the reply must match, when it is to be calls."""
    remembers: bool = False
    """Whether the task needs the turns before."""


@dataclass(frozen=True)
class Step:
    """One visit to the model node, on its way down through the middleware."""

    request: ModelRequest[Any]
    turn: Turn
    opening: Opening
    meter: Meter = field(default_factory=Meter)
    tools: Sequence[BaseTool] = ()
    """The tools on offer. With none, the model must answer."""
    connected: Link | None = None
    note: str = ""
    """What the model is told about its last try, which is `draft`."""
    draft: str = ""
    guidance: Guidance | None = None

    @property
    def link(self) -> Link:
        assert self.connected, "the middleware that finds the model comes first"
        return self.connected

    def but(self, **changes: Any) -> "Step":
        return replace(self, **changes)

    def in_hand(self, *, notice: str | None = None, error: str | None = None) -> AIMessage:
        """An answer that needs no model: the tools' own text."""
        text = "\n\n".join(call.text for call in self.turn.lookups if call.ok)
        status = "failed" if error or not text else "answered"
        notices = [notice] if notice and text else []
        error = error or (None if text else notice)
        return noting(AIMessage(text), status=status, error=error, notices=notices, verbatim=bool(text))


# Yield a step to get the reply of the middleware below. Yield a function to have it called off the event loop.
Flow = Generator[Step | Callable[[], Any], Any, AIMessage]


def down(step: Step) -> Flow:
    """The reply of the middleware below, as it is."""
    reply: AIMessage = yield step
    return reply


class Behaviour(AgentMiddleware[Any, Any]):
    def around(self, step: Step) -> Flow:
        raise NotImplementedError

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> AIMessage:
        flow = self.around(_unpack(request))
        try:
            job = next(flow)
            while True:
                try:
                    result = handler(_pack(job)).result[0] if isinstance(job, Step) else job()
                except Exception as error:
                    job = flow.throw(error)
                else:
                    job = flow.send(result)
        except StopIteration as done:
            return cast(AIMessage, done.value)
        finally:
            flow.close()

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> AIMessage:
        flow = self.around(_unpack(request))
        try:
            job = next(flow)
            while True:
                try:
                    if isinstance(job, Step):
                        result = (await handler(_pack(job))).result[0]
                    else:
                        result = await asyncio.to_thread(job)
                except Exception as error:
                    job = flow.throw(error)
                else:
                    job = flow.send(result)
        except StopIteration as done:
            return cast(AIMessage, done.value)
        finally:
            flow.close()


def _pack(step: Step) -> ModelRequest[Any]:
    # This copy of the state goes only to the next middleware: it is never stored.
    state: Any = {**step.request.state, "step": step}
    return step.request.override(state=state)


def _unpack(request: ModelRequest[Any]) -> Step:
    state: Any = request.state
    if step := state.get("step"):
        return cast(Step, step).but(request=request)
    return Step(request, Turn.last(request.messages), state["turn"])
