"""Scores direct answers on model-labelled questions.

    python benchmarks/direct.py benchmarks/questions/direct_held_out.jsonl [--misses]

Each line has a `question` and the `calls` that would each be right. None means that it needs a model.
"""

import argparse
import json
from datetime import date
from pathlib import Path
from unittest.mock import patch

from finagent.finance.expression import evaluate
from finagent.market import places, spans, symbols
from finagent.planning.planner import Planner
from finagent.tools.builtin import builtin_specs

# The labels of questions such as "the last 18 months" count back from this day.
LABELLED_ON = date(2026, 12, 25)
TOOLS = builtin_specs()


def meaning(kind, value):
    """What an argument stands for, so that "Apple" equals "AAPL" and "2400*0.15" equals "15/100*2400"."""
    if isinstance(value, list):
        return [meaning(kind, each) for each in value]
    if value is None:
        return None
    if kind == "expression":
        return round(evaluate(value).value, 6)
    if kind in ("instrument", "company", "security", "fund", "name", "coin"):
        found = symbols.find(value)
        return [each.yahoo for each in found] or value.upper()
    if kind in ("place", "country", "exchange"):
        place = places.find_place(value)
        return place.name if place else value
    return round(value, 6) if isinstance(value, float) else value


def normal(name, arguments):
    tool = TOOLS[name]
    kinds = {parameter: fill.kind for parameter, fill in tool.fills.items()}
    values = dict(tool.arguments.model_validate(arguments))
    if name == "get_technical_indicators" and values["period"] in (14, 20, 50, 200):
        values["period"] = None  # Shown whether asked for or not.
    return name, {parameter: meaning(kinds.get(parameter), value) for parameter, value in values.items()}


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("questions", type=Path)
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    rows = [json.loads(line) for line in options.questions.read_text(encoding="utf-8").splitlines()]
    planner = Planner(TOOLS.values())
    direct = right = 0
    for row in rows:
        with patch.object(spans, "today", lambda: LABELLED_ON):
            calls = planner.plan(row["question"])
        is_right = len(calls) == 1 and normal(*calls[0]) in [
            normal(each["tool"], each["arguments"]) for each in row["calls"]
        ]
        direct, right = direct + bool(calls), right + is_right
        if options.misses and not is_right and (calls or row["calls"]):
            print("WRONG" if calls else "aside", row["question"], "->", *calls)
    plain = sum(bool(row["calls"]) for row in rows)
    print(f"{len(rows)} questions, {len(rows) - plain} of which need a model")
    print(f"right:    {right} of {direct} direct answers ({right / direct:.1%})")
    print(f"answered: {right} of {plain} plain look-ups ({right / plain:.1%})")


if __name__ == "__main__":
    main()
