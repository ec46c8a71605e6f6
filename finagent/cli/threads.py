"""`finagent threads`: list, export and delete stored conversations."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from finagent.cli import files, output
from finagent.cli.options import AsJson, Options, command
from finagent.errors import InputError

if TYPE_CHECKING:
    from finagent.settings import Settings

app = typer.Typer(help="List, export and delete conversations.", rich_markup_mode=None)


@app.command("list")
@command
def list_(options: Options, as_json: AsJson = False) -> None:
    """List the conversations, the last used first."""
    from finagent.agent.threads import Threads

    found = Threads(options.settings).summaries()
    if as_json:
        output.write_json([each._asdict() | {"updated": each.updated.isoformat()} for each in found])
    elif found:
        rows = [
            [each.thread, f"{each.updated.astimezone():%Y-%m-%d %H:%M}", str(each.turns), each.first_question[:60]]
            for each in found
        ]
        output.write_table(["Thread", "Last used", "Turns", "First question"], rows)
    else:
        output.complain("There are no conversations yet.", "")


@app.command()
@command
def export(
    options: Options,
    thread: str,
    file: Annotated[
        Path | None, typer.Argument(help="A .md, .html, .json or .xlsx file. Default: print Markdown.")
    ] = None,
) -> None:
    """Write a conversation with its cards and sources."""
    export_thread(options.settings, thread, file)


@app.command()
@command
def delete(
    options: Options,
    names: Annotated[list[str] | None, typer.Argument(metavar="THREAD...")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Delete every conversation.")] = False,
) -> None:
    """Delete conversations for good."""
    from finagent.agent.threads import Threads

    if bool(names) == everything:
        raise InputError("Name the threads to delete, or give --all. See `finagent threads list`.")
    threads = Threads(options.settings)
    chosen = list(dict.fromkeys(names or [each.thread for each in threads.summaries()]))
    for name in chosen:
        threads.require(name)
    for name in chosen:
        threads.delete(name)
    output.write(f"Deleted {len(chosen)} {'thread' if len(chosen) == 1 else 'threads'}.")


def export_thread(settings: "Settings", thread: str, file: Path | None) -> None:
    import json

    from finagent.agent.showing import part_of, transcript
    from finagent.agent.threads import Threads
    from finagent.agent.turns import answer_of

    files.check_writable(file, ".md", ".html", ".json", ".xlsx")
    threads = Threads(settings)
    threads.require(thread)
    turns = [(turn["messages"][0].text, answer_of(turn, settings)) for turn in threads.turns(thread)]
    if file and file.suffix.lower() == ".json":
        dumped = [{"question": question, **answer.model_dump(mode="json")} for question, answer in turns]
        files.save(file, json.dumps(dumped, indent=2, ensure_ascii=False) + "\n")
    elif file and file.suffix.lower() == ".xlsx":
        files.save_workbook(file, f"Conversation {thread}", [part_of(*turn) for turn in turns])
    elif file:
        files.save_document(file, transcript(thread, turns))
    else:
        output.write(transcript(thread, turns).markdown())
