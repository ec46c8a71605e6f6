"""nDCG@5 of every strategy on the public sets.

    python benchmarks/selection_public.py DATA/selection [--tuning]

Each set is a folder with tools.jsonl and queries.jsonl. The first, third, fifth... queries were used for tuning,
and are scored with --tuning; the others are the ones reported.
"""

import argparse
from pathlib import Path

from finagent.evals.selection import evaluate_selection, load_set
from finagent.selection import STRATEGIES

SETS = ("toole_single", "toole_multi", "bfcl_pooled", "toolbench_finance")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tuning", action="store_true")
    arguments = parser.parse_args()
    print(f"| Set | Tools | Queries | textbook | {' | '.join(STRATEGIES)} |")
    for name in SETS:
        whole = load_set(arguments.folder / name)
        half = whole._replace(cases=whole.cases[0 if arguments.tuning else 1 :: 2])
        runs = {name: half._replace(examples=None)} | ({f"{name}, with examples": half} if half.examples else {})
        for label, labelled in runs.items():
            scores = " | ".join(f"{row.ndcg:.1f}" for row in evaluate_selection(labelled))
            print(f"| {label} | {len(labelled.tools)} | {len(labelled.cases):,} | {scores} |", flush=True)


if __name__ == "__main__":
    main()
