"""Ranking and start-up with 10,000 made-up tools of three examples each, beside the built-in ones.

    python benchmarks/selection_scale.py [--tools N] [--home FOLDER]

The first start embeds everything, which takes minutes. With --home, a later run reuses those vectors.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import islice, product
from pathlib import Path
from statistics import median

from langchain_core.documents import Document
from langchain_core.tools import BaseTool, StructuredTool
from langchain_core.vectorstores import InMemoryVectorStore

from finagent import ALL_TOOLS, build_selector
from finagent.evals.selection import load_set
from finagent.language.embeddings import LocalEmbeddings
from finagent.language.embeddings_cache import TextCache, embed_cached
from finagent.selection import STRATEGIES
from finagent.settings import load_settings

ACTIONS = "list create update delete approve export archive search validate schedule"
THINGS = """invoice shipment ticket contract booking employee warehouse campaign subscription refund licence survey
    vehicle supplier incident document meeting timesheet voucher complaint sensor permit lesson recipe playlist"""
OWNERS = """hospital airline school factory hotel museum farm library clinic port stadium theatre bakery garage
    laboratory council charity studio mine railway pharmacy gym restaurant shipyard nursery vineyard zoo hostel
    cinema brewery orchestra publisher prison embassy observatory quarry marina campsite gallery university"""
QUESTION = "What is Apple trading at?"
TUNING = Path(__file__).parent / "questions" / "selection_tuning.jsonl"
RUNS = 7
MODULE = """
import json
from pathlib import Path
from langchain_core.tools import StructuredTool
TOOLS = [StructuredTool(**fields) for fields in json.loads(Path(__file__).with_suffix(".json").read_text())]
"""
API = """[[api_tools]]
name = "{name}"
description = "{description}"
url = "http://127.0.0.1:9/{name}/{{reference}}"
examples = {examples}
parameters.reference = {{ type = "string", description = "The reference" }}
"""


def made_up(count: int) -> Iterator[dict]:
    for action, thing, owner in islice(product(ACTIONS.split(), THINGS.split(), OWNERS.split()), count):
        parameter = {"type": "string", "description": f"The reference of the {thing}"}
        examples = [
            f"Please {action} the {thing} for our {owner}",
            f"How do I {action} a {owner} {thing}?",
            f"{owner} {thing}: {action} it before the weekend",
        ]
        yield {
            "name": f"{owner}_{action}_{thing}",
            "description": f"{action.title()} one {thing} in the records of a {owner}.",
            "args_schema": {"type": "object", "properties": {"reference": parameter}},
            "metadata": {"examples": examples},
        }


def textbook(tools: list[BaseTool]) -> Callable[[str], object]:
    """One document for each description and example, searched by the store itself. A tool scores its best."""
    store = InMemoryVectorStore(LocalEmbeddings())
    documents = [
        Document(text, metadata={"tool": tool.name})
        for tool in tools
        for text in (f"{tool.name}: {tool.description}", *tool.metadata["examples"])
    ]
    vectors = embed_cached(
        store.embedding, [d.page_content for d in documents], TextCache(load_settings(None).cache_folder)
    )
    for key, (document, vector) in enumerate(zip(documents, vectors.tolist(), strict=True)):
        entry = {"id": str(key), "vector": vector, "text": document.page_content, "metadata": document.metadata}
        store.store[str(key)] = entry

    def rank(question: str) -> dict[str, float]:
        best: dict[str, float] = {}
        for document, score in store.similarity_search_with_score(question, k=len(documents)):
            best.setdefault(document.metadata["tool"], score)
        return best

    return rank


def seconds(action: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def embedded_by(action: Callable[[], object]) -> int:
    """How many texts reach the model."""
    original, seen = LocalEmbeddings.embed_query, []
    LocalEmbeddings.embed_query = lambda self, text: seen.append(text) or original(self, text)
    try:
        action()
    finally:
        LocalEmbeddings.embed_query = original
    return len(seen)


def compare_ranking(tools: list[BaseTool]) -> None:
    for start in ("First", "Second"):
        began = time.perf_counter()
        count = embedded_by(lambda: build_selector("hybrid", tools))
        print(f"{start} start: {count:,} texts embedded, {time.perf_counter() - began:.1f} s")
    questions = [case.query for case in load_set(TUNING).cases]
    rankers = {name: build_selector(name, tools).rank for name in reversed(STRATEGIES)}
    times = {}
    # Each gets questions of its own, so that none finds a question already read or embedded.
    for number, (name, rank) in enumerate(rankers.items()):
        rank(QUESTION)
        times[name] = median(seconds(rank, question) for question in questions[number::6])
    rank = textbook(tools)
    baseline = median(seconds(rank, question) for question in questions[5::6][:RUNS])
    print(f"textbook: {baseline * 1000:,.0f} ms a question")
    for name, taken in times.items():
        print(f"{name}: {taken * 1000:.1f} ms a question, {baseline / taken:.0f} times faster")


def compare_asking(extra: list[dict], folder: Path) -> None:
    (folder / "many.json").write_text(json.dumps(extra))
    (folder / "many.py").write_text(MODULE)
    (folder / "many.toml").write_text('[tools]\nmodules = ["many.py"]')
    (folder / "apis.toml").write_text("".join(API.format(**each, **each["metadata"]) for each in extra))
    # Compiling the libraries at every start would lengthen both sides and flatter the ratio.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.setdefault("PYTHONPYCACHEPREFIX", str(folder / "bytecode"))

    def run(question: str, *options: str) -> str:
        command = [Path(sys.executable).with_name("finagent"), "ask", "--demo", "--json", question, *options]
        return subprocess.run(command, capture_output=True, text=True, cwd=folder).stdout

    def ask(*options: str) -> None:
        if json.loads(printed := run(QUESTION, *options))["status"] != "answered":
            sys.exit(f"The question was not answered: {printed}")

    for config, source in (("many.toml", "a module"), ("apis.toml", "api_tools")):
        if extra[0]["name"] not in run(extra[0]["description"], "--config", config):
            sys.exit("The made-up tools did not reach the agent.")
        # In turns, so that a busy machine slows both. The first pair only warms the caches.
        pairs = [(seconds(ask), seconds(ask, "--config", config)) for _ in range(RUNS + 1)][1:]
        few, many = map(median, zip(*pairs, strict=True))
        print(f"finagent ask --demo: {few:.2f} s alone, {many:.2f} s with all from {source}, {many / few:.2f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tools", type=int, default=10_000)
    parser.add_argument("--home", type=Path)
    arguments = parser.parse_args()
    extra = list(made_up(arguments.tools))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ |= {"FINAGENT_HOME": str((arguments.home or folder / "home").resolve()), "FINAGENT_MODEL": "none"}
        print(f"{len(extra):,} made-up tools and {len(ALL_TOOLS)} built-in ones")
        compare_ranking([*ALL_TOOLS, *(StructuredTool(**fields) for fields in extra)])
        compare_asking(extra, folder)


if __name__ == "__main__":
    main()
