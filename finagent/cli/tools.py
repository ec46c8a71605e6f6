"""`finagent tools`: list, rank and call."""

import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from finagent.cli import output
from finagent.cli.options import AsJson, Options, command
from finagent.errors import InputError

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

    from finagent.selection import Explanation

app = typer.Typer(help="List the tools, rank them for a question, or call one.", rich_markup_mode=None)


@app.command("list")
@command
def list_(
    options: Options,
    as_json: AsJson = False,
    format_: Annotated[
        Literal["openai", "anthropic"] | None,
        typer.Option("--format", help="Print the schemas as that API takes them."),
    ] = None,
) -> None:
    """List the tools."""
    tools = catalogue(options)

    from finagent.tools.registry import Registry, schema_of

    if format_:
        output.write_json(Registry(tools).schemas(format_))
    elif as_json:
        output.write_json([schema_of(tool) | {"group": _group(tool)} for tool in tools])
    else:
        show_tools(tools)


@app.command()
@command
def rank(
    options: Options,
    question: list[str],
    as_json: AsJson = False,
    limit: Annotated[int | None, typer.Option(min=1, help="How many to show. Default: 10, or all as JSON.")] = None,
) -> None:
    """Show how the tools score for a question, and why."""
    from finagent.selection import build_selector

    text = " ".join(question)
    if not text.strip():
        raise InputError('There is no question. Try: finagent tools rank "Apple dividend"')
    selector = build_selector(None, catalogue(options), settings=options.settings)
    lines = selector.explain(text, limit=limit or (len(selector.tools) if as_json else 10))
    if as_json:
        output.write_json([line._asdict() for line in sorted(lines, key=lambda line: -line.score)])
    else:
        show_scores(lines)


@app.command()
@command
def call(
    options: Options,
    name: str,
    arguments: Annotated[str, typer.Argument(help='A JSON object, such as \'{"ticker": "AAPL"}\'.')] = "{}",
    as_json: AsJson = False,
) -> None:
    """Call one tool."""
    from langchain_core.messages import ToolCall, ToolMessage

    from finagent.agent.showing import cards_of
    from finagent.agent.turns import call_of
    from finagent.market.service import Market
    from finagent.render import terminal
    from finagent.tools import consent
    from finagent.tools.context import using
    from finagent.tools.registry import Registry
    from finagent.tools.sources.running import run_tool

    settings = options.settings
    tool = Registry(catalogue(options)).get(name)
    asked = ToolCall(name=name, args=_arguments(arguments, tool), id=None)
    with using(Market(settings)), consent.asking(output.asker()), redirect_stdout(sys.stderr):
        reply: ToolMessage = run_tool(tool, asked, settings, cut=False)
    if not isinstance(reply, ToolMessage):
        raise InputError(f"{name} steers a graph, so it can only be called within one.")
    failed = reply.status == "error"
    text = reply.text.removeprefix("Error: ") if failed else reply.text
    result = call_of(asked, reply)
    # Only a tool that ran has an artifact.
    refused = failed and reply.artifact is None
    if as_json:
        output.write_json(result.model_dump(mode="json"))
    elif not result.ok:
        output.complain(text)
    elif sys.stdout.isatty() and result.cards:
        output.console().print(*map(terminal.card, cards_of([result])))
    else:
        output.write(text)
    raise typer.Exit(2 if refused else 0 if result.ok else 1)


def catalogue(options: Options) -> list["BaseTool"]:
    # Wrong settings are refused before the wait for LangChain.
    settings = options.settings
    from finagent.tools.registry import load_tools

    # Only an agent needs the graph, which is slow to import.
    if not settings.agents:
        return load_tools(settings)
    from finagent.agent.graph import full_catalogue

    return full_catalogue(settings)


def show_tools(tools: Sequence["BaseTool"]) -> None:
    output.write_table(["Tool", "What it does"], [[tool.name, " ".join(tool.description.split())] for tool in tools])


def show_scores(lines: Sequence["Explanation"]) -> None:
    rows = [
        [
            line.tool,
            f"{line.score:.2f}",
            "yes" if line.offered else "",
            ", ".join(f"{name} {value:.2f}" for name, value in line.parts.items() if round(value, 2)),
        ]
        for line in lines
    ]
    output.write_table(["Tool", "Score", "Offered", "Made of"], rows)


def _group(tool: "BaseTool") -> Any:
    return (tool.metadata or {}).get("group")


def _arguments(text: str, tool: "BaseTool") -> dict[str, Any]:
    try:
        # NaN stays a word, so that the tool refuses it and the output is still JSON.
        values = json.loads(text, parse_constant=str)
        json.dumps(values, allow_nan=False)
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        raise InputError(
            f'The arguments must be a JSON object in single quotes, such as \'{{"ticker": "AAPL"}}\'. '
            f"{tool.name} takes {', '.join(tool.args) or 'none'}."
        )
    return values
