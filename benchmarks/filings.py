"""The search of filings with the local model, on the recordings in FINAGENT_TEST_DATA.

python benchmarks/filings.py evidence [--home FOLDER]   # FinanceBench. A folder keeps the vectors between runs
python benchmarks/filings.py first-search
"""

import argparse
import gzip
import html
import json
import os
import sys
import tempfile
import time
from pathlib import Path

from finagent.filings import edgar, text
from finagent.filings.passages import pieces
from finagent.knowledge.vectors import Embedder
from finagent.tools.context import Sources
from finagent.tools.filings.search import search_filings

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from tests.support.sec import Sec

DATA = Path(os.environ.get("FINAGENT_TEST_DATA") or sys.exit("Set FINAGENT_TEST_DATA to the folder of recordings."))
FORMS = {"_10K": "10-K", "_10Q": "10-Q"}


def search(settings, **arguments):
    _, artifact = search_filings.run(arguments, Sources(settings))
    if not artifact["ok"]:
        sys.exit(artifact["error"])
    return artifact


def as_html(pages):
    """Each page gets its place in the file as its printed number, so that a passage's page can be scored."""
    numbered = (f"<pre>{html.escape(page)}\n\nZ-{number}</pre>" for number, page in enumerate(pages))
    return "<html>" + '<hr style="page-break-after:always">'.join(numbered)


def evidence(sec, home):
    lines = (DATA / "financebench" / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    questions = [json.loads(line) for line in lines]
    filings = {}
    for cik, (name, company) in enumerate({each["doc_name"]: each["company"] for each in questions}.items(), 1):
        form = next((form for ending, form in FORMS.items() if name.endswith(ending)), "8-K")
        pages = json.loads(gzip.decompress((DATA / "financebench" / "pages" / f"{name}.json.gz").read_bytes()))
        sec.company(f"T{cik}", cik, company)
        sec.file(cik, form, "2024-01-01", as_html(pages))
        filings[name] = {"ticker": f"CIK {cik}", "form": form}
    for embeddings in ("none", "local"):
        settings = sec.settings(home=home, selection={"embeddings": embeddings})
        hits = 0
        for each in questions:
            passages = search(settings, query=each["question"], **filings[each["doc_name"]])["data"]["passages"]
            hits += any(passage["page"] == f"Z-{page}" for passage in passages for page in each["pages"])
        print(f"embeddings {embeddings}: an evidence page in the first five for {hits} of {len(questions)}")


def first_search(sec, home):
    sec.replay(DATA)
    settings = sec.settings(home=home)
    embedder = Embedder(settings)
    # Both ways need the model and the modules loaded, so neither is charged for it.
    search(sec.settings(home=home, market={"providers": ["sample"]}), ticker="Nike", query="risks")
    for ticker, year in (("AAPL", 2025), ("TSLA", 2024)):
        asked = {"ticker": ticker, "form": "10-K", "fiscal_year": year}
        start = time.process_time()
        first = search(settings, query="How could tariffs affect the supply chain?", **asked)
        middle = time.process_time()
        second = search(settings, query="How many people does it employ?", **asked)
        end = time.process_time()
        link = first["data"]["passages"][0]["link"]
        passages = list(pieces(link, edgar.Edgar(settings).document(link, text.parse_text).data, []))
        before = time.process_time()
        embedder.embed([each.text for each in passages])
        whole = time.process_time() - before
        print(
            f"{ticker}: first search {middle - start:.1f} s of CPU, {(middle - start) / whole:.0%} of the "
            f"{whole:.1f} s for all {len(passages)} passages. Next: {end - middle:.1f} s, {second['requests']} requests"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=["evidence", "first-search"])
    parser.add_argument("--home", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        (evidence if options.benchmark == "evidence" else first_search)(Sec(), options.home or Path(folder))


if __name__ == "__main__":
    main()
