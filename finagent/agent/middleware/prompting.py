"""Writes the request: prompt, tools and as much of the conversation as fits, for native or constrained calling."""

import json
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, SystemMessage
from langchain_core.tools import BaseTool
from langgraph.constants import TAG_NOSTREAM

from finagent.agent import context, replies, schemas
from finagent.agent.fetched import with_table_named
from finagent.agent.middleware.base import Behaviour, Flow, Step, call_next
from finagent.agent.prompts import prompt, rules
from finagent.agent.reasoning import Prefix
from finagent.agent.schemas import Schema
from finagent.agent.subject import Subject
from finagent.settings import Settings
from finagent.tools.fetched import Fetched
from finagent.tools.spec import spec_of

MOST_CONSTRAINED_CALLS = 8
# The tokens of earlier turns that go with a task, when any do.
TASK_HISTORY = 300
FRAME_TOKENS = 24
# A server may refuse first the API, and then the tools.
ADAPTATIONS = 2


class WritePrompt(Behaviour):
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def around(self, step: Step) -> Flow:
        for _ in range(ADAPTATIONS):
            try:
                return (yield from self._ask(step))
            except Exception as error:
                if error is not step.visit.failure or not (yield lambda: _adapt(step)):
                    raise
        return (yield from self._ask(step))

    def _ask(self, step: Step) -> Flow:
        model, forced = step.model, step.request.tool_choice
        if task := step.task:
            return (yield from call_next(self._plain(step, task.instruction, task.data, task.schema)))
        # Ollama's client drops tool_choice, but its server does hold a reply to a schema.
        is_native = model.calling == "native" and not (forced and model.provider == "ollama")
        if is_native or step.request.response_format:
            return (yield from self._native(step))
        data = [call.text for call in step.turn.calls]
        if step.tools:
            options = [schemas.one_call(tool.name, schemas.parameters(tool)) for tool in step.tools]
            sizes = {"maxItems": MOST_CONSTRAINED_CALLS} | ({"minItems": 1} if forced else {})
            schema = schemas.calls({"type": "array", "items": {"anyOf": options}, **sizes})
            menu = prompt("choose", tools="\n".join(map(schemas.signature, step.tools)))
            reply: AIMessage = yield self._plain(step, f"{menu}\n{_asked(step)}", data, schema)
            if forced or replies.loose_json(replies.without_thinking(reply.text)) != {"calls": []}:
                return reply
        return (yield from call_next(self._plain(step, f"{_asked(step)}\n{prompt('answer')}", data, None)))

    def _native(self, step: Step) -> Flow:
        turn, model, system = step.turn, step.model, _system(step)
        tools = [schemas.native(tool) if isinstance(tool, BaseTool) else tool for tool in step.request.tools]
        choice, ending = step.request.tool_choice, _asides(step)
        if choice and not model.takes_tool_choice:
            ending = ending or [HumanMessage(prompt("require", tool="a tool" if choice == "any" else choice))]
            choice = None
        if turn.rounds and not (tools or ending or step.request.response_format):
            ending = [HumanMessage(prompt("answer"))]
        question = context.question(turn, _asked(step, label=""))
        prefix = Prefix(model, system.content, tools)
        frames = context.size(context.with_rounds([], turn.rounds, prefix, [""] * len(turn.calls)))
        fixed = context.size([system, question, *ending]) + frames + _compact_size(tools)
        room = context.room_in(model.window, fixed)
        can_query = any(Fetched in spec.sources.values() for spec in map(spec_of, step.tools) if spec)
        texts = context.fitted([with_table_named(call) if can_query else call.text for call in turn.calls], room)
        earlier = context.history(turn.earlier, room - sum(map(context.tokens, texts)), prefix)
        messages = [*context.with_rounds([*earlier, question], turn.rounds, prefix, texts), *ending]
        # Beside a response format, a client may have to write the tools' schemas in its own strict form.
        sent = step.request.tools if step.request.response_format else tools
        reply: AIMessage = yield self._request(step, system, messages, tools=sent, tool_choice=choice)
        return prefix.mark(reply, messages)

    def _plain(self, step: Step, task: str, data: Sequence[str], schema: Schema | None) -> Step:
        """Only user and assistant messages, since a template without tools drops the other kinds."""
        model, system, ending = step.model, _system(step), _asides(step)
        fixed = context.size([system, context.question(step.turn, task), *ending]) + FRAME_TOKENS * len(data)
        room = context.room_in(model.window, fixed)
        texts = context.fitted(data, room)
        room -= sum(map(context.tokens, texts))
        if step.task:
            room = min(room, TASK_HISTORY if step.task.remembers else 0)
        question = context.question(step.turn, "\n".join([*map(context.as_data, texts), task]))
        messages = [*context.history(step.turn.earlier, room, None), question, *ending]
        if schema is None:
            return self._request(step, system, messages)
        # The JSON is no draft of the answer, so it is kept out of the graph's stream.
        quiet = model.chat.with_config(tags=[TAG_NOSTREAM])
        forms: dict[str, Any] = {
            "ollama": {"format": schema},
            "openai": {"response_format": {"type": "json_schema", "json_schema": {"name": "calls", "schema": schema}}},
        }
        settings = step.request.model_settings | forms.get(model.provider, {})
        return self._request(step, system, messages, model=quiet, model_settings=settings)

    def _request(self, step: Step, system: SystemMessage, messages: list[AnyMessage], **changes: Any) -> Step:
        redact = self._settings.redactor()
        safe = [context.redacted(message, redact) for message in context.alternating(messages)]
        changes = {"model": step.model.chat, "tools": [], "tool_choice": None, **changes}
        return step.override(system_message=system, messages=safe, **changes)


def _adapt(step: Step) -> bool:
    visit = step.visit
    if visit.failure and (changed := visit.models.adapted(step.model, visit.failure)):
        visit.used = changed
        return True
    return False


def _system(step: Step) -> SystemMessage:
    """The request's system prompt and our rules: the same for every call of a day, which a server can keep cached."""
    given = [message.text for message in step.request.messages if isinstance(message, SystemMessage)]
    added = "\n\n".join([rules(), *given])
    own = step.request.system_message.content if step.request.system_message else ""
    if isinstance(own, str):
        return SystemMessage(f"{own}\n{added}".lstrip())
    return SystemMessage([*own, {"type": "text", "text": added}])


def _asked(step: Step, label: str = "Question: ") -> str:
    """A capable model reads a question better than our reader does, so only the others get its hints."""
    hints = Subject(step.turn).hints if step.model.size != "capable" else ""
    made = [f"{call.tool}({json.dumps(call.arguments)})" for call in step.turn.calls] if label else []
    lacking = step.opening.get("lacking" if step.model.size == "capable" else "advice")
    lines = [
        label + step.turn.question,
        f"({hints})" if hints else "",
        f"({prompt('unavailable', advice=lacking)})" if lacking else "",
        f"Done: {', '.join(made)}" if made else "",
    ]
    return "\n".join(filter(None, lines))


def _asides(step: Step) -> list[AnyMessage]:
    room = step.model.window // 4
    return [
        AIMessage(context.fitted([aside.text], room)[0]) if isinstance(aside, AIMessage) else aside
        for aside in step.asides
    ]


def _compact_size(tools: list[Schema]) -> int:
    # JSON's punctuation merges into few tokens, and a template adds its own instructions.
    return len(json.dumps(tools, default=str)) // 3 + 80 if tools else 0
