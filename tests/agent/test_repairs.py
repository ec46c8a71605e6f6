"""What weak models really send, through the real clients."""

import json

import pytest

from finagent import ask
from finagent.agent.session import Session
from tests.support.models import call

QUOTE = call("get_stock_quote", ticker="AAPL")
MADE = [("get_stock_quote", {"ticker": "AAPL"})]
JSON = '{"name": "get_stock_quote", "arguments": {"ticker": "AAPL"}}'


def made(answer):
    return [(each.tool, each.arguments) for each in answer.calls if each.ok]


@pytest.mark.parametrize(
    "written",
    [
        '{"name":"get_stock_quote","parameters":{"symbol":"AAPL"}}',
        f"Let me look.\n```json\n{JSON}\n```",
        f"<tool_call>[{JSON}]</tool_call>",
        f"<tool_call>{JSON[:-1]}",
        "{'name': 'functions.getStockQuote', 'arguments': {ticker: 'AAPL',}}",
        '[TOOL_CALLS]get_stock_quote[ARGS]{"ticker": "AAPL"}',
        "<function=get_stock_quote><parameter=ticker>AAPL</parameter></function>",
        '[get_stock_quote("AAPL")]',
    ],
)
def test_a_call_written_as_text_is_run(scripted, written):
    answer = ask("Apple's price?", settings=scripted(written, "Shown.").settings())
    assert (made(answer), answer.text) == (MADE, "Shown.")


def test_a_written_call_to_an_invented_tool_is_never_the_answer(scripted):
    model = scripted('{"name":"get_quote","parameters":{"symbol":"AAPL"}}', QUOTE, "Shown.")
    answer = ask("Apple's price?", settings=model.settings())
    assert (made(answer), answer.text) == (MADE, "Shown.")


@pytest.mark.parametrize("raw", ["{'ticker': 'AAPL'}", '{"ticker": "AAPL",}', '{ticker: "AAPL"}'])
def test_malformed_arguments_are_mended(openai, raw):
    assert made(ask("Apple?", settings=openai(call("get_stock_quote", raw), "Shown.").settings())) == MADE


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("raw", ['{"annual_rate_pct": 5, "years": 10, "principal": 10', "not json"])
def test_arguments_that_are_cut_short_are_asked_for_again(scripted, raw, streamed):
    whole = {"annual_rate_pct": 5, "years": 10, "principal": 1000}
    model = scripted(call("calculate_compound_growth", raw), call("calculate_compound_growth", **whole), "Shown.")
    answer = Session(model.settings()).ask("Grow it", [].append if streamed else None)
    assert [each.arguments for each in answer.calls] == [whole]
    assert "could not be read" in model.prompt(1)


@pytest.mark.parametrize(
    "arguments",
    [
        {"ticker": "AAPL", "windw": "5Y"},
        {"symbol": "AAPL", "period": "5Y"},
        {"arguments": {"ticker": "AAPL", "window": "5Y"}},
        {"tickerSymbol": ["AAPL"], "window": "5Y", "note": None},
    ],
)
def test_misspelt_argument_names_are_mended(scripted, arguments):
    model = scripted(call("get_stock_price_history", **arguments), "Shown.")
    assert ask("Apple?", settings=model.settings()).calls[0].arguments == {"ticker": "AAPL", "window": "5Y"}


def test_an_argument_that_fits_nothing_is_refused_and_not_dropped(scripted):
    model = scripted(call("get_stock_quote", ticker="AAPL", date="2020-01-02"), QUOTE, "Shown.")
    assert made(ask("Apple?", settings=model.settings())) == MADE
    assert "date is not an argument. get_stock_quote takes ticker, detail." in model.prompt(1)


@pytest.mark.parametrize(
    ("question", "written", "used"),
    [
        ("What is Nvidia trading at?", "AAPL", "Nvidia"),
        ("Quote RY.TO", "RY", "RY.TO"),
        ("What is Nvidia trading at?", "NVDA", "NVDA"),
        ("How is Nvidia's main rival doing?", "AMD", "AMD"),
        ("How is the maker of the iPhone doing?", "AAPL", "AAPL"),
    ],
)
def test_a_small_models_ticker_that_was_not_asked_about_is_replaced_in_plain_sight(ollama, question, written, used):
    model = ollama(call("get_stock_quote", ticker=written), "Shown.", size="1.7B")
    answer = ask(question, settings=model.settings(agent={"calling": "native"}))
    assert made(answer) == [("get_stock_quote", {"ticker": used})]
    said = f"The model asked about {written}. {used}, from your question, was looked up instead."
    assert (said in answer.notices) == (written != used)


def test_a_capable_models_call_stands(scripted):
    model = scripted(call("get_stock_price_history", ticker="SOXX", window="YTD"), "Shown.")
    answer = ask("I hold Nvidia. How have semiconductors done this year?", settings=model.settings())
    assert answer.calls[0].arguments == {"ticker": "SOXX", "window": "YTD"}


def test_a_follow_up_keeps_the_listing_and_the_tools(ollama):
    stats = call("get_company_key_stats", ticker="RY")
    model = ollama(call("get_stock_quote", ticker="RY.TO"), "Shown.", stats, "Ok.", size="1.7B")
    session = Session(model.settings(agent={"calling": "native"}))
    session.ask("Quote RY.TO")
    assert session.ask("and its 52-week high?").calls[0].data["currency"] == "CAD"
    assert {"get_stock_quote", "get_company_key_stats"} <= set(model.tools())


@pytest.mark.parametrize("useless", ["", " \n", "<think>hm</think>", '{"price": 1}', "<tool_call>["])
def test_a_useless_reply_is_asked_for_again(scripted, useless):
    answer = ask("Hello", settings=scripted(useless, "Fine.").settings())
    assert (answer.answer, answer.usage.model_calls) == ("Fine.", 2)


def test_a_model_that_stays_useless_leaves_the_data_and_the_reason(scripted, price):
    answer = ask("Apple?", settings=scripted(QUOTE, "").settings())
    assert (answer.status, answer.usage.model_calls) == ("failed", 4)
    assert "no usable reply in 3 tries" in answer.error
    assert price("AAPL") in answer.answer


@pytest.mark.parametrize("written", ["<think>Is it {5}?</think>Fine.", "So then.</think>\nFine.", "Fi\x1bne\u202e."])
def test_thinking_and_control_characters_are_removed(scripted, written):
    assert ask("Hello", settings=scripted(written).settings()).answer == "Fine."


def test_a_model_without_tool_support_gets_a_schema(ollama, price):
    model = ollama(QUOTE, [], f"It is at ${price('AAPL')}.", tools=False)
    answer = ask("Apple's price?", settings=model.settings())
    assert (made(answer), answer.figures[0].status) == (MADE, "sourced")
    assert [("format" in chat, model.tools(at)) for at, chat in enumerate(model.chats)] == [(True, [])] * 2 + [
        (False, [])
    ]
    assert '"get_stock_quote"' in json.dumps(model.chats[0]["format"])
    assert {message["role"] for message in model.chats[2]["messages"]} == {"system", "user"}
    assert price("AAPL") in model.prompt(2)


def test_a_server_that_refuses_tools_is_asked_with_a_schema_from_then_on(openai):
    refusal = 400, {"error": {"message": '"auto" tool choice requires --enable-auto-tool-choice'}}
    model = openai(refusal, QUOTE, [], "Shown.")
    assert made(ask("Apple's price?", settings=model.settings())) == MADE
    assert [("tools" in chat, "response_format" in chat) for chat in model.chats] == [
        (True, False),
        (False, True),
        (False, True),
        (False, False),
    ]
    forced = openai(refusal).settings(agent={"calling": "native"})
    assert "Set agent.calling to auto" in ask("Apple's price?", settings=forced).error


@pytest.mark.parametrize(
    ("question", "ticker"),
    [("Is the iPhone maker a better buy than Microsoft?", "AAPL"), ("Is Tesla dear against the market?", "SPY")],
)
def test_a_ticker_that_the_question_may_well_mean_is_kept(ollama, question, ticker):
    model = ollama(call("get_stock_quote", ticker=ticker), "Here it is.")
    assert ask(question, settings=model.settings()).calls[0].arguments == {"ticker": ticker}
