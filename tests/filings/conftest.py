import pytest

from finagent.tools.builtin import builtin_specs
from finagent.tools.context import Sources
from tests.support.facts import MILLION, market_down, run


class Reply:
    def __init__(self, text, artifact):
        self.text, self.data, self.error = text, artifact.get("data"), artifact["error"]
        self.artifact = artifact


@pytest.fixture
def call(sec):
    """Run a tool against the stand-in, searching by words alone unless the settings say otherwise."""

    def run_tool(tool, ticker, settings=None, **arguments):
        settings = settings or sec.settings(selection={"embeddings": "none"})
        return Reply(*builtin_specs()[tool].run({"ticker": ticker, **arguments}, Sources(settings)))

    return run_tool


@pytest.fixture
def ask(sec):
    """`get_metrics` of a company with these facts, with the market down."""
    settings = sec.settings(market={"providers": ["yahoo"], "retries": 0})

    def metrics(facts, names, **arguments):
        sec.company("VLDN", 4, "Veldane", facts=facts.table)
        return run(settings, "get_metrics", tickers="VLDN", metrics=names, **arguments)

    with market_down():
        yield metrics


@pytest.fixture
def values(ask):
    def found(facts, names, **arguments):
        text, data = ask(facts, names, **arguments)
        assert data, text
        in_millions = (
            row["value"] / MILLION if row["value"] and row["unit"] in ("USD", "shares") else row["value"]
            for row in data["rows"]
        )
        return pytest.approx(list(in_millions))

    return found
