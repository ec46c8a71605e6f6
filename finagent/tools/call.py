"""One call of a tool, with its result."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, Field
from pydantic_core import from_json, to_jsonable_python

from finagent.language.text import one_line


class Call(BaseModel):
    """One tool call and its result. The fields after `cached` stay out of the dump."""

    tool: str
    arguments: dict[str, Any]
    ok: bool
    data: Any = None
    error: str | None = None
    source: str | None = None
    as_of: str | None = None
    cached: bool = False
    text: str = Field(default="", exclude=True, repr=False)
    cards: list[dict[str, Any]] = Field(default_factory=list, exclude=True, repr=False)
    working: Any = Field(default=None, exclude=True, repr=False)
    """What its sheets in a workbook need beyond `data`."""
    requests: int = Field(default=0, exclude=True, repr=False)
    personal: bool | None = Field(default=None, exclude=True, repr=False)
    """Whether it read the user's own data. None if the result does not say."""
    inner: "list[Call] | None" = Field(default=None, exclude=True, repr=False)
    """For an agent used as a tool, the calls that it made."""
    usage: dict[str, Any] = Field(default_factory=dict, exclude=True, repr=False)

    @property
    def spelt(self) -> str:
        return spelt(self.tool, self.arguments)

    @property
    def origin(self) -> str:
        """Its source and time, as its card gives them."""
        fetched = ", ".join(filter(None, [self.source, self.as_of]))
        return next((card["source"] for card in self.cards if card["source"]), fetched)

    @property
    def citation(self) -> str:
        return ": ".join(filter(None, [self.spelt, self.origin]))

    @classmethod
    def of(cls, tool: str, arguments: Mapping[str, Any], text: str, artifact: Any, *, failed: bool = False) -> "Call":
        """Read a tool's two outputs. Other people's tools have an artifact of any shape, or none."""
        if isinstance(artifact, Mapping) and {"ok", "data", "error", "source", "cards"} <= artifact.keys():
            return cls.model_validate({**artifact, "tool": tool, "arguments": arguments, "text": text})
        if failed:
            return cls(tool=tool, arguments=dict(arguments), ok=False, error=text.removeprefix("Error: "), text=text)
        return cls(tool=tool, arguments=dict(arguments), ok=True, data=_plain(text, artifact), text=text)


def spelt(tool: str, arguments: Mapping[str, object]) -> str:
    shown = ", ".join(
        f"[{', '.join(map(str, value))}]" if isinstance(value, list) else str(value) for value in arguments.values()
    )
    if len(shown) > 80:
        shown = (shown[:80].rpartition(" ")[0] or shown[:79]) + " …"
    return one_line(f"{tool}({shown})")


def _plain(text: str, artifact: Any) -> Any:
    """JSON data for a foreign tool: its artifact, or else its text, parsed where that is JSON."""
    try:
        if artifact is None:
            return from_json(text, allow_inf_nan=False)
        return to_jsonable_python(artifact, fallback=str, inf_nan_mode="null")
    except ValueError:
        return text
