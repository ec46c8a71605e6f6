import json
from math import log2
from pathlib import Path

import pytest

from finagent.errors import InputError, ModelError
from finagent.evals.selection import evaluate_selection, load_set

TOOLS = [
    {"name": "weather", "description": "Rain forecast.", "parameters": {"type": "dict", "properties": {"city": {}}}},
    {"name": "mail.send", "description": "Send an email."},
    {"name": "café", "description": None},
]
QUESTIONS = [
    {"query": "rain forecast", "tools": ["weather"], "kind": "one"},
    {"query": "send an email about rain", "tools": ["mail.send", "weather"], "kind": "two"},
    {"query": "email an espresso", "tools": ["café"], "kind": "one"},
    {"query": "and Paris?", "history": ["send an email"], "tools": ["mail.send"], "kind": "one"},
]


def lines(items):
    return "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in items)


@pytest.fixture
def folder():
    Path("tools.jsonl").write_text(lines(TOOLS), encoding="utf-8")
    Path("queries.jsonl").write_text(lines(QUESTIONS), encoding="utf-8")
    return Path()


def test_the_measures(folder):
    (row,) = evaluate_selection(load_set(folder), strategies=["rules"], top_k=1)
    assert (row.questions, row.offered, row.all_needed, row.recall) == (4, 1, 50, 62.5)
    assert row.ndcg == pytest.approx(100 * (3 + 1 / log2(4)) / 4)
    assert row.by_kind == pytest.approx({"one": 200 / 3, "two": 0})
    assert [(miss.missing, miss.offered) for miss in row.misses] == [
        (["weather"], ["mail.send"]),
        (["café"], ["mail.send"]),
    ]


def test_every_strategy_stands_beside_the_textbook_selector(folder):
    rows = {row.strategy: row for row in evaluate_selection(load_set(folder), top_k=1)}
    assert list(rows) == ["textbook", "standard", "rules", "semantic", "hierarchical", "hybrid"]
    assert (rows["standard"].offered, rows["standard"].all_needed) == (3, 100)
    # Only the textbook selector has no memory.
    assert [name for name, row in rows.items() if any(miss.history for miss in row.misses)] == ["textbook"]


def test_a_folders_examples_are_used(folder):
    Path("examples.jsonl").write_text(lines([{"name": "café", "examples": ["espresso", "double espresso"]}]), "utf-8")
    (row,) = evaluate_selection(load_set(folder), strategies=["rules"], top_k=1)
    assert row.all_needed == 75


def test_a_broken_embedder_stops_the_run_rather_than_score_words_as_meaning(folder, serve):
    server = serve(lambda request: (404, {"error": "not found"}))
    settings = {"selection": {"embeddings": "ollama:tiny"}, "ollama_host": server.url}
    for strategies in (None, ["hybrid"]):
        with pytest.raises(ModelError, match="ollama pull tiny"):
            evaluate_selection(load_set(folder), strategies=strategies, settings=settings)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        lambda text: text.strip().encode("utf-16"),
        lambda text: json.dumps([json.loads(line) for line in text.splitlines()], indent=2).encode(),
    ],
)
def test_files_as_other_programs_save_them(saved, folder):
    expected = load_set(folder)
    Path("queries.jsonl").write_bytes(saved(lines(QUESTIONS)))
    Path("tools.jsonl").write_bytes(saved(lines(TOOLS)))
    loaded = load_set(folder)
    assert loaded.cases == expected.cases
    assert [tool.name for tool in loaded.tools] == ["weather", "mail.send", "café"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("queries", b"\n", "is empty"),
        ("queries", b'\n{"query": "x", "tools": ["weather"]', "line 2 is not valid JSON"),
        ("queries", b'"rain"', "line 1 is not a JSON object"),
        ("queries", b'{"question": "x", "tools": ["weather"]}', '"query" is missing'),
        ("queries", b'{"query": "x", "tools": []}', '"tools" is not valid'),
        ("queries", b'{"query": "x", "tools": ["wether"]}', 'Did you mean "weather"'),
        ("queries", bytes(range(256)), "is not text"),
        ("tools", lines(TOOLS[:1] * 2).encode(), 'line 2: a second tool is named "weather"'),
        ("examples", b'{"name": "nothing", "examples": []}', 'no tool named "nothing"'),
    ],
)
def test_a_faulty_file_is_explained(name, content, message, folder):
    Path(f"{name}.jsonl").write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.jsonl.*{message}"):
        load_set(folder)


def test_a_missing_file_and_an_unknown_strategy_are_explained(folder):
    with pytest.raises(InputError, match="cannot be read"):
        load_set(Path("absent.jsonl"))
    with pytest.raises(InputError, match="Use any of textbook, standard"):
        evaluate_selection(load_set(folder), strategies=["best"])
