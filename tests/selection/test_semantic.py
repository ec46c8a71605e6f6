import pytest
from langchain_core.documents import Document
from langchain_core.vectorstores import InMemoryVectorStore

from finagent import ALL_TOOLS, TOOL_EXAMPLES, SemanticToolSelector, ToolMatch, build_selector
from finagent.errors import InputError
from tests.selection.support import WordAxes, described, names


def test_rank_gives_every_tool_with_its_cosine(tools):
    selector = SemanticToolSelector(tools, embeddings=WordAxes(), examples=None, top_k=4, min_score=0.0)
    first, second, *rest = selector.rank("email the weather")
    assert isinstance(first, ToolMatch)
    assert (first.tool, second.tool) == (tools[0], tools[1])
    assert [first.score, second.score] == pytest.approx([0.5**0.5] * 2)
    assert [score for _, score in rest] == [0] * 6


def test_min_score_cuts_the_offer_but_leaves_one_tool(tools):
    assert len(SemanticToolSelector(tools, WordAxes()).select("email the weather")) == 4
    assert SemanticToolSelector(tools, WordAxes(), min_score=0.5).select("email the weather") == tools[:2]
    assert names(SemanticToolSelector(tools, WordAxes(), min_score=2).select("my parcel")) == ["track_parcel"]


def test_always_include_adds_to_the_top_k_without_repeats(tools):
    selector = SemanticToolSelector(tools, WordAxes(), top_k=1, always_include=["set_alarm", tools[0]])
    assert names(selector.select("my parcel")) == ["track_parcel", "set_alarm", "get_weather"]
    assert names(selector.select("an alarm")) == ["set_alarm", "get_weather"]
    with pytest.raises(InputError, match="always_include names snooze"):
        SemanticToolSelector(tools, WordAxes(), always_include=["snooze"])


def test_given_examples_replace_a_tools_own():
    tools = [described("a", "Send an email."), described("b", "The weather.", examples=["Do I need a brolly?"])]
    assert names(SemanticToolSelector(tools, WordAxes()).rank("brolly")) == ["b", "a"]
    given = SemanticToolSelector(tools, WordAxes(), examples={"a": ["Tell Sam about the brolly"]}).rank("brolly")
    assert (names(given), given[1].score) == (["a", "b"], 0)


def test_the_built_in_tools_with_their_examples():
    selector = SemanticToolSelector(ALL_TOOLS, examples=TOOL_EXAMPLES)
    assert names(selector.select("Which firms are the rivals of Heineken?"))[0] == "get_peers"


def test_a_companys_name_does_not_choose_the_tool():
    tools = [described("news", "Headlines."), described("price", "Quotes.")]
    selector = SemanticToolSelector(tools, examples={"news": ["Tesla headlines"], "price": ["Apple share price"]})
    assert selector.rank("How is Tesla doing?") == selector.rank("How is Apple doing?")


@pytest.mark.parametrize("strategy", ["semantic", "hierarchical", "hybrid"])
def test_the_documents_are_in_a_working_in_memory_vector_store(strategy, tools):
    selector = build_selector(strategy, tools, embeddings=WordAxes())
    assert isinstance(selector, SemanticToolSelector)
    assert isinstance(selector.vector_store, InMemoryVectorStore)
    assert selector.vector_store.similarity_search("a parcel", k=1)[0].metadata["tool"] == "track_parcel"


def test_the_ranking_follows_changes_to_the_store(tools):
    selector = SemanticToolSelector(tools, WordAxes(), top_k=1)
    assert selector.rank("brolly")[0].score == 0
    added = selector.vector_store.add_documents([Document("pack a brolly", metadata={"tool": "book_flight"})])
    assert names(selector.select("brolly")) == ["book_flight"]
    selector.vector_store.delete(added)
    assert selector.rank("brolly")[0].score == 0


def test_the_store_can_be_saved_and_loaded(tools, tmp_path):
    SemanticToolSelector(tools, WordAxes()).vector_store.dump(str(tmp_path / "store.json"))
    loaded = InMemoryVectorStore.load(str(tmp_path / "store.json"), WordAxes())
    assert loaded.similarity_search("an alarm", k=1)[0].metadata["tool"] == "set_alarm"
