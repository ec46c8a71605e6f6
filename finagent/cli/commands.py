"""The subcommands, and the exit status of an error in one."""

import errno
import re
import sys
from typing import Annotated

import typer

from finagent.cli import (
    ask,
    brief,
    chat,
    config,
    doctor,
    documents,
    evals,
    mcp,
    output,
    portfolio,
    research,
    threads,
    tools,
    watch,
)
from finagent.cli.options import Options, Resume, Thread, command
from finagent.errors import FinagentError, InputError, SettingsError

_CANNOT_WRITE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF, errno.EPIPE)

app = typer.Typer(
    pretty_exceptions_enable=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]}
)
app.command("ask")(command(ask.ask))
app.command("chat")(command(chat.chat))
app.command("research")(command(research.research))
app.command("brief")(command(brief.brief))
app.add_typer(watch.app, name="watch")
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


def dispatch(arguments: list[str]) -> int:
    output.prepare()
    try:
        status = _run(arguments)
        sys.stdout.flush()
    except OSError as error:
        # Whatever writes a file explains its own failures, so one that comes this far is the output's.
        if error.errno not in _CANNOT_WRITE or error.filename:
            raise
        output.drop_the_rest()
        output.complain(f"The output cannot be written ({error.strerror}). Make room, or send it elsewhere.")
        return 1
    return status


def _run(arguments: list[str]) -> int:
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
