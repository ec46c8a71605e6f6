import os
import subprocess
import sys

import numpy as np
import pytest
from langchain_core.tools import Tool

from finagent import build_selector
from finagent.errors import ModelError
from finagent.language.embeddings import LocalEmbeddings, check
from finagent.settings import load_settings
from tests.selection.support import names, vector

KEY = "sk-test-0123456789"
EXAMPLES = {"book_flight": ["brolly"]}


def ollama(request):
    assert request.path == "/api/embed"
    return {"model": request.body["model"], "embeddings": [vector(text) for text in request.body["input"]]}


def openai(request):
    headers = {name.lower(): value for name, value in request.headers.items()}
    assert (request.path, headers["authorization"]) == ("/v1/embeddings", f"Bearer {KEY}")
    data = [{"index": i, "embedding": vector(text)} for i, text in enumerate(request.body["input"])]
    return {"object": "list", "model": request.body["model"], "data": data}


def served(kind, server):
    return {
        "selection": {"embeddings": f"{kind}:tiny-embed"},
        "ollama_host": server.url,
        "openai_base_url": f"{server.url}/v1",
        "openai_api_key": KEY,
    }


def test_the_local_model_knows_what_is_alike():
    car, automobile, soup = np.array(LocalEmbeddings().embed_documents(["a car", "an automobile", "onion soup"]))
    assert car @ car == pytest.approx(1, abs=1e-5)
    assert car @ automobile > 0.7 > 0.3 > car @ soup
    assert LocalEmbeddings().embed_query("a car") == car.tolist()
    assert check(load_settings(None)) == "local: Xenova/all-MiniLM-L6-v2, 384 dimensions"


@pytest.mark.parametrize("handler", [ollama, openai])
def test_a_served_embedder_gets_the_tools_once_and_then_one_request_a_question(handler, tools, serve, caplog):
    server = serve(handler)
    settings = served(handler.__name__, server)
    build_selector("hybrid", tools, EXAMPLES, settings=settings)
    (first,) = server.requests
    assert first.body["model"] == "tiny-embed"
    assert "brolly" in first.body["input"]

    selector = build_selector("hybrid", tools, EXAMPLES, 2, settings=settings)
    assert len(server.requests) == 1
    lines = selector.explain("Where is the parcel, and where is the brolly?", limit=2)
    assert [(line.tool, line.parts["meaning"] > 0) for line in lines] == [("track_parcel", True), ("book_flight", True)]
    assert len(server.requests) == 2
    assert caplog.messages == []


@pytest.mark.parametrize(
    ("kind", "reply", "advice"),
    [
        ("ollama", (404, {"error": "model not found"}), "ollama pull tiny-embed"),
        ("ollama", {"embeddings": [[1.0]]}, "Use an embedding model"),
        ("ollama", "<html>a proxy</html>", "Check that Ollama runs"),
        ("openai", (401, {"error": {"message": f"Incorrect API key {KEY}"}}), "Check OPENAI_API_KEY"),
    ],
)
def test_a_failing_embedder_warns_once_and_words_take_over(kind, reply, advice, tools, serve, caplog):
    selector = build_selector("hybrid", tools, top_k=1, settings=served(kind, serve(lambda request: reply)))
    assert names(selector.select("my parcel") + selector.select("any rain?")) == ["track_parcel", "get_weather"]
    (warning,) = caplog.messages
    assert advice in warning
    assert KEY not in warning


@pytest.mark.parametrize("strategy", ["semantic", "hierarchical", "hybrid"])
def test_an_embedder_that_fails_later_is_left_alone(strategy, tools, serve, caplog):
    server = serve(lambda request: ollama(request) if len(server.requests) == 1 else (500, {"error": "out of memory"}))
    selector = build_selector(strategy, tools, top_k=1, settings=served("ollama", server))
    assert names(selector.select("my parcel") + selector.select("any rain?")) == ["track_parcel", "get_weather"]
    assert (len(caplog.messages), len(server.requests)) == (1, 2)


def test_openai_without_a_key_is_explained():
    with pytest.raises(ModelError, match="Set OPENAI_API_KEY"):
        check(load_settings({"selection": {"embeddings": "openai:tiny-embed"}}))


def test_no_embedder_is_a_choice_and_needs_no_warning(tools, caplog):
    selector = build_selector("hybrid", tools, top_k=1, settings={"selection": {"embeddings": "none"}})
    assert names(selector.select("wether in Leeds")) == ["get_weather"]
    assert caplog.messages == []


PROGRAM = """
from langchain_core.tools import Tool
from finagent import build_selector
for description in ("Never seen before.", "The weather."):
    selector = build_selector("hybrid", [Tool("mail", str, "Send mail."), Tool("weather", str, description)])
    print(*(selector.select(question)[0].name for question in ("wether outlook", "send mail")))
"""


def test_a_failed_download_warns_once_and_words_take_over(serve, tmp_path):
    """Once for a catalogue that needs the model at the start, and once for one whose vectors outlived it."""
    build_selector("hybrid", [Tool("mail", str, "Send mail."), Tool("weather", str, "The weather.")])
    hub = serve(lambda request: (503, "down"))
    environment = {name: value for name, value in os.environ.items() if not name.upper().startswith("HF_")}
    environment |= {"HF_HOME": str(tmp_path / "hub"), "HF_ENDPOINT": hub.url, "NO_PROXY": "127.0.0.1"}
    done = subprocess.run([sys.executable, "-c", PROGRAM], env=environment, capture_output=True, text=True, timeout=60)
    assert done.stdout.splitlines() == ["weather mail"] * 2
    first, second = done.stderr.splitlines()
    assert first == second
    assert "could not be downloaded" in first
    assert first.endswith("Ranking tools by words meanwhile.")
