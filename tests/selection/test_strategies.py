from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from finagent import ALL_TOOLS, build_selector
from finagent.errors import InputError
from finagent.selection import STRATEGIES
from tests.selection.support import WordAxes, described, names

RANKING = [name for name in STRATEGIES if name != "standard"]
EMBEDDING = ["semantic", "hierarchical", "hybrid"]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_each_strategy_ranks_foreign_tools(strategy, tools):
    selector = build_selector(strategy, tools)
    asked = {
        "Will it rain in Leeds tomorrow?": "get_weather",
        "email my landlord": "send_email",
        "translate good morning": "translateText",
        "a recipe for lasagne": "find_recipe",
        "put on some reggae": "music.play",
    }
    assert {question: selector.rank(question)[0].tool.name for question in asked} == asked
    ranking = selector.rank("email my landlord")
    assert sorted(names(ranking)) == sorted(names(tools))
    assert [match.score for match in ranking] == sorted((match.score for match in ranking), reverse=True)


def test_standard_offers_every_tool_in_order(tools):
    assert build_selector("standard", tools, top_k=2).select("track my parcel") == tools


@pytest.mark.parametrize("strategy", RANKING)
def test_the_offer_is_the_top_of_the_ranking(strategy, tools):
    selector = build_selector(strategy, tools, top_k=2)
    assert names(selector.select("flight delays and rain")) == names(selector.rank("flight delays and rain"))[:2]
    assert set(names(selector.select("flight delays and rain"))) == {"book_flight", "get_weather"}


@pytest.mark.parametrize("strategy", EMBEDDING)
def test_meaning_finds_a_tool_that_shares_no_word(strategy, tools):
    assert names(build_selector(strategy, tools, top_k=1).select("wake me up at six")) == ["set_alarm"]


@pytest.mark.parametrize("strategy", RANKING)
def test_examples_teach_what_the_description_leaves_out(strategy, tools):
    question = "has my sofa left the depot"
    taught = [*tools, described("tool_7", "Internal.")]
    examples = {
        "tool_7": ["Is the sofa still at the depot?", "When does my wardrobe leave the depot?"],
        "absent": ["x"],
    }
    assert names(build_selector(strategy, taught, top_k=1).select(question)) != ["tool_7"]
    assert names(build_selector(strategy, taught, examples, 1).select(question)) == ["tool_7"]


def test_the_default_strategy_and_top_k_come_from_the_settings(tools, monkeypatch):
    default = build_selector(None, tools).explain("rain?")
    assert {"meaning", "words"} <= set(default[0].parts)
    assert sum(line.offered for line in default) == 4
    monkeypatch.setenv("FINAGENT_SELECTION__STRATEGY", "rules")
    monkeypatch.setenv("FINAGENT_SELECTION__TOP_K", "2")
    chosen = build_selector(None, tools).explain("rain?")
    assert set(chosen[0].parts) == {"words"}
    assert sum(line.offered for line in chosen) == 2


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_an_explanation_adds_up_to_the_score(strategy, built_in):
    selector = built_in(strategy)
    lines = selector.explain("and its dividend, and any news?", ["Apple's market cap"], limit=6)
    offer = selector.offer("and its dividend, and any news?", ["Apple's market cap"])
    assert len(lines) == 6
    assert [(line.tool, line.score) for line in lines if line.offered] == [(m.tool.name, m.score) for m in offer][:6]
    assert [sum(line.parts.values()) for line in lines] == pytest.approx([line.score for line in lines])


def test_a_tools_origin_and_place_earn_it_nothing(built_in):
    copies = [tool.model_copy(update={"func": None}) for tool in reversed(ALL_TOOLS)]
    question = "Does Shell pay a dividend?"
    ours = {match.tool.name: match.score for match in built_in("hybrid").rank(question)}
    theirs = {match.tool.name: match.score for match in build_selector("hybrid", copies).rank(question)}
    assert theirs == pytest.approx(ours, abs=1e-5)


def test_a_foreign_tool_without_examples_wins_its_questions_among_ours(tools):
    rating = described("get_credit_rating", "Get the credit rating of a bond issuer.")
    selector = build_selector("hybrid", [*ALL_TOOLS, *tools, rating])
    assert selector.select("What is Ford's credit rating?")[0] is rating
    assert names(selector.select("Will it rain in Tokyo?"))[0] == "get_weather"


@pytest.mark.parametrize(("invented", "meant"), [("getWether", "get_weather"), ("dispatch_mail", "send_email")])
def test_an_invented_name_gets_the_nearest_few(invented, meant, tools):
    nearest = names(build_selector("hybrid", tools).nearest(invented))
    assert (nearest[0], len(nearest)) == (meant, 3)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_smallest_catalogues(strategy):
    assert build_selector(strategy, []).select("rain, and news") == []
    assert build_selector(strategy, []).offer("and tomorrow?", ["rain?"]) == []
    only = described("_", "", group=7, examples=3, keywords={"a": 1})
    assert build_selector(strategy, [only, only]).select("rain, and news") == [only]


@pytest.mark.parametrize("strategy", RANKING)
@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(question=st.text(max_size=60) | st.sampled_from(["", "?", "\udcff", "it, and it", "a, " * 5000]))
def test_any_text_gets_between_one_and_four_tools(strategy, question, built_in):
    offer = built_in(strategy).offer(question, [question])
    assert 1 <= len(set(names(offer))) == len(offer) <= 4
    assert all(abs(match.score) < 10 for match in offer)


def test_threads_share_a_selector(tools):
    selector = build_selector("hybrid", tools, top_k=1)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda question: names(selector.select(question)), ["wether", "a recipe"] * 8))
    assert found == [["get_weather"], ["find_recipe"]] * 8


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda tools: build_selector("best", tools), "Use one of standard, rules"),
        (lambda tools: build_selector("rules", tools, top_k=0), "top_k must be a whole number"),
        (lambda tools: build_selector("rules", [len]), "Wrap it with @tool"),
        (lambda tools: build_selector("rules", [*tools, described("set_alarm", "")]), "Two tools are named set_alarm"),
        (lambda tools: build_selector("rules", tools, ["rain?"]), "examples must map"),
        (lambda tools: build_selector("hybrid", tools, embeddings="minilm"), "must be a LangChain Embeddings"),
        (lambda tools: build_selector("hybrid", tools, embeddings=WordAxes()).rank(None), "must be text"),
    ],
)
def test_wrong_use_is_explained(build, message, tools):
    with pytest.raises(InputError, match=message):
        build(tools)
