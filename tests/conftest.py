import ipaddress
import os
import socket
import time
from datetime import datetime
from pathlib import Path

import pytest

from finagent.fetching.limits import Limits
from tests.support.sec import Sec
from tests.support.server import Server

# libcurl would slip past the socket guard below.
os.environ["YF_DISABLE_CURL_CFFI"] = "1"
# Set-up has fetched the embedding model.
os.environ["HF_HUB_OFFLINE"] = "1"
RECORDINGS = os.environ.get("FINAGENT_TEST_DATA") and Path(os.environ["FINAGENT_TEST_DATA"]).resolve()
OLLAMA_DEFAULT_PORT = 11434
MODEL_VARIABLES = ("OLLAMA_", "OPENAI_", "AZURE_OPENAI_", "ANTHROPIC_", "GOOGLE_", "GEMINI_", "DEEPSEEK_")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Give each test its own state and working folder, no keys, no model and no network."""
    for name in list(os.environ):
        if name.upper().startswith(("FINAGENT_", "SERPAPI_", "LANGSMITH_", "LANGCHAIN_", *MODEL_VARIABLES)):
            monkeypatch.delenv(name)
    monkeypatch.setenv("FINAGENT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("FINAGENT_MODEL", "none")
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    resolve = socket.getaddrinfo

    def loopback_only(host, port, *args, **kwargs):
        host = host.decode() if isinstance(host, bytes) else host
        local = host == "localhost" or (host[0].isdigit() and ipaddress.ip_address(host).is_loopback)
        if not local or port == OLLAMA_DEFAULT_PORT:
            pytest.fail(f"A test tried to reach {host}:{port}")
        return resolve(host, port, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)


@pytest.fixture
def recordings():
    """The folder of other people's recorded replies and labelled sets, which is not part of the project."""
    if not RECORDINGS:
        pytest.skip("FINAGENT_TEST_DATA is not set")
    return RECORDINGS


@pytest.fixture
def serve():
    """Start loopback servers: `serve(handler)`, where the handler maps a `Request` to a reply."""
    servers = []

    def start(handler):
        servers.append(Server(handler))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def sec(monkeypatch):
    """A stand-in for the SEC, which need not be spared by the rate limit."""
    monkeypatch.setattr("finagent.filings.edgar.LIMITS", Limits())
    stand_in = Sec()
    yield stand_in
    stand_in.server.stop()


@pytest.fixture
def later(monkeypatch):
    """Move the cache's clock on by some seconds."""

    def move(seconds):
        now = time.time
        monkeypatch.setattr(time, "time", lambda: now() + seconds)

    return move


@pytest.fixture
def one_moment(monkeypatch):
    """Stops the sample market's clock. Its records carry the current minute, so two alike may otherwise differ."""
    moment = datetime.now().astimezone()

    class Stopped(datetime):
        @classmethod
        def now(cls, tz=None):
            return moment.astimezone(tz)

    monkeypatch.setattr("finagent.market.providers.sample.datetime", Stopped)
