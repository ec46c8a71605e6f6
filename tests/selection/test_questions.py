"""The default strategy on finagent's own tools: slips, several parts, and conversations."""

from pathlib import Path

import pytest

from finagent import build_selector
from finagent.evals.selection import evaluate_selection, load_set
from finagent.selection import is_follow_up
from tests.selection.support import described, names

TUNING = Path(__file__).parents[2] / "benchmarks" / "questions" / "selection_tuning.jsonl"


def test_the_tuning_questions_still_get_their_tools():
    labelled = load_set(TUNING)
    (row,) = evaluate_selection(labelled._replace(cases=labelled.cases[::2]), strategies=["hybrid"])
    assert row.all_needed >= 97, row.misses


@pytest.mark.parametrize(
    ("question", "tool"),
    [
        ("divdend for exon", "get_dividends"),
        ("Show Me Apple Divdends", "get_dividends"),
        ("is london opne", "get_market_status"),
        ("what is DE0007164600", "search_symbols"),
    ],
)
def test_slips_and_codes(question, tool, built_in):
    assert names(built_in("hybrid").select(question))[0] == tool


def test_a_word_made_from_a_known_one_is_not_respelt():
    selector = build_selector("hybrid", [described("names", "Market leaders such as Reliance, and their dividends.")])
    assert selector.respelt("can lenders refinance divdends") == "can lenders refinance dividends"


def test_a_real_word_is_not_taken_for_a_slip():
    tools = [described("brew", "Brew beer."), described("wildlife", "Facts on wild animals.")]
    assert names(build_selector("hybrid", tools).rank("bear"))[0] == "wildlife"


@pytest.mark.parametrize(
    ("question", "needed"),
    [
        ("tesla rsi, pe and headlines", {"get_technical_indicators", "get_company_key_stats", "get_stock_news"}),
        (
            "bitcoin price, 500 usd in eur, and top losers",
            {"get_crypto_price", "get_currency_exchange_rate", "get_market_movers"},
        ),
        ("I'm looking at VOO. What does it hold? How volatile is it?", {"get_fund_holdings", "analyze_performance"}),
        (
            "I bought 300 shares at 18 and sold at 25, what did I make? And what's 7% of 910?",
            {"calculate_investment_return", "calculate"},
        ),
    ],
)
def test_each_part_of_a_question_gets_its_tool(question, needed, built_in):
    assert needed <= set(names(built_in("hybrid").select(question)))


@pytest.mark.parametrize("strategy", ["rules", "semantic", "hierarchical", "hybrid"])
@pytest.mark.parametrize(
    ("turns", "tool"),
    [
        (["Apple's dividend history", "And Microsoft?"], "get_dividends"),
        (["Apple's dividend history", "And Microsoft?", "Coke?", "ok and pepsi"], "get_dividends"),
        (["How volatile was Tesla over a year?", "what about five years?"], "analyze_performance"),
        (["bitcoin price", "in euros?"], "get_crypto_price"),
        (["300k mortgage at 6% for 30 years", "and at 5?"], "calculate_loan_payment"),
        (["RSI for AMD", "Is Intel any better?"], "get_technical_indicators"),
    ],
)
def test_a_fragment_keeps_the_tool_of_the_turn_before(strategy, turns, tool, built_in):
    assert names(built_in(strategy).offer(turns[-1], turns[:-1]))[0] == tool


def test_the_tools_that_were_called_are_kept_first(built_in):
    used = ["get_peers", "no_longer_there", "calculate_dcf"]
    assert names(built_in("hybrid").offer("And Microsoft?", ["Apple news"], used))[:2] == ["get_peers", "calculate_dcf"]


def test_a_follow_up_with_a_request_gets_its_own_tool_and_the_last(built_in):
    offer = built_in("hybrid").offer("who are they up against?", ["Any news on Adobe?"])
    assert names(offer)[:2] == ["get_peers", "get_stock_news"]


def test_a_pronoun_stands_for_the_subject_before(built_in):
    assert names(built_in("hybrid").offer("what does it charge?", ["QQQ price"]))[0] == "get_fund_holdings"


@pytest.mark.parametrize(
    "question",
    ["What is 100 euros in yen?", "Monthly payment on 200k at 5% for 25 years", "anyway, top gainers", "Nike's RSI"],
)
def test_a_change_of_topic_drops_the_tools_before(question, built_in):
    selector = built_in("hybrid")
    offer = selector.offer(question, ["Apple's dividend history"], ["get_dividends"])
    assert not is_follow_up(question)
    assert offer == selector.offer(question)
    assert "get_dividends" not in names(offer)


def test_a_fragment_does_not_reach_back_past_a_change_of_topic(built_in):
    offer = names(built_in("hybrid").offer("and 250?", ["Apple's dividend history", "Convert 100 euros to yen"]))
    assert offer[0] == "get_currency_exchange_rate"
    assert "get_dividends" not in offer


def test_follow_ups_work_on_foreign_tools(tools):
    selector = build_selector("hybrid", tools, top_k=1)
    assert names(selector.offer("what about Paris?", ["Will it rain in Leeds today?"])) == ["get_weather"]
    assert names(selector.offer("Find me a recipe for onion soup", ["Will it rain in Leeds?"])) == ["find_recipe"]
