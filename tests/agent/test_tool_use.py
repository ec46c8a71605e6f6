import pytest

from finagent import FinagentError, ask, build_graph
from tests.support.models import OFFLINE, call

SUM, BAD_SUM, QUOTE = (
    call("calculate", expression="6*7"),
    call("calculate", expression="1/0"),
    call("get_stock_quote", ticker="KO"),
)


def made(answer):
    return [(each.tool, each.ok) for each in answer.calls]


def test_by_default_the_model_runs_again_after_a_tool(scripted):
    model = scripted(SUM, "It is 42.")
    assert ask("6*7", settings=model.settings()).answer == "It is 42."
    assert "tool_choice" not in model.chats[0]


def test_none_offers_no_tool_and_runs_none(scripted):
    model = scripted(SUM, "I cannot look that up.")
    answer = ask("6*7", settings=model.settings(direct=True), tool_choice="none")
    assert (answer.answer, answer.calls, model.tools(0)) == ("I cannot look that up.", [], [])


def test_required_refuses_words_and_forces_only_the_first_call(scripted):
    model = scripted("I just know it.", SUM, "It is 42.")
    answer = ask("6*7", settings=model.settings(tool_use={"choice": "required"}))
    assert (answer.answer, made(answer)) == ("It is 42.", [("calculate", True)])
    first, last = model.chats[0], model.chats[-1]
    assert first.get("tool_choice") == "required" or first["format"]["properties"]["calls"]["minItems"] == 1
    assert (last.get("tool_choice"), last.get("format")) == (None, None)


def test_a_named_tool_is_called_though_the_selector_and_the_model_prefer_another(scripted):
    model = scripted(QUOTE, [QUOTE, call("get_peers", ticker="KO")], "There they are.")
    answer = ask("KO price", settings=model.settings(direct=True), tool_choice="get_peers")
    assert made(answer) == [("get_peers", True)]
    assert "get_stock_quote" not in str(model.chats[0])


def test_a_model_that_will_not_call_is_a_failure(scripted):
    answer = ask("6*7", settings=scripted("No.").settings(), tool_choice="required")
    assert (answer.status, answer.answer) == ("failed", "")
    assert "would not call a tool" in answer.error


def test_stop_on_first_tool_does_not_take_a_failure_for_the_answer(scripted):
    model = scripted(BAD_SUM, SUM, "Never asked for.")
    answer = ask("Work something out", settings=model.settings(), after_tool="stop_on_first_tool")
    assert (answer.status, made(answer)) == ("answered", [("calculate", False), ("calculate", True)])
    assert answer.answer == answer.calls[1].text
    assert len(model.chats) == 2


def test_only_a_listed_tool_stops_the_turn(scripted):
    model = scripted(QUOTE, SUM, "Never asked for.")
    graph = build_graph(settings=model.settings(), after_tool=["calculate"])
    assert "= 42" in graph.invoke({"messages": [("user", "KO price, then 6*7")]})["messages"][-1].text
    assert len(model.chats) == 2


@pytest.mark.parametrize("wrong", [{"tool_choice": "calculte"}, {"after_tool": "calculte"}])
def test_an_unknown_tool_is_named_with_the_nearest(wrong):
    with pytest.raises(FinagentError, match="Did you mean calculate"):
        build_graph(settings=OFFLINE, **wrong)
