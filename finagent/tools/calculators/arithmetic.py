"""An arithmetic expression or several named lines, worked out exactly."""

import re
from typing import Annotated

from pydantic import Field

from finagent.finance.working import Line, work_out
from finagent.language.parameters import Fill
from finagent.tools.calculators.arithmetic_sheet import working_sheet
from finagent.tools.cards import Card
from finagent.tools.spec import Result, tool_spec


@tool_spec(
    group="calculators",
    keywords="calculate, compute, evaluate, work out, times, plus, minus, divided by, percent of, square root",
    words="equals, equal, result, answer, how much is",
    bare=True,
    always_offered="to every model",
    sheets=working_sheet,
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
    expression: Annotated[
        str, Field(description="Numbers with + - * / ^ % ( ) sqrt ln round sum mean median"), Fill("expression")
    ],
) -> Result:
    """Work out arithmetic exactly. Takes one expression, or lines of `name = expression` that use earlier names."""
    lines = work_out(expression)
    notes = ["log is the natural logarithm; log10 is base 10."] if re.search(r"\blog\b", expression.lower()) else []
    last = lines[-1].done
    data = {"expression": expression, "read_as": last.read_as, "result": last.value}
    if len(lines) == 1 and not lines[0].name:
        return Result(data, [Card(title="Calculation", headline=_worked(lines[0]), notes=notes)])
    facts = {line.name or f"line {number}": _worked(line) for number, line in enumerate(lines, 1)}
    rows = [{"name": line.name, "read_as": line.done.read_as, "result": line.done.value} for line in lines]
    return Result(data | {"lines": rows}, [Card(title="Calculation", facts=facts, notes=notes)])


def _worked(line: Line) -> str:
    done = line.done
    is_plain_number = line.name and done.read_as == done.text.replace(",", "")
    return done.text if is_plain_number else f"{done.read_as} = {done.text}"
