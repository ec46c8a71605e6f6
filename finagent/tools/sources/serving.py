"""Serves tools to an MCP client over standard input and output."""

import asyncio
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from langchain_core.messages import ToolMessage
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from finagent.errors import InputError
from finagent.settings import Settings
from finagent.tools.registry import Registry, schema_of
from finagent.tools.sources.running import arun_tool


def serve(
    registry: Registry, settings: Settings, describe: Callable[[str, dict[str, Any], ToolMessage], dict[str, Any]]
) -> None:
    """Serve until the client leaves. `describe` makes a result's structured content from the call and its reply."""

    async def list_tools(context: Any, request: Any) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(name=each["name"], description=each["description"], input_schema=each["parameters"])
                for each in map(schema_of, registry)
            ]
        )

    async def call_tool(context: Any, request: types.CallToolRequestParams) -> types.CallToolResult:
        arguments = request.arguments or {}
        try:
            tool = registry.get(request.name)
        except InputError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        reply: ToolMessage = await arun_tool(tool, {"name": tool.name, "args": arguments, "id": None}, settings)
        return types.CallToolResult(
            content=[types.TextContent(text=reply.text)],
            structured_content=describe(tool.name, arguments, reply),
            is_error=reply.status == "error",
        )

    async def run() -> None:
        server: Server[Any] = Server(
            "finagent", version=version("finagent"), on_list_tools=list_tools, on_call_tool=call_tool
        )
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    asyncio.run(run())
