"""`finagent docs`: add, list and remove."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from finagent.cli import output
from finagent.cli.options import AsJson, Options, command
from finagent.errors import InputError, ModelError
from finagent.language.text import one_line

if TYPE_CHECKING:
    from sqlite3 import Connection

    from finagent.knowledge.indexing import Progress, Survey
    from finagent.knowledge.store import Entry
    from finagent.settings import Settings

PROGRESS_SECONDS = 5

app = typer.Typer(help="Index your own documents.", rich_markup_mode=None)


@app.command()
@command
def add(
    options: Options,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help="Files or folders. With none, brings the index up to date.", readable=False),
    ] = None,
) -> None:
    """Index Markdown, text, HTML and PDF files, or folders of them."""
    from finagent.knowledge import indexing, store

    settings = options.settings
    given = [indexing.full_path(path) for path in paths or ()]
    if missing := [path for path in given if not os.path.exists(path)]:  # noqa: PTH110 (never raises)
        raise InputError(f"{missing[0]} does not exist, or may not be opened. Check the path.")
    if not given and not store.has_data(settings):
        raise InputError(store.NO_DOCUMENTS)
    with store.opened(settings) as db:
        before = store.sources(db)
        with _progress() as progress:
            survey, changes = indexing.add(db, given, progress)
        entries = [entry for path, entry in store.entries(db).items() if _is_among(path, given)]
        indexing.forget_unread(db, given, before)
        _warn(entries, survey, given)
        good = {entry.path for entry in entries if entry.passages}
        if given and not good and not any(_is_among(path, given) for path in changes.dropped):
            raise InputError("Nothing was indexed. Give Markdown, text, HTML or PDF files, or a folder that has some.")
        embedded = _embed(db, settings)
    read = len(good.intersection(changes.read))
    counts = {
        "indexed": read,
        "unchanged": len(good) - read,
        "skipped": len(entries) - len(good),
        "gone": len(changes.dropped),
    }
    summary = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count) or "none"
    output.write(f"Files: {summary}. Passages embedded: {embedded:,}.")


@app.command("list")
@command
def list_(options: Options, as_json: AsJson = False) -> None:
    """List the documents, and say which were skipped or have changed."""
    from finagent.knowledge import indexing, store

    rows = []
    if store.has_data(options.settings):
        with store.opened(options.settings) as db:
            rows = indexing.listing(db)
    if as_json:
        output.write_json([row._asdict() for row in rows])
    elif rows:
        cells = [[one_line(row.file), row.status, str(row.passages), row.note] for row in rows]
        output.write_table(["File", "Status", "Passages", "Note"], cells)
    else:
        output.write(store.NO_DOCUMENTS)


@app.command()
@command
def remove(
    options: Options,
    paths: Annotated[list[Path], typer.Argument(help="Files or folders, by path or by name.", readable=False)],
) -> None:
    """Take files or folders out of the index. The files themselves stay."""
    from finagent.knowledge import indexing, store

    if not store.has_data(options.settings):
        raise InputError(store.NO_DOCUMENTS)
    with store.opened(options.settings) as db:
        output.write(f"Files removed from the index: {indexing.remove(db, paths):,}.")


@contextmanager
def _progress() -> Iterator["Progress"]:
    """Bars in a terminal, and a line now and then in a log."""
    last = time.monotonic()

    def line(task: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= PROGRESS_SECONDS:
            output.complain(f"{task}: {done:,} of {total:,}", "")
            last = time.monotonic()

    with output.progress() as bars:
        yield bars if sys.stderr.isatty() else line


def _is_among(path: Path, given: Sequence[Path]) -> bool:
    return not given or not {path, *path.parents}.isdisjoint(given)


def _warn(entries: Sequence["Entry"], survey: "Survey", given: Sequence[Path]) -> None:
    warn = partial(output.complain, label="Warning")
    for entry in entries:
        if entry.note:
            warn(one_line(f"{entry.path}{'' if entry.passages else ' is skipped'}: {entry.note}."))
    for path in survey.closed:
        if _is_among(path, given):
            warn(one_line(f"{path} is skipped: it is gone, or may not be opened."))
    if others := [path.name for path in survey.others if _is_among(path, given)]:
        more = f" and {len(others) - 5:,} more" if others[5:] else ""
        warn(one_line(f"Links and files of other kinds are skipped: {', '.join(others[:5])}{more}."))


def _embed(db: "Connection", settings: "Settings") -> int:
    from finagent.tools import consent
    from finagent.tools.personal.documents import permitted_embedder

    try:
        with consent.asking(output.asker()):
            embedder = permitted_embedder(settings)
        with _progress() as progress:
            return embedder.fill(db, partial(progress, "Embedding passages")) if embedder else 0
    except ModelError as error:
        output.complain(f"Passages that are not embedded can be found by their words only. {error}", "Warning")
        return 0
