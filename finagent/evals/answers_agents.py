"""The agents that the answer eval can run: finagent, and two baselines as a tutorial would build them."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage
from langchain_core.tools import BaseTool
from pydantic import BaseModel

from finagent.agent.answer import Answer, Usage
from finagent.agent.graph import Agent
from finagent.agent.prompts import role, rules
from finagent.agent.turns import Turn, answer_of, facts
from finagent.errors import InputError
from finagent.evals.selection import TextbookSelector
from finagent.figures.tracing import check
from finagent.language.embeddings import build_embeddings
from finagent.market.service import Market
from finagent.models.failures import NoModel, explain
from finagent.models.finding import Models
from finagent.models.info import ModelInfo
from finagent.settings import Settings
from finagent.tools import ALL_TOOLS
from finagent.tools.context import using

TEXTBOOK_K = 4


class Attempt(BaseModel):
    """The answer to a conversation's last question. Its first `first_calls` calls were made in one reply."""

    answer: Answer
    first_calls: int = 0
    first_prompt_tokens: int = 0


Answerer = Callable[[Sequence[str], bool], Attempt]
"""Takes the questions of a conversation, and whether it may stop each turn after the first calls."""


def finagent(settings: Settings) -> Answerer:
    agent = Agent(settings)
    # Loading the embedder is no part of a question's time, here or in a baseline.
    agent.selector.select("price")

    def answer(questions: Sequence[str], first_calls_only: bool) -> Attempt:
        state: Any = {"messages": []}
        for question in questions:
            state = agent.graph.invoke({"messages": [*state["messages"], HumanMessage(question)]})
        turn = Turn.last(state["messages"])
        return Attempt(
            answer=answer_of(state, settings),
            first_calls=len(turn.rounds[0].calls) if turn.rounds else 0,
            first_prompt_tokens=facts(turn.messages[1]).get("input_tokens", 0),
        )

    return answer


def all_tools(settings: Settings) -> Answerer:
    return _baseline(settings, lambda question: ALL_TOOLS)


def textbook(settings: Settings) -> Answerer:
    if not (embedder := build_embeddings(settings)):
        raise InputError("The textbook baseline needs an embedder. Set selection.embeddings to local.")
    return _baseline(settings, TextbookSelector(ALL_TOOLS, embedder, None, TEXTBOOK_K, settings).select)


def _baseline(settings: Settings, select: Callable[[str], Sequence[BaseTool]]) -> Answerer:
    """The prebuilt graph with our tools, system prompt and step limit, and none of our middleware."""
    try:
        model = Models(settings).connect()
    except NoModel:
        raise InputError("A baseline needs a model. Name one with --model.") from None
    market = Market(settings)
    system = f"{role(model.size)}\n{rules()}"
    select("price")

    def answer(questions: Sequence[str], first_calls_only: bool) -> Attempt:
        messages: list[AnyMessage] = []
        for question in questions:
            started, failure = time.time(), None
            limit: Any = ModelCallLimitMiddleware(run_limit=settings.agent.max_steps)
            graph = create_agent(model.chat, select(question), system_prompt=system, middleware=[limit])
            messages = [*messages, HumanMessage(question)]
            start: Any = {"messages": messages}
            try:
                with using(market):
                    for state in graph.stream(start, stream_mode="values"):
                        messages = state["messages"]
                        if first_calls_only and isinstance(messages[-1], ToolMessage):
                            messages = [*messages, AIMessage(messages[-1].text.partition("\n")[0])]
                            break
            except Exception as error:
                failure = str(explain(error, model, settings))
        return _attempt(Turn.last(messages), model, time.time() - started, failure)

    return answer


def _attempt(turn: Turn, model: ModelInfo, seconds: float, failure: str | None) -> Attempt:
    spent = [each.usage_metadata for each in turn.messages if isinstance(each, AIMessage) and each.usage_metadata]
    text = turn.final.text if turn.final else ""
    shown = [call for each in (*turn.earlier, turn) for call in each.calls]
    answer = Answer(
        status="failed" if failure else "answered",
        answer=text,
        error=failure,
        model=model.name,
        calls=turn.calls,
        figures=check(text, shown, "\n".join([*turn.earlier_questions, turn.question])),
        usage=Usage(
            model_calls=len(spent),
            input_tokens=sum(each["input_tokens"] for each in spent),
            output_tokens=sum(each["output_tokens"] for each in spent),
            seconds=round(seconds, 3),
        ),
    )
    return Attempt(
        answer=answer,
        first_calls=len(turn.rounds[0].calls) if turn.rounds else 0,
        first_prompt_tokens=spent[0]["input_tokens"] if spent else 0,
    )
