"""A call that the planner has filled."""

from collections.abc import Mapping
from datetime import date
from typing import Any, NamedTuple

from finagent.planning.profiles import Profile


class PlannedCall(NamedTuple):
    tool: str
    arguments: dict[str, Any]

    def __str__(self) -> str:
        shown = (
            f"{name}=[{', '.join(map(str, value))}]" if isinstance(value, list) else f"{name}={value}"
            for name, value in self.arguments.items()
        )
        return f"{self.tool}({', '.join(shown)})"


def planned(tool: Profile, arguments: Mapping[str, Any]) -> PlannedCall:
    """With the arguments in the tool's own order, as a model would write them."""
    names = (name for name in tool.spec.arguments.model_fields if arguments.get(name) is not None)
    return PlannedCall(tool.name, {name: as_written(arguments[name]) for name in names})


def as_written(value: Any) -> Any:
    if isinstance(value, list):
        return [as_written(each) for each in value]
    if isinstance(value, date):
        return value.isoformat()
    return int(value) if isinstance(value, float) and value.is_integer() else value
