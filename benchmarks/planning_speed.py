"""How the time to read and plan a question grows with its length.

    python benchmarks/planning_speed.py

It times all that is done with no model: the plan, what was not understood, and the near questions.
"""

import time
from itertools import count, cycle
from statistics import median

from finagent.language.reader import read
from finagent.planning.doubts import doubt_about
from finagent.planning.planner import Planner
from finagent.planning.suggesting import near_questions
from finagent.tools.builtin import builtin_specs

NAMES = ["Apple", "Nike", "Tesla", "Shell", "Intel", "Toyota", "Bank of America"]
SHAPES = {
    "questions": "What is {name} revenue? ",
    "names": "{name}, ",
    "sums": "${number} at 5% for 10 years and ",
    "prose": "I was talking to my neighbour about {name} the other day, ",
}
RUNS = 7
planner, numbers = Planner(builtin_specs().values()), count(100)


def seconds(shape, length):
    """Each run has a text of its own, as readings are cached."""
    names, text = cycle(NAMES), ""
    while len(text) < length:
        text += shape.format(name=next(names), number=next(numbers))
    text = f"{text[: length - 6]} {next(numbers)}"
    started = time.process_time()
    if not planner.plan(text):
        question = read(text)
        near_questions(planner, question, doubt_about(planner, question), list(planner.tools)[:4], lambda _: True)
    return time.process_time() - started


def main():
    seconds(SHAPES["questions"], 100)
    for name, shape in SHAPES.items():
        short, long = (median(seconds(shape, length) for _ in range(RUNS)) for length in (400, 4000))
        print(f"{name:10} 400 chars: {short * 1000:5.0f} ms   4,000: {long * 1000:5.0f} ms   {long / short:.1f} times")


if __name__ == "__main__":
    main()
