import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from finagent.knowledge import indexing, store
from finagent.settings import Settings


@pytest.fixture
def notes(write):
    write("notes/car.md", "The car loan ends in May.")
    write("notes/old/gilts.txt", "Gilts yield 4.1%.")
    return Path("notes")


def test_a_folder_is_indexed_without_hidden_files_links_or_other_kinds(docs, write, notes, listed):
    write("notes/.trash/gone.md", "Hidden")
    write("notes/sheet.xlsx", "PK")
    (notes / "link.md").symlink_to(write("private.md", "Private"))
    status, said, warned = docs("add", notes)
    assert (status, said) == (0, "Files: 2 indexed. Passages embedded: 0.\n")
    assert "link.md, sheet.xlsx" in warned
    assert docs("add", notes, notes / "car.md")[1] == "Files: 2 unchanged. Passages embedded: 0.\n"
    assert listed() == {"car.md": "indexed", "gilts.txt": "indexed"}


def test_after_one_file_of_many_changes_only_it_is_embedded(docs, write, embedder):
    for number in range(100):
        write(f"notes/{number}.md", f"Note number {number}.")
    assert docs("add", "notes")[1] == "Files: 100 indexed. Passages embedded: 100.\n"
    embedder.texts.clear()
    write("notes/7.md", "Sold the vineyard.")
    os.utime("notes/8.md", (1, 1))
    assert docs("add")[1] == "Files: 1 indexed, 99 unchanged. Passages embedded: 1.\n"
    assert embedder.texts == ["7\nSold the vineyard."]


def test_an_edit_keeps_the_vectors_of_the_other_passages(docs, write, embedder):
    docs("add", write("a.md", "# One\nGilts\n# Two\nShares"))
    embedder.texts.clear()
    docs("add", write("a.md", "# One\nGilts\n# Two\nFunds"))
    assert embedder.texts == ["a\nTwo\n# Two\nFunds"]


def test_a_search_follows_edits_deletions_and_new_files(docs, write, notes, embedder, found, listed):
    docs("add", notes)
    write("notes/car.md", "The car loan ends in July.")
    write("notes/new.md", "Buy a boat.")
    (notes / "old/gilts.txt").unlink()
    assert listed() == {"car.md": "changed", "new.md": "new", "gilts.txt": "missing"}
    assert [passage["text"] for passage in found("automobile")] == ["The car loan ends in July."]
    assert [passage["text"] for passage in found("boat")] == ["Buy a boat."]
    assert found("gilts") == []
    assert listed() == {"car.md": "indexed", "new.md": "indexed"}


def test_old_text_is_not_served_when_there_is_no_time_to_catch_up(docs, write, notes, search, monkeypatch):
    docs("add", notes)
    write("notes/car.md", "The car loan ends in July.")
    monkeypatch.setattr("finagent.knowledge.search.CATCH_UP_SECONDS", -1)
    text = search("car loan").text
    assert "May" not in text
    assert "not searched yet: 1. Run `finagent docs add`" in text


@pytest.mark.parametrize("change", ["name", "size"])
def test_another_model_embeds_everything_again(docs, notes, embedder, found, monkeypatch, change):
    docs("add", notes)
    found("car")
    if change == "name":
        monkeypatch.setenv("FINAGENT_SELECTION__EMBEDDINGS", "ollama:other")
    else:
        embedder.size = 300
    embedder.texts.clear()
    assert found("automobile")[0]["text"] == "The car loan ends in May."
    assert "gilts\nGilts yield 4.1%." in embedder.texts
    embedder.texts.clear()
    found("automobile")
    assert embedder.texts == ["automobile"]


def test_a_failing_embedder_leaves_the_search_by_words(docs, notes, embedder, search, found):
    embedder.down = True
    status, _, warned = docs("add", notes)
    assert status == 0
    assert "HTTP 500" in warned
    text = search("gilts").text
    assert "Gilts yield 4.1%." in text
    assert "Searched by words only. The embedder ollama:counter failed" in text
    embedder.down = False
    assert found("automobile")[0]["text"] == "The car loan ends in May."


def test_a_file_removed_from_a_folder_stays_out_and_leaves_no_text(docs, notes, listed, found):
    docs("add", notes)
    assert docs("remove", "gilts.txt")[:2] == (0, "Files removed from the index: 1.\n")
    assert b"yield" not in store.index_path(Settings()).read_bytes()
    docs("add", notes)
    assert found("gilts") == []
    assert listed() == {"car.md": "indexed", "gilts.txt": "excluded"}
    docs("add", notes / "old/gilts.txt")
    assert found("gilts")[0]["text"] == "Gilts yield 4.1%."
    assert docs("remove", notes)[1] == "Files removed from the index: 2.\n"
    assert not store.has_data(Settings())
    assert (notes / "car.md").exists()


def test_a_wrong_name_changes_nothing(docs, write, notes, listed):
    write("notes/old/car.md", "Sold.")
    docs("add", notes)
    for arguments, cause in [
        (("remove", "gilts.txt", "boat.md"), "boat.md is not among your documents"),
        (("remove", "car.md"), "Give the whole path"),
        (("add", write("more.md", "More"), "boat.md"), "boat.md does not exist"),
    ]:
        status, _, warned = docs(*arguments)
        assert status == 2
        assert cause in warned
    assert listed() == {"car.md": "indexed", "gilts.txt": "indexed"}


@pytest.mark.parametrize(("limit", "status"), [("MAX_FILES", 2), ("MAX_WALKED", 2), ("MAX_PASSAGES", 0)])
def test_limits_are_named(docs, notes, listed, monkeypatch, limit, status):
    monkeypatch.setattr(indexing, limit, 1)
    result = docs("add", notes)
    assert result[0] == status
    assert "limit" in result[2]
    assert list(listed().values()).count("indexed") == (status == 0)


def test_interrupted_indexing_keeps_what_was_done(docs, notes):
    def interrupt(task, done, total):
        if (task, done, total) == ("Reading files", 1, 2):
            raise KeyboardInterrupt

    with store.opened(Settings()) as db, pytest.raises(KeyboardInterrupt):
        indexing.add(db, [notes.resolve()], interrupt)
    assert docs("add")[1] == "Files: 1 indexed, 1 unchanged. Passages embedded: 0.\n"


def test_a_newer_or_damaged_index_is_refused_and_left_alone(docs, notes, search):
    docs("add", notes)
    path = store.index_path(Settings())
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 2")
    for content, cause in [(path.read_bytes(), "newer finagent"), (b"junk" * 100, "Delete it")]:
        path.write_bytes(content)
        status, _, warned = docs("add", notes)
        assert status == 2
        assert cause in warned
        assert cause in search("car").artifact["error"]
        assert path.read_bytes() == content


def test_long_indexing_shows_progress(docs, notes, embedder, monkeypatch):
    monkeypatch.setattr("finagent.cli.documents.PROGRESS_SECONDS", 0)
    assert docs("add", notes)[2].splitlines()[1:] == ["Reading files: 1 of 2", "Embedding passages: 0 of 2"]


def test_a_folder_that_goes_missing_is_reported_and_picked_up_again(docs, notes, search):
    docs("add", notes)
    notes.rename("away")
    text = search("gilts").text
    assert "4.1%" not in text
    assert "missing: 1" in text
    Path("away").rename(notes)
    assert "4.1%" in search("gilts").text
