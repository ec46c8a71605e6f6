"""Finding a model, and what the user is told when it fails."""

import socket
import threading

import pytest

from finagent import FinagentError, Settings, ask
from finagent.agent.session import Session
from finagent.models.health import check_model
from tests.support.models import OFFLINE, call

QUOTE = call("get_stock_quote", ticker="AAPL")
KEY = "sk-test-0123456789"
TOOLS = ["completion", "tools"]


@pytest.fixture
def stopped():
    """The address of a port that we hold and do not listen on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def refusal(status, message):
    return status, {"error": {"message": message}}


def error_of(settings):
    answer = ask("Why is Apple up?", settings=settings)
    assert (answer.status, answer.answer) == ("failed", "")
    assert "\n" not in answer.error
    assert len(answer.error) < 300
    return answer.error


def test_ollama_needs_no_key_and_gets_its_window_on_the_native_endpoint(ollama):
    model = ollama(call("get_stock_quote", ticker="MSFT"), "Shown.")
    assert ask("Price of MSFT", settings=model.settings()).status == "answered"
    assert {request.path for request in model.server.requests} == {"/api/show", "/api/chat"}
    assert [chat["options"]["num_ctx"] for chat in model.chats] == [8192, 8192]


def test_the_window_is_never_larger_than_the_models_own(ollama):
    model = ollama("Fine.", window=2048)
    ask("Hello", settings=model.settings())
    assert model.chats[0]["options"]["num_ctx"] == 2048


@pytest.mark.parametrize(
    ("installed", "chosen"),
    [
        ({"gemma:27b": ("27B", ["completion"]), "qwen3:4b": ("4B", TOOLS), "qwen3:8b": ("8B", TOOLS)}, "qwen3:8b"),
        ({"llama:70b": ("70B", TOOLS), "coder:14b": ("14B", TOOLS), "qwen3:8b": ("8B", TOOLS)}, "qwen3:8b"),
        ({"big:cloud": ("30B", TOOLS), "bge": ("9B", ["embedding"]), "gemma:4b": ("4B", ["completion"])}, "gemma:4b"),
    ],
)
def test_auto_takes_the_best_installed_model(ollama, installed, chosen):
    model = ollama("Fine.", installed=installed)
    assert ask("Hello", settings=model.settings(model="auto", openai_api_key=KEY)).model == f"ollama:{chosen}"
    assert model.chats[0]["model"] == chosen


def test_auto_falls_back_to_openai_and_then_to_none(ollama, openai, stopped):
    assert (
        ask("Hello", settings=openai("Fine.").settings(model="auto", ollama_host=stopped)).model == "openai:test-model"
    )
    for host in (stopped, ollama("Fine.", installed={}).server.url):
        assert ask("Why?", settings={**OFFLINE, "model": "auto", "ollama_host": host}).status == "needs_model"


def test_a_model_that_is_installed_during_a_chat_is_found(ollama):
    model = ollama("Fine.", installed={})
    session = Session(model.settings(model="auto"))
    assert (session.ask("Hello").status, session.model_name) == ("needs_model", None)
    model.installed["qwen3:4b"] = ("4B", TOOLS)
    assert (session.ask("Hello").answer, session.model_name) == ("Fine.", "ollama:qwen3:4b")


def test_a_stopped_server_is_named_with_the_next_step(stopped):
    said = error_of({**OFFLINE, "model": "ollama:qwen3:4b", "ollama_host": stopped})
    assert said == f"Ollama at {stopped} cannot be reached. Start it with `ollama serve`, or correct OLLAMA_HOST."
    said = error_of({**OFFLINE, "model": "openai:any", "openai_base_url": stopped.replace("//", "//me:hunter2@")})
    assert f"{stopped} cannot be reached" in said
    assert "OPENAI_BASE_URL" in said


def test_a_missing_model_or_key_is_named(ollama):
    assert "`ollama pull other`" in error_of(ollama("Fine.").settings(model="ollama:other"))
    assert "Set OPENAI_API_KEY" in error_of({**OFFLINE, "model": "openai:any"})


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (refusal(401, f"Incorrect API key provided: {KEY}"), "refused the key. Check OPENAI_API_KEY."),
        (refusal(429, "You exceeded your current quota"), "is spent. Add credit"),
        (refusal(429, "Rate limit reached"), "Wait a minute"),
        (refusal(404, "The model does not exist"), "does not know the model test-model"),
        (refusal(400, "This model's maximum context length is 4096"), "Set agent.num_ctx"),
        (refusal(400, f"Odd \x1b[2J header {KEY}"), "failed: Odd [2J header [key]. Try again"),
    ],
)
def test_each_refusal_of_openai_is_one_plain_message(openai, reply, said):
    error = error_of(openai(reply).settings())
    assert said in error
    assert KEY not in error


@pytest.mark.parametrize("status", [200, 502])
@pytest.mark.parametrize("streamed", [False, True])
def test_a_web_page_is_not_shown(scripted, status, streamed):
    session = Session(scripted((status, "<!DOCTYPE html><html><h1>Bad gateway</h1></html>")).settings())
    error = session.ask("Hello", [].append if streamed else None).error
    assert "sent a web page" in error
    assert "<" not in error


def test_a_silent_model_times_out(scripted):
    release = threading.Event()
    model = scripted(lambda body: (release.wait(10), "Late.")[1])
    try:
        assert "did not reply in time" in error_of(model.settings(agent={"model_timeout": 0.1}))
    finally:
        release.set()


def test_the_data_is_kept_when_the_model_fails_after_it_came(scripted, price):
    answer = ask("Why is Apple up?", settings=scripted(QUOTE, (400, {"error": "out of memory"})).settings())
    assert (answer.status, answer.verbatim) == ("failed", True)
    assert "out of memory" in answer.error
    assert price("AAPL") in answer.answer
    assert price("AAPL") in answer.cards[0]["headline"]


def test_no_key_reaches_a_prompt_or_an_answer(openai):
    model = openai(QUOTE, f"Your key is {KEY}.")
    answer = ask(f"My keys are {KEY} and serp-0123456789", settings=model.settings(serpapi_api_key="serp-0123456789"))
    assert "0123456789" not in str(model.chats) + answer.model_dump_json()
    assert f"Bearer {KEY}" in model.server.requests[0].headers.values()


def test_the_check_describes_a_working_model_and_spends_no_tokens(scripted):
    model = scripted("unused")
    line = check_model(Settings(**model.settings()))
    assert line.startswith(f"{model.settings()['model']} at {model.server.url}")
    window = "8,192" if line.startswith("ollama") else "128,000"
    assert line.endswith(f"native tool calls, {window}-token window")
    assert model.chats == []


def test_the_check_raises_with_the_next_step(ollama, serve, stopped):
    locked = serve(lambda request: refusal(401, "No"))
    for settings, said in [
        ({"model": "none"}, "ollama pull qwen3:4b"),
        ({"model": "ollama:any", "ollama_host": stopped}, "ollama serve"),
        (ollama("unused").settings(model="ollama:other"), "ollama pull other"),
        ({"model": "openai:any", "openai_base_url": locked.url}, "refused the key"),
    ]:
        with pytest.raises(FinagentError, match=said):
            check_model(Settings(**settings))
