"""Reads labelled questions, tools and examples from JSON Lines files."""

import codecs
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar

from langchain_core.tools import BaseTool, StructuredTool
from pydantic import BaseModel, Field, StringConstraints, ValidationError

from finagent.errors import InputError
from finagent.language.text import one_line

BUILT_IN = Path(__file__).parent / "questions" / "selection.jsonl"
MAX_BYTES = 100_000_000

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Line = TypeVar("Line", bound=BaseModel)


class Case(BaseModel):
    """A question and all the tools that it needs."""

    query: Text
    tools: list[Text] = Field(min_length=1)
    kind: Text | None = None
    history: list[str] | None = None


class _Tool(BaseModel):
    name: Text
    description: str | None
    parameters: dict[str, Any] | None = None
    group: str | None = None
    examples: list[str] | None = None
    keywords: list[str] | None = None
    mentions: list[str] | None = None


class _Examples(BaseModel):
    name: Text
    examples: list[str]


class LabelledSet(NamedTuple):
    cases: list[Case]
    tools: list[BaseTool]
    examples: dict[str, list[str]] | None = None
    """None leaves each tool its own."""


def load_set(
    questions: Path | None = None,
    tools: Path | None = None,
    examples: Path | None = None,
    *,
    catalogue: Sequence[BaseTool] | None = None,
) -> LabelledSet:
    """`questions` is a file, or a folder with `queries.jsonl` and perhaps `tools.jsonl` and `examples.jsonl`.

    Without questions, the built-in ones are used. Without a file of tools, `catalogue` is, or else the built-in tools.
    """
    questions = questions or BUILT_IN
    if questions.is_dir():
        tools = tools or _if_present(questions / "tools.jsonl")
        examples = examples or _if_present(questions / "examples.jsonl")
        questions = questions / "queries.jsonl"
    numbered = list(_lines(questions, Case))
    if tools:
        catalogue = read_tools(tools)
    elif catalogue is None:
        from finagent.tools import ALL_TOOLS

        catalogue = ALL_TOOLS
    names = {tool.name for tool in catalogue}
    for where, case in numbered:
        for name in case.tools:
            _require(name, names, where)
    merged = None
    if examples:
        merged = {tool.name: list((tool.metadata or {}).get("examples") or ()) for tool in catalogue}
        for where, line in _lines(examples, _Examples):
            _require(line.name, names, where)
            merged[line.name] += line.examples
    return LabelledSet([case for _, case in numbered], list(catalogue), merged)


def read_tools(path: Path) -> list[BaseTool]:
    """Tools that can be ranked, but not called."""
    tools: dict[str, BaseTool] = {}
    for where, line in _lines(path, _Tool):
        if line.name in tools:
            raise InputError(f"{where}: a second tool is named {_quoted(line.name)}. Rename or remove one.")
        tools[line.name] = StructuredTool(
            name=line.name,
            description=line.description or "",
            args_schema=line.parameters or {"type": "object", "properties": {}},
            metadata=line.model_dump(include={"group", "examples", "keywords", "mentions"}, exclude_none=True),
        )
    return list(tools.values())


def _if_present(path: Path) -> Path | None:
    return path if path.exists() else None


def _quoted(name: str) -> str:
    return f'"{one_line(name)[:80]}"'


def _require(name: str, names: set[str], where: str) -> None:
    if name not in names:
        nearest = get_close_matches(name, names, n=1)
        advice = f"Did you mean {_quoted(nearest[0])}?" if nearest else "Correct it, or list it in a file of tools."
        raise InputError(f"{where}: there is no tool named {_quoted(name)}. {advice}")


def _values(path: Path) -> Iterator[tuple[str, Any]]:
    """Each line that is not blank, or each item of a file that is one JSON list, with its place for messages."""
    text = _text(path).replace("\r\n", "\n").replace("\r", "\n")
    if text.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            yield from [(f"{path}, item {number}", value) for number, value in enumerate(json.loads(text), 1)]
            return
    # Not splitlines: a JSON string may hold U+2028.
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        where = f"{path}, line {number}"
        try:
            yield where, json.loads(line.lstrip("\ufeff"))
        except (ValueError, RecursionError) as error:
            cause = error.msg.removesuffix(" at").lower() if isinstance(error, json.JSONDecodeError) else "too large"
            raise InputError(f"{where} is not valid JSON ({cause}). Write one whole object on each line.") from None


def _lines(path: Path, shape: type[Line]) -> Iterator[tuple[str, Line]]:
    values = list(_values(path))
    if not values:
        raise InputError(f"{path} is empty. Write one JSON object on each line.")
    for where, value in values:
        if not isinstance(value, dict):
            raise InputError(f"{where} is not a JSON object. Write one {{...}} on each line.")
        try:
            yield where, shape.model_validate(value)
        except ValidationError as error:
            problem = error.errors()[0]
            fault = "is missing" if problem["type"] == "missing" else f"is not valid ({problem['msg'].lower()})"
            required = " and ".join(f'"{name}"' for name, field in shape.model_fields.items() if field.is_required())
            raise InputError(f'{where}: "{problem["loc"][0]}" {fault}. Each line needs {required}.') from None


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES // 1_000_000} MB. Use a sample of it.")
    try:
        return data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError as error:
        number = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {number} is not UTF-8. Save the file as UTF-8.") from None
