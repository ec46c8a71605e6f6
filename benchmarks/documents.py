"""The knowledge base with the local model: `relevance` of its answers, and `scale` of its indexing.

python benchmarks/documents.py relevance [--sweep] [--unrelated QUERIES.jsonl] [--also FILE_OR_FOLDER ...]
python benchmarks/documents.py scale [--files 1000]
"""

import argparse
import json
import random
import re
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from finagent.knowledge import indexing, ranking, search, store
from finagent.knowledge.vectors import Embedder
from finagent.settings import Settings

DATA = Path(__file__).resolve().parent.parent / "tests" / "knowledge"


def quiet(*_):
    pass


def tally(db, embedder, questions):
    """For each kind of question, what came back as the default two passages."""
    marks = {"answerable": [], "near": [], "far": []}
    for question, label in questions:
        passages = search.search(db, question, 2, embedder).passages
        if label in marks:
            weak = all(passage.weak for passage in passages)
            marks[label].append("nothing" if not passages else "weak" if weak else "strong")
        else:
            right = any(label in " ".join(passage.text.split()) for passage in passages)
            marks["answerable"].append("right" if right else "other" if passages else "nothing")
    return "; ".join(f"{len(found)} {kind} {dict(Counter(sorted(found)))}" for kind, found in marks.items() if found)


def relevance(settings, options):
    questions = [line.split("\t") for line in (DATA / "questions.tsv").read_text(encoding="utf-8").splitlines()]
    tuning, held_out = questions[::2], questions[1::2]
    local = Embedder(settings)
    with store.opened(settings) as db:
        indexing.add(db, [DATA / "library", *map(indexing.full_path, options.also)], quiet)
        print(f"{local.fill(db, quiet)} passages")
        for name, embedder, limit in (("meaning and words", local, "RELEVANT"), ("words", None, "RELEVANT_BY_WORDS")):
            if options.sweep:
                for step in range(10, 42, 2):
                    setattr(ranking, limit, step / 100)
                    print(f"{name}, limit {step / 100:.2f}, tuning: {tally(db, embedder, tuning)}")
                continue
            print(f"{name}, tuning: {tally(db, embedder, tuning)}")
            print(f"{name}, held out: {tally(db, embedder, held_out)}")
            if options.unrelated:
                lines = options.unrelated.read_text(encoding="utf-8").splitlines()
                sample = random.Random(0).sample(lines, min(300, len(lines)))
                outside = [(json.loads(line)["query"], "far") for line in sample]
                print(f"{name}, {options.unrelated.name}: {tally(db, embedder, outside)}")


@contextmanager
def timed(label):
    start, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{label}: {time.perf_counter() - start:.2f} s ({time.process_time() - cpu:.2f} s of CPU)")


def scale(settings, options):
    texts = [path.read_text(encoding="utf-8") for path in sorted((DATA / "library").glob("*.txt"))]
    sentences = re.split(r"(?<=\.)\s+", " ".join(texts))
    folder, pick = settings.home / "notes", random.Random(0)
    folder.mkdir()
    for number in range(options.files):
        (folder / f"{number}.md").write_text(f"# Note {number}\n\n{' '.join(pick.sample(sentences, 7))}", "utf-8")
    embedder = Embedder(settings)
    with store.opened(settings) as db:

        def add(label):
            with timed(label):
                read = indexing.add(db, [folder], quiet)[1].read
                embedded = embedder.fill(db, quiet)
            print(f"  files read: {len(read)}, passages embedded: {embedded}")
            return read, embedded

        add("first index")
        assert add("nothing changed") == ([], 0)
        (folder / "0.md").write_text("Sold the vineyard in Mendoza.", "utf-8")
        assert add("one file changed") == ([folder / "0.md"], 1)
        with timed("ten searches"):
            for sentence in sentences[:10]:
                search.search(db, sentence, 2, embedder)
        with (settings.home / "large.txt").open("wb") as file:
            file.truncate(1_000_000_000)
        with timed("a file of 1 GB refused"):
            indexing.add(db, [settings.home / "large.txt"], quiet)
        assert "over the limit" in store.entries(db)[settings.home / "large.txt"].note
    print(f"index: {store.index_path(settings).stat().st_size / 1e6:.1f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["relevance", "scale"])
    parser.add_argument("--sweep", action="store_true", help="try a range of limits on the tuning questions")
    parser.add_argument("--unrelated", type=Path, help="JSON lines, each with a `query` that no document answers")
    parser.add_argument("--also", type=Path, nargs="*", default=[], help="more documents, to distract the search")
    parser.add_argument("--files", type=int, default=1000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=Path(home).resolve(), selection={"embeddings": "local"})
        {"relevance": relevance, "scale": scale}[options.part](settings, options)


if __name__ == "__main__":
    main()
