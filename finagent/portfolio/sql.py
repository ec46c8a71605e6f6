"""One read-only query on a SQLite file.

The query runs in a process of its own, with this file as its script and nothing but the standard library. SQLite
cannot interrupt one slow function call, and its limit on memory holds for a whole process.
"""

import json
import math
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

SECONDS = 5.0
MAX_ROWS = 1_000
MAX_RESULT_CHARACTERS = 1_000_000
MAX_VALUE_BYTES = 10_000_000
MAX_MEMORY_BYTES = 256_000_000
# For starting Python and reading the schema.
_GRACE_SECONDS = 3

_READS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE)
_SCHEMA_PRAGMAS = re.compile(r"table_(x?info|list)|index_(x?info|list)|foreign_key_list", re.IGNORECASE)
_UNSAFE_FUNCTIONS = ("load_extension", "fts3_tokenizer")
_READ_ONLY = "The database is read-only: only SELECT and the pragmas that describe tables are allowed."
_QUOTED = re.compile(
    r"""--[^\n]*|/\*.*?(?:\*/|\Z)|'[^']*'|`[^`]*`|\[[^\]]*\]"""
    r"""|(?P<compared>(?:(?<![<>])=|<>|\bLIKE)\s*)?"(?P<name>(?:[^"]|"")*)\"""",
    re.DOTALL | re.IGNORECASE,
)

Value = str | int | float | None


class Outcome(NamedTuple):
    columns: list[str]
    rows: list[list[Value]]
    truncated: bool
    """The query has more rows than these."""
    tables: dict[str, list[str]]
    """The columns of each table and view, with their types."""
    version: int
    error: str | None


def run(path: Path, query: str | None) -> Outcome:
    """With no query, only the schema is read."""
    request = json.dumps([path.absolute().as_uri(), query, SECONDS]).encode()
    stopped = "The query could not be run. Try a simpler one."
    try:
        command = [sys.executable, "-I", "-S", __file__]
        said = subprocess.run(command, input=request, capture_output=True, timeout=SECONDS + _GRACE_SECONDS).stdout
    except subprocess.TimeoutExpired as late:
        said, stopped = late.stdout or b"", _too_slow(SECONDS)
    # The schema is sent first, so that it is known even if the process has to be killed.
    outcome = Outcome([], [], False, {}, 0, stopped)
    for line in said.split(b"\n")[:-1]:
        outcome = outcome._replace(**json.loads(line))
    return outcome


def _serve(uri: str, query: str | None, seconds: float) -> None:
    try:
        with closing(sqlite3.connect(f"{uri}?mode=ro", uri=True, timeout=seconds / 2, isolation_level=None)) as db:
            db.text_factory = lambda raw: raw.decode(errors="replace")
            for pragma in ("query_only = ON", "temp_store = MEMORY", f"hard_heap_limit = {MAX_MEMORY_BYTES}"):
                db.execute(f"PRAGMA {pragma}")
            db.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
            db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
            deadline = time.monotonic() + seconds
            db.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
            _send(tables=_tables(db), version=db.execute("PRAGMA user_version").fetchone()[0])
            db.set_authorizer(_authorize)
            _send(error=None, **({} if query is None else _fetch(db, query)))
    except MemoryError:
        _send(error=f"The query needs over {MAX_MEMORY_BYTES // 1_000_000} MB of memory, the limit. Narrow it.")
    except (sqlite3.Error, ValueError) as error:
        _send(error=_explain(error, seconds))


def _send(**fields: Any) -> None:
    sys.stdout.write(json.dumps(fields) + "\n")
    sys.stdout.flush()


def _tables(db: sqlite3.Connection) -> dict[str, list[str]]:
    tables = {}
    listed = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
    for (table,) in db.execute(listed).fetchall():
        with suppress(sqlite3.OperationalError):  # a broken view, or a table that needs an extension
            columns = db.execute("SELECT name, type FROM pragma_table_xinfo(?) WHERE hidden != 1", (table,))
            tables[_as_written(table)] = [f"{_as_written(name)} {kind}".strip() for name, kind in columns]
    return tables


def _as_written(name: str) -> str:
    return name if re.fullmatch(r"[^\W\d]\w*", name) else '"{}"'.format(name.replace('"', '""'))


def _authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    if action == sqlite3.SQLITE_PRAGMA:
        # Full-text tables ask for data_version as they are read.
        allowed = bool(_SCHEMA_PRAGMAS.fullmatch(first or "")) or (first, second) == ("data_version", None)
    elif action == sqlite3.SQLITE_FUNCTION:
        allowed = second not in _UNSAFE_FUNCTIONS
    else:
        # Before 3.42, SQLite asks this when it first meets a table function such as json_each. It writes nothing.
        allowed = action in _READS or (action, first) == (sqlite3.SQLITE_UPDATE, "sqlite_master")
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def _fetch(db: sqlite3.Connection, query: str) -> dict[str, Any]:
    cursor = db.execute(_QUOTED.sub(_strictly_quoted, query))
    if cursor.description is None:
        raise ValueError("there is no SELECT in it")
    rows: list[list[Value]] = []
    room, truncated = MAX_RESULT_CHARACTERS, False
    for row in cursor:
        values = [_plain(value) for value in row]
        room -= sum(len(str(value)) for value in values)
        if truncated := room < 0 or len(rows) == MAX_ROWS:
            break
        rows.append(values)
    if truncated and not rows:
        raise ValueError(f"one row is over the limit of {MAX_RESULT_CHARACTERS:,} characters. Use substr()")
    # A query that has no end is an error, not a long result.
    for _ in cursor if re.search(r"\bWITH\b.*\bUNION\b", query, re.IGNORECASE | re.DOTALL) else ():
        pass
    return {"columns": [column[0] for column in cursor.description], "rows": rows, "truncated": truncated}


def _strictly_quoted(found: re.Match[str]) -> str:
    """SQLite reads an unknown name in double quotes as text, so SUM("amuont") would be 0. In backticks it is an error.

    After = or LIKE, text is what was meant.
    """
    if found["name"] is None or found["compared"]:
        return found[0]
    return "`{}`".format(found["name"].replace('""', '"').replace("`", "``"))


def _plain(value: Value | bytes) -> Value:
    if isinstance(value, bytes):
        return f"<blob of {len(value)} bytes>"
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _explain(error: Exception, seconds: float) -> str:
    code, said = getattr(error, "sqlite_errorcode", 0), str(error).rstrip(".")[:200]
    if code == sqlite3.SQLITE_READONLY_ROLLBACK:
        return "A write to the file was cut short. Open it once with the program that owns it."
    if re.match(r"not authorized|authorization denied|cannot modify|table \S+ may not be", said):
        return _READ_ONLY
    known = {
        sqlite3.SQLITE_AUTH: _READ_ONLY,
        sqlite3.SQLITE_READONLY: _READ_ONLY,
        sqlite3.SQLITE_INTERRUPT: _too_slow(seconds),
        sqlite3.SQLITE_TOOBIG: f"A value is over the limit of {MAX_VALUE_BYTES // 1_000_000} MB. Leave it out.",
        sqlite3.SQLITE_BUSY: "Another program is writing to the database. Try again when it has finished.",
        sqlite3.SQLITE_NOTADB: "The file is not a SQLite database, or is encrypted. Check its path in config.toml.",
        sqlite3.SQLITE_CORRUPT: "The file is damaged. Restore it from a copy.",
        sqlite3.SQLITE_CANTOPEN: "The file cannot be opened. Check its path and its permissions.",
    }
    hint = " Text goes in single quotes." if said.startswith("no such column") else ""
    return known.get(code, f"The query failed: {said}.{hint}")


def _too_slow(seconds: float) -> str:
    return f"The query was stopped at the time limit of {seconds:g} seconds. Narrow it, or give its recursion an end."


if __name__ == "__main__":
    _serve(*json.load(sys.stdin))
