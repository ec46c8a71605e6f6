"""A conversation with the agent: `Session` for a chat, and `ask` for one call."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, AnyMessage, HumanMessage, ToolMessage
from langchain_core.tools import BaseTool

from finagent.agent.answer import Answer, Call
from finagent.agent.graph import Agent
from finagent.agent.replies import draft_of
from finagent.agent.turns import Turn, answer_of, call_of, split_turns
from finagent.errors import InputError
from finagent.selection import Explanation, Selector
from finagent.settings import Settings, load_settings

REMEMBERED_TURNS = 50
KEPT_AGENTS = 8


@dataclass(frozen=True)
class Draft:
    """All that the model has written so far, unchecked. It replaces the previous draft, and may be empty."""

    text: str


@dataclass(frozen=True)
class ToolStarted:
    id: str
    tool: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class ToolFinished:
    id: str
    call: Call


Event = Draft | ToolStarted | ToolFinished


class Session:
    """One graph and one conversation. Building it contacts no model."""

    def __init__(
        self,
        settings: Settings | Mapping[str, Any] | None = None,
        model: str | BaseChatModel | None = None,
        tools: Sequence[BaseTool] | None = None,
        selector: Selector | None = None,
    ) -> None:
        self.settings = load_settings(settings)
        self._agent = Agent(self.settings, model, tools, selector)
        self._messages: list[AnyMessage] = []

    @property
    def selector(self) -> Selector:
        return self._agent.selector

    @property
    def model_name(self) -> str | None:
        """The model that would answer, such as `ollama:qwen3:4b`, or None. For `auto` this looks for a server."""
        return self._agent.models.name()

    def ask(self, question: str, on_event: Callable[[Event], object] | None = None) -> Answer:
        """Answer one question. `on_event` is called in this thread. An interrupted turn is forgotten whole."""
        return _converse(self._agent, self._messages, question, on_event)

    def reset(self) -> None:
        self._messages.clear()

    def why(self) -> list[Explanation]:
        """The selector's scores for the last question, or nothing before the first."""
        if not self._messages:
            return []
        turn = Turn.last(self._messages)
        return self.selector.explain(turn.question, turn.earlier_questions, turn.used_before)


_agents: OrderedDict[tuple[Settings, str | int | None], Agent] = OrderedDict()
_threads: dict[str, list[AnyMessage]] = {}
_guard = threading.Lock()


def ask(
    question: str,
    model: str | BaseChatModel | None = None,
    thread: str | None = None,
    settings: Settings | Mapping[str, Any] | None = None,
) -> Answer:
    """Answer a question. Calls with the same `thread` continue one conversation, for as long as the process lives.

    A model or a data source that fails gives an `Answer` whose status is `failed`. Only wrong settings raise.
    """
    loaded = load_settings(settings)
    # A kept agent holds its model, so the id cannot pass to another object.
    key = (loaded, model if model is None or isinstance(model, str) else id(model))
    with _guard:
        agent = _agents[key] = _agents.pop(key) if key in _agents else Agent(loaded, model)
        if len(_agents) > KEPT_AGENTS:
            _agents.popitem(last=False)
        messages = [] if thread is None else _threads.setdefault(thread, [])
    return _converse(agent, messages, question, None)


def _converse(
    agent: Agent, messages: list[AnyMessage], question: str, on_event: Callable[[Event], object] | None
) -> Answer:
    """Run a turn, and add it to `messages` only once it is complete."""
    if not isinstance(question, str):
        raise InputError(f"A question must be text, not {type(question).__name__}.")
    start: Any = {"messages": [*messages, HumanMessage(agent.settings.redact(question))]}
    state: Any = None
    if on_event is None:
        state = agent.graph.invoke(start)
    else:
        watcher = _Watcher()
        for mode, item in agent.graph.stream(start, stream_mode=["values", "updates", "messages"]):
            if mode == "values":
                state = item
            else:
                for event in watcher.token(item) if mode == "messages" else watcher.update(item):
                    on_event(event)
    if not state["turn"]["refusal"]:
        messages[:] = [message for turn in split_turns(state["messages"])[-REMEMBERED_TURNS:] for message in turn]
    return answer_of(state, agent.settings)


class _Watcher:
    """Turns the graph's stream into events."""

    def __init__(self) -> None:
        self._reply: str | None = None
        self._written = self._shown = ""
        self._calls: dict[str | None, Any] = {}

    def token(self, item: Any) -> Iterator[Event]:
        chunk, origin = item
        if isinstance(chunk, AIMessageChunk) and origin.get("langgraph_node") == "model":
            self._written = (self._written if chunk.id == self._reply else "") + chunk.text
            self._reply = chunk.id
            yield from self._show(draft_of(self._written))

    def update(self, item: Any) -> Iterator[Event]:
        for change in item.values():
            for message in change.get("messages", ()) if isinstance(change, dict) else ():
                if isinstance(message, AIMessage):
                    for call in message.tool_calls:
                        self._calls[call["id"]] = call
                        yield from self._show("")
                        yield ToolStarted(call["id"] or "", call["name"], call["args"])
                elif isinstance(message, ToolMessage) and message.tool_call_id in self._calls:
                    yield ToolFinished(message.tool_call_id, call_of(self._calls[message.tool_call_id], message))

    def _show(self, draft: str) -> Iterator[Event]:
        if draft != self._shown:
            self._shown = draft
            yield Draft(draft)
