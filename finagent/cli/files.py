"""Files that commands write for the user."""

from pathlib import Path
from typing import TYPE_CHECKING

from finagent.cli import output
from finagent.errors import InputError

if TYPE_CHECKING:
    from finagent.render.document import Document


def check_writable(path: Path | None, *endings: str) -> None:
    """Before long work, whose result would otherwise have nowhere to go."""
    if path and (path.is_dir() or not path.parent.is_dir()):
        raise InputError(f"{path} cannot be written. Name a file in a folder that exists.")
    if path and endings and path.suffix.lower() not in endings:
        raise InputError(f"{path.name} names a format that is not written. End it in {' or '.join(endings)}.")


def save(path: Path, text: str, encoding: str = "utf-8") -> None:
    try:
        path.write_bytes(text.encode(encoding, errors="replace"))
    except OSError as error:
        raise InputError(f"{path} cannot be written ({error.strerror}). Name another file.") from None
    output.complain(f"Saved {path}.", "")


def save_document(path: Path, document: "Document") -> None:
    save(path, document.html() if path.suffix.lower() == ".html" else document.markdown())
