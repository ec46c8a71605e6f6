"""Keeps the index in step with the files and folders that the user added."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from finagent.errors import InputError
from finagent.knowledge import reading, store
from finagent.knowledge.chunking import chunks

MAX_FILES = 10_000
MAX_WALKED = 100_000
MAX_PASSAGES = 100_000
WHOLE_UP_TO = 2_000
_NOT_DOCUMENTS = ("node_modules", "__pycache__", "site-packages")

Progress = Callable[[str, int, int], None]


class OutOfTime(Exception):
    """Raised by a progress function to stop the work. What was finished stays."""


@dataclass
class Survey:
    """What is on the disk now."""

    files: dict[Path, str] = field(default_factory=dict)
    """Each with a stamp that changes when the file does."""
    others: list[Path] = field(default_factory=list)
    """Files of other kinds."""
    closed: list[Path] = field(default_factory=list)
    """Files and folders that are gone or may not be opened."""


@dataclass
class Changes:
    read: list[Path] = field(default_factory=list)
    dropped: list[Path] = field(default_factory=list)
    behind: list[Path] = field(default_factory=list)
    """New or changed files for which there was no time."""


class Listed(NamedTuple):
    file: str
    status: str
    """indexed, skipped, new, changed, missing or excluded."""
    passages: int = 0
    note: str = ""


def full_path(path: Path) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 (pathlib raises on a loop or an unknown user)


def add(db: sqlite3.Connection, paths: Sequence[Path], progress: Progress) -> tuple[Survey, Changes]:
    """Follow these files and folders too, and bring the whole index up to date."""
    survey = look(store.sources(db) | dict.fromkeys(paths, True))
    with store.transaction(db):
        db.executemany("INSERT OR REPLACE INTO sources VALUES (?, 1)", [(bytes(path),) for path in paths])
    return survey, update(db, survey, progress, retry=True)


def forget_unread(db: sqlite3.Connection, paths: Sequence[Path], before: Mapping[Path, bool]) -> None:
    """Put those of `paths` that gave no passage back as they were, so that a failed `add` leaves nothing behind."""
    read = {above for path, entry in store.entries(db).items() if entry.passages for above in (path, *path.parents)}
    with store.transaction(db):
        for path in set(paths) - read:
            db.execute("DELETE FROM sources WHERE path = ?", (bytes(path),))
            if path in before:
                db.execute("INSERT INTO sources VALUES (?, ?)", (bytes(path), before[path]))
        _drop_unfollowed(db)


def listing(db: sqlite3.Connection) -> list[Listed]:
    """Every file, as the index and the disk have it. Nothing is read or changed."""
    sources, entries = store.sources(db), store.entries(db)
    survey = look(sources)
    rows = {path: Listed(str(path), "new") for path in survey.files}
    rows |= {path: Listed(str(path), "missing") for path in (*survey.closed, *entries)}
    rows |= {path: Listed(str(path), "excluded") for path, included in sources.items() if not included}
    for path, entry in entries.items():
        if path in survey.files:
            status = "changed" if survey.files[path] != entry.stamp else "indexed" if entry.passages else "skipped"
            rows[path] = Listed(str(path), status, entry.passages, entry.note)
    return sorted(rows.values())


def remove(db: sqlite3.Connection, names: Sequence[Path]) -> int:
    """Forget files and folders, given by path or by name alone, and count the files. The files themselves stay."""
    with store.transaction(db):
        known = [*store.entries(db), *(path for path, included in store.sources(db).items() if included)]
        for path in [_known_as(name, known) for name in names]:
            inside = [(bytes(source),) for source in store.sources(db) if source.is_relative_to(path)]
            db.executemany("DELETE FROM sources WHERE path = ?", inside)
            if _is_followed(path, store.sources(db)):
                db.execute("INSERT INTO sources VALUES (?, 0)", (bytes(path),))
        count = _drop_unfollowed(db)
        # Deleted words would otherwise stay in the file until SQLite next merges its word index.
        db.execute("INSERT INTO words (words) VALUES ('optimize')")
    return count


def look(sources: Mapping[Path, bool]) -> Survey:
    survey = Survey()
    for source in (path for path, included in sources.items() if included):
        for path in _walk(source, sources, survey) if os.path.isdir(source) else [source]:  # noqa: PTH112 (never raises)
            try:
                stat = path.stat()
            except OSError:
                survey.closed.append(path)
                continue
            # The change time catches an edit that keeps the size and restores the modification time.
            survey.files[path] = f"{stat.st_mtime} {stat.st_ctime_ns} {stat.st_size}"
            if len(survey.files) > MAX_FILES:
                raise InputError(
                    f"With {source} there are over {MAX_FILES:,} documents, which is the limit. "
                    "Add smaller folders, or take some out with `finagent docs remove`."
                )
    return survey


def update(db: sqlite3.Connection, survey: Survey, progress: Progress, *, retry: bool = False) -> Changes:
    """Drop what is gone, and read what is new or changed. With `retry`, files skipped before get another try."""
    entries = store.entries(db)
    changes = Changes(dropped=[path for path in entries if path not in survey.files])
    if changes.dropped:
        with store.transaction(db):
            db.executemany("DELETE FROM files WHERE path = ?", [(bytes(path),) for path in changes.dropped])
    current = {path: entry for path, entry in entries.items() if entry.passages or not retry}
    due = [path for path, stamp in survey.files.items() if path not in current or current[path].stamp != stamp]
    # Small files first, so that one long report cannot use up the time of many notes.
    due.sort(key=lambda path: int(survey.files[path].split()[-1]))
    for done, path in enumerate(due):
        try:
            progress("Reading files", done, len(due))
            if _index(db, path, survey.files[path], entries.get(path), partial(progress, "Pages")):
                changes.read.append(path)
        except OutOfTime:
            changes.behind = due[done:]
            break
    return changes


def _walk(folder: Path, sources: Mapping[Path, bool], survey: Survey) -> Iterator[Path]:
    walked = 0
    for root, folders, names in os.walk(folder, onerror=lambda error: survey.closed.append(Path(error.filename))):
        if (walked := walked + len(folders) + len(names)) > MAX_WALKED:
            raise InputError(f"{folder} has over {MAX_WALKED:,} files, which is the limit. Add smaller folders.")
        here = Path(root)
        folders[:] = [
            name for name in folders if name[0] != "." and name not in _NOT_DOCUMENTS and here / name not in sources
        ]
        for path in (here / name for name in sorted(names) if name[0] != "."):
            if path in sources:
                continue
            # A link could lead out of the folder, to a file that the user never meant to add.
            if path.suffix.lower() in reading.KINDS and not os.path.islink(path):  # noqa: PTH114 (never raises)
                yield path
            else:
                survey.others.append(path)


def _index(db: sqlite3.Connection, path: Path, stamp: str, old: store.Entry | None, tick: reading.Tick) -> bool:
    """Replace one file's passages, all or none. False if its content is as it was."""
    modified = float(stamp.split()[0])
    try:
        raw = reading.load(path)
        digest = hashlib.sha256(raw).hexdigest()
        if old and old.digest == digest:
            db.execute("UPDATE files SET stamp = ?, modified = ? WHERE path = ?", (stamp, modified, bytes(path)))
            return False
        sections, note = reading.parse(path, raw, tick)
        passages = [section._replace(text=text) for section in sections for text in chunks(section.text)]
        others = db.execute("SELECT total(passages) FROM files WHERE path != ?", (bytes(path),)).fetchone()[0]
        if others + len(passages) > MAX_PASSAGES:
            raise InputError(f"the index is at its limit of {MAX_PASSAGES:,} passages. Remove some documents")
    except InputError as error:
        sections, passages, digest, note = [], [], "", str(error)
    whole = "\n\n".join(section.text for section in sections)
    with store.transaction(db):
        query = "SELECT heading, text, embedder, vector FROM passages JOIN files ON files.id = file WHERE path = ?"
        vectors = {(heading, text): rest for heading, text, *rest in db.execute(query, (bytes(path),))}
        db.execute("DELETE FROM files WHERE path = ?", (bytes(path),))
        file = db.execute(
            "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            (bytes(path), stamp, digest, modified, len(passages), note, whole if len(whole) <= WHOLE_UP_TO else None),
        ).lastrowid
        for text, heading, page in passages:
            number = db.execute(
                "INSERT INTO passages (file, page, heading, text, embedder, vector) VALUES (?, ?, ?, ?, ?, ?)",
                (file, page, heading, text, *vectors.get((heading, text), (None, None))),
            ).lastrowid
            words = store.searchable(store.labelled(path, heading, text))
            db.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", (number, words))
    return True


def _is_followed(path: Path, sources: Mapping[Path, bool]) -> bool:
    return next((sources[above] for above in (path, *path.parents) if above in sources), False)


def _drop_unfollowed(db: sqlite3.Connection) -> int:
    sources = store.sources(db)
    gone = [(entry.id,) for path, entry in store.entries(db).items() if not _is_followed(path, sources)]
    db.executemany("DELETE FROM files WHERE id = ?", gone)
    return len(gone)


def _known_as(name: Path, known: Sequence[Path]) -> Path:
    path = full_path(name)
    if any(each.is_relative_to(path) for each in known):
        return path
    named = sorted({each for each in known if name.parts and each.parts[-len(name.parts) :] == name.parts})
    if not named:
        raise InputError(f"{name} is not among your documents. See `finagent docs list`.")
    if len(named) > 1:
        raise InputError(f"{name} could be {named[0]} or {named[1]}. Give the whole path.")
    return named[0]
