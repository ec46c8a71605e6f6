"""When a model's reply may go back to it as it came.

A reply that calls tools can carry reasoning or a signature. Gemini and DeepSeek refuse a call that comes back without
it, and Claude refuses it once the model, the system prompt, the tools or any earlier message has changed. So each reply
is marked with what it is bound to. While that holds it is sent back whole, and otherwise its calls and their results
are retold as data, which no provider refuses.
"""

import hashlib
import json
from collections.abc import Sequence

from langchain_core.messages import AIMessage, AnyMessage, ToolCall

from finagent.agent.turns import facts, noting
from finagent.models.info import ModelInfo


class Prefix:
    """All that a request has before its messages."""

    def __init__(self, model: ModelInfo, *rest: object) -> None:
        self._model = model
        self._start = json.dumps([model.name, *rest], default=str)

    def mark(self, reply: AIMessage, after: Sequence[AnyMessage]) -> AIMessage:
        if not _carries_reasoning(reply):
            return noting(reply, bound_to=self._model.name)
        return noting(reply, bound_to=self._digest(after) if self._model.returns_reasoning else None)

    def allows(self, reply: AIMessage, after: Sequence[AnyMessage] | None) -> bool:
        """Whether `reply` can be sent after these messages. None stands for those of an earlier turn."""
        bound_to = facts(reply).get("bound_to")
        return bound_to == self._model.name or (after is not None and bound_to == self._digest(after))

    def _digest(self, messages: Sequence[AnyMessage]) -> str:
        sent = [[each.type, each.content, getattr(each, "tool_calls", None)] for each in messages]
        return hashlib.sha256((self._start + json.dumps(sent, default=str, sort_keys=True)).encode()).hexdigest()[:32]


def with_calls(reply: AIMessage, calls: list[ToolCall]) -> AIMessage:
    """The reply with other calls. Its reasoning was for the old ones."""
    bound_to = None if _carries_reasoning(reply) else facts(reply).get("bound_to")
    changed = AIMessage("", id=reply.id, name=reply.name, tool_calls=calls, usage_metadata=reply.usage_metadata)
    return noting(changed, **facts(reply) | {"bound_to": bound_to})


def without_reasoning(message: AnyMessage) -> AnyMessage:
    """For a finished turn, whose reasoning is never sent again."""
    if isinstance(message, AIMessage) and _carries_reasoning(message):
        return message.model_copy(update={"content": str(message.text), "additional_kwargs": {}})
    return message


def _carries_reasoning(reply: AIMessage) -> bool:
    """Providers keep it in blocks of content or in fields of their own, so anything but plain text may be it."""
    extras = [value for key, value in reply.additional_kwargs.items() if key not in ("tool_calls", "parsed")]
    return not isinstance(reply.content, str) or any(extras)
