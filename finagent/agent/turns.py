"""The graph's state, and a turn of the conversation as read from its messages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, NotRequired, TypeVar

from langchain.agents.middleware.types import AgentState, OmitFromInput
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, SystemMessage, ToolCall, ToolMessage
from typing_extensions import TypedDict  # pydantic cannot make a schema of the built-in one before Python 3.12

from finagent.agent.answer import FIND_TOOLS, Answer, Call, Offer, Usage
from finagent.settings import Settings

Message = TypeVar("Message", AIMessage, ToolMessage)


class Opening(TypedDict):
    """What is settled once, when a question arrives. Plain JSON, so that any checkpointer can store it."""

    started: float
    offered: list[dict[str, Any]]
    refusal: str | None
    advice: NotRequired[str]
    """For the user: how to add the data of theirs that the question asks about."""
    lacking: NotRequired[str]
    """For a model that can judge whether it matters: why tools that ranked among the best are not offered."""


class State(AgentState[Any]):
    turn: NotRequired[Annotated[Opening, OmitFromInput]]


def facts(message: AnyMessage) -> dict[str, Any]:
    """What the agent noted about one of its messages: fields of `Answer`, and what the message cost."""
    noted: dict[str, Any] = message.response_metadata.get("finagent", {})
    return noted


def noting(message: Message, **more: Any) -> Message:
    metadata = {**message.response_metadata, "finagent": {**facts(message), **more}}
    return message.model_copy(update={"response_metadata": metadata})


def call_of(call: ToolCall, result: ToolMessage) -> Call:
    """If a middleware put another call in the place of `call`, the result is that one's."""
    call = facts(result).get("ran", call)
    return Call.of(call["name"], call["args"], result.text, result.artifact, failed=result.status == "error")


def split_turns(messages: Sequence[AnyMessage]) -> list[list[AnyMessage]]:
    """Each user message with what followed it."""
    turns: list[list[AnyMessage]] = []
    for message in messages:
        if isinstance(message, HumanMessage):
            turns.append([message])
        elif turns and not isinstance(message, SystemMessage):
            turns[-1].append(message)
    return turns


@dataclass(frozen=True)
class Round:
    """A reply that called tools, with a result for each call."""

    reply: AIMessage
    results: list[ToolMessage]

    @cached_property
    def calls(self) -> list[Call]:
        """Those that ran."""
        pairs = zip(self.reply.tool_calls, self.results, strict=True)
        return [call_of(call, result) for call, result in pairs if not facts(result).get("skipped")]

    @property
    def seconds(self) -> float:
        """The calls run side by side."""
        slowest: float = max(facts(result).get("took", 0) for result in self.results)
        return slowest


@dataclass(frozen=True)
class Turn:
    """A question and all that has been done about it. `earlier` is oldest first."""

    messages: Sequence[AnyMessage]
    earlier: Sequence["Turn"] = ()

    @classmethod
    def last(cls, messages: Sequence[AnyMessage]) -> "Turn":
        *earlier, current = split_turns(messages) or [[HumanMessage("")]]
        turns = [cls(turn) for turn in earlier]
        return cls(current, [turn for turn in turns if not facts(turn.messages[-1]).get("refused")])

    @property
    def question(self) -> str:
        return self.messages[0].text.strip()

    @property
    def attachments(self) -> list[str | dict[Any, Any]]:
        """The parts of the question that are not text, such as an image."""
        content = self.messages[0].content
        return [part for part in content if isinstance(part, dict) and part.get("type") != "text"]

    @property
    def seconds(self) -> float:
        """The time that its steps have taken. What passed between them, as for a person's approval, is not counted."""
        replies: float = sum(facts(each).get("took", 0) for each in self.messages if isinstance(each, AIMessage))
        return replies + sum(round_.seconds for round_ in self.rounds)

    @cached_property
    def rounds(self) -> list[Round]:
        """An interrupted round is left out: strict APIs refuse a call that has no result."""
        rounds = []
        for at, reply in enumerate(self.messages):
            if isinstance(reply, AIMessage) and reply.tool_calls:
                following = self.messages[at + 1 : at + 1 + len(reply.tool_calls)]
                results = {result.tool_call_id: result for result in following if isinstance(result, ToolMessage)}
                if all(call["id"] in results for call in reply.tool_calls):
                    rounds.append(Round(reply, [results[call["id"] or ""] for call in reply.tool_calls]))
        return rounds

    @cached_property
    def calls(self) -> list[Call]:
        return [call for round_ in self.rounds for call in round_.calls]

    @property
    def lookups(self) -> list[Call]:
        """The calls that asked for data, which a search of the catalogue does not."""
        return [call for call in self.calls if call.tool != FIND_TOOLS]

    @property
    def all_failed(self) -> bool:
        return bool(self.lookups) and not any(call.ok for call in self.lookups)

    @property
    def final(self) -> AIMessage | None:
        last = self.messages[-1]
        return last if isinstance(last, AIMessage) and not last.tool_calls else None

    @property
    def offered(self) -> list[dict[str, Any]]:
        """The tools that a model was offered, if they were not those of the opening."""
        return next((facts(each)["offered"] for each in self.messages if "offered" in facts(each)), [])

    @property
    def earlier_questions(self) -> list[str]:
        return [turn.question for turn in self.earlier]

    @property
    def calls_before(self) -> list[Call]:
        return self.earlier[-1].lookups if self.earlier else []

    @property
    def used_before(self) -> list[str]:
        return list(dict.fromkeys(call.tool for call in self.calls_before))


def answer_of(state: Mapping[str, Any], settings: Settings) -> Answer:
    """The last turn of a finished run."""
    turn = Turn.last(state["messages"])
    spent = [facts(message) for message in turn.messages]
    noted = spent[-1]
    spent += [call.usage for call in turn.calls]
    usage = Usage(
        **{name: sum(each.get(name, 0) for each in spent) for name in ("model_calls", "input_tokens", "output_tokens")},
        data_requests=sum(call.requests for call in turn.calls),
        seconds=noted["seconds"],
    ).priced(settings)
    offered = [Offer(**offer) for offer in turn.offered or state["turn"]["offered"]]
    return Answer.model_validate({**noted, "offered": offered, "calls": turn.calls, "usage": usage})
