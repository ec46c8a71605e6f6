"""The tools for the economy, bonds and options answer plain questions by their declarations alone."""

import pytest

from finagent.economy.countries import country_names, find_country
from finagent.planning.planner import Planner
from finagent.tools.builtin import builtin_specs

INDICATOR, CHAIN = "get_economic_indicator", "get_option_chain"


@pytest.fixture(scope="module")
def planner():
    return Planner(builtin_specs().values())


@pytest.mark.parametrize(
    ("question", "tool", "arguments"),
    [
        ("UK inflation", INDICATOR, {"indicator": "inflation", "country": "GB"}),
        ("Kenya's GDP growth", INDICATOR, {"indicator": "gdp_growth", "country": "KE"}),
        ("fed funds rate", INDICATOR, {"indicator": "policy_rate", "country": "US"}),
        ("core inflation since 2021", INDICATOR, {"indicator": "core_inflation", "start": "2021-01-01"}),
        ("yield curve on 2023-07-03", "get_yield_curve", {"date": "2023-07-03"}),
        ("£500 in 1985 in today's money", "adjust_for_inflation", {"amount": 500, "year": 1985, "country": "GBP"}),
        ("CUSIP 912797SL2", "get_bond", {"cusip": "912797SL2"}),
        ("AAPL options", CHAIN, {"ticker": "AAPL"}),
        ("Nike puts within 3%", CHAIN, {"ticker": "Nike", "kind": "put", "within_pct": 3}),
        ("greeks of MSFT270115P00400000", CHAIN, {"ticker": "MSFT270115P00400000"}),
        (
            "Price of a 10-year bond with a 5% annual coupon at a 4% yield",
            "calculate_bond",
            {"coupon_pct": 5, "years": 10, "yield_pct": 4, "frequency": 1},
        ),
    ],
)
def test_plain_questions_make_their_call(planner, question, tool, arguments):
    assert planner.plan(question) == [(tool, arguments)]


@pytest.mark.parametrize(
    "question",
    [
        "New York unemployment rate",
        "Georgia unemployment",
        "15-year mortgage rate",
        "10-year Japanese interest rate",
        "UK fed funds rate",
        "US inflation next year",
        "UK yield curve",
        "What is $100 in 2099 worth today?",
        "£100 in 1990 in today's dollars",
        "What is $1,000 invested in 2010 worth today?",
    ],
)
def test_near_questions_are_left_to_a_model(planner, question):
    assert planner.plan(question) == []


def test_every_country_that_a_question_can_name_is_known():
    assert all(find_country(code).code == code for code in country_names())
