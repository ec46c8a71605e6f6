from finagent import build_selector
from tests.selection.support import WordAxes, described, names

TOPICS = [f"topic{letter}" for letter in "abcdefghijklmnop"]


def test_a_good_tool_in_a_poor_group_ranks_after_the_best_groups():
    groups = {f"near{n}": [described(f"near{n}", "topica topicb topicc", group=f"near{n}")] for n in range(6)}
    stray = [described("stray", "topica", group="far"), *(described(t, t, group="far") for t in TOPICS[3:])]
    tools = [*(tool for members in groups.values() for tool in members), *stray]
    embeddings = WordAxes(axes=TOPICS)
    assert names(build_selector("semantic", tools, embeddings=embeddings).rank("topica"))[0] == "stray"
    selector = build_selector("hierarchical", tools, embeddings=embeddings)
    assert names(selector.rank("topica"))[:7] == [*groups, "stray"]


def test_tools_without_groups_are_clustered_by_meaning():
    tools = [described(f"{topic}_{n}", f"About {topic}.") for topic in TOPICS for n in range(16)]
    selector = build_selector("hierarchical", tools, embeddings=WordAxes(axes=TOPICS))
    lines = selector.explain("topicf", limit=len(tools))
    assert {line.tool for line in lines[:16]} == {f"topicf_{n}" for n in range(16)}
    # Half of the sixteen clusters are searched, and a cluster is in or out as a whole.
    outside = [line.tool.split("_")[0] for line in lines if "group" in line.parts]
    assert (len(set(outside)), len(outside)) == (8, 8 * 16)


def test_declared_groups_and_clusters_work_together(tools):
    mixed = [*tools, described("pack_bag", "Pack a brolly.", group="travel")]
    selector = build_selector("hierarchical", mixed, top_k=1, embeddings=WordAxes())
    assert names(selector.select("brolly") + selector.select("parcel")) == ["pack_bag", "track_parcel"]
