import sqlite3
from contextlib import closing

import pytest

from finagent import SemanticToolSelector
from finagent.settings import load_settings
from tests.selection.support import AXES, WordAxes, described, names


def start(tools, model="axes", axes=AXES, **options):
    """The documents that a start embeds, once it is seen to rank rightly."""
    embeddings = WordAxes(model, axes)
    best = SemanticToolSelector(tools, embeddings, **options).rank("my parcel")[0]
    assert (best.tool.name, best.score) == ("track_parcel", pytest.approx(1))
    return embeddings.documents


def cache_file():
    (path,) = load_settings(None).cache_folder.glob("vectors*")
    return path


def test_only_what_changed_is_embedded_again(tools):
    assert "set alarm: Set an alarm for a time of day." in start(tools)
    assert start(tools) == start(tools[::-1]) == []
    tools[6] = described("set_alarm", "Ring a bell.")
    assert start(tools) == ["set alarm: Ring a bell."]
    assert start(tools, examples={"send_email": ["Write to Sam"]}) == ["Write to Sam"]


def test_embedders_never_share_vectors(tools):
    everything = start(tools)
    assert start(tools, "another", AXES[::-1]) == everything
    assert start(tools, None) == start(tools, None, AXES[::-1]) == everything


def test_a_model_replaced_under_the_same_name_is_noticed_by_its_size(tools):
    everything = start(tools)
    assert start(tools, axes=(*AXES, "more")) == everything


@pytest.mark.parametrize("damage", [lambda data: b"rubbish" * 999, lambda data: data[:20_000], lambda data: b""])
def test_a_corrupt_file_is_made_again(damage, tools, caplog):
    everything = start(tools)
    cache_file().write_bytes(damage(cache_file().read_bytes()))
    assert start(tools) == everything
    assert start(tools) == []
    assert caplog.messages == []


def test_a_corrupt_vector_is_embedded_again(tools):
    start(tools)
    with closing(sqlite3.connect(cache_file())) as db, db:
        db.execute("UPDATE entries SET value = zeroblob(length(value)) WHERE text = 'track parcel'")
    assert start(tools) == ["track parcel"]


def test_selection_works_where_nothing_can_be_written(tools, tmp_path):
    settings = load_settings(None)
    settings.cache_folder.parent.mkdir(parents=True, exist_ok=True)
    settings.cache_folder.write_text("a file in the folder's place")
    assert start(tools) == start(tools) != []
    assert names(SemanticToolSelector(tools, WordAxes("axes")).select("a song"))[0] == "music.play"


def test_a_large_catalogue_starts_from_one_matrix_and_still_notices_changes(tools):
    tools += [described(f"filler_{n}", f"Filler {n}.") for n in range(1000)]
    everything = start(tools)
    with closing(sqlite3.connect(cache_file())) as db, db:
        db.execute("DELETE FROM entries WHERE text = 'track parcel'")
    assert start(tools) == []
    store = SemanticToolSelector(tools, WordAxes("axes")).vector_store
    assert store.similarity_search("my parcel", k=1)[0].metadata["tool"] == "track_parcel"

    tools[6] = described("set_alarm", "Bring a brolly.")
    assert start(tools) == ["set alarm: Bring a brolly."]
    assert names(SemanticToolSelector(tools, WordAxes("axes")).rank("brolly"))[0] == "set_alarm"
    assert len(start(tools, axes=(*AXES, "more"))) == len(everything)
