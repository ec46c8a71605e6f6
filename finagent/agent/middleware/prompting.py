"""Writes the request: prompt, tools and as much of the conversation as fits, for native or constrained calling."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, SystemMessage
from langgraph.constants import TAG_NOSTREAM

from finagent.agent import context, replies, schemas
from finagent.agent.failures import ToolsRefused
from finagent.agent.middleware.base import Behaviour, Flow, Step, down
from finagent.agent.models import Models
from finagent.agent.prompts import prompt
from finagent.agent.schemas import Schema
from finagent.agent.subject import Subject
from finagent.settings import Settings

MOST_CONSTRAINED_CALLS = 8
# The tokens of earlier turns that a guided model is shown, when it is shown any.
GUIDED_HISTORY = 300
FRAME_TOKENS = 24


class WritePrompt(Behaviour):
    def __init__(self, models: Models, settings: Settings) -> None:
        self._models = models
        self._settings = settings

    def around(self, step: Step) -> Flow:
        forced = step.request.tool_choice
        # Ollama's client drops tool_choice, but its server does hold a reply to a schema.
        if not (step.link.constrained or (forced and step.link.kind == "ollama")):
            try:
                return (yield from down(self._native(step)))
            except ToolsRefused:
                if self._settings.agent.calling != "auto":
                    raise
                step = step.but(connected=self._models.constrain(step.link))
        if guidance := step.guidance:
            return (yield from down(self._plain(step, guidance.instruction, guidance.data, guidance.schema)))
        data = [call.text for call in step.turn.calls]
        if step.tools:
            options = [schemas.one_call(tool.name, schemas.parameters(tool)) for tool in step.tools]
            sizes = {"maxItems": MOST_CONSTRAINED_CALLS} | ({"minItems": 1} if forced else {})
            schema = schemas.calls({"type": "array", "items": {"anyOf": options}, **sizes})
            menu = prompt("choose", tools="\n".join(map(schemas.signature, step.tools)))
            reply: AIMessage = yield self._plain(step, f"{menu}\n{_asked(step)}", data, schema)
            if forced or replies.loose_json(replies.without_thinking(reply.text)) != {"calls": []}:
                return reply
        return (yield from down(self._plain(step, f"{_asked(step)}\n{prompt('answer')}", data, None)))

    def _native(self, step: Step) -> Step:
        turn, system = step.turn, _system(step)
        tools = [schemas.native(tool) for tool in step.tools]
        note = step.note or (prompt("answer") if turn.rounds and not tools else "")
        question = HumanMessage(_asked(step, label=""))
        ending = [*_draft(step), *([HumanMessage(note)] if note else [])]
        frames = context.size(context.replayed(turn.rounds, [""] * len(turn.calls)))
        fixed = context.size([system, question, *ending]) + frames + _compact_size(tools)
        room = context.room_in(step.link.window, fixed)
        texts = context.fitted([call.text for call in turn.calls], room)
        earlier = context.history(turn.earlier, room - sum(map(context.tokens, texts)), with_calls=True)
        messages = [*earlier, question, *context.replayed(turn.rounds, texts), *ending]
        return self._request(step, system, messages, tools=tools, tool_choice=step.request.tool_choice)

    def _plain(self, step: Step, task: str, data: Sequence[str], schema: Schema | None) -> Step:
        """Only user and assistant messages, since a template without tools drops the other kinds."""
        system, draft = _system(step), _draft(step)
        if step.note and not draft:
            task = f"{task}\n{step.note}"
        ending = [*draft, HumanMessage(step.note)] if draft else []
        fixed = context.size([system, HumanMessage(task), *ending]) + FRAME_TOKENS * len(data)
        room = context.room_in(step.link.window, fixed)
        texts = context.fitted(data, room)
        room -= sum(map(context.tokens, texts))
        if step.guidance:
            room = min(room, GUIDED_HISTORY if step.guidance.remembers else 0)
        earlier = context.history(step.turn.earlier, room, with_calls=False)
        messages = [*earlier, HumanMessage("\n".join([*map(context.as_data, texts), task])), *ending]
        if schema is None:
            return self._request(step, system, messages)
        # The JSON is no draft of the answer, so it is kept out of the graph's stream.
        quiet = step.link.chat.with_config(tags=[TAG_NOSTREAM])
        forms: dict[str, Any] = {
            "ollama": {"format": schema},
            "openai": {"response_format": {"type": "json_schema", "json_schema": {"name": "calls", "schema": schema}}},
        }
        return self._request(step, system, messages, model=quiet, model_settings=forms.get(step.link.kind, {}))

    def _request(self, step: Step, system: SystemMessage, messages: list[AnyMessage], **changes: Any) -> Step:
        safe = [
            message.model_copy(update={"content": self._settings.redact(message.content)})
            if isinstance(message.content, str)
            else message
            for message in messages
        ]
        changes = {"model": step.link.chat, "tools": [], "tool_choice": None, **changes}
        return step.but(request=step.request.override(system_message=system, messages=safe, **changes))


def _system(step: Step) -> SystemMessage:
    """The same text for every call of a day, which a server can keep in its cache."""
    today = f"{datetime.now().astimezone():%A %Y-%m-%d}"
    own = prompt("system_small" if step.guidance else "system", today=today)
    given = [message.text for message in step.request.messages if isinstance(message, SystemMessage)]
    return SystemMessage("\n\n".join([own, *given]))


def _asked(step: Step, label: str = "Question: ") -> str:
    """A large model reads a question better than our reader does, so only the others get its hints."""
    hints = Subject(step.turn).hints if step.link.kind == "ollama" or step.link.constrained else ""
    made = [f"{call.tool}({json.dumps(call.arguments)})" for call in step.turn.calls] if label else []
    lines = [label + step.turn.question, f"({hints})" if hints else "", f"Done: {', '.join(made)}" if made else ""]
    return "\n".join(filter(None, lines))


def _draft(step: Step) -> list[AnyMessage]:
    return [AIMessage(context.fitted([step.draft], step.link.window // 8)[0])] if step.draft else []


def _compact_size(tools: list[Schema]) -> int:
    # JSON's punctuation merges into few tokens, and a template adds its own instructions.
    return len(json.dumps(tools)) // 3 + 80 if tools else 0
