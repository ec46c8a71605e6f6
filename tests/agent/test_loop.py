"""The loop: finding tools, limits, and mending figures."""

import time
from itertools import count

import pytest
from langchain_core.tools import tool

from finagent import ALL_TOOLS, ask
from finagent.agent.session import Session
from tests.support.models import call

QUOTE = call("get_stock_quote", ticker="TSLA")


@pytest.fixture
def skip_ahead(monkeypatch):
    """Moves the clock an hour on."""
    now = time.time
    return lambda: monkeypatch.setattr(time, "time", lambda: now() + 3600)


def test_the_model_can_search_for_a_tool_and_call_it(scripted):
    loan = call("calculate_loan_payment", principal=300000, annual_rate_pct=6, years=30)
    model = scripted(call("find_tools", need="monthly mortgage payment"), loan, "It is 1,798.65 a month.")
    answer = ask("Tesla news 300000 6", settings=model.settings())
    assert ["calculate_loan_payment" in model.tools(at) for at in range(2)] == [False, True]
    assert (answer.status, answer.figures[0].status, answer.figures[0].call) == ("answered", "sourced", 1)


def test_a_real_tool_that_was_not_offered_is_run(scripted):
    model = scripted(call("calculate_loan_payment", principal=1200, annual_rate_pct=0, years=1), "Done.")
    answer = ask("Tesla news", settings=model.settings())
    assert "calculate_loan_payment" not in model.tools(0)
    assert "100.00" in answer.calls[0].text


def test_an_invented_name_gets_the_nearest_three(scripted):
    model = scripted(call("get_dividend_history", ticker="KO"), call("get_dividends", ticker="KO"), "Done.")
    answer = ask("Coca-Cola news", settings=model.settings())
    named = [each.name for each in ALL_TOOLS if each.name in answer.calls[0].error.replace(",", " ").strip(".").split()]
    assert len(named) == 3
    assert "get_dividends" in set(named) & set(model.tools(1))
    assert (answer.status, answer.calls[1].ok) == ("answered", True)


def test_a_call_repeated_for_ever_is_run_once(scripted, price):
    answer = ask("Tesla?", settings=scripted(QUOTE).settings())
    assert (answer.status, len(answer.calls), answer.usage.model_calls) == ("answered", 1, 3)
    assert price("TSLA") in answer.text
    assert "kept repeating" in answer.answer


def test_a_looping_model_is_asked_to_answer_without_tools(scripted):
    model = scripted(lambda body: [QUOTE, QUOTE] if body.get("tools") else "Shown.")
    answer = ask("Tesla?", settings=model.settings())
    assert (answer.text, len(answer.calls)) == ("Shown.", 1)


def test_the_step_limit_ends_in_an_answer(scripted):
    numbers = count(1)
    model = scripted(lambda body: call("calculate", expression=f"{next(numbers)}*111"))
    answer = ask("Count", settings=model.settings(agent={"max_steps": 3}))
    assert (answer.status, [each.data["result"] for each in answer.calls]) == ("answered", [111, 222, 333])
    assert "333" in answer.text
    assert answer.notices == ["Stopped at the limit of 3 steps. Raise agent.max_steps for more."]


def test_fifteen_calls_in_a_round_all_run(scripted):
    model = scripted([call("calculate", expression=f"{n}+1") for n in range(15)], "Done.")
    assert [each.data["result"] for each in ask("Count", settings=model.settings()).calls] == list(range(1, 16))


def test_the_model_is_told_of_the_calls_in_a_flood_that_did_not_run(openai):
    flood = [call("calculate", expression=f"{n}+1") for n in range(43)]
    model = openai(flood, flood[40:], "Done.")
    answer = ask("Count", settings=model.settings())
    assert model.prompt(1).count("Not run: at most 40 calls run in one round") == 3
    assert [each.data["result"] for each in answer.calls] == list(range(1, 44))


def test_calls_that_differ_only_in_letter_case_both_run(scripted):
    @tool
    def look_up(code: str) -> str:
        """Look a code up."""
        return f"Found {code}"

    model = scripted([call("look_up", code="ab"), call("look_up", code="AB")], "Done.")
    assert [each.text for each in Session(model.settings(), tools=[look_up]).ask("Both").calls] == [
        "Found ab",
        "Found AB",
    ]


def test_the_time_limit_ends_in_an_answer_from_the_data(scripted, skip_ahead):
    @tool
    def slow() -> str:
        """Take a while."""
        skip_ahead()
        return "The level is 42."

    model = scripted(call("slow"), "unused")
    answer = Session(model.settings(), tools=[slow]).ask("Level?")
    assert (answer.status, answer.text, len(model.chats)) == ("answered", "The level is 42.", 1)
    assert "time limit of 180 s" in answer.notices[0]


def test_a_reply_that_streams_past_the_time_limit_is_stopped(scripted, skip_ahead, price, caplog):
    model = scripted(QUOTE, lambda body: (skip_ahead(), "On and on and on.")[1])
    answer = Session(model.settings()).ask("Tesla?", [].append)
    assert price("TSLA") in answer.text
    assert "time limit" in answer.notices[0]
    assert caplog.messages == []


def test_no_price_is_given_when_the_source_fails(scripted, serve):
    market = {"providers": ["serpapi"], "serpapi_url": serve(lambda request: (500, "down")).url, "retries": 0}
    model = scripted(call("get_stock_quote", ticker="AAPL"), "Apple is at $126.00.")
    answer = ask("What is AAPL trading at?", settings=model.settings(market=market, serpapi_api_key="serp-0123456789"))
    assert (answer.status, answer.answer, answer.figures) == ("failed", "", [])
    assert "SerpApi" in answer.error
    assert "0123456789" not in str(model.chats) + answer.model_dump_json()


def test_a_revision_with_a_smaller_share_of_marks_is_kept(scripted, price):
    revised = f"Apple is at ${price('AAPL')}. " * 3 + "It was at $18,130.55 and $17,020.11."
    model = scripted(call("get_stock_quote", ticker="AAPL"), "It is at $18,130.55.", revised)
    assert ask("Apple?", settings=model.settings()).text == revised


def test_an_unverified_figure_is_mended_once(scripted, price):
    model = scripted(QUOTE, "Tesla bounced off $18,130.55.", f"Tesla is at ${price('TSLA')}.")
    answer = ask("Tesla?", settings=model.settings())
    assert [(figure.text, figure.status) for figure in answer.figures] == [(f"${price('TSLA')}", "sourced")]
    assert "could not be traced to the data: $18,130.55" in model.prompt()


@pytest.mark.parametrize(
    "second", ["Tesla bounced off $18,130.55.", "It was $18,130.55 or $17,000.25.", QUOTE, (400, {"error": "No"})]
)
def test_an_answer_that_is_not_mended_is_shown_with_its_mark(scripted, second):
    model = scripted(QUOTE, "Tesla bounced off $18,130.55.", second)
    answer = ask("Tesla?", settings=model.settings())
    assert (answer.status, answer.text, len(model.chats)) == ("answered", "Tesla bounced off $18,130.55.", 3)
    (figure,) = answer.figures
    assert (figure.status, answer.answer[figure.start : figure.end]) == ("unverified", "$18,130.55")


def test_a_made_up_price_is_not_sourced_by_passing_through_the_calculator(scripted):
    said = "Tesla is at $412.37, so they are worth $4,123.70."
    model = scripted(call("calculate", expression="412.37 * 10"), said, said)
    answer = ask("What are my 10 Tesla shares worth?", settings=model.settings())
    assert [(each.text, each.status) for each in answer.figures] == [
        ("$412.37", "unverified"),
        ("$4,123.70", "unverified"),
    ]


def test_a_model_that_answered_from_memory_may_fetch_the_data_when_told(scripted, price):
    model = scripted("Tesla is at $18,130.55.", QUOTE, f"Tesla is at ${price('TSLA')}.")
    assert [figure.status for figure in ask("Tesla?", settings=model.settings()).figures] == ["sourced"]


def test_a_correction_may_be_answered_with_working(scripted, price):
    value = float(price("TSLA")) * 37 / 12
    said = f"That is ${value:,.2f}."
    model = scripted(QUOTE, said, call("calculate", expression=f"{price('TSLA')} * 37 / 12"), said)
    answer = ask("Spread my 37 Tesla shares over a year", settings=model.settings())
    (figure,) = answer.figures
    assert (figure.status, figure.call, figure.working) == ("sourced", 1, f"{price('TSLA')} * 37 / 12")
    assert [each.origin.partition(":")[0] for each in figure.inputs] == ["get_stock_quote(TSLA)", "your question"]


def test_the_user_is_told_of_a_figure_that_was_dropped(scripted, price):
    said = f"Tesla is at ${price('TSLA')}."
    answer = ask("Tesla?", settings=scripted(QUOTE, f"{said} It bounced off $18,130.55.", said).settings())
    assert answer.text == said
    assert "no source or working was found for them: $18,130.55." in answer.notices[0]
