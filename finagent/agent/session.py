"""A conversation with the agent: `Session` for a chat, and `ask` for one call."""

import threading
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage
from langchain_core.tools import BaseTool

from finagent.agent.answer import Answer
from finagent.agent.direct import EarlyTurn
from finagent.agent.events import Listener
from finagent.agent.graph import Agent, steered
from finagent.agent.memory import Memory
from finagent.agent.questions import cleaned
from finagent.agent.reasoning import without_reasoning
from finagent.agent.replies import new_call
from finagent.agent.turns import Turn, answer_of, facts, noting
from finagent.agent.watcher import Watcher
from finagent.models.abandoning import abandoned
from finagent.selection import Explanation, Selector
from finagent.settings import Settings, load_settings

KEPT_AGENTS = 8


class Session:
    """One graph and one conversation, which is stored if it has a `thread`. Building it contacts no model."""

    def __init__(
        self,
        settings: Settings | Mapping[str, Any] | None = None,
        model: str | BaseChatModel | None = None,
        tools: Sequence[BaseTool] | None = None,
        selector: Selector | None = None,
        thread: str | None = None,
    ) -> None:
        self.settings = load_settings(settings)
        self._agent = Agent(self.settings, model, tools, selector)
        self._memory = Memory(self.settings, thread)

    @property
    def selector(self) -> Selector:
        return self._agent.selector

    @property
    def thread(self) -> str | None:
        return self._memory.thread

    @property
    def model_name(self) -> str | None:
        """The model that would answer, such as `ollama:qwen3:4b`, or None. For `auto` this looks for a server."""
        return self._agent.models.name()

    def ask(self, question: str, on_event: Listener | None = None, *, direct: bool = True) -> Answer:
        """Answer one question. `on_event` is called in this thread. An interrupted turn is forgotten whole."""
        return _converse(
            self._agent if direct else self._agent.override(direct=False), self._memory, question, on_event
        )

    def take_up(self, early: EarlyTurn) -> Answer:
        """Finish and store a conversation's first turn, whose calls have been made. The answer now has `offered`."""
        start: Any = {"messages": _messages_of(early)}
        state = self._agent.graph.invoke(start)
        facts(state["messages"][-1])["seconds"] = early.answer.usage.seconds
        _remember(self._memory, state, 0)
        return answer_of(state, self.settings)

    def reset(self, thread: str | None = None) -> None:
        self._memory = Memory(self.settings, thread)

    def use_model(self, name: str) -> None:
        self._agent = self._agent.override(model=name)

    def why(self) -> list[Explanation]:
        """The selector's scores for the last question, or nothing before the first."""
        if not (messages := self._memory.messages()):
            return []
        turn = Turn.last(messages)
        offered = {each["tool"] for each in turn.offered or self._agent.catalogue.offer(turn).offered}
        lines = self.selector.explain(turn.question, turn.earlier_questions, turn.used_before)
        return [line._replace(offered=line.tool in offered) for line in lines]


_agents: OrderedDict[tuple[Settings, str | int | None], Agent] = OrderedDict()
_guard = threading.Lock()


def ask(
    question: str,
    model: str | BaseChatModel | None = None,
    thread: str | None = None,
    settings: Settings | Mapping[str, Any] | None = None,
    *,
    tool_choice: str | None = None,
    after_tool: str | Sequence[str] | None = None,
) -> Answer:
    """Answer a question. Calls with the same `thread` continue one stored conversation.

    A model or a data source that fails gives an `Answer` whose status is `failed`. Only wrong settings raise.
    """
    loaded = steered(load_settings(settings), tool_choice, after_tool)
    # A kept agent holds its model, so the id cannot pass to another object.
    key = (loaded, model if model is None or isinstance(model, str) else id(model))
    with _guard:
        agent = _agents[key] = _agents.pop(key) if key in _agents else Agent(loaded, model)
        if len(_agents) > KEPT_AGENTS:
            _agents.popitem(last=False)
    return _converse(agent, Memory(loaded, thread), question, None)


def _converse(agent: Agent, memory: Memory, question: str, on_event: Listener | None) -> Answer:
    """Run a turn, and remember it only once it is complete."""
    asked = HumanMessage(cleaned(question, agent.settings))
    earlier = memory.messages()
    start: Any = {"messages": [*earlier, asked]}
    state: Any = None
    if on_event is None:
        state = agent.graph.invoke(start)
    else:
        watcher = Watcher()
        for mode, item in agent.graph.stream(start, stream_mode=["values", "updates", "messages"]):
            if mode == "values":
                state = item
            else:
                for event in watcher.token(item) if mode == "messages" else watcher.update(item):
                    on_event(event)
    _remember(memory, state, len(earlier))
    return answer_of(state, agent.settings)


def _remember(memory: Memory, state: Mapping[str, Any], start: int) -> None:
    if not (state["turn"]["refusal"] or abandoned.get().is_set()):
        added = [without_reasoning(message) for message in state["messages"][start:]]
        memory.add({"messages": added, "turn": state["turn"]})


def _messages_of(early: EarlyTurn) -> list[AnyMessage]:
    """The turn up to its results, as the graph would have written it."""
    calls = [new_call(call.tool, call.arguments) for call in early.answer.calls]
    results = [
        ToolMessage(
            text,
            artifact=artifact,
            tool_call_id=call["id"],
            name=call["name"],
            status="success" if artifact["ok"] else "error",
        )
        for call, (text, artifact) in zip(calls, early.outputs, strict=True)
    ]
    return [
        HumanMessage(early.question),
        noting(AIMessage("", tool_calls=calls), reading=early.answer.reading),
        *results,
    ]
