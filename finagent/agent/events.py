"""What happens during a turn."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from finagent.agent.answer import Call


@dataclass(frozen=True)
class Draft:
    """All that the model has written so far, unchecked. It replaces the previous draft, and may be empty."""

    text: str


@dataclass(frozen=True)
class ToolStarted:
    id: str
    tool: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class ToolFinished:
    id: str
    call: Call


Event = Draft | ToolStarted | ToolFinished
Listener = Callable[[Event], object]
