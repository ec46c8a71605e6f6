"""The `finagent` command: its subcommands, and the exit status of whatever goes wrong."""

import gc
import os
import re
import sys
from typing import Annotated

import typer

from finagent.cli import ask, chat, config, doctor, documents, evals, mcp, output, portfolio, research, threads, tools
from finagent.cli.options import Options, Resume, Thread, command
from finagent.errors import FinagentError, InputError, SettingsError

app = typer.Typer(
    pretty_exceptions_enable=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]}
)
app.command("ask")(command(ask.ask))
app.command("chat")(command(chat.chat))
app.command("research")(command(research.research))
app.add_typer(threads.app, name="threads")
app.add_typer(tools.app, name="tools")
app.add_typer(portfolio.app, name="portfolio")
app.add_typer(documents.app, name="docs")
app.add_typer(evals.app, name="eval")
app.command("doctor")(command(doctor.doctor))
app.command("config")(command(config.config))
app.command("mcp")(command(mcp.mcp))


@app.callback(invoke_without_command=True)
@command
def _start(
    options: Options,
    context: typer.Context,
    thread: Thread = None,
    resume: Resume = False,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Answers about markets and money, with the source of every figure. With no command, opens the chat."""
    if version:
        from importlib.metadata import version as version_of

        output.write(f"finagent {version_of('finagent')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        chat.chat(options)


def run() -> None:
    """The installed command."""
    # Collecting while LangChain loads finds nothing, and takes a fifth of the start-up time.
    gc.set_threshold(200_000, 20, 50)
    status = main()
    if output.has_abandoned_work():
        # Python would wait for the model's reply to a turn that the user has stopped.
        sys.stderr.flush()
        os._exit(status)
    gc.freeze()
    sys.exit(status)


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    output.prepare()
    try:
        return app(arguments, prog_name="finagent", standalone_mode=False) or 0
    except typer.Abort:
        return 130
    except typer.TyperException as error:
        is_number = re.search(r"option: -[\d.$]", error.format_message())
        advice = "Put -- before a question that starts with a minus." if is_number else "See `finagent --help`."
        message, status = f"{error.format_message().rstrip('.')}. {advice}", 2
    except FinagentError as error:
        message, status = str(error), 2 if isinstance(error, SettingsError | InputError) else 1
    if "ask" in arguments and "--json" in arguments:
        from finagent.agent.answer import Answer

        output.write_json(Answer(status="failed", error=message).model_dump(mode="json"))
    elif "call" in arguments and "--json" in arguments:
        from finagent.agent.answer import Call

        name = next((word for word in arguments[arguments.index("call") + 1 :] if not word.startswith("-")), "")
        output.write_json(Call.of(name, {}, message, None, failed=True).model_dump(mode="json"))
    output.complain(message)
    return status
