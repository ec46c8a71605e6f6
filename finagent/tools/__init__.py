"""The built-in tools. Each is defined with its group and example questions in one module of this package."""

from importlib import import_module
from pkgutil import iter_modules

from langchain_core.tools import BaseTool

__all__ = ["ALL_TOOLS", "TOOL_EXAMPLES"]

# Among tools that would serve a question equally, the first in the catalogue is used, so the plainest come first.
_GROUPS = ("prices", "currencies", "company", "markets")


def _collect() -> list[BaseTool]:
    names = sorted((module.name for module in iter_modules(__path__)), key=lambda name: name != "quotes")
    modules = [import_module(f"{__name__}.{name}") for name in names]
    found = {item.name: item for module in modules for item in vars(module).values() if isinstance(item, BaseTool)}
    order = {group: index for index, group in enumerate(_GROUPS)}
    return sorted(found.values(), key=lambda tool: order.get((tool.metadata or {})["group"], len(order)))


ALL_TOOLS: list[BaseTool] = _collect()
TOOL_EXAMPLES: dict[str, list[str]] = {tool.name: (tool.metadata or {})["examples"] for tool in ALL_TOOLS}
