"""The agent: LangGraph's prebuilt ReAct graph, with one middleware for each behaviour."""

from collections.abc import Collection, Mapping, Sequence
from copy import copy
from difflib import get_close_matches
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import SystemMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool
from langchain_core.tools import tool as make_tool
from langgraph.graph.state import CompiledStateGraph
from langgraph.store.base import BaseStore
from langgraph.types import Checkpointer
from pydantic import ValidationError

from finagent.agent.catalogue import Catalogue
from finagent.agent.delegates import with_agents
from finagent.agent.middleware.calling import CallModel
from finagent.agent.middleware.checking import CheckFigures
from finagent.agent.middleware.concluding import Conclude
from finagent.agent.middleware.finding import FindModel, RequireModel
from finagent.agent.middleware.guarding import GuardPersonalData
from finagent.agent.middleware.limits import Limit
from finagent.agent.middleware.planning import Plan
from finagent.agent.middleware.prompting import WritePrompt
from finagent.agent.middleware.repairing import Repair
from finagent.agent.middleware.running import NoteEditedCall, RunTools
from finagent.agent.middleware.selecting import SelectTools
from finagent.agent.middleware.steering import ChooseTool, StopAtTool
from finagent.agent.middleware.step import NO_MODEL_YET
from finagent.agent.steps import StepLog
from finagent.agent.turns import State
from finagent.errors import SettingsError
from finagent.models.finding import Models
from finagent.models.info import ALLOWANCES
from finagent.selection import Selector
from finagent.settings import Settings, load_settings
from finagent.settings.tools import ToolUseSettings
from finagent.tools.registry import load_tools

Graph = CompiledStateGraph[Any, Any, Any, Any]
Middleware = AgentMiddleware[Any, Any, Any]


class Agent:
    """A compiled graph, with the parts that a session asks about. `options` go to `create_agent`."""

    def __init__(
        self,
        settings: Settings,
        model: str | BaseChatModel | None = None,
        tools: Sequence[BaseTool] | None = None,
        selector: Selector | None = None,
        middleware: Sequence[Middleware] = (),
        **options: Any,
    ) -> None:
        self.settings, self.models = settings, Models(settings, model)
        if tools is None:
            tools = getattr(selector, "tools", None) or full_catalogue(settings, model)
        tools = [tool if isinstance(tool, BaseTool) else make_tool(tool) for tool in tools]
        self.catalogue = Catalogue(tools, selector, settings)
        self._theirs, self._options = list(middleware), options
        self.graph = self._compile()

    @property
    def selector(self) -> Selector:
        return self.catalogue.selector

    def override(self, *, model: str | None = None, direct: bool = True) -> "Agent":
        """One with the same tools, and another model or no direct answers."""
        other = copy(self)
        other.settings = self.settings.model_copy(update={"direct": direct and self.settings.direct})
        other.models = Models(other.settings, model) if model else self.models
        other.graph = other._compile()
        return other

    def _compile(self) -> Graph:
        settings, catalogue = self.settings, self.catalogue
        choice, stops = _tool_use(settings.tool_use, catalogue)
        # Outermost first: a step goes down this list, and the reply comes back up.
        middleware: list[Middleware] = [
            Conclude(self.models, self._options.get("name")),
            Plan(catalogue, choice, direct=settings.direct),
            StopAtTool(catalogue, stops),
            FindModel(settings),
            SelectTools(catalogue, settings),
            Limit(settings),
            CheckFigures(),
            *([ChooseTool(catalogue, choice)] if choice != "auto" else []),
            RunTools(catalogue, settings),
            # Here a request has its model, its prompt and its tools, and can still be given others.
            *self._theirs,
            NoteEditedCall(),
            RequireModel(),
            GuardPersonalData(settings),
            Repair(catalogue),
            WritePrompt(settings),
            CallModel(settings),
        ]
        graph: Graph = create_agent(NO_MODEL_YET, middleware=middleware, state_schema=State, **self._options)
        logged: RunnableConfig = {"callbacks": [StepLog(settings)]} if settings.verbose else {}
        # A round has a node for the model, one for the tools, and up to two for each of the user's middleware.
        rounds = max(settings.agent.max_steps, ALLOWANCES["capable"].steps) + 5
        return graph.with_config(logged, recursion_limit=rounds * 2 * (1 + len(self._theirs)))


def full_catalogue(settings: Settings, model: str | BaseChatModel | None = None) -> list[BaseTool]:
    """Every tool that the settings give. `model` is for the agents that name none."""

    def build(own: Settings, named: str | None, tools: list[BaseTool]) -> Graph:
        return Agent(own, named or model, tools, checkpointer=False).graph

    return with_agents(load_tools(settings), settings, build)


def build_graph(
    model: str | BaseChatModel | None = None,
    tools: Sequence[BaseTool] | None = None,
    checkpointer: Checkpointer = None,
    selector: Selector | None = None,
    settings: Settings | Mapping[str, Any] | None = None,
    *,
    tool_choice: str | None = None,
    after_tool: str | Sequence[str] | None = None,
    middleware: Sequence[Middleware] = (),
    system_prompt: str | SystemMessage | None = None,
    response_format: Any = None,
    store: BaseStore | None = None,
    name: str | None = None,
) -> Graph:
    """The agent as a graph over `messages`. `None` means from the settings; `tools` replaces the catalogue.

    `middleware`, `system_prompt`, `response_format`, `store` and `name` are as in LangChain's `create_agent`.
    Without a `response_format`, the last message of a run is always the final answer, or says why there is none. Its
    `response_metadata["finagent"]` has the `status`, the `error` and the checked `figures`.
    """
    return Agent(
        steered(load_settings(settings), tool_choice, after_tool),
        model,
        tools,
        selector,
        middleware,
        checkpointer=checkpointer,
        system_prompt=system_prompt,
        response_format=response_format,
        store=store,
        name=name,
    ).graph


def steered(settings: Settings, choice: str | None, after: str | Sequence[str] | None) -> Settings:
    """`settings` with the `tool_use` that arguments give. One name for `after` is a list of one."""
    if choice is None and after is None:
        return settings
    listed = [after] if isinstance(after, str) and after not in ("run_llm_again", "stop_on_first_tool") else after
    try:
        use = ToolUseSettings.model_validate(
            {"choice": choice or settings.tool_use.choice, "after": listed or settings.tool_use.after}
        )
    except ValidationError as error:
        problem = error.errors()[0]
        name = "tool_choice" if problem["loc"][0] == "choice" else "after_tool"
        raise SettingsError(f"{name} is not valid: {problem['msg'].removeprefix('Value error, ')}.") from None
    return settings.model_copy(update={"tool_use": use})


def _tool_use(use: ToolUseSettings, catalogue: Catalogue) -> tuple[str, Collection[str]]:
    """The choice, and the tools to stop at."""
    listed = () if isinstance(use.after, str) else use.after
    for name in (*listed, *([] if use.choice in ("auto", "required", "none") else [use.choice])):
        if name not in catalogue.tools:
            advice = "".join(f" Did you mean {near}?" for near in get_close_matches(name, catalogue.tools, n=1))
            raise SettingsError(f"tool_use names {name}, which is not a tool.{advice or ' See `finagent tools list`.'}")
    return use.choice, catalogue.tools if use.after == "stop_on_first_tool" else listed
