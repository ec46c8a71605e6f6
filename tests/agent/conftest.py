from functools import partial

import pytest

from finagent import Settings
from finagent.market.service import Market
from tests.support.models import ScriptedOllama, ScriptedOpenAI


@pytest.fixture(autouse=True)
def no_certificates(monkeypatch):
    """The servers speak plain HTTP, and loading the certificates for each client is slow."""
    monkeypatch.setattr("ssl.SSLContext.load_verify_locations", lambda *_, **__: None)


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
