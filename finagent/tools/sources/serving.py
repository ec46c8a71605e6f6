"""Serves tools to an MCP client over standard input and output."""

import asyncio
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from finagent.errors import InputError
from finagent.settings import Settings
from finagent.tools.builtin import builtin_specs
from finagent.tools.registry import Registry, schema_of
from finagent.tools.sources.running import arun_tool
from finagent.tools.sources.shortening import json_size, shortened_data, shortened_text
from finagent.tools.spec import spec_of

MAX_RESULT = 10_000
"""Characters of JSON in one result. A client puts all of it before its model, the structured content too."""
_MAX_TEXT = 6000
# For the protocol's own fields.
_ENVELOPE = 400


def serve(
    registry: Registry, settings: Settings, describe: Callable[[str, dict[str, Any], ToolMessage], dict[str, Any]]
) -> None:
    """Serve until the client leaves. `describe` makes a result's structured content from the call and its reply."""

    async def list_tools(context: Any, request: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(tool) for tool in registry])

    async def call_tool(context: Any, request: types.CallToolRequestParams) -> types.CallToolResult:
        arguments = request.arguments or {}
        try:
            tool = registry.get(request.name)
        except InputError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        reply: ToolMessage = await arun_tool(tool, {"name": tool.name, "args": arguments, "id": None}, settings)
        return result_of(reply.text, describe(tool.name, arguments, reply), failed=reply.status == "error")

    async def run() -> None:
        server: Server[Any] = Server(
            "finagent", version=version("finagent"), on_list_tools=list_tools, on_call_tool=call_tool
        )
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    asyncio.run(run())


def result_of(text: str, structured: dict[str, Any], *, failed: bool) -> types.CallToolResult:
    shown, limit = text, _MAX_TEXT
    # In JSON a character may take twelve.
    while json_size(shown) > _MAX_TEXT:
        shown, limit = shortened_text(text, limit), limit * 3 // 4
    return types.CallToolResult(
        content=[types.TextContent(text=shown)],
        structured_content=shortened_data(structured, MAX_RESULT - _ENVELOPE - json_size(shown)),
        is_error=failed,
    )


def is_read_only(tool: BaseTool) -> bool:
    """No built-in tool changes anything. Any other tool must say so in its metadata."""
    spec = spec_of(tool)
    is_built_in = spec is not None and spec is builtin_specs().get(tool.name)
    return is_built_in or (tool.metadata or {}).get("read_only") is True


def _listed(tool: BaseTool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=schema_of(tool)["parameters"],
        annotations=types.ToolAnnotations(read_only_hint=is_read_only(tool)),
    )
