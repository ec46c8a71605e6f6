"""Specs: their sources, the guard, and the tools that are made of them."""

import subprocess
import sys

import pytest
from langchain_core.tools import BaseTool

from finagent import ALL_TOOLS, Settings
from finagent.knowledge import store as documents
from finagent.portfolio import store as portfolio
from finagent.portfolio.source import NO_PORTFOLIO, Portfolio
from finagent.toolkit import Card, Market, Result, Ticker, finance_tool, formats
from finagent.tools.builtin import builtin_specs
from finagent.tools.context import Sources, using
from finagent.tools.spec import spec_of, tool_spec

define = tool_spec(group="tests", examples=[])


def sample():
    return Sources(Settings(market={"providers": ["sample"]}))


class Diary:
    personal = True

    def __init__(self, settings: Settings, pages=("blank",)):
        self.pages = pages

    def unavailable(self):
        return None if self.pages else "Write something first."


@define
def read_diary(diary: Diary, page: int = 0) -> Result:
    """Read a page."""
    return Result({"diary": id(diary)}, [Card(title=diary.pages[page])])


def test_specs_load_and_run_without_the_heavy_libraries():
    program = """
import sys
from finagent.tools.builtin import builtin_specs
print(builtin_specs()["calculate"].run({"expression": "6 * 7"})[1]["data"]["result"])
print(*{"langchain_core", "numpy", "pandas", "httpx", "lxml"} & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert [float(word) if word[0].isdigit() else word for word in done.stdout.split()] == [42]


def test_each_built_in_tool_is_in_the_folder_of_its_group():
    assert [spec_of(tool) for tool in ALL_TOOLS] == list(builtin_specs().values())
    assert [name for name, spec in builtin_specs().items() if f".{spec.group}." not in spec.function.__module__] == []


def test_any_class_built_from_the_settings_is_a_source_and_is_built_once():
    sources = sample()
    assert (list(read_diary.arguments.model_fields), read_diary.personal) == (["page"], True)
    text, artifact = read_diary.run({}, sources)
    assert (text, artifact["personal"]) == ("blank", True)
    with using(sources.including()):
        assert read_diary.run({})[1]["data"] == artifact["data"]
    assert read_diary.run({"page": 1}, sources.including(Diary(sources.settings, "ab")))[0] == "b"


def test_an_unavailable_tool_gives_its_advice_and_reads_nothing():
    sources = sample()
    _, artifact = read_diary.run({}, sources.including(Diary(sources.settings, ())))
    assert (artifact["error"], artifact["personal"]) == ("Write something first.", False)
    assert builtin_specs()["get_portfolio"].unavailable(sources) == NO_PORTFOLIO


def test_a_failure_of_a_personal_tool_is_personal_too():
    _, artifact = read_diary.run({"page": 9}, sample())
    assert (artifact["ok"], artifact["personal"]) == (False, True)


@pytest.mark.parametrize("read", [portfolio.load, documents.has_data, lambda settings: Portfolio(settings).entries()])
def test_personal_data_cannot_be_read_by_a_tool_that_does_not_declare_it(read):
    @define
    def peek(market: Market) -> Result:
        """Look."""
        return Result(read(market.settings), [Card(title="Seen")])

    assert peek.run({}, sample())[0].startswith("Error: peek may not read your own data.")
    assert portfolio.load(Settings()) == []


def test_wrong_arguments_are_worded_alike_with_and_without_langchain():
    expected = "Error: pge is not an argument. read_diary takes page."
    assert read_diary.run({"pge": 1})[0] == read_diary.tool.invoke({"pge": 1}) == expected


def test_a_tool_from_the_toolkit_is_a_langchain_tool():
    @finance_tool(group="prices", keywords="previous close", examples=["Where did Nike close the day before?"])
    def get_previous_close(market: Market, ticker: Ticker) -> Result:
        """The close of the previous session."""
        quote = market.quote(ticker)
        return Result(quote, [Card(title="Close", headline=formats.price(quote.previous_close))], [quote])

    assert isinstance(get_previous_close, BaseTool)
    with using(sources := sample()):
        lines = get_previous_close.invoke({"ticker": "Nike"}).splitlines()
    assert lines[0] == f"Close: {sources.get(Market).quote('Nike').previous_close:,.2f}"
    assert lines[1].startswith("Source: SAMPLE DATA (made up)")
