"""`finagent ask`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from finagent.cli import files, output
from finagent.cli.options import AsJson, Options, Resume, Thread
from finagent.errors import InputError
from finagent.files import decode

if TYPE_CHECKING:
    from finagent.agent.answer import Answer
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
        Path | None, typer.Option("--csv", metavar="FILE", help="Also save the data, as CSV or .xlsx.")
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
    settings = options.settings
    name = options.thread() if options.names_thread else None

    from finagent.cli import turn

    def session() -> "Session":
        from finagent.agent.session import Session

        return Session(settings, thread=name or options.thread())

    if as_json:
        answer = turn.watch(lambda _: session().ask(text), live=False)
    else:
        answer = turn.put(text, settings, session, opens=name is None)
    if csv:
        _save_rows(csv, answer)
    if as_json:
        output.write_json(answer.model_dump(mode="json"))
    raise typer.Exit(0 if answer.status == "answered" else 1)


def _save_rows(path: Path, answer: "Answer") -> None:
    from finagent.agent.answer import FIND_TOOLS
    from finagent.render.tables import as_csv, rows_of

    calls = [call for call in answer.calls if call.ok and call.tool != FIND_TOOLS]
    rows = [{**row, "source": row.get("source", call.source)} for call in calls for row in rows_of(call.data)]
    if not rows:
        output.complain(f"The answer has no data, so {path} is not written.", "Warning")
    elif path.suffix.lower() == ".xlsx":
        from finagent.render.workbook import as_workbook

        with files.writing(path):
            workbook = as_workbook(rows)
        files.save_bytes(path, workbook)
    else:
        # Without the byte order mark, Excel reads UTF-8 as the local code page.
        files.save(path, as_csv(rows), "utf-8-sig")
