"""Tools of other programs' MCP servers, over stdio or HTTP."""

import asyncio
import atexit
import logging
import os
import re
import tempfile
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from importlib.util import find_spec
from typing import IO, TYPE_CHECKING, Any

from langchain_core.tools import BaseTool
from pydantic import PrivateAttr

from finagent.errors import ProviderDown, SettingsError
from finagent.settings import Settings
from finagent.settings.tools import McpServer
from finagent.tools.sources import templates
from finagent.tools.sources.background import Loop
from finagent.tools.sources.results import Outputs, cause, excerpt, failure, masked, masked_log, parsed, success

if TYPE_CHECKING:
    from mcp import Client
    from mcp.types import CallToolResult, Tool

log = logging.getLogger(__name__)
# Without a handler, the library prints a traceback for each stray line that a server writes.
logging.getLogger("mcp").addHandler(logging.NullHandler())

CLOSING_SECONDS = 6

_loop = Loop()
_connections: list["_Connection"] = []


def require_extra() -> None:
    if not (find_spec("mcp") and find_spec("mcp_types")):
        raise SettingsError("MCP needs an extra. Install it with: pip install 'finagent[mcp]'")


def start(server: McpServer, settings: Settings) -> Callable[[], list[BaseTool]]:
    """Begin to connect, so that servers start side by side. The function that is returned waits for the tools."""

    async def listed() -> list[BaseTool]:
        require_extra()
        connection = _shared(server, settings)
        await connection.client()
        names = [each.name for each in connection.tools]
        for name in sorted(set(server.tools) - set(names)):
            log.warning("The MCP server %s has no tool named %s. Correct its tools in the config.", server.name, name)
        return [_tool(each, connection, settings) for each in connection.tools if each.name in (server.tools or names)]

    return _loop.submit(listed()).result


@atexit.register
def close() -> None:
    """Stop every server that was started. One is started again when it is next needed."""
    if _connections:
        with suppress(TimeoutError):
            _loop.submit(_close_all()).result(CLOSING_SECONDS)


async def _close_all() -> None:
    await asyncio.gather(*(connection.close() for connection in _connections))


def _shared(server: McpServer, settings: Settings) -> "_Connection":
    """Each graph loads the catalogue anew, which must not start each program anew."""
    identity = (server, [settings.variable(name) for name in server.variables])
    if not (found := next((each for each in _connections if each.identity == identity), None)):
        _connections.append(found := _Connection(server, settings, identity))
    return found


class _Connection:
    """Lives in `_loop`. One task holds the session, as anyio's scopes must be left by the task that entered them."""

    def __init__(self, server: McpServer, settings: Settings, identity: object) -> None:
        self.server, self.identity, self._settings = server, identity, settings
        self.tools: list[Tool] = []
        self._session: tuple[asyncio.Future[Client], asyncio.Event] | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    async def client(self) -> "Client":
        if not self._session or self._session[1].is_set():
            self._session = (asyncio.get_running_loop().create_future(), asyncio.Event())
            self._tasks.add(task := asyncio.create_task(self._hold(*self._session)))
            task.add_done_callback(self._tasks.discard)
        return await asyncio.shield(self._session[0])

    async def call(self, name: str, arguments: dict[str, Any], timeout: float) -> "CallToolResult":
        from mcp import MCPError
        from mcp.types import CONNECTION_CLOSED

        client, session = await self.client(), self._session
        try:
            return await client.call_tool(name, arguments, read_timeout_seconds=timeout)
        except MCPError as error:
            # The call is not repeated, as it may have taken effect. An HTTP server that restarted has lost the session.
            if session and (error.code == CONNECTION_CLOSED or "session" in error.message.lower()):
                session[1].set()
            raise

    async def close(self) -> None:
        if self._session:
            self._session[1].set()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _hold(self, ready: "asyncio.Future[Client]", ended: asyncio.Event) -> None:
        import anyio
        from mcp import Client

        # What the program writes to standard error may hold its keys, so it is kept from the terminal.
        with tempfile.TemporaryFile("a+") as errors, masked_log("httpx2", self._settings):
            try:
                with anyio.fail_after(self.server.start_timeout) as starting:
                    async with AsyncExitStack() as stack:
                        client = await stack.enter_async_context(Client(await self._transport(stack, errors)))
                        self.tools = await _all_tools(client)
                        starting.deadline = float("inf")
                        ready.set_result(client)
                        await ended.wait()
            except Exception as error:
                if not ready.done():
                    ready.set_exception(self._explain(error, errors))
            finally:
                ended.set()
                ready.cancel()

    async def _transport(self, stack: AsyncExitStack, errors: Any) -> Any:
        server, settings = self.server, self._settings
        if server.command:
            from mcp.client.stdio import StdioServerParameters, stdio_client

            env = templates.expanded(server.env, settings)
            program = StdioServerParameters(command=server.command, args=list(server.args), env=env, cwd=server.cwd)
            return stdio_client(program, errors)
        import httpx2
        from mcp.client.streamable_http import streamable_http_client

        async def note_refusal(reply: httpx2.Response) -> None:
            # The library's own error leaves the status out.
            if reply.is_error:
                errors.write(f"HTTP {reply.status_code}\n")
                errors.flush()

        # The library follows a redirect only within the same origin, so the headers stay with this host.
        http = httpx2.AsyncClient(
            headers=templates.headers(server.headers, settings), timeout=httpx2.Timeout(server.start_timeout, read=None)
        )
        http.event_hooks["response"].append(note_refusal)
        url = templates.fixed_address(server.url or "", settings)
        return streamable_http_client(url, http_client=await stack.enter_async_context(http))

    def _explain(self, error: Exception, errors: IO[str]) -> ProviderDown:
        server = self.server
        if isinstance(error, TimeoutError):
            return ProviderDown(f"It did not start in {server.start_timeout:g} s. Raise its start_timeout.")
        with open(errors.fileno(), "rb", closefd=False) as raw:
            raw.seek(max(0, raw.seek(0, os.SEEK_END) - 10_000))
            lines = self._settings.redact(raw.read().decode(errors="replace")).strip().splitlines()
        said = excerpt(lines[-1] if lines else cause(error, self._settings), self._settings, 250).rstrip(".")
        return ProviderDown(
            f"It did not start ({said}). Check its {'command' if server.command else 'url and headers'}."
        )


async def _all_tools(client: "Client") -> list["Tool"]:
    page = await client.list_tools()
    tools = list(page.tools)
    while page.next_cursor:
        page = await client.list_tools(cursor=page.next_cursor)
        tools += page.tools
    return tools


def _tool(remote: "Tool", connection: _Connection, settings: Settings) -> BaseTool:
    server = connection.server
    tool = _Remote(
        # MCP allows dots and slashes in a name, and the models' APIs do not.
        name=re.sub(r"[^A-Za-z0-9_-]", "_", server.prefix + remote.name)[:64],
        description=settings.redact(remote.description or remote.title or remote.name),
        args_schema={"properties": {}, **masked(remote.input_schema, settings.redactor())},
        response_format="content_and_artifact",
        metadata={"group": server.name},
    )
    tool._name, tool._connection, tool._settings = remote.name, connection, settings
    return tool


class _Remote(BaseTool):
    _name: str = PrivateAttr()
    _connection: _Connection = PrivateAttr()
    _settings: Settings = PrivateAttr()

    def _run(self, /, **arguments: Any) -> Outputs:
        return _loop.submit(self._call(arguments)).result()

    async def _arun(self, /, **arguments: Any) -> Outputs:
        return await asyncio.wrap_future(_loop.submit(self._call(arguments)))

    async def _call(self, arguments: dict[str, Any]) -> Outputs:
        settings, server = self._settings, self._connection.server.name
        try:
            result = await self._connection.call(self._name, arguments, settings.tools.timeout)
        except Exception as error:
            return failure(f"The MCP server {server} failed. {cause(error, settings).rstrip('.')}. Try again.")
        text = "\n".join(map(_text, result.content))
        if result.is_error:
            return failure(
                excerpt(text, settings).removeprefix("Error: ") or f"{self.name} failed, and gave no reason."
            )
        shown: Any = text or None
        with suppress(ValueError):
            shown = parsed(text)
        data = shown if result.structured_content is None else result.structured_content
        return success(data, f"mcp:{server}", settings, shown)


def _text(block: Any) -> str:
    text = getattr(getattr(block, "resource", block), "text", None)
    return str(getattr(block, "uri", f"[{block.type} content, not shown]")) if text is None else str(text)
