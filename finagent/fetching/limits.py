"""Keeps all of a user's threads and processes, together, inside the limits that a source publishes."""

import sqlite3
import time
from dataclasses import dataclass
from pathlib import Path

from finagent.errors import ProviderDown
from finagent.fetching.disposable import run_on
from finagent.fetching.outages import duration

FILE_NAME = "limits-v1.sqlite"
SCHEMA = "CREATE TABLE IF NOT EXISTS turns (source TEXT NOT NULL, at REAL NOT NULL);"
HOUR = 60 * 60
DAY = 24 * HOUR
# No queue is this long. A turn further ahead was taken before the clock was set back.
LONGEST_QUEUE = 120


@dataclass(frozen=True)
class Limits:
    """The hour and the day are the last 60 minutes and the last 24 hours, whenever the source resets its own count."""

    per_second: float | None = None
    per_hour: int | None = None
    per_day: int | None = None


class Limiter:
    def __init__(self, folder: Path, source: str, title: str, limits: Limits) -> None:
        self._path = folder / FILE_NAME
        self._source = source
        self._title = title
        self._gap = 1 / limits.per_second if limits.per_second else 0
        self._budgets = ((limits.per_day, DAY, "a day"), (limits.per_hour, HOUR, "an hour"))
        self._memory = DAY if limits.per_day else HOUR if limits.per_hour else self._gap

    def wait_for_turn(self) -> None:
        """Return when one request may be sent. Raises `ProviderDown` if the budget is spent."""
        if not self._memory:
            return
        wait = run_on(self._path, SCHEMA, self._take_turn)
        time.sleep(self._gap if wait is None else wait)

    def _take_turn(self, db: sqlite3.Connection) -> float:
        db.execute("BEGIN IMMEDIATE")
        now = time.time()
        db.execute(
            "DELETE FROM turns WHERE source = ? AND at NOT BETWEEN ? AND ?",
            (self._source, now - self._memory, now + LONGEST_QUEUE),
        )
        turns: list[float] = [
            at for (at,) in db.execute("SELECT at FROM turns WHERE source = ? ORDER BY at DESC", (self._source,))
        ]
        for allowed, seconds, period in self._budgets:
            if allowed and len(turns) >= allowed and (left := turns[allowed - 1] + seconds - now) > 0:
                raise ProviderDown(
                    f"finagent keeps to {allowed} requests {period} at {self._title}, and they are spent. "
                    f"Try again in {duration(left)}.",
                    pause=0,
                )
        turn = max(now, turns[0] + self._gap) if turns else now
        db.execute("INSERT INTO turns VALUES (?, ?)", (self._source, turn))
        return turn - now
