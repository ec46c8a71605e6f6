"""The catalogue: the built-in tools and the user's own, each under a name of its own."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches
from functools import partial
from typing import Any, Literal

from langchain_core.tools import BaseTool
from langchain_core.tools import tool as make_tool
from langchain_core.utils.function_calling import convert_to_openai_function

from finagent.errors import InputError
from finagent.settings import Settings
from finagent.settings.values import TOOL_NAME
from finagent.tools.sources.outside import entry_points
from finagent.tools.sources.results import cause

log = logging.getLogger(__name__)

Registrable = BaseTool | Callable[..., Any]


class Registry:
    """Tools in the order in which they were registered."""

    def __init__(self, tools: Iterable[Registrable] = ()) -> None:
        self._tools: dict[str, BaseTool] = {}
        self.register(tools)

    def register(self, tools: Registrable | Iterable[Registrable]) -> None:
        """Add one tool or many. If one is refused, none is added. A plain function needs a docstring."""
        added: dict[str, BaseTool] = {}
        # A tool is a pydantic model, and those are iterable.
        items = [tools] if isinstance(tools, BaseTool | str) or not isinstance(tools, Iterable) else tools
        for tool in map(_as_tool, items):
            if not re.fullmatch(TOOL_NAME, tool.name):
                raise InputError(f"{tool.name[:80]!r} cannot name a tool. Use at most 64 letters, digits, _ and -.")
            if added.setdefault(tool.name, self._tools.get(tool.name, tool)) is not tool:
                raise InputError(f"Two tools are named {tool.name}. Rename one of them.")
        self._tools |= added

    def get(self, name: str) -> BaseTool:
        if name not in self._tools:
            near = get_close_matches(name[:64], self._tools, n=3)
            advice = f"Did you mean {' or '.join(near)}?" if near else "See `finagent tools list`."
            raise InputError(f"There is no tool named {name[:60]}. {advice}")
        return self._tools[name]

    def schemas(self, format: Literal["openai", "anthropic"]) -> list[dict[str, Any]]:
        """The `tools` of a request to OpenAI's chat completions or to Anthropic's messages."""
        if format not in ("openai", "anthropic"):
            raise InputError(f"There is no format named {format}. Use openai or anthropic.")
        if format == "openai":
            return [{"type": "function", "function": schema_of(tool)} for tool in self]
        return [
            {"name": each["name"], "description": each["description"], "input_schema": each["parameters"]}
            for each in map(schema_of, self)
        ]

    def __iter__(self) -> Iterator[BaseTool]:
        return iter(self._tools.values())

    def __len__(self) -> int:
        return len(self._tools)

    def __contains__(self, name: object) -> bool:
        return name in self._tools


def schema_of(tool: BaseTool) -> dict[str, Any]:
    """The tool's `name`, `description` and `parameters`, without any injected argument."""
    parameters = convert_to_openai_function(tool).get("parameters") or {}
    return {
        "name": tool.name,
        "description": tool.description,
        "parameters": {"type": "object", "properties": {}, **parameters},
    }


def load_tools(settings: Settings) -> list[BaseTool]:
    """The built-in tools, then those of modules, entry points, APIs and MCP servers.

    A source that fails costs only its own tools, and a tool whose name is taken only itself. Both are warned of.
    """
    from finagent.tools import ALL_TOOLS

    registry = Registry(ALL_TOOLS)
    for source, load in list(_sources(settings)):
        try:
            tools = load()
        except (Exception, SystemExit) as error:
            log.warning("%s is left out. %s", source, cause(error, settings))
            continue
        for tool in tools:
            try:
                # A schema that cannot be written would otherwise fail every question that is offered the tool.
                if not isinstance(tool.args_schema, dict):
                    schema_of(tool)
                registry.register(tool)
            except Exception as error:
                log.warning("%s is left out in part. %s", source, cause(error, settings))
    return list(registry)


def _sources(settings: Settings) -> Iterator[tuple[str, Callable[[], list[BaseTool]]]]:
    from finagent.tools.sources import python

    for module in settings.tools.modules:
        yield f"The module {module}", partial(python.tools_in, module, settings)
    for entry in entry_points():
        yield f"The plug-in {entry.name}", partial(python.tools_in, entry.value, settings)
    for declared in settings.api_tools:
        from finagent.tools.sources import api

        yield f"The API tool {declared.name}", partial(api.tools_of, declared, settings)
    for server in settings.mcp_servers:
        from finagent.tools.sources import mcp

        yield f"The MCP server {server.name}", mcp.start(server, settings)


def _as_tool(item: Any) -> BaseTool:
    if isinstance(item, BaseTool):
        return item
    if isinstance(item, type) or not callable(item):
        raise InputError(f"{item!r:.60} is not a tool. Give a function, or an instance of BaseTool.")
    try:
        made: BaseTool = make_tool(item)
    except ValueError as error:
        raise InputError(f"{getattr(item, '__name__', 'A function')} cannot be a tool. {error}") from None
    return made
