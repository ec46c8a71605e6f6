import pytest

from finagent.agent.session import Session
from finagent.planning.charting import chart_calls
from finagent.planning.planner import Planner
from finagent.tools.builtin import builtin_specs
from tests.support.models import ScriptedOpenAI, call

PLANNER = Planner(builtin_specs().values())


@pytest.mark.parametrize(
    ("first", "then", "drawn"),
    [
        ("Nike price", "chart it", "get_stock_price_history(ticker=Nike, window=1Y)"),
        ("Nike price", "plot that over 5 years", "get_stock_price_history(ticker=Nike, window=5Y)"),
        ("Nike 3 months", "can you graph that?", "get_stock_price_history(ticker=Nike, window=3M)"),
        ("KO vs PEP", "plot them", "analyze_performance(tickers=[KO, PEP], window=1Y)"),
        ("Nike P/E", "chart it", "get_metrics(tickers=[Nike], metrics=[pe_ratio], period=annual, periods=10)"),
        ("Nike net debt", "draw it", "get_metrics(tickers=[Nike], metrics=[net_debt], period=annual, periods=10)"),
        ("100 pounds in yen", "chart it", "get_stock_price_history(ticker=GBP/JPY, window=1Y)"),
        ("yield curve", "show that as a chart", "get_yield_curve()"),
        ("Nike net debt", "chart it on a log scale", ""),
    ],
)
def test_chart_it_draws_what_was_just_discussed(first, then, drawn):
    assert "; ".join(map(str, chart_calls(PLANNER, then, PLANNER.plan(first), first) or ())) == drawn


def test_after_a_models_answer_the_chart_needs_no_model(serve):
    model = ScriptedOpenAI(serve, call("get_metrics", tickers=["KO"], metrics=["gross margin"]), "It is steady.")
    session = Session(model.settings(direct=True))
    session.ask("Why is Coca-Cola so profitable?")
    (card,) = session.ask("plot that").cards
    assert (card["chart"]["title"], len(card["chart"]["series"][0]["points"]), len(model.chats)) == (
        "Gross margin",
        10,
        2,
    )
