"""A playbook's file."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from finagent.agent import prompts
from finagent.errors import InputError
from finagent.research.findings import FINDINGS
from finagent.settings import Settings
from finagent.settings.sources import read_toml

FORMAT = 1
BUILT_IN = prompts.FOLDER / "playbooks"
REFERENCE = re.compile(r"\{(\w+)((?:\.[\w:-]+)*)\}")

Name = Annotated[str, Field(pattern=r"^\w{1,40}$")]


def _is_unset(value: Any) -> bool:
    """A run is stored under a hash of its playbook's dump, which a field that is not used must not change."""
    return not value


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Deliverable(_Part):
    name: Name
    type: Literal["data", "text", "number", "choice"]
    description: str = ""
    tool: str | None = None
    arguments: dict[str, Any] = {}
    choices: tuple[str, ...] = ()
    max_words: int = Field(120, ge=1)
    title: str = Field("", exclude_if=_is_unset)
    """Takes the place of its first card's title."""
    finding: str | None = Field(None, exclude_if=_is_unset)
    """What code says of its data, at the start of the report."""
    optional: bool = Field(False, exclude_if=_is_unset)
    """Whether it is left out with no remark when its call fails, or when there is no model to write it."""
    hidden: bool = Field(False, exclude_if=_is_unset)
    """Whether its data only serves other deliverables, and has no card in the report."""

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if (self.type == "data") != bool(self.tool):
            raise ValueError("a deliverable has a tool if, and only if, its type is data")
        if (self.type == "choice") != bool(self.choices):
            raise ValueError("a deliverable has choices if, and only if, its type is choice")
        if self.type != "data" and not self.description:
            raise ValueError("a deliverable that the model writes needs a description")
        if self.finding and self.finding not in FINDINGS:
            raise ValueError(f"there is no finding {self.finding}, only {', '.join(FINDINGS)}")
        if self.finding and (tool := FINDINGS[self.finding][0]) != self.tool:
            raise ValueError(f"the finding {self.finding} reads the data of {tool}")
        return self


class Task(_Part):
    name: Name
    title: str
    deliverables: tuple[Deliverable, ...] = Field(min_length=1)
    uses: tuple[str, ...] = ()
    """Earlier data that the model is shown, besides the task's own."""
    tools: tuple[str, ...] = ()
    """What else the model may call."""
    opens: bool = Field(False, exclude_if=_is_unset)
    """Whether its section follows the findings, whenever it is done."""


class State(_Part):
    name: Name
    tasks: tuple[Task, ...] = Field(min_length=1)


class Playbook(_Part):
    format: int = FORMAT
    title: str
    about: Literal["portfolio"] | None = Field(None, exclude_if=_is_unset)
    """Its subject, if that is no listing."""
    states: tuple[State, ...] = Field(min_length=1)

    @property
    def tasks(self) -> list[Task]:
        return [task for state in self.states for task in state.tasks]

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        names = [task.name for task in self.tasks], [each.name for task in self.tasks for each in task.deliverables]
        if twice := [name for group in names for name in group if group.count(name) > 1]:
            raise ValueError(f"the name {twice[0]} is used twice")
        known = {"subject"}
        for task in self.tasks:
            for each in task.deliverables:
                if unknown := set(_references(each.arguments)) - known:
                    raise ValueError(f"{each.name} refers to {min(unknown)}, which is no earlier data deliverable")
                known |= {each.name} if each.type == "data" else set()
            if unknown := set(task.uses) - (known - {"subject"}):
                raise ValueError(f"{task.name} uses {min(unknown)}, which is no earlier data deliverable")
        return self


def find(name: str, settings: Settings) -> Path:
    """`name` is a file's path, or the name of one in the state folder's `playbooks` or among the built-in ones."""
    folders = (BUILT_IN, settings.home / "playbooks")
    known = {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}
    path = known.get(name, Path(name))
    if not path.is_file():
        raise InputError(f"There is no playbook {name}. Use {', '.join(known)}, or the path of a TOML file.")
    return path


def load(path: Path) -> Playbook:
    try:
        values = read_toml(path)
        if isinstance(values.get("format"), int) and values["format"] > FORMAT:
            raise InputError(f"{path} is a playbook for a newer finagent. Upgrade finagent to use it.")
        return Playbook.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        where = " ".join(str(part + 1) if isinstance(part, int) else part for part in problem["loc"])
        reason = problem["msg"].removeprefix("Value error, ")
        raise InputError(
            f"{path} is not a playbook: {where}{': ' * bool(where)}{reason}. See docs/research.md."
        ) from None


def _references(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from (match[1] for match in REFERENCE.finditer(value))
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _references(each)
