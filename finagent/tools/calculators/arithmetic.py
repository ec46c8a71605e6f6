"""An arithmetic expression, worked out exactly."""

import re
from typing import Annotated

from pydantic import Field

from finagent.finance.expression import evaluate
from finagent.language.parameters import Fill
from finagent.tools.cards import Card
from finagent.tools.spec import Result, tool_spec


@tool_spec(
    group="calculators",
    keywords="calculate, compute, evaluate, work out, times, plus, minus, divided by, percent of, square root",
    words="equals, equal, result, answer, how much is",
    bare=True,
    examples=[
        "What is 15% of 80?",
        "1250 * 1.07^10",
        "calculate (182.5 - 140) / 140",
        "What's 3,400 divided by 12?",
        "square root of 252",
        "37 shares times 84.20 each",
        "Add 18% tax to 2,499",
        "Take a fifth off 640",
        "What percentage is 45 out of 360?",
        "sum up 1200, 875 and 430.50",
        "ln(2) / ln(1.06)",
        "Split a bill of 237 between four people",
        "Can you do some quick maths for me: 72 over 9",
        "How many basis points is 0.35 percent?",
    ],
)
def calculate(
    expression: Annotated[str, Field(description="Numbers with + - * / ^ % ( ) sqrt ln round"), Fill("expression")],
) -> Result:
    """Work out an arithmetic expression exactly."""
    done = evaluate(expression)
    notes = ["log is the natural logarithm; log10 is base 10."] if re.search(r"\blog\b", expression.lower()) else []
    card = Card(title="Calculation", headline=f"{done.read_as} = {done.text}", notes=notes)
    return Result({"expression": expression, "read_as": done.read_as, "result": done.value}, [card])
