"""`finagent ask`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from finagent.cli import files, output, research, saving
from finagent.cli.options import AsJson, Options, Resume, Thread
from finagent.errors import InputError
from finagent.files import decode

if TYPE_CHECKING:
    from finagent.agent.session import Session

# Far more than any question, so that an endless pipe is still refused at once.
MAX_INPUT = 1_000_000


def ask(
    options: Options,
    question: Annotated[list[str] | None, typer.Argument(help="With none, it is read from standard input.")] = None,
    as_json: AsJson = False,
    thread: Thread = None,
    resume: Resume = False,
    csv: Annotated[
        Path | None, typer.Option("--csv", metavar="FILE", help="Also save the data as CSV, with the names of JSON.")
    ] = None,
    file: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Also save the answer as .xlsx, .csv, .html, .md or .json."
        ),
    ] = None,
) -> None:
    """Answer one question."""
    text = " ".join(question or ())
    if question in (None, [], ["-"]) and not sys.stdin.isatty():
        decoded = decode(sys.stdin.buffer.read(MAX_INPUT))
        text = decoded.text if decoded else ""
    if not text.strip():
        raise InputError('There is no question. Try: finagent ask "What is Apple trading at?"')
    files.check_writable(csv)
    files.check_writable(file, *saving.ENDINGS)
    settings = options.settings
    name = options.thread() if options.names_thread else None
    if (request := research.requested(text)) and request.subject is not None:
        if not (as_json or csv or (file and file.suffix.lower() not in research.ENDINGS)):
            research.write_report(request.playbook, request.subject, settings, file)
            return
        command = research.command_for(request.playbook, request.subject)
        output.complain(f"A report has no JSON or CSV, so this is taken as a question. `{command}` writes one.", "")

    from finagent.cli import turn

    def session() -> "Session":
        return turn.open_session(settings, name or options.thread())

    if as_json:
        answer = turn.watch(lambda _: session().ask(text), live=False)
    else:
        answer = turn.put(text, settings, session, opens=name is None)
    if csv:
        saving.save_data(csv, text, answer, plain=False)
    if file:
        saving.save_answer(file, text, answer)
    if as_json:
        output.write_json(answer.model_dump(mode="json"))
    raise typer.Exit(0 if answer.status == "answered" else 1)
