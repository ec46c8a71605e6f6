"""One visit to the model node, as finagent's middleware reads it from LangChain's request.

The model, the messages, the system prompt and the tools are the request's own, so what another middleware changes
there is what counts here.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
from langchain_core.tools import BaseTool

from finagent.agent.results import text_of
from finagent.agent.schemas import Schema
from finagent.agent.stopwatch import Stopwatch
from finagent.agent.turns import Opening, Turn, facts, noting
from finagent.errors import ModelError
from finagent.models.finding import Models
from finagent.models.info import ModelInfo

NO_MODEL_YET = GenericFakeChatModel(messages=iter(()))
"""What the graph is compiled with. The real model costs nothing until a question needs it."""


@dataclass
class Visit:
    """What all the tries of one visit share."""

    models: Models
    worked_before: float
    """The seconds that the turn had taken when this visit began."""
    stopwatch: Stopwatch = field(default_factory=Stopwatch)
    why_no_model: ModelError | None = None
    used: ModelInfo | None = None
    """The model that was asked last."""
    failure: Exception | None = None
    """Its client's error, which stays as it is until the user's middleware has seen it."""
    structured: ModelResponse[Any] | None = None
    """The response that met the request's `response_format`, or failed to."""
    withheld: bool = False
    """Whether earlier turns were kept from the model for their personal data."""
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    _read: tuple[list[AnyMessage], Turn, list[AnyMessage]] | None = None


@dataclass(frozen=True)
class Task:
    """A narrower job for a small model, in place of the whole conversation and its tools."""

    instruction: str
    data: Sequence[str] = ()
    schema: Schema | None = None
    """What the reply must match, when it is to be calls."""
    remembers: bool = False
    """Whether the task needs the turns before."""


@dataclass(frozen=True)
class Step:
    request: ModelRequest[Any]

    @property
    def visit(self) -> Visit:
        visit: Visit = self._state["finagent_visit"]
        return visit

    @property
    def opening(self) -> Opening:
        opening: Opening = self._state["turn"]
        return opening

    @property
    def task(self) -> Task | None:
        return self._state.get("finagent_task")

    @property
    def turn(self) -> Turn:
        return self._read()[0]

    @property
    def asides(self) -> list[AnyMessage]:
        """Messages that a middleware has put after the turn, for this try only."""
        return self._read()[1]

    @property
    def tools(self) -> list[BaseTool]:
        """The tools on offer. With none, the model must answer."""
        return [tool for tool in self.request.tools if isinstance(tool, BaseTool)]

    @property
    def has_model(self) -> bool:
        return self.request.model is not NO_MODEL_YET

    @property
    def model(self) -> ModelInfo:
        if not self.has_model:
            raise self.visit.why_no_model or ModelError("No model was given.")
        return self.visit.models.describe(self.request.model)

    def override(self, **changes: Any) -> "Step":
        return Step(self.request.override(**changes))

    def carrying(self, **values: Any) -> "Step":
        # This copy of the state goes only to the next middleware: it is never stored.
        return self.override(state={**self._state, **values})

    def with_task(self, task: Task) -> "Step":
        return self.carrying(finagent_task=task)

    def telling(self, note: str, draft: str = "") -> "Step":
        """With a `note` for the model about its last try, which was `draft`. It replaces any earlier note."""
        marked = {"finagent": {"aside": True}}
        messages = [message for message in self.request.messages if not facts(message).get("aside")]
        if draft:
            messages.append(AIMessage(draft, response_metadata=marked))
        return self.override(messages=[*messages, HumanMessage(note, response_metadata=marked)])

    def answer_from_results(self, *, notice: str | None = None, error: str | None = None) -> AIMessage:
        """An answer that needs no model: the tools' own text."""
        text = text_of(self.turn.lookups)
        status = "failed" if error or not text else "answered"
        notices = [notice] if notice and text else []
        error = error or (None if text else notice)
        return noting(AIMessage(text), status=status, error=error, notices=notices, verbatim=bool(text))

    @property
    def _state(self) -> dict[str, Any]:
        state: Any = self.request.state
        return state  # type: ignore[no-any-return]

    def _read(self) -> tuple[Turn, list[AnyMessage]]:
        """Once for each list of messages, since reading a long conversation's results is slow."""
        visit, messages = self.visit, self.request.messages
        if visit._read is None or visit._read[0] is not messages:
            start = _question_at(messages, self._state["messages"]) + 1
            asides = [message for message in messages[start:] if _is_aside(message)]
            rounds = [message for message in messages[start:] if not _is_aside(message)]
            visit._read = messages, Turn.last([*messages[:start], *rounds]), asides
        return visit._read[1:]


def _question_at(messages: Sequence[AnyMessage], stored: Sequence[AnyMessage]) -> int:
    """Where the user's last message is or, if a middleware has replaced it, the last that could be it."""
    asked = next((message.id for message in reversed(stored) if isinstance(message, HumanMessage)), None)
    places = [at for at, each in enumerate(messages) if isinstance(each, HumanMessage) and not facts(each).get("aside")]
    return next((at for at in places if messages[at].id == asked), places[-1] if places else -1)


def _is_aside(message: AnyMessage) -> bool:
    return isinstance(message, HumanMessage) or (isinstance(message, AIMessage) and not message.tool_calls)
