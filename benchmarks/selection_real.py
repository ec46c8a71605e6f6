"""On questions that other people wrote: how many the tools can serve, and whether a model is offered those tools.

    FINAGENT_TEST_DATA=DATA python benchmarks/selection_real.py [--misses]

The questions are read from DATA/questions/real.jsonl, as their licences keep them out of the project. The labels are
model-made, one for each row: `needs` has the tools that would serve each need, and `lacks` what no tool gives.
"""

import argparse
import hashlib
import json
import os
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from finagent import ALL_TOOLS, build_selector
from finagent.models.info import ALLOWANCES, Size
from finagent.selection import Selector
from finagent.tools.builtin import builtin_specs

LABELS = Path(__file__).parent / "questions" / "real_labels.jsonl"


class Labelled(NamedTuple):
    question: str
    needs: list[list[str]]
    lacks: str | None

    @property
    def half(self) -> str:
        return "held out" if hashlib.sha256(self.question.encode()).digest()[0] % 2 else "tuning"


def load(path: Path) -> list[Labelled]:
    rows, labels = (map(json.loads, each.read_text(encoding="utf-8").splitlines()) for each in (path, LABELS))
    pairs = zip(rows, labels, strict=True)
    return [Labelled(row["question"], label["needs"], label.get("lacks")) for row, label in pairs]


def unmet(selector: Selector, case: Labelled, size: Size) -> list[list[str]]:
    """The needs for which a model of this size is offered no tool, when every tool has its data."""
    whom = ("to every model", "to a capable model") if size == "capable" else ("to every model",)
    always = [name for name, spec in builtin_specs().items() if spec.always_offered in whom]
    offer = selector.offer(case.question, top_k=ALLOWANCES[size].tools, free=always)
    offered = {*always, *(match.tool.name for match in offer)}
    return [need for need in case.needs if offered.isdisjoint(need)]


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({100 * part / whole:.1f}%)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--misses", action="store_true")
    arguments = parser.parse_args()
    if not (folder := os.environ.get("FINAGENT_TEST_DATA")):
        parser.error("Set FINAGENT_TEST_DATA to the folder that has questions/real.jsonl.")
    cases = load(Path(folder) / "questions" / "real.jsonl")
    lacking = Counter(case.lacks for case in cases if case.lacks)
    print(f"Served: {share(len(cases) - lacking.total(), len(cases))}")
    print("Lacking:", ", ".join(f"{kind} {count}" for kind, count in lacking.most_common()))
    selector = build_selector("hybrid", ALL_TOOLS)
    for size in ("capable", "modest"):
        for half in ("tuning", "held out"):
            scored = [case for case in cases if case.needs and case.half == half]
            misses = [(case, needs) for case in scored if (needs := unmet(selector, case, size))]
            print(f"Every needed tool offered, {size}, {half}: {share(len(scored) - len(misses), len(scored))}")
            for case, needs in misses if arguments.misses else ():
                print(f"  {case.question[:120]} -> {needs}")


if __name__ == "__main__":
    main()
