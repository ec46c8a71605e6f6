"""The rows that a conversation has fetched, as a source that SQL can be run on."""

import sqlite3
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from finagent.fetching.records import Record
from finagent.settings import Settings

RESULTS = "results"


@dataclass(frozen=True)
class FetchedTable:
    """The rows of one result. Its name and columns are plain identifiers."""

    name: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    about: str
    """The call that fetched it."""
    record: Record
    titles: Mapping[str, str]
    personal: bool


class Fetched:
    """Outside a conversation it has no tables."""

    def __init__(self, settings: Settings, load: Callable[[], Sequence[FetchedTable]] = tuple) -> None:
        self._load = load
        self._opened: Sequence[FetchedTable] = ()

    @cached_property
    def tables(self) -> Sequence[FetchedTable]:
        return self._load()

    @property
    def has_read_personal_data(self) -> bool:
        return any(table.personal for table in self._opened)

    @property
    def titles_read(self) -> dict[str, str]:
        return {name: title for table in self._opened for name, title in table.titles.items()}

    @contextmanager
    def database(self, tables: Sequence[FetchedTable]) -> Iterator[Path]:
        """A SQLite file with these of the tables, which lasts as long as the block."""
        self._opened = tables
        with tempfile.TemporaryDirectory(prefix="finagent-") as folder:
            path = Path(folder) / "results.db"
            with closing(sqlite3.connect(path)) as db, db:
                for table in tables:
                    columns = ", ".join(f'"{column}"' for column in table.columns)
                    db.execute(f'CREATE TABLE "{table.name}" ({columns})')
                    places = ", ".join("?" * len(table.columns))
                    db.executemany(f'INSERT INTO "{table.name}" VALUES ({places})', table.rows)
            yield path
