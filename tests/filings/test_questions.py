import pytest

from finagent.planning.planner import Planner
from finagent.tools.builtin import builtin_specs


@pytest.fixture(scope="module")
def planner():
    return Planner(builtin_specs().values())


@pytest.mark.parametrize(
    ("question", "calls"),
    [
        ("Tesla's latest 10-K", [("list_filings", {"form": "10-K"})]),
        ("Tesla insider selling", [("get_insider_trades", {})]),
        ("Tesla revenue by segment", [("get_segments", {})]),
        ("Who owns Tesla?", [("get_holders", {})]),
        ("What changed in Tesla's risk factors?", [("compare_filings", {"section": "risk_factors"})]),
        ("What does Tesla's 10-Q say about tariffs?", [("search_filings", {"form": "10-Q", "query": "tariffs"})]),
        ("Tesla 10-K 2023", [("list_filings", {"form": "10-K", "fiscal_year": 2023})]),
        ("Tesla 10-K filed in 2023", []),
        ("Tesla quarterly revenue by segment", []),
        ("What changed at Tesla?", []),
    ],
)
def test_plain_questions_need_no_model(planner, question, calls):
    assert planner.plan(question) == [(tool, {"ticker": "Tesla", **arguments}) for tool, arguments in calls]
