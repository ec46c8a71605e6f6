import json
import os
import runpy
import sys
from pathlib import Path

import nbclient
import nbformat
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


def test_the_agent_of_the_config_answers_for_the_main_one(serve, monkeypatch, capsys):
    script = [call("income_desk", input="KO"), call("get_dividends", ticker="KO"), "It is covered.", "The desk agrees."]
    for name, value in ScriptedOllama(serve, *script).environment.items():
        monkeypatch.setenv(name, value)
    assert main(["ask", "--demo", "--json", "--config", str(EXAMPLES / "agents.toml"), "Ask the income desk"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer["offered"][0]["tool"] == "income_desk"
    assert (answer["answer"][:16], answer["calls"][0]["data"]["answer"]) == ("The desk agrees.", "It is covered.")


def test_the_notebook_runs_in_a_real_kernel(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    notebook = nbclient.execute(nbformat.read(EXAMPLES / "notebook.ipynb", as_version=4), timeout=120)
    chart, frame, follow_up, graph = (cell.outputs[-1] for cell in notebook.cells if cell.cell_type == "code")
    assert "<svg" in chart.data["text/html"]
    assert "AAPL:NASDAQ" in frame.data["text/plain"]
    assert "annual income statement, in JPY" in follow_up.data["text/html"]
    assert "294,510.21" in graph.text


def test_langgraph_json_names_the_graph(monkeypatch):
    monkeypatch.setenv("FINAGENT_MARKET__PROVIDERS", '["sample"]')
    path, name = json.loads((EXAMPLES.parent / "langgraph.json").read_text())["graphs"]["finagent"].split(":")
    graph = runpy.run_path(str(EXAMPLES.parent / path))[name]
    assert "Tesla (TSLA:NASDAQ)" in graph.invoke({"messages": [("user", "tsla")]})["messages"][-1].text
