"""The questions of the answer eval. Their expected values are worked out on the day, so they never go stale."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from finagent.agent.answer import Call
from finagent.agent.turns import call_of
from finagent.errors import InputError
from finagent.evals.jsonl import Text, read_lines
from finagent.finance.expression import evaluate
from finagent.market.service import Market
from finagent.settings import Settings
from finagent.tools import ALL_TOOLS
from finagent.tools.context import using

BUILT_IN = Path(__file__).parent / "questions" / "answers.jsonl"
TOOLS = {tool.name: tool for tool in ALL_TOOLS}

Kind = Literal["lookup", "calculation", "steps", "follow_up", "judgement", "concept", "decline"]
Value = float | str
_REFERENCE = re.compile(r"\{(\d+)\.([^{}]+)\}")


class Needed(BaseModel):
    """A call that answers the question, and other tools that would serve as well."""

    model_config = ConfigDict(extra="forbid")

    tool: Text
    arguments: dict[str, Any] = {}
    also: list[Text] = []


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid")

    question: Text
    kind: Kind
    needs_model: bool
    history: list[Text] = Field(default=[], max_length=10)
    calls: list[Needed] = []
    values: list[Text] = []
    words: list[Text] = []


@dataclass(frozen=True)
class Case:
    """A question with today's results of its calls, and the values that its answer must state."""

    question: Question
    results: list[Call]
    values: list[Value]
    taken: list[list[Value]]
    """For each call, the values that the answer or a later call takes from it."""


def load_questions(path: Path | None = None) -> list[Case]:
    """Read a file of questions, by default the built-in one, and make each one's calls on the sample market."""
    cases = []
    with using(Market(Settings(market={"providers": ["sample"]}))):
        for where, question in read_lines(path or BUILT_IN, Question):
            try:
                cases.append(_worked_out(question))
            except InputError as error:
                raise InputError(f"{where}: {error}") from None
    return cases


def _worked_out(question: Question) -> Case:
    if question.kind not in ("judgement", "concept", "decline") and not (question.calls and question.values):
        raise InputError(f'a question of the kind {question.kind} needs "calls" and "values".')
    if question.kind == "concept" and not question.words:
        raise InputError('a question of the kind concept needs "words".')
    case = Case(question, [], [], [])
    for needed in question.calls:
        if unknown := [name for name in (needed.tool, *needed.also) if name not in TOOLS]:
            raise InputError(f"there is no tool named {unknown[0][:60]!r}. `finagent tools list` shows the names.")
        arguments = {name: _filled(value, case) for name, value in needed.arguments.items()}
        message = TOOLS[needed.tool].invoke({"type": "tool_call", "id": "0", "name": needed.tool, "args": arguments})
        call = call_of({"name": needed.tool, "args": arguments, "id": None}, message)
        if not call.ok:
            raise InputError(f"its call to {needed.tool} fails. {(call.error or '').removeprefix('Error: ')}")
        case.results.append(call)
        case.taken.append([])
    for value in question.values:
        case.values.append(_filled(value, case) if _REFERENCE.search(value) else evaluate(value).value)
    return case


def _filled(value: Any, case: Case) -> Any:
    """A lone reference is the value it points to. With more around it, it is arithmetic."""
    if isinstance(value, list):
        return [_filled(item, case) for item in value]
    if not isinstance(value, str) or not _REFERENCE.search(value):
        return value
    if alone := _REFERENCE.fullmatch(value):
        return _look_up(alone, case)
    return evaluate(_REFERENCE.sub(lambda found: f"({_look_up(found, case)})", value)).value


def _look_up(reference: re.Match[str], case: Case) -> Value:
    index = int(reference[1])
    if index >= len(case.results):
        raise InputError(f"{reference[0][:80]} points to a call that has not been made. Calls count from 0.")
    data = case.results[index].data
    for key in reference[2].split("."):
        if isinstance(data, Mapping) and key in data:
            data = data[key]
        elif isinstance(data, list) and re.fullmatch(r"-?\d{1,6}", key) and -len(data) <= int(key) < len(data):
            data = data[int(key)]
        else:
            raise InputError(f"{reference[0][:80]} is not in the result. {_choices(data)}")
    if isinstance(data, bool) or not isinstance(data, int | float | str):
        raise InputError(f"{reference[0][:80]} is not a number or a text. {_choices(data)}")
    case.taken[index].append(data)
    return data


def _choices(data: Any) -> str:
    if isinstance(data, Mapping):
        return f"There, choose from {', '.join(data)}."
    is_list = isinstance(data, Sequence) and not isinstance(data, str)
    return f"There, choose a position below {len(data)}." if is_list else "Point to another value."
