"""What to tell a person of the columns in doubt. Leaving one out is offered only with the condition that it needs."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from finagent.portfolio.reading.deriving import JOIN
from finagent.portfolio.reading.questions import Question, Unsettled
from finagent.portfolio.reading.tables import Table


class Doubt(NamedTuple):
    position: int
    reason: str
    fields: Sequence[str] = ()
    """Those that the column may hold."""
    harmless_if: str = ""
    """What must be true for the holdings to be right without it. Empty where the file shows that they are not."""


def refusal(table: Table, doubts: Sequence[Doubt]) -> Unsettled:
    by_reason: defaultdict[str, list[Doubt]] = defaultdict(list)
    for doubt in {each.position: each for each in doubts}.values():
        by_reason[doubt.reason].append(doubt)
    questions, said = [], []
    for alike in by_reason.values():
        # Where one column shows that the rows differ, leaving out its like is no way through either.
        harmful = [doubt for doubt in alike if not doubt.harmless_if]
        for doubt in harmful or alike:
            question, text = _advice(table, doubt)
            questions += [question] if question.choices else []
            said.append(text)
    message = f"Nothing was imported, as the holdings would be a guess. {' '.join(said)}"
    return Unsettled(message, questions, table.preview)


def _advice(table: Table, doubt: Doubt) -> tuple[Question, str]:
    name = table.header[doubt.position]
    text = f"The column {name} ({table.sample(doubt.position)}) {doubt.reason}."
    ignore = ["ignore"] if doubt.harmless_if else []
    asked = f"{text} What is it?" + (f" Ignore it only if {doubt.harmless_if}." if ignore else "")
    question = Question("meaning", name, asked, [*doubt.fields, *ignore])
    options = [question.option(field) for field in doubt.fields]
    if "action" in doubt.fields and "action" in table.columns:
        both = f"{table.label('action')}{JOIN}{name}"
        question = Question("mapping", name, asked, [f"action={both}", *(f"{x}={name}" for x in ignore)])
        options = [question.option(question.choices[0])]
    text += f" If so, give {' or '.join(options)}." if options else ""
    if ignore:
        text += f" Leaving it out makes the holdings wrong unless {doubt.harmless_if}."
        text += f' Only then, give --map "ignore={name}".'
    return question, text
