"""How many wrong figures the checker marks, and how many right ones: python benchmarks/figures.py [SET] [--misses]

A set in benchmarks/figures/ holds model-labelled answers. Each starts with `@ sources ? question`, where the sources
are keys of a JSON file there. `{text}` holds one right figure, and `{text|kind:other text}` also gives a fault to plant
in its place. An answer is checked once as written, for the right figures, and once for each fault.
"""

import argparse
import json
import re
import time
from collections import Counter
from pathlib import Path
from statistics import median

from finagent.figures.tracing import check

FOLDER = Path(__file__).with_suffix("")
KINDS = {
    "v": "value",
    "p": "precision",
    "s": "scale",
    "u": "unit",
    "c": "currency",
    "d": "direction",
    "o": "company",
    "m": "measure",
    "t": "period",
    "a": "arithmetic",
    "y": "beside a year of prices",
}


def versions(marked):
    """The answer as written, then once for each fault: (kind or None, text, spans of the labelled figures)."""
    parts = re.split(r"\{(.*?)\}", marked)
    right = [re.split(r"\|(?=[a-z]:)", part)[0] if index % 2 else part for index, part in enumerate(parts)]
    starts = [len("".join(right[:index])) for index in range(len(parts))]
    yield None, "".join(right), [(starts[i], starts[i] + len(right[i])) for i in range(1, len(parts), 2)]
    for index in range(1, len(parts), 2):
        for kind, wrong in re.findall(r"\|([a-z]):([^|]*)", parts[index]):
            text = "".join([*right[:index], wrong, *right[index + 1 :]])
            yield KINDS[kind], text, [(starts[index], starts[index] + len(wrong))]


def measure(name):
    """Counts by kind of fault (and `right`) of all figures and of those marked, each mistake, and each check's time."""
    sources = {k: v for path in FOLDER.glob("*.json") for k, v in json.loads(path.read_text(encoding="utf-8")).items()}
    total, marked, mistakes, seconds = Counter(), Counter(), [], []
    for block in re.split(r"^@ ", (FOLDER / f"{name}.txt").read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
        head, _, answer = block.strip().partition("\n")
        keys, _, question = head.partition(" ? ")
        for kind, text, spans in versions(answer):
            started = time.perf_counter()
            figures = check(text, [sources[key] for key in keys.split()], question)
            seconds.append(time.perf_counter() - started)
            flagged = [figure for figure in figures if figure.status == "unverified"]
            total[kind or "right"] += len(spans)
            if kind is None:
                # A date or a name that is marked counts against the checker too.
                marked["right"] += len(flagged)
                mistakes += [f"marked {figure.text!r} in {text!r}" for figure in flagged]
            elif any(spans[0][0] <= figure.start < spans[0][1] for figure in flagged):
                marked[kind] += 1
            else:
                mistakes.append(f"missed ({kind}) {text[slice(*spans[0])]!r} in {text!r}")
    return total, marked, mistakes, seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("set", nargs="?", default="held_out", choices=[path.stem for path in FOLDER.glob("*.txt")])
    parser.add_argument("--misses", action="store_true", help="list each mistake")
    options = parser.parse_args()
    total, marked, mistakes, seconds = measure(options.set)
    if options.misses:
        print(*mistakes, sep="\n")
    for counts in (total, marked):
        counts["all wrong"] = sum(counts[kind] for kind in KINDS.values())
    print(f"{len(seconds) - total['all wrong']} answers as written, and {total['all wrong']} with one fault planted")
    for kind in filter(total.get, (*KINDS.values(), "all wrong", "right")):
        print(f"{kind:24} {marked[kind]:4} of {total[kind]:4} marked  {marked[kind] / total[kind]:6.1%}")
    print(f"median check: {median(seconds) * 1000:.1f} ms")


if __name__ == "__main__":
    main()
