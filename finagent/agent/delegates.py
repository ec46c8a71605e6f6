"""Agents as tools: each takes one input, sees none of the conversation, and returns its last message."""

from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from difflib import get_close_matches
from functools import cache
from typing import Annotated, Any

from langchain_core.messages import HumanMessage, SystemMessage
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool, tool

from finagent.agent.answer import Answer, Call
from finagent.agent.turns import answer_of
from finagent.errors import SettingsError
from finagent.settings import Settings
from finagent.settings.tools import AgentTool, ToolUseSettings
from finagent.tools.registry import Registry
from finagent.tools.sources.results import Outputs, failure

MAX_DEPTH = 3

_callers: ContextVar[tuple[str, ...]] = ContextVar("callers", default=())

BuildGraph = Callable[[Settings, str | None, list[BaseTool]], Runnable[Any, Any]]
"""Makes an agent's graph from its settings, the model that it names, and its tools."""


def with_agents(tools: Sequence[BaseTool], settings: Settings, build: BuildGraph) -> list[BaseTool]:
    """`tools`, and one more for each agent of the settings."""
    registry = Registry(tools)
    for declared in settings.agents:
        if declared.name in registry:
            raise SettingsError(f"The agent {declared.name} has the name of a tool. Rename it in config.toml.")
        registry.register(_delegate(declared, registry, settings, build))
    return list(registry)


def _delegate(declared: AgentTool, registry: Registry, settings: Settings, build: BuildGraph) -> BaseTool:
    @cache
    def runner() -> Callable[[str], Answer]:
        own = settings.model_copy(update={"direct": False, "verbose": False, "tool_use": ToolUseSettings()})
        tools = [_named(name, declared, {each.name: each for each in registry}) for name in declared.tools]
        graph = build(own, declared.model, tools)

        def run(text: str) -> Answer:
            start: Any = {"messages": [SystemMessage(declared.prompt), HumanMessage(text)]}
            return answer_of(graph.invoke(start), own)

        return run

    @tool(declared.name, description=declared.description, response_format="content_and_artifact")
    def delegate(input: Annotated[str, "The whole request. The agent sees nothing else."]) -> Outputs:
        callers = _callers.get()
        if declared.name in callers or len(callers) >= MAX_DEPTH:
            return failure(f"An agent cannot call itself, and agents nest at most {MAX_DEPTH} deep. Answer without it.")
        token = _callers.set((*callers, declared.name))
        try:
            return _outputs(runner()(input))
        finally:
            _callers.reset(token)

    timeout = settings.agent.time_limit + settings.tools.timeout
    delegate.metadata = {"group": "agents", "examples": list(declared.examples), "timeout": timeout}
    return delegate


def _named(name: str, declared: AgentTool, tools: Mapping[str, BaseTool]) -> BaseTool:
    if name not in tools:
        advice = "".join(f" Did you mean {near}?" for near in get_close_matches(name, tools, n=1))
        raise SettingsError(f"The agent {declared.name} lists {name}, which is not a tool.{advice}")
    return tools[name]


def _outputs(answer: Answer) -> Outputs:
    from finagent.agent.showing import view_of

    calls = _leaves(answer.calls)
    usage = answer.usage
    spent = {"inner": [dict(call) for call in calls], "usage": usage.model_dump(), "requests": usage.data_requests}
    if answer.status != "answered":
        text, artifact = failure(answer.error or "It gave no answer.")
        return text, artifact | spent
    sources = dict.fromkeys(source for call in calls if call.ok for source in (call.source or call.tool).split("+"))
    return view_of(answer).marked, {
        **spent,
        "ok": True,
        "error": None,
        "data": {"answer": answer.text, "calls": [call.model_dump(mode="json") for call in calls]},
        "source": "+".join(sources) or None,
        "as_of": next((call.as_of for call in calls if call.as_of), None),
        "cached": False,
        "cards": answer.cards,
    }


def _leaves(calls: Sequence[Call]) -> list[Call]:
    return [leaf for call in calls for leaf in ([call] if call.inner is None else call.inner)]
