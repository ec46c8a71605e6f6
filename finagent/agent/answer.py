"""What a question comes back as. This module is light: it imports no LangChain."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, Field
from pydantic_core import from_json, to_jsonable_python

if TYPE_CHECKING:
    import pandas

FIND_TOOLS = "find_tools"

Status = Literal["answered", "needs_model", "failed"]


class Offer(BaseModel):
    """A tool that the selector offered."""

    tool: str
    score: float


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
    requests: int = Field(default=0, exclude=True, repr=False)
    personal: bool | None = Field(default=None, exclude=True, repr=False)
    """Whether it read the user's own data. None if the result does not say."""
    inner: "list[Call] | None" = Field(default=None, exclude=True, repr=False)
    """For an agent used as a tool, the calls that it made."""
    usage: dict[str, Any] = Field(default_factory=dict, exclude=True, repr=False)

    @property
    def evidence(self) -> str:
        """What a figure may be traced to. An agent's own words prove nothing, nor do the numbers put into a sum."""
        if self.inner is not None:
            return "\n\n".join(call.evidence for call in self.inner)
        is_sum = self.tool == "calculate" and isinstance(self.data, dict) and "read_as" in self.data
        return self.text.replace(f"{self.data['read_as']} = ", "", 1) if is_sum else self.text

    @classmethod
    def of(cls, tool: str, arguments: Mapping[str, Any], text: str, artifact: Any, *, failed: bool = False) -> "Call":
        """Read a tool's two outputs. Other people's tools have an artifact of any shape, or none."""
        if isinstance(artifact, Mapping) and {"ok", "data", "error", "source", "cards"} <= artifact.keys():
            return cls.model_validate({**artifact, "tool": tool, "arguments": arguments, "text": text})
        if failed:
            return cls(tool=tool, arguments=dict(arguments), ok=False, error=text.removeprefix("Error: "), text=text)
        return cls(tool=tool, arguments=dict(arguments), ok=True, data=_plain(text, artifact), text=text)


class Figure(BaseModel):
    """A number in a model's answer: `Answer.answer[start:end]`. `call` indexes `Answer.calls`."""

    text: str
    status: Literal["sourced", "derived", "unverified"]
    call: int | None = None
    start: int = Field(default=0, exclude=True)
    end: int = Field(default=0, exclude=True)


class Usage(BaseModel):
    """What the answer took. `cost` is dumped only where token prices are configured."""

    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    data_requests: int = 0
    seconds: float = 0
    cost: float | None = Field(default=None, exclude_if=lambda cost: cost is None)


class Answer(BaseModel):
    """`model_dump(mode="json")` is the object that `finagent ask --json` prints.

    `answer` is `text` followed by the `notices`, so show either it or those two. It is empty when nothing could be
    answered, and holds the data in hand when the model failed after the data came.
    """

    status: Status
    answer: str = ""
    error: str | None = None
    model: str | None = None
    offered: list[Offer] = Field(default_factory=list)
    calls: list[Call] = Field(default_factory=list)
    figures: list[Figure] = Field(default_factory=list)
    usage: Usage = Field(default_factory=Usage)
    notices: list[str] = Field(default_factory=list)
    """Sentences that must be seen: sample data, stale data, a limit that was reached."""
    suggestions: list[str] = Field(default_factory=list)
    """When a model is needed, near questions that need none. The `error` lists them too."""
    reading: str | None = Field(default=None, exclude=True)
    """How a direct question was read, such as `get_stock_quote(ticker=TSLA)`."""
    verbatim: bool = Field(default=False, exclude=True)
    """Whether `text` is only the tools' own text, which their cards can stand in for."""

    @property
    def text(self) -> str:
        """The answer without its notices."""
        return self.answer.removesuffix("\n".join(self.notices)).rstrip()

    @property
    def cards(self) -> list[dict[str, Any]]:
        return [card for call in self.calls for card in call.cards]

    def dataframes(self) -> "list[pandas.DataFrame]":
        """The rows of each call that succeeded, such as the days of a history."""
        import pandas

        from finagent.render.tables import rows_of

        return [pandas.DataFrame(rows_of(call.data)) for call in self.calls if call.ok]

    def _repr_html_(self) -> str:
        from finagent.agent.showing import view_of
        from finagent.render import html

        return html.answer(view_of(self, with_error=True))

    def __str__(self) -> str:
        doubts = doubting(figure.text for figure in self.figures if figure.status == "unverified")
        return "\n\n".join(filter(None, [self.answer, doubts, self.error]))


def doubting(unverified: Iterable[str]) -> str:
    """For where only text is shown, which must not pass an untraced figure off as a fact."""
    listed = ", ".join(dict.fromkeys(unverified))
    return listed and f"Unverified, as no source has them: {listed}."


def _plain(text: str, artifact: Any) -> Any:
    """JSON data for a foreign tool: its artifact, or else its text, parsed where that is JSON."""
    try:
        if artifact is None:
            return from_json(text, allow_inf_nan=False)
        return to_jsonable_python(artifact, fallback=str, inf_nan_mode="null")
    except ValueError:
        return text
