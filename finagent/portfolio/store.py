"""The portfolio's SQLite file. Every change is one transaction, and can be undone."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import date
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

from finagent.access import require_personal_access
from finagent.errors import InputError
from finagent.portfolio.entries import Entry, in_bulk, plain
from finagent.portfolio.ledger import replay
from finagent.settings import Settings

FORMAT = 1
LOCK_WAIT_SECONDS = 30

# Money is kept as text, which is exact. `transactions` and `holdings` give it as numbers, for people's own queries.
_SCHEMA = (
    "CREATE TABLE _changes (id INTEGER PRIMARY KEY, description TEXT NOT NULL)",
    """CREATE TABLE _entries (
        id INTEGER PRIMARY KEY, added_by INTEGER NOT NULL, removed_by INTEGER, day TEXT NOT NULL, action TEXT NOT NULL,
        account TEXT, symbol TEXT, isin TEXT, name TEXT, quantity TEXT, price TEXT, price_currency TEXT, fees TEXT,
        amount TEXT, currency TEXT, ratio TEXT, time TEXT, reference TEXT, broker TEXT)""",
    # The account that an entry was in before a change renamed it.
    "CREATE TABLE _moves (moved_by INTEGER, entry INTEGER, account TEXT, PRIMARY KEY (moved_by, entry))",
    "CREATE TABLE holdings (account TEXT, symbol TEXT, name TEXT, quantity REAL, cost REAL, currency TEXT)",
    """CREATE VIEW transactions AS SELECT
        id, day AS date, account, action, symbol, name, CAST(NULLIF(quantity, '') AS REAL) AS quantity,
        CAST(NULLIF(price, '') AS REAL) AS price, price_currency, CAST(NULLIF(fees, '') AS REAL) AS fees,
        CAST(NULLIF(amount, '') AS REAL) AS amount, currency
        FROM _entries WHERE removed_by IS NULL AND action NOT IN ('position', 'rename')""",
    f"PRAGMA user_version = {FORMAT}",
)
_COLUMNS = """day, action, account, symbol, isin, name, quantity, price, price_currency, fees, amount, currency, ratio,
    time, reference, broker"""


def database_path(settings: Settings) -> Path:
    require_personal_access("Portfolio")
    return settings.home / "portfolio.db"


def has_data(settings: Settings) -> bool:
    """Also true of a file that cannot be read, so that whoever goes on to read it reports the cause."""
    try:
        with _opened(settings) as database:
            query = "SELECT 1 FROM _entries WHERE removed_by IS NULL LIMIT 1"
            return database is not None and database.execute(query).fetchone() is not None
    except InputError:
        return True


def load(settings: Settings) -> list[Entry]:
    with _opened(settings) as database:
        return _entries(database) if database else []


class Change:
    """Edits to `entries`, which are written together when the change ends."""

    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries
        self.removed: list[int] = []
        self.renamed: list[tuple[str, str]] = []
        self.notes: list[str] = []
        """What the edited entries leave in doubt. Filled when the change ends."""
        self._next_id = max((entry.id for entry in entries), default=0) + 1
        self.first_id = self._next_id

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            entry.id, self._next_id = self._next_id, self._next_id + 1
            self.entries.append(entry)

    def remove(self, entries: Iterable[Entry]) -> None:
        ids = {entry.id for entry in entries}
        self.removed += [each for each in ids if each < self.first_id]
        self.entries = [entry for entry in self.entries if entry.id not in ids]

    def rename_account(self, old: str, new: str) -> None:
        self.renamed.append((old, new))
        for entry in self.entries:
            if entry.account == old:
                entry.account = new


@contextmanager
def changing(settings: Settings, description: str, *, dry_run: bool = False) -> Iterator[Change]:
    if dry_run:
        yield (change := Change(load(settings)))
        change.notes = replay(change.entries).notes
        return
    with _writing(settings) as database:
        yield (change := Change(_entries(database)))
        added = [entry for entry in change.entries if entry.id >= change.first_id]
        if not (added or change.removed or change.renamed):
            return
        number = database.execute("INSERT INTO _changes (description) VALUES (?)", [description]).lastrowid
        database.executemany("UPDATE _entries SET removed_by = ? WHERE id = ?", ((number, n) for n in change.removed))
        for old, new in change.renamed:
            moved = "INSERT OR IGNORE INTO _moves SELECT ?, id, account FROM _entries WHERE account = ?"
            database.execute(moved, [number, old])
            database.execute("UPDATE _entries SET account = ? WHERE account = ?", [new, old])
        insert = f"INSERT INTO _entries (added_by, {_COLUMNS}) VALUES (?{', ?' * 16})"
        database.executemany(insert, ((number, *_row(entry)) for entry in added))
        change.notes = _write_holdings(database, change.entries)


def undo(settings: Settings) -> str:
    """Take back the latest change, and return its description."""
    if database_path(settings).exists():
        with _writing(settings) as database:
            if last := database.execute("SELECT id, description FROM _changes ORDER BY id DESC").fetchone():
                database.execute("DELETE FROM _entries WHERE added_by = ?", last[:1])
                database.execute("UPDATE _entries SET removed_by = NULL WHERE removed_by = ?", last[:1])
                moves = database.execute("SELECT account, entry FROM _moves WHERE moved_by = ?", last[:1]).fetchall()
                database.executemany("UPDATE _entries SET account = ? WHERE id = ?", moves)
                database.execute("DELETE FROM _moves WHERE moved_by = ?", last[:1])
                database.execute("DELETE FROM _changes WHERE id = ?", last[:1])
                _write_holdings(database, _entries(database))
                return str(last[1])
    raise InputError("There is nothing to undo.")


@contextmanager
def _opened(settings: Settings) -> Iterator[sqlite3.Connection | None]:
    path = database_path(settings)
    with _explained(path):
        if not path.exists():
            yield None
            return
        with closing(_connect(path)) as database:
            yield database if _format(database, path) else None


@contextmanager
def _writing(settings: Settings) -> Iterator[sqlite3.Connection]:
    path = database_path(settings)
    with _explained(path):
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
        # Closing without the commit rolls back.
        with closing(_connect(path)) as database:
            database.execute("BEGIN IMMEDIATE")
            if not _format(database, path):
                for statement in _SCHEMA:
                    database.execute(statement)
            yield database
            database.execute("COMMIT")


def _connect(path: Path) -> sqlite3.Connection:
    # Readers open it for writing too: only then can SQLite roll back what a killed import left.
    return sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True, timeout=LOCK_WAIT_SECONDS, isolation_level=None)


def _format(database: sqlite3.Connection, path: Path) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT:
        raise InputError(
            f"{path} was written by a newer finagent (format {version}; this one reads up to {FORMAT}). "
            "Upgrade finagent. The file was not changed."
        )
    return version


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        advice = "Check that it can be written and the disk has room. If it is damaged, move it away and import again."
        if "locked" in str(error):
            advice = "Another program is writing to it. Try again when that has ended."
        raise InputError(f"The portfolio in {path} cannot be used ({error}). {advice}") from None


def _write_holdings(database: sqlite3.Connection, entries: list[Entry]) -> list[str]:
    ledger = replay(entries)
    database.execute("DELETE FROM holdings")
    rows = (
        (x.account, x.symbol, x.name, float(x.quantity), None if x.cost is None else float(x.cost), x.currency)
        for x in ledger.holdings()
    )
    database.executemany("INSERT INTO holdings VALUES (?, ?, ?, ?, ?, ?)", rows)
    return ledger.notes


def _row(entry: Entry) -> tuple[str, ...]:
    return (
        entry.day.isoformat(), entry.action, entry.account, entry.symbol, entry.isin, entry.name,
        plain(entry.quantity), plain(entry.price), entry.price_currency, plain(entry.fees), plain(entry.amount),
        entry.currency, str(entry.ratio or ""), entry.time, entry.reference, entry.broker,
    )  # fmt: skip


@in_bulk()
def _entries(database: sqlite3.Connection) -> list[Entry]:
    def number(text: str) -> Decimal | None:
        return Decimal(text) if text else None

    return [
        Entry(
            date.fromisoformat(day), action, account, symbol, isin, name, number(quantity), number(price), priced_in,
            number(fees), number(amount), currency, Fraction(ratio) if ratio else None, *rest,
        )
        for day, action, account, symbol, isin, name, quantity, price, priced_in, fees, amount, currency, ratio, *rest
        in database.execute(f"SELECT {_COLUMNS}, id FROM _entries WHERE removed_by IS NULL ORDER BY id")
    ]  # fmt: skip
