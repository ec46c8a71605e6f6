import pytest

from finagent.tools.builtin import builtin_specs
from finagent.tools.context import Sources


class Reply:
    def __init__(self, text, artifact):
        self.text, self.data, self.error = text, artifact.get("data"), artifact["error"]
        self.artifact = artifact


@pytest.fixture
def call(sec):
    """Run a tool against the stand-in, searching by words alone unless the settings say otherwise."""

    def run(tool, ticker, settings=None, **arguments):
        settings = settings or sec.settings(selection={"embeddings": "none"})
        return Reply(*builtin_specs()[tool].run({"ticker": ticker, **arguments}, Sources(settings)))

    return run
