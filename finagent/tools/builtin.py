"""Finds the built-in tools: every spec in every module of a group's folder. It imports no LangChain."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path

from finagent.tools.spec import ToolSpec

# This folder brings in tools from outside finagent, and defines none.
_NOT_A_GROUP = "sources"


@cache
def builtin_specs() -> Mapping[str, ToolSpec]:
    """The specs by name, those with the highest priority first."""
    paths = sorted(Path(__file__).parent.glob("*/[!_.]*.py"))
    names = [f"{__package__}.{path.parent.name}.{path.stem}" for path in paths if path.parent.name != _NOT_A_GROUP]
    found: dict[str, ToolSpec] = {}
    for module in map(import_module, names):
        for item in vars(module).values():
            if isinstance(item, ToolSpec) and found.setdefault(item.name, item) is not item:
                raise TypeError(f"Two built-in tools are named {item.name}.")
    return {spec.name: spec for spec in sorted(found.values(), key=lambda spec: -spec.priority)}
