"""The agent: LangGraph's prebuilt ReAct graph, with one middleware for each behaviour."""

from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware
from langchain_core.language_models import BaseChatModel, GenericFakeChatModel
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool
from langchain_core.tools import tool as make_tool
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer
from pydantic import ValidationError

from finagent.agent.catalogue import Catalogue
from finagent.agent.delegates import full_catalogue
from finagent.agent.middleware.calling import CallModel, FindModel
from finagent.agent.middleware.checking import CheckFigures
from finagent.agent.middleware.concluding import Conclude
from finagent.agent.middleware.direct import AnswerDirectly
from finagent.agent.middleware.guarding import GuardPersonalData
from finagent.agent.middleware.guiding import Guide
from finagent.agent.middleware.limits import Limit
from finagent.agent.middleware.prompting import WritePrompt
from finagent.agent.middleware.repairing import Repair
from finagent.agent.middleware.running import RunTools
from finagent.agent.middleware.selecting import SelectTools
from finagent.agent.middleware.steering import ChooseTool, StopAtTool
from finagent.agent.models import Models
from finagent.agent.steps import StepLog
from finagent.agent.turns import State
from finagent.errors import SettingsError
from finagent.market.service import Market
from finagent.selection import Selector, build_selector
from finagent.settings import Settings, load_settings
from finagent.settings.tools import ToolUseSettings

Graph = CompiledStateGraph[Any, Any, Any, Any]


class Agent:
    """A compiled graph, with the parts that a session asks about."""

    def __init__(
        self,
        settings: Settings,
        model: str | BaseChatModel | None = None,
        tools: Sequence[BaseTool] | None = None,
        selector: Selector | None = None,
        checkpointer: Checkpointer = None,
    ) -> None:
        self.settings, self._model = settings, model
        self.models = Models(settings, model)
        if tools is None:
            tools = getattr(selector, "tools", None) or full_catalogue(settings, model)
        tools = [tool if isinstance(tool, BaseTool) else make_tool(tool) for tool in tools]
        self.selector = selector or build_selector(None, tools, settings=settings)
        self.catalogue = catalogue = Catalogue(tools, self.selector, settings)
        choice, stops = _tool_use(settings.tool_use, catalogue)
        # Outermost first: a step goes down this list, and the reply comes back up.
        middleware: list[AgentMiddleware[Any, Any]] = [
            Conclude(),
            SelectTools(catalogue),
            *([AnswerDirectly(catalogue, choice)] if settings.direct else []),
            *([StopAtTool(stops)] if stops else []),
            FindModel(self.models),
            GuardPersonalData(settings),
            Limit(settings.agent),
            CheckFigures(),
            Guide(catalogue, direct=settings.direct) if choice == "auto" else ChooseTool(catalogue, choice),
            Repair(catalogue),
            WritePrompt(self.models, settings),
            CallModel(settings),
            RunTools(catalogue, Market(settings), settings),
        ]
        # The real model and the tools are supplied by middleware, so neither costs anything until it is used.
        unused = GenericFakeChatModel(messages=iter(()))
        graph = create_agent(unused, middleware=middleware, state_schema=State, checkpointer=checkpointer)
        logged: RunnableConfig = {"callbacks": [StepLog(settings)]} if settings.verbose else {}
        self.graph: Graph = graph.with_config(logged, recursion_limit=2 * settings.agent.max_steps + 10)

    def but(self, *, model: str | None = None, direct: bool = True) -> "Agent":
        """One with the same tools, and another model or no direct answers."""
        settings = self.settings.model_copy(update={"direct": direct and self.settings.direct})
        return Agent(settings, model or self._model, list(self.catalogue.tools.values()), self.selector)


def build_graph(
    model: str | BaseChatModel | None = None,
    tools: Sequence[BaseTool] | None = None,
    checkpointer: Checkpointer = None,
    selector: Selector | None = None,
    settings: Settings | Mapping[str, Any] | None = None,
    *,
    tool_choice: str | None = None,
    after_tool: str | Sequence[str] | None = None,
) -> Graph:
    """The agent as a graph over `messages`. `None` means from the settings; `tools` replaces the catalogue.

    The last message of a run is always the final answer, or says why there is none. Its
    `response_metadata["finagent"]` has the `status`, the `error` and the checked `figures`.
    """
    return Agent(steered(load_settings(settings), tool_choice, after_tool), model, tools, selector, checkpointer).graph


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
