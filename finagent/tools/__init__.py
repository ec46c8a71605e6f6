"""The built-in tools, in a folder for each group. `builtin.py` finds them.

`ALL_TOOLS` is made on first use, as it needs LangChain.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

    ALL_TOOLS: list[BaseTool]
    TOOL_EXAMPLES: dict[str, list[str]]

__all__ = ["ALL_TOOLS", "TOOL_EXAMPLES"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from finagent.tools.builtin import builtin_specs

    specs = builtin_specs().values()
    if name == "ALL_TOOLS":
        return globals().setdefault(name, [spec.tool for spec in specs])
    return globals().setdefault(name, {spec.name: list(spec.examples) for spec in specs})
