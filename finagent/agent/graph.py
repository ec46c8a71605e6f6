"""The agent: LangGraph's prebuilt ReAct graph, with one middleware for each behaviour."""

from collections.abc import Mapping, Sequence
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware
from langchain_core.language_models import BaseChatModel, GenericFakeChatModel
from langchain_core.tools import BaseTool
from langchain_core.tools import tool as make_tool
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from finagent.agent.catalogue import Catalogue
from finagent.agent.middleware.calling import CallModel, FindModel
from finagent.agent.middleware.checking import CheckFigures
from finagent.agent.middleware.concluding import Conclude
from finagent.agent.middleware.direct import AnswerDirectly
from finagent.agent.middleware.guiding import Guide
from finagent.agent.middleware.limits import Limit
from finagent.agent.middleware.prompting import WritePrompt
from finagent.agent.middleware.repairing import Repair
from finagent.agent.middleware.running import RunTools
from finagent.agent.middleware.selecting import SelectTools
from finagent.agent.models import Models
from finagent.agent.turns import State
from finagent.market.service import Market
from finagent.selection import Selector, build_selector
from finagent.settings import Settings, load_settings
from finagent.tools import ALL_TOOLS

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
        self.settings = settings
        self.models = Models(settings, model)
        if tools is None:
            tools = getattr(selector, "tools", ALL_TOOLS)
        tools = [tool if isinstance(tool, BaseTool) else make_tool(tool) for tool in tools]
        self.selector = selector or build_selector(None, tools, settings=settings)
        catalogue = Catalogue(tools, self.selector)
        # Outermost first: a step goes down this list, and the reply comes back up.
        middleware: list[AgentMiddleware[Any, Any]] = [
            Conclude(),
            SelectTools(catalogue),
            *([AnswerDirectly(catalogue)] if settings.direct else []),
            FindModel(self.models),
            Limit(settings.agent),
            CheckFigures(),
            Guide(catalogue, direct=settings.direct),
            Repair(catalogue),
            WritePrompt(self.models, settings),
            CallModel(settings),
            RunTools(catalogue, Market(settings), settings),
        ]
        # The real model and the tools are supplied by middleware, so neither costs anything until it is used.
        unused = GenericFakeChatModel(messages=iter(()))
        self.graph: Graph = create_agent(
            unused, middleware=middleware, state_schema=State, checkpointer=checkpointer
        ).with_config(recursion_limit=2 * settings.agent.max_steps + 10)


def build_graph(
    model: str | BaseChatModel | None = None,
    tools: Sequence[BaseTool] | None = None,
    checkpointer: Checkpointer = None,
    selector: Selector | None = None,
    settings: Settings | Mapping[str, Any] | None = None,
) -> Graph:
    """The agent as a graph over `messages`. `None` means from the settings; `tools` replaces the catalogue.

    The last message of a run is always the final answer, or says why there is none. Its
    `response_metadata["finagent"]` has the `status`, the `error` and the checked `figures`.
    """
    return Agent(load_settings(settings), model, tools, selector, checkpointer).graph
