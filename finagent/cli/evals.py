"""`finagent eval`: selection and answers."""

from pathlib import Path
from typing import Annotated

import typer

from finagent.cli import output
from finagent.cli.options import AsJson, Options, command
from finagent.cli.tools import catalogue

app = typer.Typer(help="Measure tool selection, or a model's answers.", rich_markup_mode=None)

Misses = Annotated[bool, typer.Option("--misses", help="Also list the questions that were missed.")]


@app.command()
@command
def selection(
    options: Options,
    questions: Annotated[
        Path | None, typer.Argument(help="A file of questions, or a folder with queries.jsonl and tools.jsonl.")
    ] = None,
    tools: Annotated[Path | None, typer.Option(help="A file of tools. Default: finagent's.")] = None,
    examples: Annotated[Path | None, typer.Option(help="A file of example questions for the tools.")] = None,
    strategy: Annotated[list[str] | None, typer.Option(help="Score only this one. May be repeated.")] = None,
    top_k: Annotated[int | None, typer.Option(min=1, help="How many tools are offered.")] = None,
    misses: Misses = False,
    as_json: AsJson = False,
) -> None:
    """Score every strategy beside the textbook selector."""
    from finagent.evals.selection import evaluate_selection, load_set

    labelled = load_set(questions, tools, examples, catalogue=catalogue(options))
    with output.progress() as report:
        rows = evaluate_selection(
            labelled, strategies=strategy, top_k=top_k, settings=options.settings, progress=report
        )
    if as_json:
        output.write_json([row.model_dump(exclude=None if misses else {"misses"}) for row in rows])
        return
    output.write(f"{len(labelled.cases):,} questions, {len(labelled.tools):,} tools")
    output.write_table(
        ["Strategy", "Offered", "All needed", "Recall", "nDCG@5"],
        [[row.strategy, str(row.offered), _pct(row.all_needed), _pct(row.recall), f"{row.ndcg:.1f}"] for row in rows],
    )
    if misses:
        missed = [[row.strategy, miss.query, ", ".join(miss.missing)] for row in rows for miss in row.misses]
        output.write_table(["Strategy", "Question", "Not offered"], missed)


@app.command()
@command
def answers(
    options: Options,
    questions: Annotated[Path | None, typer.Argument(help="A file of questions. Default: the built-in ones.")] = None,
    baselines: Annotated[bool, typer.Option("--baselines", help="Also run all-tools and textbook.")] = False,
    agent: Annotated[list[str] | None, typer.Option(help="finagent, all-tools or textbook. May be repeated.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Ask only this many.")] = None,
    first_calls: Annotated[
        bool, typer.Option("--first-calls", help="Score only first calls, which is faster.")
    ] = False,
    restart: Annotated[bool, typer.Option("--restart", help="Forget the saved run and begin again.")] = False,
    misses: Misses = False,
    as_json: AsJson = False,
) -> None:
    """Score a model's answers on the sample market. A stopped run goes on where it left off."""
    from finagent.evals.answers import AGENTS, evaluate_answers

    agents = list(AGENTS) if baselines else agent or ["finagent"]
    with output.progress() as report:
        rows = evaluate_answers(
            questions,
            agents=agents,
            limit=limit,
            first_calls_only=first_calls,
            restart=restart,
            settings=options.settings,
            progress=report,
        )
    if as_json:
        output.write_json([row.model_dump(mode="json", exclude=None if misses else {"misses"}) for row in rows])
        return
    columns = [
        {
            "Right answers": _pct(row.accuracy),
            "  by rules, with no model call": _pct(row.right_by_rules),
            "  added by the model": _pct(row.right_by_model),
            "  of those that need a model": _pct(row.needs_model_accuracy),
            "Wrong with no warning": _pct(row.wrong_without_warning),
            "Right first calls": _pct(row.first_call_accuracy),
            "  of those that need a model ": _pct(row.needs_model_first_call_accuracy),
            "Answered without the model": str(row.without_model),
            "Figures stated": str(row.figures),
            "Unverified figures": str(row.unverified_figures),
            "First prompt, median tokens": f"{row.first_prompt_tokens or 0:,.0f}",
            "Tokens a question, mean": f"{row.tokens:,.0f}",
            "Seconds a question, median": f"{row.seconds:.1f}",
        }
        for row in rows
    ]
    first = rows[0]
    output.write(
        f"{first.model or 'No model'}: {first.questions} questions, {first.needs_model_questions} need a model"
    )
    output.write_table(["", *agents], [[name, *(column[name] for column in columns)] for name in columns[0]])
    if misses:
        missed = [[row.agent, miss.question, miss.fault or "wrong first call"] for row in rows for miss in row.misses]
        output.write_table(["Agent", "Question", "Fault"], missed)


def _pct(value: float | None) -> str:
    return "" if value is None else f"{value:.1f}%"
