"""Reads labelled questions, tools and examples from JSON Lines files."""

from collections.abc import Sequence
from difflib import get_close_matches
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from langchain_core.tools import BaseTool, StructuredTool
from pydantic import BaseModel, Field

from finagent.errors import InputError
from finagent.evals.jsonl import Text, read_lines
from finagent.language.text import one_line

BUILT_IN = Path(__file__).parent / "questions" / "selection.jsonl"


class Case(BaseModel):
    """A question and all the tools that it needs. A list in the place of a name means any one of those."""

    query: Text
    tools: list[Text | Annotated[list[Text], Field(min_length=1)]] = Field(min_length=1)
    kind: Text | None = None
    history: list[str] | None = None

    @property
    def needs(self) -> list[tuple[str, ...]]:
        """For each need, the tools that would serve it."""
        return list(dict.fromkeys((need,) if isinstance(need, str) else tuple(need) for need in self.tools))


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
    numbered = list(read_lines(questions, Case))
    if tools:
        catalogue = read_tools(tools)
    elif catalogue is None:
        from finagent.tools import ALL_TOOLS

        catalogue = ALL_TOOLS
    names = {tool.name for tool in catalogue}
    for where, case in numbered:
        for name in chain.from_iterable(case.needs):
            _require(name, names, where)
    merged = None
    if examples:
        merged = {tool.name: list((tool.metadata or {}).get("examples") or ()) for tool in catalogue}
        for where, line in read_lines(examples, _Examples):
            _require(line.name, names, where)
            merged[line.name] += line.examples
    return LabelledSet([case for _, case in numbered], list(catalogue), merged)


def read_tools(path: Path) -> list[BaseTool]:
    """Tools that can be ranked, but not called."""
    tools: dict[str, BaseTool] = {}
    for where, line in read_lines(path, _Tool):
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
