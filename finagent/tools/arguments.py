"""How a tool's arguments are checked, and what is said about wrong ones."""

from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from finagent.language.text import one_line


class Arguments(BaseModel):
    # A misspelt name must not pass as if the argument had been left out.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _blank_is_absent(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        return {name: value for name, value in values.items() if value not in (None, "", "null", "None")}


def explain_invalid(tool: str, parameters: Iterable[str], error: Exception) -> str:
    problems: dict[str, str] = {}
    for problem in error.errors() if isinstance(error, ValidationError) else ():
        name = str(problem["loc"][0]) if problem["loc"] else "the arguments"
        reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "should")
        known = {"missing": "is missing", "extra_forbidden": "is not an argument"}
        problems.setdefault(name, f"{name[:40]} {known.get(problem['type'], f'is not valid ({reason})')}")
    return one_line(f"{'; '.join(problems.values()) or 'Wrong arguments'}. {tool} takes {', '.join(parameters)}.")
