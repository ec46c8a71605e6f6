from functools import partial

import httpx
import pytest

from finagent import Settings
from finagent.market.service import Market
from tests.support.models import ScriptedOllama, ScriptedOpenAI

CONTEXT = httpx.create_ssl_context()


@pytest.fixture(autouse=True)
def one_ssl_context(monkeypatch):
    """Loading the certificates again for each client would be most of these tests' time."""
    monkeypatch.setattr("httpx._transports.default.create_ssl_context", lambda **_: CONTEXT)


@pytest.fixture(params=[ScriptedOllama, ScriptedOpenAI], ids=["ollama", "openai"])
def scripted(request, serve):
    """Starts a scripted server, once for each real client."""
    return partial(request.param, serve)


@pytest.fixture
def ollama(serve):
    return partial(ScriptedOllama, serve)


@pytest.fixture
def openai(serve):
    return partial(ScriptedOpenAI, serve)


@pytest.fixture
def price():
    """Today's price on the sample market, as a card writes it."""
    market = Market(Settings(market={"providers": ["sample"]}))
    return lambda ticker: f"{market.quote(ticker).price:,.2f}"
