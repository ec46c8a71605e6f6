"""Files that commands write for the user."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from finagent.cli import output
from finagent.errors import InputError
from finagent.files import write_whole

if TYPE_CHECKING:
    from finagent.render.document import Document
    from finagent.render.part import Part


def check_writable(path: Path | None, *endings: str) -> None:
    """Before long work, whose result would otherwise have nowhere to go. A terminal asks before overwriting."""
    if path and (path.is_dir() or not path.parent.is_dir()):
        raise InputError(f"{path} cannot be written. Name a file in a folder that exists.")
    if path and endings and path.suffix.lower() not in endings:
        raise InputError(f"{path.name} names a format that is not written. End it in {' or '.join(endings)}.")
    if path and path.is_file() and (ask := output.asker()) and not ask(f"{path} exists. Overwrite it?"):
        raise InputError(f"{path} is kept as it was. Name another file.")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} cannot be written ({error.strerror}). Make room, or name another file.") from None


def save_bytes(path: Path, content: bytes) -> None:
    with writing(path):
        write_whole(path, content)
    output.complain(f"Saved {path}.", "")


def save(path: Path, text: str, encoding: str = "utf-8") -> None:
    save_bytes(path, text.encode(encoding, errors="replace"))


def save_document(path: Path, document: "Document") -> None:
    save(path, document.html() if path.suffix.lower() == ".html" else document.markdown())


def save_workbook(path: Path, title: str, parts: "Sequence[Part]") -> None:
    from finagent.render.book import as_workbook

    save_bytes(path, as_workbook(title, parts))
