import json
import os
import runpy
import sys
from pathlib import Path

import pytest

from finagent.cli.main import main
from finagent.tools.sources import mcp
from tests.support.models import ScriptedOllama, call

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture(autouse=True)
def no_embedder(monkeypatch):
    monkeypatch.setenv("FINAGENT_SELECTION__EMBEDDINGS", "none")


def run(name, capsys):
    runpy.run_path(str(EXAMPLES / name), run_name="__main__")
    return capsys.readouterr().out


def test_python_tools_are_offered_and_called(serve, monkeypatch, capsys):
    model = ScriptedOllama(serve, call("get_my_price_target", ticker="KO"), "You plan to sell KO at 82.50 USD.")
    for name, value in model.environment.items():
        monkeypatch.setenv(name, value)
    assert run("python_tools.py", capsys) == "You plan to sell KO at 82.50 USD.\n"
    assert "get_my_price_target" in model.tools(0)
    assert '"target": 82.5' in model.prompt()


def test_the_api_tool_fetches_from_its_server(capsys):
    assert json.loads(run("api_tool.py", capsys))["result"] == {"issuer": "AT&T", "rate_pct": 4.35}


def test_the_config_adds_a_module_and_an_mcp_server(monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)

    def called(name, arguments):
        assert main(["tools", "call", name, arguments, "--json", "--config", str(EXAMPLES / "config.toml")]) == 0
        return json.loads(capsys.readouterr().out)

    try:
        assert called("get_custody_fee", '{"balance": 40000}')["data"] == {"yearly_fee": 100, "currency": "USD"}
        rate = called("get_savings_rate", '{"months": 12}')
    finally:
        mcp.close()
    assert (rate["data"], rate["source"]) == ({"months": 12, "rate_pct": 3.8}, "mcp:bank")


def test_an_mcp_client_uses_finagent(capfd):
    names, rest = run("mcp_client.py", capfd).split("\n", 1)
    assert names.startswith("ask, get_stock_quote, ")
    assert "1,126.83" in rest
    assert "Apple Inc. (AAPL:NASDAQ)" in rest
    assert "SAMPLE DATA" in rest
