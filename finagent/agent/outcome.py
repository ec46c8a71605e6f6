"""The fields of an answer, apart from the ways in which it shows itself."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from finagent.figures.figure import Figure
from finagent.settings import Settings
from finagent.tools.call import Call

FIND_TOOLS = "find_tools"

Status = Literal["answered", "needs_model", "failed"]


class Offer(BaseModel):
    """A tool that the selector offered."""

    tool: str
    score: float


class Usage(BaseModel):
    """What the answer took. `cost` is dumped only where token prices are configured."""

    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    data_requests: int = 0
    seconds: float = 0
    cost: float | None = Field(default=None, exclude_if=lambda cost: cost is None)

    def priced(self, settings: Settings) -> "Usage":
        prices = settings.agent.input_price, settings.agent.output_price
        if prices == (None, None):
            return self
        cost = (self.input_tokens * (prices[0] or 0) + self.output_tokens * (prices[1] or 0)) / 1e6
        return self.model_copy(update={"cost": round(cost, 8)})


class Outcome(BaseModel):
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
