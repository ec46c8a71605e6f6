"""Made-up publishers behind the gateway, on a fixed day."""

from datetime import date
from urllib.parse import unquote

import pytest

from finagent.settings import Settings
from finagent.tools.builtin import builtin_specs
from finagent.tools.context import Sources

TODAY = date(2026, 11, 20)
DATED = ("series", "purchasing", "treasuries", "sample", "sources.bls", "sources.sdmx", "sources.treasury")


class World:
    """`replies` maps a part of a request's path or query to its reply, or to a function of the request."""

    def __init__(self, serve):
        self.replies = {}
        self.server = serve(self._answer)

    def _answer(self, request):
        address = f"{unquote(request.path)} {request.query}"
        reply = next((reply for part, reply in self.replies.items() if part in address), (404, "Not found"))
        return reply(request) if callable(reply) else reply

    def requests(self, host):
        return [request for request in self.server.requests if host in request.path]

    def run(self, tool, **arguments):
        settings = Settings(sources={"gateway": self.server.url}, market={"retries": 0})
        text, artifact = builtin_specs()[tool].run(arguments, Sources(settings))
        return text, artifact["data"]

    def indicator(self, indicator, country="US", **dates):
        return self.run("get_economic_indicator", indicator=indicator, country=country, **dates)


@pytest.fixture
def set_today(monkeypatch):
    def move(day):
        for module in DATED:
            monkeypatch.setattr(f"finagent.economy.{module}.today", lambda: day)

    return move


@pytest.fixture
def world(serve, set_today):
    set_today(TODAY)
    return World(serve)


@pytest.fixture
def recorded(recordings):
    return lambda name: (recordings / "economy" / name).read_bytes()
