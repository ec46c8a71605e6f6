"""Who gets a place in an offer."""

import pytest

from finagent import build_selector
from finagent.errors import InputError
from finagent.evals.selection import Case, LabelledSet, evaluate_selection
from tests.selection.support import WordAxes, described, names

NO_EMBEDDER = {"selection": {"embeddings": "none"}}
ERRANDS = "Check the weather, send an email, find a recipe, play a song, book a flight and track the parcel"


def test_one_offer_can_be_wider_and_has_a_tool_for_each_need(tools):
    selector = build_selector("hybrid", tools, settings=NO_EMBEDDER)
    wide = set(names(selector.offer(ERRANDS, top_k=6)))
    assert wide == {"get_weather", "send_email", "find_recipe", "music.play", "book_flight", "track_parcel"}
    assert len(selector.offer(ERRANDS)) == 4
    with pytest.raises(InputError, match="top_k must be"):
        selector.offer(ERRANDS, top_k=0)


@pytest.mark.parametrize("earlier", [[], ["Check the weather and send an email"]])
def test_a_free_tool_uses_up_no_place(tools, earlier):
    selector = build_selector("hybrid", tools, top_k=1, settings=NO_EMBEDDER)
    question = "and tomorrow?" if earlier else "weather forecast, rain and wind, by email"
    best = names(selector.offer(question, earlier))
    assert set(names(selector.offer(question, earlier, free=best))) == {"get_weather", "send_email"}


@pytest.mark.parametrize("strategy", ["hybrid", "rules"])
@pytest.mark.parametrize(("whose", "is_offered"), [("my", True), ("our three oldest", True), ("the", False)])
def test_what_is_called_the_users_own_gets_the_tool_that_declares_it(tools, strategy, whose, is_offered):
    diary = described("lookup", "Private records.", keywords=["my diaries"])
    selector = build_selector(strategy, [*tools, diary], top_k=2, settings=NO_EMBEDDER)
    question = f"Send an email to a contact with the weather forecast for rain in the city of {whose} diaries"
    assert ("lookup" in names(selector.select(question))) == is_offered
    assert ("lookup" in names(selector.offer(question, free=["lookup"]))) == is_offered


def test_a_tool_with_no_examples_is_compared_by_descriptions():
    examples = ["song", "song", "song email", "song weather"]
    practised = [described(name, "flight", examples=[f"{text} alarm" for text in examples]) for name in "abc"]
    bare = described("d", "song recipe parcel translate")
    selector = build_selector("hybrid", [*practised, bare], top_k=2, embeddings=WordAxes())
    assert names(selector.select("song alarm")) == ["a", "d"]
    assert names(selector.select("flight alarm")) == ["a", "b"]


def test_a_named_measure_brings_the_tools_that_take_measures(built_in):
    question = "Did the news, the analysts or the chart of Nike give a hint of its goodwill?"
    assert {"get_metrics", "search_filings"} <= set(names(built_in("hybrid").offer(question, top_k=9)))


def test_a_need_may_be_labelled_with_several_tools_that_would_serve_it(tools):
    cases = [Case(query="weather", tools=[["set_alarm", "get_weather"]]), Case(query="weather", tools=[["set_alarm"]])]
    (row,) = evaluate_selection(LabelledSet(cases, tools), strategies=["rules"], top_k=1)
    assert (row.all_needed, row.ndcg, row.misses[0].missing) == (50, 50, ["set_alarm"])


def test_a_tool_that_names_the_source_of_an_input_brings_it(tools):
    packing = described("packing_list", "What to pack in a suitcase. Take the date from track_parcel.")
    selector = build_selector("hybrid", [*tools, packing], settings=NO_EMBEDDER)
    question = "Pack a suitcase for the weather forecast email recipe song flight"
    assert "track_parcel" in names(selector.offer(question, top_k=5))


@pytest.mark.parametrize(
    ("question", "needed"),
    [
        ("At 30% volatility, what is a 60-day put on Nike worth, 10% below the price?", "get_yield_curve"),
        ("Rates, inflation and jobs: what do they mean for my Coca-Cola?", "get_portfolio"),
    ],
)
def test_a_need_that_has_no_word_of_its_own(built_in, question, needed):
    assert needed in names(built_in("hybrid").offer(question, top_k=9))
