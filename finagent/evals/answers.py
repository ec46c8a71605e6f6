"""Asks a model the labelled questions on the sample market, and scores the answers with no judge model."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from statistics import fmean, median

from pydantic import BaseModel, ValidationError

from finagent.errors import InputError
from finagent.evals import answers_agents
from finagent.evals.answers_agents import Attempt
from finagent.evals.answers_questions import Case, load_questions
from finagent.evals.answers_scoring import fault_in, is_needed, warns
from finagent.models.finding import Models
from finagent.models.health import check_model
from finagent.settings import Settings, load_settings

__all__ = ["AGENTS", "Outcome", "Row", "evaluate_answers"]

AGENTS = {
    "finagent": answers_agents.finagent,
    "all-tools": answers_agents.all_tools,
    "textbook": answers_agents.textbook,
}


class Outcome(Attempt):
    key: str
    question: str
    kind: str
    needs_model: bool
    fault: str | None
    """Why the answer is wrong, or None."""
    first_call_right: bool | None
    """None for a question that names no calls."""


class Row(BaseModel):
    """One agent's results. Accuracies are percentages, and None where no question counts towards them."""

    agent: str
    model: str | None
    questions: int
    accuracy: float | None
    right_by_rules: float | None
    """The share of all the questions that were right with no model call."""
    right_by_model: float | None
    """What the model adds to that. The two make up the accuracy."""
    wrong_without_warning: float | None
    first_call_accuracy: float | None
    needs_model_questions: int
    needs_model_accuracy: float | None
    needs_model_first_call_accuracy: float | None
    by_kind: dict[str, float | None]
    without_model: int
    """Questions that were answered without a model call."""
    figures: int
    unverified_figures: int
    first_prompt_tokens: float | None
    """The median, over the questions that went to the model."""
    tokens: float
    """The mean for a question, read and written."""
    seconds: float
    """The median for a question."""
    misses: list[Outcome]


def evaluate_answers(
    questions: Path | None = None,
    *,
    agents: Sequence[str] = ("finagent",),
    limit: int | None = None,
    first_calls_only: bool = False,
    restart: bool = False,
    settings: Settings | None = None,
    progress: Callable[[str, int, int], None] | None = None,
) -> list[Row]:
    """One row for each of the `agents`, with the settings' model, on a file of questions or the built-in ones.

    Each outcome is saved as it comes, and a later run goes on from there unless it is told to `restart`. `limit` takes
    the same shuffled sample every time. `first_calls_only` asks just the questions that name calls, and scores no
    answers, which saves a slow baseline half its time. `progress` gets the agent, the questions done and their total.
    """
    if unknown := [name for name in agents if name not in AGENTS]:
        raise InputError(f"{unknown[0]!r} cannot be scored. Use any of {', '.join(AGENTS)}.")
    if limit is not None and limit < 1:
        raise InputError(f"The limit must be 1 or more, not {limit}.")
    given = load_settings(settings)
    settings = given.model_copy(update={"market": given.market.model_copy(update={"providers": ("sample",)})})
    cases = [case for case in load_questions(questions) if _has_right_calls(case) or not first_calls_only]
    cases = sorted(cases, key=_key)[:limit]
    if not cases:
        raise InputError("No question names its calls, so there are no first calls to score.")
    _require_model(settings)
    model = Models(settings).name()
    rows = []
    for name in agents:
        log = _log(name, model, settings, first_calls_only, restart)
        outcomes = _run(name, cases, settings, log, first_calls_only, progress or (lambda *_: None))
        rows.append(_row(name, model, outcomes, first_calls_only))
    return rows


def _run(
    name: str,
    cases: list[Case],
    settings: Settings,
    log: Path,
    first_calls_only: bool,
    report: Callable[[str, int, int], None],
) -> list[Outcome]:
    done = _saved(log)
    waiting = [case for case in cases if _key(case) not in done]
    report(name, len(cases) - len(waiting), len(cases))
    if waiting:
        answer = AGENTS[name](settings)
        for count, case in enumerate(waiting, len(cases) - len(waiting) + 1):
            attempt = answer([*case.question.history, case.question.question], first_calls_only)
            if attempt.answer.status == "failed":
                # A server that has gone away stops the run. It says nothing about the model's answers.
                _require_model(settings)
            outcome = done[_key(case)] = _scored(attempt, case)
            with log.open("a", encoding="utf-8") as file:
                # The last run may have been killed in the middle of a line.
                file.write(f"\n{outcome.model_dump_json()}")
            report(name, count, len(cases))
    return [done[_key(case)] for case in cases]


def _require_model(settings: Settings) -> None:
    if settings.model != "none":
        check_model(settings)


def _log(name: str, model: str | None, settings: Settings, first_calls_only: bool, restart: bool) -> Path:
    """A file for each set-up, so that a run never goes on from another's results."""
    setup = (version("finagent"), model, settings.agent.max_steps, settings.agent.num_ctx, settings.selection)
    own = (settings.direct, settings.agent.calling) if name == "finagent" else ()
    log = settings.home / "evals" / f"{name}-{_digest(repr((setup, own, first_calls_only)))}.jsonl"
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        log.open("w" if restart else "a").close()
    except OSError as error:
        raise InputError(f"{log} cannot be written: {error.strerror}. Set FINAGENT_HOME to another folder.") from None
    return log


def _saved(log: Path) -> dict[str, Outcome]:
    outcomes = []
    for line in log.read_bytes().split(b"\n"):
        with suppress(ValidationError):
            outcomes.append(Outcome.model_validate_json(line))
    return {outcome.key: outcome for outcome in outcomes}


def _has_right_calls(case: Case) -> bool:
    return bool(case.question.calls and case.question.values)


def _key(case: Case) -> str:
    return _digest(case.question.model_dump_json())


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:16]


def _scored(attempt: Attempt, case: Case) -> Outcome:
    question, first = case.question, attempt.answer.calls[: attempt.first_calls]
    first_call_right = bool(first) and all(is_needed(call, case) for call in first)
    return Outcome(
        **dict(attempt),
        key=_key(case),
        question=question.question,
        kind=question.kind,
        needs_model=question.needs_model,
        fault=fault_in(attempt.answer, case),
        first_call_right=first_call_right if _has_right_calls(case) else None,
    )


def _row(name: str, model: str | None, outcomes: list[Outcome], first_calls_only: bool) -> Row:
    scored = [] if first_calls_only else outcomes
    hard = [each for each in outcomes if each.needs_model]
    answers = [each.answer for each in outcomes]
    figures = [figure for answer in answers for figure in answer.figures]
    prompts = [each.first_prompt_tokens for each in outcomes if each.first_prompt_tokens]
    return Row(
        agent=name,
        model=model,
        questions=len(outcomes),
        accuracy=_percent(not each.fault for each in scored),
        right_by_rules=_percent(not each.fault and not each.answer.usage.model_calls for each in scored),
        right_by_model=_percent(not each.fault and each.answer.usage.model_calls > 0 for each in scored),
        wrong_without_warning=_percent(bool(each.fault) and not warns(each.answer) for each in scored),
        first_call_accuracy=_percent(each.first_call_right for each in outcomes),
        needs_model_questions=len(hard),
        needs_model_accuracy=_percent(not each.fault for each in scored if each.needs_model),
        needs_model_first_call_accuracy=_percent(each.first_call_right for each in hard),
        by_kind={
            kind: _percent(not each.fault for each in scored if each.kind == kind)
            for kind in sorted({each.kind for each in scored})
        },
        without_model=sum(answer.status == "answered" and not answer.usage.model_calls for answer in answers),
        figures=len(figures),
        unverified_figures=sum(figure.status == "unverified" for figure in figures),
        first_prompt_tokens=median(prompts) if prompts else None,
        tokens=fmean(answer.usage.input_tokens + answer.usage.output_tokens for answer in answers),
        seconds=median(answer.usage.seconds for answer in answers),
        misses=[each for each in outcomes if (not each.first_call_right if first_calls_only else each.fault)],
    )


def _percent(results: Iterable[bool | None]) -> float | None:
    counted = [result for result in results if result is not None]
    return 100 * fmean(counted) if counted else None
