"""What is known about a model, and how much work it is given."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from finagent.settings import Settings

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

# In billions of parameters.
SMALL_BELOW = 3
CAPABLE_FROM = 12
CAPABLE_WINDOW = 16_000
# Every current hosted model has at least this, and one that nobody describes is taken to be one of them.
UNKNOWN_WINDOW = 128_000

Size = Literal["small", "modest", "capable"]
Calling = Literal["native", "constrained", "guided"]


@dataclass(frozen=True)
class Allowance:
    """What a model gets for one question."""

    tools: int
    steps: int
    calls_in_a_round: int
    result_chars: int


ALLOWANCES: dict[Size, Allowance] = {
    "small": Allowance(tools=4, steps=6, calls_in_a_round=8, result_chars=8000),
    "modest": Allowance(tools=4, steps=6, calls_in_a_round=16, result_chars=8000),
    "capable": Allowance(tools=9, steps=12, calls_in_a_round=40, result_chars=32_000),
}


@dataclass(frozen=True)
class ModelInfo:
    """A chat model with what its profile or its server says. The defaults are those of a capable one."""

    chat: "BaseChatModel"
    provider: str
    """As `init_chat_model` names it. Empty for a client of an unknown kind."""
    model: str
    address: str
    window: int = UNKNOWN_WINDOW
    """In tokens."""
    billions: float | None = None
    calling: Calling = "native"
    takes_tool_choice: bool = True
    returns_reasoning: bool = True
    """Whether the client sends back the reasoning that came with a call, where its server demands that."""

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}" if self.provider else self.model

    @property
    def size(self) -> Size:
        if self.calling == "guided" or is_small(self.billions):
            return "small"
        is_modest = self.window < CAPABLE_WINDOW or (self.billions is not None and self.billions < CAPABLE_FROM)
        return "modest" if is_modest else "capable"

    @property
    def destination(self) -> str:
        """Where a prompt ends up. A local Ollama passes the requests for a cloud model on."""
        return "ollama.com" if self.provider == "ollama" and self.model.endswith("cloud") else self.address


def allowance(model: ModelInfo | None, settings: Settings) -> Allowance:
    """By the model's size, except where the user has set a limit."""
    usual = ALLOWANCES[model.size if model else "modest"]
    selection, agent, tools = settings.selection, settings.agent, settings.tools
    return Allowance(
        tools=selection.top_k if "top_k" in selection.model_fields_set else usual.tools,
        steps=agent.max_steps if "max_steps" in agent.model_fields_set else usual.steps,
        calls_in_a_round=usual.calls_in_a_round,
        result_chars=tools.max_result_chars if "max_result_chars" in tools.model_fields_set else usual.result_chars,
    )


def is_small(billions: float | None) -> bool:
    return billions is not None and billions < SMALL_BELOW


def calling_for(billions: float | None, calls_tools: bool) -> Calling:
    if is_small(billions):
        return "guided"
    return "native" if calls_tools else "constrained"
