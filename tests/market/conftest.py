from typing import Any, NamedTuple

import pytest

from finagent.market.service import Market
from finagent.planning.planner import Planner
from finagent.settings import Settings
from finagent.tools.builtin import builtin_specs
from finagent.tools.context import Sources as ToolSources
from tests.support.serpapi import KEY, fake_serpapi
from tests.support.yahoo import fake_yahoo


class Outcome(NamedTuple):
    text: str
    data: Any


@pytest.fixture
def call():
    """Run a tool on the providers of the environment, by default Yahoo. A failure has no data."""

    def run(name, **arguments):
        text, artifact = builtin_specs()[name].run(arguments, ToolSources(Settings()))
        return Outcome(text, artifact["data"])

    return run


@pytest.fixture(scope="session")
def planner():
    return Planner(builtin_specs().values())


@pytest.fixture
def ask(planner, call):
    """The text of a plain question's one call, without the cost of a graph."""

    def answer(question):
        [(name, arguments)] = planner.plan(question)
        return call(name, **arguments).text

    return answer


@pytest.fixture
def yahoo_server(monkeypatch):
    monkeypatch.setenv("FINAGENT_MARKET__RETRIES", "0")
    with fake_yahoo() as transport:
        yield transport


@pytest.fixture
def demo(monkeypatch):
    monkeypatch.setenv("FINAGENT_MARKET__PROVIDERS", "sample")


class Sources:
    """Both made-up services. Each has `requests`, and a `handler` that can be swapped."""

    def __init__(self, serve, yahoo):
        self.yahoo = yahoo
        self.serpapi = serve(lambda request: self.serpapi.handler(request))
        self.serpapi.handler = fake_serpapi

    def market(self, *providers, **more):
        market = {"providers": providers or ("serpapi", "yahoo"), "serpapi_url": self.serpapi.url, "retries": 0}
        return Market(Settings(serpapi_api_key=KEY, market=market | more))


@pytest.fixture
def sources(serve):
    with fake_yahoo() as yahoo:
        yield Sources(serve, yahoo)
