"""How many wrong figures the checker marks, and how many right ones: python benchmarks/figures.py [SET] [--misses]

A set in benchmarks/figures/ holds model-labelled answers. Each starts with `@ calls ? question`, where the calls are
keys of a JSON file beside it: a tool's text, or an object of `tool`, `arguments` and `text`. `{text}` holds one right
figure or stated assumption, and `{text|kind:other text}` also gives a fault to plant in its place. A fault that ends in
` @old=new` or ` @+new` replaces or adds a call. An answer is checked once as written, and once for each fault.

`drafts` replays a capable model's first drafts from FINAGENT_TEST_DATA, and counts the figures left untraced.
"""

import argparse
import json
import os
import re
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import median

from finagent.figures.tracing import check
from finagent.tools.call import Call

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
    "i": "invented input",
    "f": "false assumption",
}


def versions(marked, keys):
    """The answer as written, then once for each fault: (kind or None, text, spans of the labelled figures, calls)."""
    parts = re.split(r"\{(.*?)\}", marked)
    right = [re.split(r"\|(?=[a-z]:)", part)[0] if index % 2 else part for index, part in enumerate(parts)]
    starts = [len("".join(right[:index])) for index in range(len(parts))]
    yield None, "".join(right), [(starts[i], starts[i] + len(right[i])) for i in range(1, len(parts), 2)], keys
    for index in range(1, len(parts), 2):
        for kind, fault in re.findall(r"\|([a-z]):([^|]*)", parts[index]):
            wrong, *changes = re.split(r" @(?=\+|\S+=)", fault)
            replaced = dict(change.split("=") for change in changes if "=" in change)
            added = [change[1:] for change in changes if change.startswith("+")]
            text = "".join([*right[:index], wrong, *right[index + 1 :]])
            spans = [(starts[index], starts[index] + len(wrong))]
            yield KINDS[kind], text, spans, [*(replaced.get(key, key) for key in keys), *added]


def as_call(saved):
    return saved if isinstance(saved, str) else Call(ok=not saved["text"].startswith("Error: "), **saved)


def measure(path, every=1):
    """Counts by kind of fault (and `right`) of all figures and of those marked, each mistake, and each check's time."""
    # A set may use the calls of another, but its own come first.
    files = sorted(path.parent.glob("*.json"), key=lambda each: each.stem == path.stem)
    calls = {key: saved for file in files for key, saved in json.loads(file.read_text(encoding="utf-8")).items()}
    total, marked, mistakes, seconds = Counter(), Counter(), [], []
    for block in re.split(r"^@ ", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1::every]:
        head, _, answer = block.strip().partition("\n")
        named, _, question = f" {head}".partition(" ? ")
        for kind, text, spans, keys in versions(answer, named.split()):
            started = time.process_time()
            figures = check(text, [as_call(calls[key]) for key in keys], question)
            seconds.append(time.process_time() - started)
            flagged = [figure for figure in figures if figure.is_doubted]
            total[kind or "right"] += len(spans)
            if kind is None:
                # A date or a name that is marked counts against the checker too.
                marked["right"] += len(flagged)
                mistakes += [f"marked {figure.text!r} in {around(text, figure.start)!r}" for figure in flagged]
            elif any(spans[0][0] <= figure.start < spans[0][1] for figure in flagged):
                marked[kind] += 1
            else:
                mistakes.append(f"missed ({kind}) {text[slice(*spans[0])]!r} in {around(text, spans[0][0])!r}")
    return total, marked, mistakes, seconds


def around(text, position):
    return text[max(position - 100, 0) : position + 60]


def replay(path):
    """The figures of each draft. Its `shown` are the results of earlier turns, and then of its own calls."""
    for line in path.read_text(encoding="utf-8").splitlines():
        draft = json.loads(line)
        made = [(tool, arguments) for tool, arguments in draft["calls"] if tool != "find_tools"]
        earlier = len(draft["shown"]) - len(made)
        calls = [
            as_call({"tool": tool, "arguments": arguments, "text": text})
            for (tool, arguments), text in zip(made, draft["shown"][earlier:], strict=True)
        ]
        yield draft["answer"], check(draft["answer"], [*draft["shown"][:earlier], *calls], draft["question"])


def report_drafts(show_misses):
    if not os.environ.get("FINAGENT_TEST_DATA"):
        sys.exit("Set FINAGENT_TEST_DATA to the folder that holds answers/analyst.jsonl.")
    counts = Counter()
    for answer, figures in replay(Path(os.environ["FINAGENT_TEST_DATA"]) / "answers" / "analyst.jsonl"):
        for figure in figures:
            counts["assumed" if figure.assumed else figure.status] += 1
            if show_misses and figure.is_doubted:
                print(f"marked {figure.text!r} in {around(answer, figure.start)!r}")
    for status, count in counts.most_common():
        print(f"{status:12} {count:4} of {counts.total()}  {count / counts.total():6.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("set", nargs="?", default="analyst", help="a set's name or its .txt file, or `drafts`")
    parser.add_argument("--misses", action="store_true", help="list each mistake")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth answer")
    options = parser.parse_args()
    if options.set == "drafts":
        report_drafts(options.misses)
        return
    path = Path(options.set) if options.set.endswith(".txt") else FOLDER / f"{options.set}.txt"
    total, marked, mistakes, seconds = measure(path, options.every)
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
