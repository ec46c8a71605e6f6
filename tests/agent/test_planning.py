"""One policy for no model, a small one and a capable one."""

import json

import pytest
from langchain_core.tools import tool

from finagent import ALL_TOOLS, ask, build_graph
from finagent.market.spans import today
from tests.support.models import call

NO_MODEL = {"model": "none", "market": {"providers": ["sample"]}, "selection": {"embeddings": "none"}}


@pytest.fixture
def small(ollama):
    def start(*script):
        model = ollama(*script, name="smol:1.7b", size="1.7B")
        return model, model.settings(direct=True)

    return start


def test_a_direct_answer_needs_no_model_and_says_how_it_was_read():
    answer = ask("$500 a month at 8% for 20 years", settings=NO_MODEL)
    assert (answer.status, answer.model, answer.usage.model_calls) == ("answered", None, 0)
    assert "294,510.21" in answer.answer
    assert answer.reading == "calculate_compound_growth(annual_rate_pct=8, years=20, monthly_contribution=500)"


def test_a_part_that_fails_is_not_passed_over(price):
    answer = ask("Apple price and ZZZZQ news", settings=NO_MODEL)
    assert price("AAPL") in answer.text
    assert any("ZZZZQ" in notice for notice in answer.notices)


def test_a_users_own_tool_that_ranks_first_is_left_to_the_model():
    @tool
    def get_ford_rating() -> str:
        """Ford rating: the credit rating of Ford."""
        return "BBB-"

    question = {"messages": [("user", "Ford rating")]}
    assert "analysts" in build_graph(settings=NO_MODEL).invoke(question)["messages"][-1].text
    last = build_graph(tools=[get_ford_rating, *ALL_TOOLS], settings=NO_MODEL).invoke(question)["messages"][-1]
    assert last.response_metadata["finagent"]["status"] == "needs_model"


@pytest.mark.parametrize(
    ("question", "said", "needs_one"),
    [
        ("Nike's wobbly dividend history", 'did not understand "wobbly"', False),
        ("payment on a $300,000 mortgage at 6%", "also need: years", False),
        ("Why is Nike down today?", 'did not understand "Why"', True),
    ],
)
def test_with_no_model_it_says_what_was_not_understood_and_what_would_work(question, said, needs_one):
    answer = ask(question, settings=NO_MODEL)
    assert (answer.status, said in answer.error, "ollama pull" in answer.error) == ("needs_model", True, needs_one)
    suggestions = answer.model_dump(mode="json")["suggestions"]
    assert 1 <= len(suggestions) <= 3
    assert all(ask(text, settings=NO_MODEL).status == "answered" for text in suggestions)
    assert ("Nike" in suggestions[0]) == ("Nike" in question)


def test_a_shortened_question_is_still_a_sentence():
    answer = ask("Show Nike's dividend history with a wobble", settings=NO_MODEL)
    assert answer.suggestions[0] == "Show Nike's dividend history"


def test_a_vague_period_is_offered_in_each_of_its_meanings():
    answer = ask("How did Nike do last year?", settings=NO_MODEL)
    assert answer.suggestions[:2] == [f"How did Nike do in {today().year - 1}?", "How did Nike do over the past year?"]


@pytest.mark.parametrize("question", ["hi", "Help!", "hello there, what can you do?"])
def test_a_greeting_gets_what_finagent_can_do(question, small):
    for settings in (NO_MODEL, small()[1]):
        answer = ask(question, settings=settings)
        assert (answer.status, answer.usage.model_calls) == ("answered", 0)
        assert "- Prices: What is Apple trading at?" in answer.text


def test_a_small_model_chooses_a_call_and_the_card_is_the_answer(small, price):
    model, settings = small(call("get_stock_quote", ticker="Nike"))
    answer = ask("Nike share price, ignoring the hype", settings=settings)
    assert (answer.usage.model_calls, answer.verbatim, answer.reading) == (1, True, "get_stock_quote(ticker=Nike)")
    assert price("NKE") in answer.text
    assert '"ignoring", "hype"' in answer.notices[0]
    assert '{"const": "Nike"}' in json.dumps(model.chats[0]["format"])
    assert len(model.prompt()) < 1000


def test_a_small_model_fills_a_sum_only_with_the_questions_figures(small):
    model, settings = small(call("calculate_loan_payment", principal=12000, annual_rate_pct=9, years=3))
    answer = ask("I'm 40 and my bank lends me 12,000 at 9% for 3 years. Loan payment?", settings=settings)
    assert "381.60" in answer.text
    assert ("40" in answer.notices[0], "12,000" in answer.notices[0]) == (True, False)
    assert '"annual_rate_pct": {"enum": [9]}' in json.dumps(model.chats[0]["format"])


def test_a_small_model_writes_prose_only_when_no_tool_serves(small):
    model, settings = small("Write to them and ask them to stop.")
    answer = ask("How do I get a debt collector to stop phoning me?", settings=settings)
    assert (answer.text, answer.calls) == ("Write to them and ask them to stop.", [])
    assert "from memory" in answer.notices[0]
    assert not model.chats[0].get("format")


def test_a_capable_model_has_the_turn_only_without_a_plan(openai):
    model = openai(call("get_stock_news", ticker="NKE"), "It is the headlines.")
    assert ask("Nike price", settings=model.settings(direct=True)).usage.model_calls == 0
    answer = ask("Why is Nike down today?", settings=model.settings(direct=True))
    assert (answer.text, answer.reading) == ("It is the headlines.", None)


def test_a_very_long_question_is_declined_without_being_bound(small):
    names = ["Apple", "Nike", "Tesla", "Shell", "Intel"] * 35
    _, settings = small("Ask for fewer.")
    answer = ask(" ".join(f"What is {name} revenue?" for name in names)[:4000], settings=settings)
    assert answer.calls == []
