"""One suite over every provider's real client, against servers that enforce their rules."""

import asyncio

import pytest

from finagent import FinagentError, Settings, ask, build_graph
from finagent.agent.session import Session
from finagent.models.health import check_model
from tests.support import serpapi, yahoo
from tests.support.models import call
from tests.support.providers import KEY, PROVIDERS, Claude, DeepSeek, Gemini, Gpt

QUOTE, NEWS = call("get_stock_quote", ticker="AAPL"), call("get_stock_news", ticker="AAPL")
LOAN = call("calculate_loan_payment", principal=300000, annual_rate_pct=6, years=30)
streamed_or_not = pytest.mark.parametrize("listener", [None, [].append], ids=["whole", "streamed"])


def statuses(answer):
    return [answer.status, *(figure.status for figure in answer.figures)]


@streamed_or_not
def test_a_direct_answer_and_then_two_turns_with_other_tools(provider, listener, price):
    model = provider([QUOTE, NEWS], f"It is at ${price('AAPL')}.", LOAN, "You would pay 1,798.65 a month.")
    session = Session(model.settings(direct=True))
    assert session.ask("AAPL price", listener).model is None
    second = session.ask("Why did it move?", listener)
    assert (statuses(second), second.usage.input_tokens) == (["answered", "sourced"], 200)
    assert price("AAPL") in model.prompt(0)
    third = session.ask("Should I worry about my mortgage of 300,000 at 6%?", listener)
    assert (statuses(third), third.model) == (["answered", "sourced"], model.settings()["model"])
    assert model.tools(0) != model.tools(2)
    assert model.refused == []


def test_the_same_on_recorded_replies_of_serpapi(provider, serve, recordings):
    market = {"providers": ["serpapi"], "serpapi_url": serve(serpapi.replaying(recordings)).url}
    model = provider(
        *(call("get_company_financials", ticker="GOOGL", period="quarterly"), "Revenue was $102.35 billion."),
        *(call("get_stock_quote", ticker="RELIANCE"), "Reliance is at 2,932.15 rupees, down 0.71%."),
    )
    session = Session(model.settings(direct=True, market=market, serpapi_api_key=serpapi.KEY))
    assert "319.95" in session.ask("GOOGL price").answer
    assert statuses(session.ask("Explain how its business is going")) == ["answered", "sourced"]
    assert statuses(session.ask("Why is Reliance weak?")) == ["answered", "sourced", "sourced"]
    assert model.refused == []


def test_the_same_on_recorded_replies_of_yahoo(provider, recordings):
    model = provider(
        *(call("get_company_financials", ticker="AAPL", period="annual"), "Revenue was $391.04 billion."),
        *(call("get_stock_quote", ticker="OCDO.L"), "Ocado is at 308.80 pence."),
    )
    with yahoo.fake_yahoo(yahoo.replaying(recordings / "yahoo")):
        session = Session(model.settings(direct=True, market={"providers": ["yahoo"]}))
        assert "244.60" in session.ask("AAPL price").answer
        assert statuses(session.ask("Explain how its business is going")) == ["answered", "sourced"]
        assert statuses(session.ask("Why is Ocado weak?")) == ["answered", "sourced"]
    assert model.refused == []


def test_reasoning_survives_two_rounds_in_an_async_run(provider):
    model = provider(QUOTE, NEWS, "Shown.")
    state = asyncio.run(
        build_graph(settings=model.settings()).ainvoke({"messages": [("user", "Apple news and price")]})
    )
    assert (state["messages"][-1].text.split()[0], model.refused) == ("Shown.", [])
    assert "returned:" not in model.prompt()


def test_the_tools_may_change_within_a_turn(provider):
    model = provider(call("find_tools", need="monthly mortgage payment"), LOAN, "It is 1,798.65 a month.")
    answer = ask("Tesla news, as I put 300,000 into it and need 6%", settings=model.settings())
    assert statuses(answer) == ["answered", "sourced"]
    assert (model.tools(0) != model.tools(1), model.refused) == (True, [])


def test_an_answer_can_be_corrected_and_demanded(provider, price):
    model = provider(QUOTE, "It is at $18,130.55.", f"It is at ${price('AAPL')}.")
    assert statuses(ask("Apple?", settings=model.settings(agent={"max_steps": 1}))) == ["answered", "sourced"]
    assert model.refused == []


def test_a_call_can_be_required(provider):
    model = provider(QUOTE, "Shown.")
    assert ask("Apple?", settings=model.settings(), tool_choice="required").text == "Shown."
    assert model.refused == []


def test_a_stored_thread_moves_from_each_model_to_the_next(serve, price):
    for kind in [*PROVIDERS, PROVIDERS[0]]:
        model = kind(serve, QUOTE, f"{kind.__name__} has answered.")
        assert ask("Apple?", thread="t", settings=model.settings()).status == "answered"
        assert model.refused == []
    assert all(f"{kind.__name__} has answered." in model.prompt(0) for kind in PROVIDERS)
    assert price("AAPL") in model.prompt(0)


@pytest.mark.parametrize(("ending", "listener"), [("none", [].append), ("length", None), ("filter", [].append)])
def test_a_reply_that_is_cut_off_is_asked_for_again_and_is_no_answer(provider, ending, listener):
    model = provider("Apple looks safe to hold, unless")
    model.ending = ending
    answer = Session(model.settings()).ask("Should I hold Apple?", listener)
    assert (answer.status, answer.text, len(model.chats)) == ("failed", "Apple looks safe to hold, unless […]", 2)
    assert "was cut off" in answer.error


def test_a_second_try_that_is_whole_is_the_answer(provider):
    def whole(body):
        model.ending = "whole"
        return "It depends."

    model = provider("Apple looks safe to hold, unless", whole)
    model.ending = "length"
    assert ask("Should I hold Apple?", settings=model.settings()).text == "It depends."


def test_the_window_comes_from_the_profile_and_doctor_spends_no_tokens(hosted):
    model = hosted("unused")
    line = check_model(Settings(**model.settings()))
    assert line.startswith(f"{model.settings()['model']} at {model.server.url}")
    assert (line.split()[-2][:3], model.chats) == ("1,0", [])


def test_a_wrong_key_is_named_by_its_variable_and_never_shown(hosted):
    model = hosted("unused")
    settings = model.settings(**{model.key_setting: "wrong-0123456789"})
    said = f"refused the key. Check {model.key_setting.upper()}."
    assert ask("Hello there, why?", settings=settings).error.endswith(said)
    with pytest.raises(FinagentError, match=said):
        check_model(Settings(**settings))


def test_a_key_from_its_usual_variable_is_found_by_auto_and_kept_secret(hosted, serve, monkeypatch):
    model = hosted(f"Your key is {KEY}.")
    for name, value in model.environment.items():
        monkeypatch.setenv(name, value)
    no_ollama = serve(lambda request: (404, "")).url
    answer = ask(
        f"Is {KEY} mine?", model="auto", settings={"ollama_host": no_ollama, "selection": {"embeddings": "none"}}
    )
    assert (answer.model.partition(":")[0], answer.answer) == (model.provider, "Your key is [key].")
    assert KEY not in model.prompt()


@pytest.mark.parametrize(
    ("kind", "name", "thinking", "sent"),
    [
        (Gpt, None, "off", '"effort": "none"'),
        (Gpt, None, "high", '"effort": "high"'),
        (Claude, None, "off", '"effort": "low"'),
        (Gemini, "gemini-3.6-flash", "off", "MINIMAL"),
        (DeepSeek, None, "off", '"thinking": {"type": "disabled"}'),
    ],
)
def test_thinking_is_set_in_each_providers_own_way(serve, kind, name, thinking, sent):
    model = kind(serve, "Fine.", name=name)
    for setting in ("auto", thinking):
        ask("Why?", settings=model.settings(agent={"thinking": setting}))
    assert [sent in model.prompt(at) for at in range(2)] == [False, True]
