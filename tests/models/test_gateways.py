"""Servers that speak OpenAI's protocol for other models, other providers, and missing clients."""

import sys
import threading
import time

import pytest
from langchain_deepseek import ChatDeepSeek

from finagent import Settings, ask
from finagent.agent.session import Session
from finagent.models.health import check_model
from tests.support.models import OFFLINE, ScriptedOpenAI, call
from tests.support.providers import KEY, DeepSeek, Gpt

QUOTE = call("get_stock_quote", ticker="AAPL")


class Gateway(ScriptedOpenAI):
    def __init__(self, serve, *script, listed):
        super().__init__(serve, *script, name=listed[0]["id"])
        self.listed = listed

    def _handle(self, request):
        return {"data": self.listed} if request.path == "/v1/models" else super()._handle(request)


@pytest.fixture
def no_ollama(serve):
    return serve(lambda request: (404, "")).url


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ({"id": "claude-opus-4.6-1m"}, "native tool calls, 128,000-token"),
        ({"id": "tiny-1b"}, "native tool calls, 128,000-token"),
        ({"id": "vendor/big", "context_length": 262_144}, "native tool calls, 262,144-token"),
        ({"id": "vllm", "max_model_len": 4096}, "native tool calls, 4,096-token"),
        ({"id": "vendor/plain", "supported_parameters": ["seed"]}, "constrained tool calls"),
        ({"id": "gguf", "meta": {"n_params": 1_700_000_000, "n_ctx": 8192}}, "guided tool calls, 8,192-token"),
    ],
)
def test_the_server_and_not_the_name_says_what_a_model_can_do(serve, entry, said):
    assert said in check_model(Settings(**Gateway(serve, "unused", listed=[entry]).settings()))


def test_an_unknown_model_gets_no_parameter_that_it_may_refuse(openai):
    model = openai("Fine.", name="my-deployment")
    ask("Why?", settings=model.settings())
    assert set(model.chats[0]) == {"model", "messages", "tools", "stream"}


def test_auto_does_not_pick_among_several_models(serve, no_ollama):
    model = Gateway(serve, "Fine.", listed=[{"id": "a/dear"}, {"id": "b/poor"}])
    answer = ask("Why do bonds fall?", settings=model.settings(model="auto", ollama_host=no_ollama))
    assert (answer.status, model.chats) == ("needs_model", [])
    assert "has 2 models, such as a/dear, b/poor. Choose one with --model" in answer.error
    model.listed.append({"id": "openai/gpt-5.4-mini"})
    answer = ask("Why do bonds fall?", settings=model.settings(model="auto", ollama_host=no_ollama))
    assert answer.model == "openai:openai/gpt-5.4-mini"


def test_a_model_with_no_endpoint_for_tools_is_asked_with_a_schema(openai):
    model = openai((404, {"error": {"message": "No endpoints found that support tool use."}}), QUOTE, [], "Shown.")
    answer = ask("Apple?", settings=model.settings())
    assert (answer.text, answer.calls[0].ok) == ("Shown.", True)


def test_a_deployment_that_takes_tools_only_on_the_responses_api_gets_them_there(serve):
    model = Gpt(serve, QUOTE, "Shown.", name="prod-east")
    session = Session(model.settings())
    assert [session.ask("Apple?").text for _ in range(2)] == ["Shown.", "Shown."]
    assert len(model.refused) == 1


def test_a_gateway_without_the_responses_api_is_asked_in_the_older_way(serve):
    class Older(ScriptedOpenAI):
        def _handle(self, request):
            return (404, {"detail": "Not Found"}) if request.path == "/v1/responses" else super()._handle(request)

    assert ask("Apple?", settings=Older(serve, QUOTE, "Shown.", name="gpt-5.6").settings()).text == "Shown."


@pytest.mark.parametrize(
    ("refusal", "advice"),
    [
        ("Function call is missing a thought_signature.", "Use --model google_genai:m, with GOOGLE_API_KEY."),
        ("The reasoning_content must be passed back.", "Use --model deepseek:m, with DEEPSEEK_API_KEY."),
    ],
)
def test_a_server_that_needs_its_own_client_names_it(openai, refusal, advice):
    model = openai(QUOTE, (400, {"error": {"message": refusal}}), name="vendor/m")
    assert ask("Apple?", settings=model.settings()).error.endswith(advice)


def test_a_deepseek_client_that_the_caller_built_is_not_refused(serve):
    model = DeepSeek(serve, QUOTE, "Shown.")
    chat = ChatDeepSeek(model="deepseek-flash", base_url=f"{model.server.url}/v1", api_key=KEY)
    assert (ask("Why is Apple up?", model=chat, settings=OFFLINE).text, model.refused) == ("Shown.", [])


def test_any_other_provider_of_langchain_reads_its_own_variables(openai, monkeypatch):
    model = openai(QUOTE, "Shown.")
    assert "azure_openai:prod could not be set up" in ask("Why?", model="azure_openai:prod", settings=OFFLINE).error
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", model.server.url)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_VERSION", "2026-01-01")
    answer = ask("Why is Apple up?", model="azure_openai:prod", settings=OFFLINE)
    assert (answer.model, answer.text) == ("azure_openai:prod", "Shown.")


def test_a_missing_client_or_provider_is_named_with_the_next_step(monkeypatch, no_ollama):
    monkeypatch.setitem(sys.modules, "langchain_anthropic", None)
    monkeypatch.setitem(sys.modules, "langchain_groq", None)
    settings = {**OFFLINE, "anthropic_api_key": KEY, "ollama_host": no_ollama}
    for name, status, said in [
        ("anthropic:claude", "failed", "`pip install langchain-anthropic`, which is the extra finagent[anthropic]"),
        ("auto", "needs_model", "`pip install langchain-anthropic`"),
        ("groq:llama", "failed", "`pip install langchain-groq`"),
        ("mistral:latest", "failed", "For a model in Ollama, write ollama:mistral:latest."),
    ]:
        answer = ask("Why do bonds fall?", model=name, settings=settings)
        assert (answer.status, said in answer.error) == (status, True), answer.error


@pytest.mark.parametrize(
    ("size", "abilities", "thinking", "sent"),
    [
        ("4B", ["thinking"], "auto", True),
        ("4B", ["thinking"], "off", False),
        ("1.7B", ["thinking"], "auto", False),
        ("4B", [], "high", None),
    ],
)
def test_only_a_model_that_can_think_is_told_whether_to(ollama, size, abilities, thinking, sent):
    model = ollama("Fine.", installed={"qwen3:4b": (size, ["completion", "tools", *abilities])})
    ask("Why?", settings=model.settings(agent={"thinking": thinking, "calling": "native"}))
    assert model.chats[0].get("think") == sent


def test_auto_prefers_the_twin_that_does_not_think(ollama):
    installed = {"qwen3:4b": ("4B", ["completion", "tools", "thinking"]), "quick": ("4B", ["completion", "tools"])}
    assert ask("Why?", settings=ollama("Fine.", installed=installed).settings(model="auto")).model == "ollama:quick"


@pytest.mark.parametrize("waits", ["for the reply", "as Retry-After says"])
def test_the_time_limit_ends_a_turn_whatever_the_client_waits_for(openai, monkeypatch, waits):
    now, release = time.time, threading.Event()

    def reply(body):
        monkeypatch.setattr(time, "time", lambda: now() + 3600)
        if waits == "for the reply":
            release.wait(25)
        return 429, {"error": {"message": "Slow down"}}, {"Retry-After": "25"}

    model = openai(reply)
    try:
        answer = ask("Why?", settings=model.settings())
    finally:
        release.set()
    assert (answer.status, len(model.chats)) == ("failed", 1)
    assert answer.error.startswith("Stopped at the time limit")
