"""`finagent ask`."""

import sys
from typing import Annotated

import typer

from finagent.cli import output
from finagent.cli.options import AsJson, Options
from finagent.errors import InputError

# Far more than any question, so that an endless pipe is still refused at once.
MAX_INPUT = 1_000_000


def ask(
    options: Options,
    question: Annotated[list[str] | None, typer.Argument(help="With none, it is read from standard input.")] = None,
    as_json: AsJson = False,
) -> None:
    """Answer one question."""
    text = " ".join(question or ())
    if question in (None, [], ["-"]) and not sys.stdin.isatty():
        text = sys.stdin.buffer.read(MAX_INPUT).decode("utf-8-sig", errors="replace")
    if not text.strip():
        raise InputError('There is no question. Try: finagent ask "What is Apple trading at?"')
    settings = options.settings

    from finagent.agent.session import Session
    from finagent.cli import turn

    if as_json:
        answer = Session(settings).ask(text)
        output.write_json(answer.model_dump(mode="json"))
    else:
        answer = turn.watch(lambda listener: Session(settings).ask(text, listener))
        turn.show(answer)
    raise typer.Exit(0 if answer.status == "answered" else 1)
