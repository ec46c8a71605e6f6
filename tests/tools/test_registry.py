import json
import sys
from pathlib import Path
from typing import Annotated

import pytest
from langchain_core.tools import InjectedToolArg, tool

from finagent.cli.main import main
from finagent.errors import InputError
from finagent.settings import Settings
from finagent.tools import ALL_TOOLS
from finagent.tools.registry import Registry, load_tools

MODULE = '''
from langchain_core.tools import BaseTool, tool
from finagent import ALL_TOOLS

print("loading")

@tool
def double(x: int) -> int:
    """Double a number."""
    return 2 * x

class Home(BaseTool):
    name: str = "home"
    description: str = "The home market."
    country: str = "none"

    def _run(self) -> str:
        return self.country

def make(settings):
    return [Home(country=settings.market.home)]
'''


@tool
def fee(amount: float, account: Annotated[str, InjectedToolArg], title: str = "") -> float:
    """The fee."""
    return amount / 100


def plain(x: int) -> int:
    """A plain function."""
    return x + 1


@pytest.fixture(autouse=True)
def own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


def added(**settings):
    return {each.name: each for each in load_tools(Settings(**settings))[len(ALL_TOOLS) :]}


def test_one_tool_or_many_can_be_registered():
    registry = Registry()
    registry.register(fee)
    registry.register([fee, plain])
    assert [each.name for each in registry] == ["fee", "plain"]
    assert (len(registry), "plain" in registry, registry.get("plain").invoke({"x": 1})) == (2, True, 2)
    with pytest.raises(InputError, match="Did you mean plain"):
        registry.get("plane")


@pytest.mark.parametrize(
    ("item", "message"),
    [
        (fee.model_copy(), "Two tools are named fee"),
        (fee.model_copy(update={"name": "my fee"}), "cannot name a tool"),
        ("fee", "is not a tool"),
        (lambda x: x, "docstring"),
    ],
)
def test_a_refused_tool_adds_none_of_its_batch(item, message):
    registry = Registry([fee])
    with pytest.raises(InputError, match=message):
        registry.register([plain, item])
    assert list(registry) == [fee]


def test_schemas_come_in_both_formats_without_injected_arguments():
    parameters = {
        "type": "object",
        "properties": {"amount": {"type": "number"}, "title": {"type": "string", "default": ""}},
        "required": ["amount"],
    }
    about = {"name": "fee", "description": "The fee."}
    assert Registry([fee]).schemas("openai") == [{"type": "function", "function": about | {"parameters": parameters}}]
    assert Registry([fee]).schemas("anthropic") == [about | {"input_schema": parameters}]


def test_the_command_exports_every_tool(capsys):
    assert main(["tools", "list", "--format", "anthropic"]) == 0
    listed = {each["name"]: each["input_schema"] for each in json.loads(capsys.readouterr().out)}
    assert list(listed) == [each.name for each in ALL_TOOLS]
    assert listed["get_stock_quote"]["required"] == ["ticker"]
    assert main(["tools", "list", "--format", "gemini"]) == 2


def test_a_module_gives_its_tools_and_prints_nothing_into_the_answer(capsys, caplog):
    Path("json.py").write_text(MODULE)
    tools = added(tools={"modules": ["json.py"]})
    assert (list(tools), tools["double"].invoke({"x": 4})) == (["double"], 8)
    assert (capsys.readouterr().out, caplog.messages) == ("", [])


@pytest.mark.parametrize(("name", "expected"), [("make", "IN"), ("Home", "none")])
def test_a_name_in_a_module_may_be_a_factory_or_a_class(tmp_path, name, expected):
    (tmp_path / "mine.py").write_text(MODULE)
    (tmp_path / "my.toml").write_text(f"tools.modules = ['mine.py:{name}']\nmarket.home = 'IN'")
    assert added(config=tmp_path / "my.toml")["home"].invoke({}) == expected


def test_an_installed_package_adds_tools_through_its_entry_point(tmp_path, monkeypatch):
    (tmp_path / "finagent_plug.py").write_text(MODULE)
    (info := tmp_path / "plug-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: plug\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[finagent.tools]\nplug = finagent_plug:double\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert added()["double"].invoke({"x": 21}) == 42


@pytest.mark.parametrize(
    ("reference", "text", "warning"),
    [
        ("bad.py", "def (", "SyntaxError"),
        ("bad.py", "import sys; sys.exit(3)", "SystemExit: 3"),
        ("bad.py", "import absent_library", "No module named 'absent_library'"),
        ("bad.py", "def f(): ...", "Put @tool on a function"),
        ("bad.py:absent", "", "no attribute 'absent'"),
        ("bad.py", MODULE.replace("double", "get_stock_quote"), "Two tools are named get_stock_quote"),
        ("absent.py", "", "no such file"),
        ("absent.module", "", "not installed"),
    ],
)
def test_a_failing_module_costs_only_its_own_tools(caplog, reference, text, warning):
    Path("bad.py").write_text(text)
    Path("good.py").write_text(MODULE)
    assert list(added(tools={"modules": [reference, "good.py"]})) == ["double"]
    [message] = caplog.messages
    assert message.startswith(f"The module {reference} is left out")
    assert warning in message


@pytest.mark.parametrize(
    ("arguments", "status", "shown"),
    [
        ('{"x": 2}', 0, "4"),
        ('{"x": "two"}', 2, "x is not valid"),
        ('{"x": 2, "y": 1}', 2, "y is not an argument. double takes x."),
        ('{"x": 0}', 1, "double failed: integer division or modulo by zero"),
    ],
)
def test_the_command_calls_a_tool_of_the_users(monkeypatch, capsys, arguments, status, shown):
    Path("mine.py").write_text(MODULE.replace("2 * x", "8 // x").replace('print("loading")', ""))
    monkeypatch.setenv("FINAGENT_TOOLS__MODULES", '["mine.py"]')
    assert main(["tools", "call", "double", arguments]) == status
    assert shown in capsys.readouterr()[bool(status)]
