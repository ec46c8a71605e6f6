from pathlib import Path

import pytest

from finagent import build_selector
from finagent.errors import SettingsError
from tests.selection.support import described, names


def configure(rule):
    Path("config.toml").write_text(f"[[selection.rules]]\n{rule}\n", encoding="utf-8")


@pytest.mark.parametrize("strategy", ["rules", "hybrid"])
def test_a_users_rule_decides(strategy, tools):
    question = "Email me about the red boxes"
    assert names(build_selector(strategy, tools, top_k=1).select(question)) == ["send_email"]
    configure('keywords = ["red box", "DHL"]\ntools = ["track_parcel"]')
    selector = build_selector(strategy, tools, top_k=2)
    assert names(selector.select(question)) == ["track_parcel", "send_email"]
    assert selector.explain("anything from dhl?")[0].parts["rule"] == 2
    assert names(selector.select("Email me about the tired boxer"))[0] == "send_email"


def test_a_rule_needs_a_keyword_and_all_its_mentions(tools):
    configure('keywords = ["ping"]\nmentions = ["instrument", "amount"]\ntools = ["set_alarm"]')
    selector = build_selector("rules", tools)
    fired = {"ping me when Tesla hits $300": True, "ping me about Tesla": False, "Tesla hits $300": False}
    assert {question: "rule" in selector.explain(question)[0].parts for question in fired} == fired


def test_a_rule_for_a_built_in_tool_does_no_harm_to_another_catalogue(tools):
    configure('keywords = ["rain"]\ntools = ["get_stock_news"]')
    assert names(build_selector("rules", tools, top_k=1).select("rain")) == ["get_weather"]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ('keywords = ["x"]\ntools = ["track_parcle"]', "Rule 1 .* Did you mean track_parcel"),
        ('mentions = ["ticker"]\ntools = ["set_alarm"]', "unknown mention 'ticker'. Use any of amount, coin"),
        ('keywords = [" "]\ntools = ["set_alarm"]', "keyword"),
    ],
)
def test_a_wrong_rule_is_named(rule, message, tools):
    configure(rule)
    with pytest.raises(SettingsError, match=message):
        build_selector("rules", tools)


def test_the_longer_keyword_wins():
    tools = [described("a", "", keywords=["price"]), described("b", "", keywords=["price target"])]
    lines = build_selector("rules", tools).explain("Nike price targets")
    assert [(line.tool, "keywords" in line.parts) for line in lines] == [("b", True), ("a", False)]


@pytest.mark.parametrize(
    ("question", "tool"),
    [("avalanche coin", "get_crypto_price"), ("19 * 3.5", "calculate"), ("Heineken dividnds", "get_dividends")],
)
def test_rules_alone_serve_the_built_in_tools(question, tool, built_in):
    assert names(built_in("rules").select(question))[0] == tool
