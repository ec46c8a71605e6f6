"""A figure of an answer, with what the check found out about it."""

from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import BaseModel, Field


class Figure(BaseModel):
    """A number in a model's answer: `Answer.answer[start:end]`. `call` indexes `Answer.calls`."""

    text: str
    status: Literal["sourced", "derived", "unverified"]
    call: int | None = None
    working: str | None = None
    """The formula that gives it, if it was worked out."""
    assumed: bool = False
    """Whether it is a stated assumption, or rests on one. Its status is then `unverified`."""
    inputs: "list[Figure]" = Field(default_factory=list, exclude=True, repr=False)
    """The figures in its `working`."""
    origin: str = Field(default="", exclude=True, repr=False)
    """Where a figure that was not worked out stands, in words: a call with its source, or the question."""
    start: int = Field(default=0, exclude=True)
    end: int = Field(default=0, exclude=True)

    @classmethod
    def worked(cls, working: str, inputs: "Sequence[Figure]", *, call: int | None = None) -> "Figure":
        """A result, with no text yet, that is as good as the worst of its inputs. `call` made it, if a tool did."""
        inputs = list({(each.text, each.working): each for each in inputs}.values())
        if any(each.status == "unverified" for each in inputs):
            assumed = not any(each.is_doubted for each in inputs)
            return cls(text="", status="unverified", working=working, inputs=inputs, assumed=assumed)
        return cls(text="", status="derived" if call is None else "sourced", working=working, inputs=inputs, call=call)

    @property
    def is_doubted(self) -> bool:
        return self.status == "unverified" and not self.assumed

    def trail(self, depth: int = 0) -> Iterator[tuple[int, "Figure"]]:
        """Itself and then all that it rests on, each with its depth."""
        yield depth, self
        for figure in self.inputs:
            yield from figure.trail(depth + 1)
