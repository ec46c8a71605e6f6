"""Direct answers: the planned calls, and their results as the answer. It imports no LangChain.

The graph plans through this module. So does a command, for the question that opens a conversation: it shows the
answer, and only then loads the graph, which takes the turn up from its results and stores it like any other.
"""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from finagent.agent.answer import Answer, Call, Usage
from finagent.agent.events import Listener, ToolFinished, ToolStarted
from finagent.agent.questions import LONGEST_QUESTION, cleaned
from finagent.agent.results import errors_of, notices_of, text_of, why_all_failed, with_notices
from finagent.planning.calls import PlannedCall
from finagent.planning.charting import chart_calls
from finagent.planning.planner import Planner
from finagent.settings import Settings
from finagent.settings.tools import ToolUseSettings
from finagent.tools.builtin import builtin_specs
from finagent.tools.context import Sources
from finagent.tools.sources.background import in_thread
from finagent.tools.sources.clock import Clock
from finagent.tools.sources.outside import has_own_tools
from finagent.tools.sources.results import Outputs, failure, masked
from finagent.tools.sources.shortening import shortened_text
from finagent.tools.spec import ToolSpec

_TRACING = ("LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2")


@dataclass(frozen=True)
class EarlyTurn:
    """A turn that was answered before the graph was loaded."""

    question: str
    answer: Answer
    """Whole but for `offered`, as no selector has run."""
    outputs: Sequence[Outputs]
    """What each of the answer's calls returned."""


@lru_cache(maxsize=8)
def planner_for(specs: tuple[ToolSpec, ...]) -> Planner:
    return Planner(specs)


def direct_calls(
    planner: Planner, question: str, before: Sequence[Call], choice: str, asked_before: str = ""
) -> list[PlannedCall]:
    """The calls that answer a question in full after the calls `before`, if `choice` of `tool_use` allows them."""
    previous = [PlannedCall(call.tool, call.arguments) for call in before if call.ok]
    calls = chart_calls(planner, question, previous, asked_before)
    if calls is None:
        calls = planner.plan(question, previous)
    return calls if all(choice in ("auto", "required", call.tool) for call in calls) else []


def reading_of(calls: Sequence[PlannedCall]) -> str:
    return "; ".join(map(str, calls))


def answer_early(settings: Settings, question: str, on_event: Listener | None = None) -> EarlyTurn | None:
    """The direct answer to a question that opens a conversation, or None if the graph must have the turn."""
    question = cleaned(question, settings)
    if len(question) > LONGEST_QUESTION or _needs_graph(settings):
        return None
    specs, started = builtin_specs(), time.time()
    planned = direct_calls(planner_for(tuple(specs.values())), question.strip(), (), settings.tool_use.choice)
    if not planned:
        return None
    sources, tell = Sources(settings), on_event or (lambda _: None)
    running = [in_thread(_run, specs[call.tool], call, sources) for call in planned]
    for number, call in enumerate(planned):
        tell(ToolStarted(str(number), *call))
    calls, outputs = [], []
    for number, (call, future) in enumerate(zip(planned, running, strict=True)):
        outputs.append(future.result())
        calls.append(Call.of(*call, *outputs[-1]))
        tell(ToolFinished(str(number), calls[-1]))
    return EarlyTurn(question, _answer(calls, reading_of(planned), time.time() - started, settings), outputs)


def _needs_graph(settings: Settings) -> bool:
    """Only its selector can weigh the user's tools against ours, and only its run can be steered or traced."""
    is_traced = settings.verbose or any(os.environ.get(name, "").lower() == "true" for name in _TRACING)
    is_steered = not settings.direct or settings.tool_use != ToolUseSettings()
    return is_traced or is_steered or has_own_tools(settings)


def _run(spec: ToolSpec, call: PlannedCall, sources: Sources) -> Outputs:
    settings = sources.settings
    clock = Clock(spec.name, settings, settings.agent.time_limit)
    done = clock.run(spec.run, call.arguments, sources)
    text, artifact = masked(done.result(), settings.redactor()) if done else failure(clock.excuse)
    return shortened_text(text, settings.tools.max_result_chars), artifact


def _answer(calls: list[Call], reading: str, seconds: float, settings: Settings) -> Answer:
    usage = Usage(data_requests=sum(call.requests for call in calls), seconds=round(seconds, 3)).priced(settings)
    if not (text := text_of(calls)):
        return Answer(status="failed", error=why_all_failed(calls), calls=calls, usage=usage, reading=reading)
    notices = notices_of(calls, errors_of(calls))
    return Answer(
        status="answered",
        answer=with_notices(text, notices),
        calls=calls,
        usage=usage,
        notices=notices,
        reading=reading,
        verbatim=True,
    )
