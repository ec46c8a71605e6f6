"""What the selectors know of each tool: its texts, and the optional metadata."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, get_args

from langchain_core.tools import BaseTool

from finagent.errors import InputError
from finagent.language.text import printable
from finagent.language.words import words

Examples = Mapping[str, Sequence[str]]

# Embedders read only the start of a text, and some servers refuse a long one.
MAX_TEXT = 2000
MAX_DEPTH = 3


class Entry(NamedTuple):
    name: str
    title: str
    """The name as words."""
    description: str
    parameters: str
    examples: tuple[str, ...]
    group: str | None
    keywords: tuple[str, ...]
    mentions: tuple[str, ...]


def distinct(tools: Iterable[BaseTool]) -> list[BaseTool]:
    """The tools in order, each once. Two tools with one name are refused, since a model calls by name."""
    by_name: dict[str, BaseTool] = {}
    for tool in tools:
        if not isinstance(tool, BaseTool):
            raise InputError(f"A {type(tool).__name__} is not a LangChain tool. Wrap it with @tool.")
        if by_name.setdefault(tool.name, tool) is not tool:
            raise InputError(f"Two tools are named {tool.name}. Rename one of them.")
    return list(by_name.values())


def describe(tool: BaseTool, examples: Examples | None) -> Entry:
    # Other programs use these metadata keys too, so a value of another shape is passed over.
    metadata = tool.metadata or {}
    group = metadata.get("group")
    return Entry(
        name=tool.name,
        title=" ".join(words(tool.name)).lower(),
        description=_clean(tool.description),
        parameters=_clean("; ".join(_parameters(tool.args_schema))),
        examples=_texts(metadata.get("examples") if examples is None else examples.get(tool.name)),
        group=group if isinstance(group, str) and group else None,
        keywords=_texts(metadata.get("keywords")),
        mentions=_texts(metadata.get("mentions")),
    )


def _clean(text: str) -> str:
    text = text[:MAX_TEXT].strip()
    return text if text.isprintable() else " ".join(printable(text).split())


def _texts(value: Any) -> tuple[str, ...]:
    items = value if isinstance(value, list | tuple) else sorted(value, key=str) if isinstance(value, set) else [value]
    return tuple(dict.fromkeys(text for item in items if isinstance(item, str) and (text := _clean(item))))


def _parameters(schema: Any, depth: int = 1) -> Iterator[str]:
    """Each parameter's name, description and choices. `tool.args` would build a whole JSON schema to give them."""
    if not isinstance(schema, dict):
        for name, field in getattr(schema, "model_fields", {}).items():
            yield _parameter(name, field.description, get_args(field.annotation))
        return
    properties = schema.get("properties")
    for name, spec in properties.items() if isinstance(properties, dict) else ():
        details = spec if isinstance(spec, dict) else {}
        yield _parameter(name, details.get("description"), details.get("enum"))
        if "properties" in details and depth < MAX_DEPTH:
            yield from _parameters(details, depth + 1)


def _parameter(name: str, description: Any, choices: Any) -> str:
    texts = [description, *choices] if isinstance(choices, list | tuple) else [description]
    return " ".join([" ".join(words(str(name))).lower(), *(text for text in texts if isinstance(text, str))])
