import asyncio
import json
import os
import socket
import sys
import threading
from typing import get_args

import pytest
import uvicorn
from mcp import Client, StdioServerParameters
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from finagent.agent.answer import Call
from finagent.market.spans import Window
from finagent.settings import Settings
from finagent.tools import ALL_TOOLS
from finagent.tools.builtin import builtin_specs
from finagent.tools.context import Sources
from finagent.tools.registry import load_tools
from finagent.tools.sources import mcp
from finagent.tools.sources.running import arun_tool, run_tool
from finagent.tools.sources.serving import result_of
from tests.support.models import ScriptedOllama
from tests.support.models import call as scripted

KEY = "secret-key-123456"
# It speaks the older protocol, pages its list, and starts in a hundredth of the library's time.
SMALL_SERVER = """
import json, os, sys
print("a stray line", flush=True)
for line in sys.stdin:
    request = json.loads(line)
    method, params = request["method"], request.get("params", {})
    reply = {"error": {"code": -32601, "message": "Method not found"}}
    if method == "initialize":
        about = {"name": "small", "version": "1"}
        reply = {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}}
    elif method == "tools/list":
        names = ["crash", "hang"] if params.get("cursor") else ["about.me"]
        tools = [{"name": name, "inputSchema": {"type": "object"}} for name in names]
        reply = {"result": {"tools": tools, **({} if params.get("cursor") else {"nextCursor": "2"})}}
    elif params.get("name") == "crash":
        sys.exit(1)
    elif params.get("name") == "hang":
        continue
    elif method == "tools/call":
        text = json.dumps({"pid": os.getpid(), "own": os.getenv("MY_KEY"), "other": os.getenv("TOKEN")})
        reply = {"result": {"content": [{"type": "text", "text": text}]}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
"""


def program(code, name="small", **more):
    return {"name": name, "command": sys.executable, "args": ["-S", "-c", code], **more}


@pytest.fixture(autouse=True)
def closing(monkeypatch):
    monkeypatch.setenv("TOKEN", KEY)
    yield
    mcp.close()


def loaded(*servers, **more):
    settings = Settings(mcp_servers=servers, **more)
    tools = {tool.name: tool for tool in load_tools(settings)[len(ALL_TOOLS) :]}

    def call(name, arguments=None, run=run_tool):
        reply = run(tools[name], {"name": name, "args": arguments or {}, "id": "1"}, settings)
        return Call.of(name, {}, reply.text, reply.artifact, failed=reply.status == "error")

    return tools, call


def in_async_run(*given):
    return asyncio.run(arun_tool(*given))


@pytest.fixture
def bank():
    """The address of a real server over HTTP that wants a key, and a function that restarts it."""
    listener, running = socket.create_server(("127.0.0.1", 0)), []

    def start():
        server = MCPServer("bank", log_level="CRITICAL")

        @server.tool()
        def rate(months: int, config: str = "") -> dict[str, float | str]:
            """The savings rate."""
            if months < 1:
                raise ToolError(f"No such term for {KEY}.")
            return {"rate_pct": months / 4, "config": config}

        app = server.streamable_http_app()

        async def guarded(scope, receive, send):
            if scope["type"] == "lifespan" or (b"x-key", KEY.encode()) in scope["headers"]:
                return await app(scope, receive, send)
            await send({"type": "http.response.start", "status": 401})
            return await send({"type": "http.response.body"})

        web = uvicorn.Server(uvicorn.Config(guarded, log_config=None, timeout_graceful_shutdown=1))
        running[:] = web, threading.Thread(target=web.run, args=([listener.dup()],), daemon=True)
        running[1].start()

    def stop():
        running[0].should_exit = True
        running[1].join()

    start()
    yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", lambda: (stop(), start())
    mcp.close()
    stop()
    listener.close()


def test_a_server_over_http_serves_sync_and_async_runs_and_may_restart(bank, caplog):
    url, restart = bank
    tools, call = loaded(
        {"name": "bank", "url": url, "headers": {"X-Key": "${TOKEN}"}}, {"name": "keyless", "url": url, "prefix": "k_"}
    )
    assert [(each.name, each.description) for each in tools.values()] == [("rate", "The savings rate.")]
    assert "The MCP server keyless is left out. It did not start (HTTP 401)" in caplog.text
    for run in (run_tool, in_async_run, in_async_run):
        result = call("rate", {"months": 12, "config": "AT&T"}, run)
        assert (result.data, result.source) == ({"rate_pct": 3, "config": "AT&T"}, "mcp:bank")
    assert call("rate", {"months": 0}).error.endswith("No such term for [key].")
    restart()
    assert [call("rate", {"months": 4}) for _ in range(2)][-1].data["rate_pct"] == 1


def test_a_program_is_started_once_gets_only_its_variables_and_is_stopped():
    server = program(SMALL_SERVER, env={"MY_KEY": "${TOKEN}"})
    tools, call = loaded(server)
    assert list(tools) == ["about_me", "crash", "hang"]
    first = call("about_me").data
    assert (first["own"], first["other"]) == ("[key]", None)
    assert loaded(server)[1]("about_me", run=in_async_run).data == first
    mcp.close()
    with pytest.raises(ProcessLookupError):
        os.kill(first["pid"], 0)


def test_a_crash_or_a_hang_costs_one_call():
    _, call = loaded(program(SMALL_SERVER))
    before = call("about_me").data["pid"]
    assert not loaded(program(SMALL_SERVER), tools={"timeout": 0.2})[1]("hang").ok
    assert call("about_me").data["pid"] == before
    assert call("crash").error.startswith("The MCP server small failed.")
    assert call("about_me").data["pid"] != before


def test_tools_can_be_picked_and_prefixed(caplog):
    assert list(loaded(program(SMALL_SERVER, tools=["hang", "hung"], prefix="my_"))[0]) == ["my_hang"]
    assert "has no tool named hung" in caplog.text


@pytest.mark.parametrize(
    ("server", "warning"),
    [
        ({"name": "bad", "command": "no-such-program-here"}, "no-such-program-here"),
        (program("import os; raise SystemExit('Bad ' + os.environ['KEY'])", "bad", env={"KEY": KEY}), "(Bad [key])"),
        (program("import sys; sys.stdin.read()", "bad", start_timeout=0.3), "did not start in 0.3 s"),
        (program("", "bad", env={"KEY": "${UNSET_KEY}"}), "UNSET_KEY is not set"),
    ],
)
def test_a_server_that_does_not_start_costs_only_its_own_tools(caplog, capfd, server, warning):
    assert list(loaded(server, program(SMALL_SERVER))[0]) == ["about_me", "crash", "hang"]
    [message] = [record.getMessage() for record in caplog.records if record.name.startswith("finagent")]
    assert message.startswith("The MCP server bad is left out.")
    assert warning in message
    assert KEY not in capfd.readouterr().err


def test_without_the_extra_the_warning_says_how_to_get_it(monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert loaded(program(SMALL_SERVER))[0] == {}
    assert "pip install 'finagent[mcp]'" in caplog.text


@pytest.mark.parametrize("shared", [False, True])
def test_finagent_serves_personal_tools_only_with_consent(serve, shared):
    model = ScriptedOllama(serve, scripted("search_knowledge_base", query="plan"), "It is 7.77%.")
    api = serve(lambda request: {})
    order = {"name": "order", "description": "Order.", "url": api.url, "method": "POST"}
    environment = os.environ | model.environment
    environment |= {"FINAGENT_SELECTION__EMBEDDINGS": "none", "FINAGENT_API_TOOLS": json.dumps([order])}
    environment |= {"FINAGENT_SHARE_PERSONAL_DATA": "true"} if shared else {}
    command = StdioServerParameters(command=sys.executable, args=["-m", "finagent", "mcp", "--demo"], env=environment)

    async def use():
        async with Client(command, mode="auto" if shared else "legacy") as client:
            names = {tool.name: tool.annotations.read_only_hint for tool in (await client.list_tools()).tools}
            calls = [
                ("get_stock_quote", {"ticker": "AAPL"}),
                ("get_stock_quote", {"tickr": "AAPL"}),
                ("search_knowledge_base", {"query": "plan"}),
                ("order", {}),
                ("get_stock_price_history", {"ticker": "AAPL", "window": "MAX"}),
                ("ask", {"question": "What do my notes say of my plan?"}),
            ]
            return names, [await client.call_tool(*each) for each in calls]

    names, (quote, wrong, search, order, history, answer) = asyncio.run(use())
    public = {spec.name for spec in builtin_specs().values() if shared or not spec.personal}
    assert names == dict.fromkeys(public, True) | {"ask": False, "order": False}
    assert (quote.is_error, quote.structured_content["source"]) == (False, "sample")
    assert (wrong.is_error, "tickr is not an argument" in wrong.content[0].text) == (True, True)
    assert len(history.model_dump_json()) < 10_000
    assert "evenly spaced" in history.structured_content["shortened"]["data.points"]
    assert (order.is_error, api.requests) == (True, [])
    assert ("There is no tool named" in search.content[0].text) is not shared
    assert ("There is no tool named" in json.dumps(answer.structured_content["calls"])) is not shared


@pytest.mark.parametrize("window", get_args(Window))
def test_a_served_history_is_small_and_keeps_its_ends(window):
    sources = Sources(Settings(market={"providers": ["sample"]}))
    text, artifact = builtin_specs()["get_stock_price_history"].run({"ticker": "KO", "window": window}, sources)
    result = result_of(text, {"data": artifact["data"]}, failed=False)
    whole, served = artifact["data"], result.structured_content["data"]
    assert len(json.dumps(result.model_dump(mode="json", by_alias=True))) < 10_000
    assert (served["points"][0], served["points"][-1]) == (whole["points"][0], whole["points"][-1])
    assert (served["change_pct"], result.content[0].text) == (whole["change_pct"], text)
    assert ("shortened" in result.structured_content) is (served != whole)


@pytest.mark.parametrize(
    "data",
    [
        "😀 " * 20_000,
        [[list(range(30))] * 30] * 30,
        {f"field{number}": number for number in range(5000)},
        {"x" * 20_000: 1},
    ],
    ids=["text", "nested", "wide", "long name"],
)
def test_any_served_result_is_small(data):
    result = result_of(str(data), {"ok": True, "data": data}, failed=False)
    assert len(json.dumps(result.model_dump(mode="json", by_alias=True))) < 10_000
    assert result.structured_content["ok"] is True
    assert next(iter(result.structured_content["shortened"])).startswith("data")
