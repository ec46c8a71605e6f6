"""Read-only SQL on the portfolio, on the user's own SQLite files, and on the rows that a conversation has fetched."""

import os
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from pydantic import Field

from finagent.errors import InputError
from finagent.fetching.records import Record
from finagent.portfolio import sql, store
from finagent.portfolio.source import NO_PORTFOLIO
from finagent.settings import Settings
from finagent.tools.amounts import counted
from finagent.tools.cards import Card, Table
from finagent.tools.fetched import RESULTS, Fetched
from finagent.tools.spec import Result, tool_spec

PORTFOLIO = "portfolio"
NO_DATABASE = (
    "There is no database yet: import your broker's file with `finagent portfolio import FILE`, "
    "or name a SQLite file under [databases] in config.toml."
)
SHOWN_ROWS = 50
# In characters. A model with more room is shown as many more rows.
SHORT_ROW = 60
LONGEST_CELL = 500
# What a query on the portfolio would otherwise have to guess.
PORTFOLIO_NOTES = (
    "A symbol looks like KO:NYSE, so match it with LIKE 'KO:%'. Dates are YYYY-MM-DD.",
    "Actions are in lower case: buy, sell, dividend and so on. An amount is negative when cash went out.",
)
_ASKS_FOR_SCHEMA = re.compile(r"\.?(schema|tables)|show (tables|databases|schema)", re.IGNORECASE)


class Databases:
    """The portfolio's database, and those that the settings name."""

    personal = True

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def unavailable(self) -> str | None:
        return None if _names(self.settings) else NO_DATABASE


@tool_spec(
    group="personal",
    keywords="sql, sqlite, database, my transactions, my trades, transaction history, trade history",
    always_offered="to a capable model",
    stays_public=lambda arguments, settings: _means_results(arguments["database"], settings),
    examples=[
        "How many trades did I make last year?",
        "List my five largest purchases",
        "How much have I paid in fees, by account?",
        "When did I first buy that stock?",
        "total dividends I received each month",
        "show my transactions from March",
        "Which tables are in my database?",
        "run SELECT * FROM holdings",
        "How much did I deposit in 2024?",
        "query the budget database for spending by category",
        "What did I buy and sell in October?",
        "At what prices have I bought Microsoft?",
        "When was the last time I sold anything?",
        "How much commission and tax was I charged?",
    ],
)
def query_database(
    databases: Databases,
    fetched: Fetched,
    settings: Settings,
    query: Annotated[str, Field(description="One SQLite SELECT, or the word schema to list tables", max_length=20_000)],
    database: Annotated[str, Field(description="A database's name. Default: portfolio", max_length=200)] = PORTFOLIO,
) -> Result:
    """Run read-only SQL. The database "results" has a table for each result of this conversation, with all its rows,
    for averages, rankings and filters. The portfolio has holdings(account, symbol, quantity, cost, currency)
    and transactions(date, account, action, symbol, quantity, price, fees, amount, currency)."""
    query = re.sub(r"\A```(?:sql(?:ite)?\b)?|```\Z", "", query.strip(), flags=re.IGNORECASE).strip()
    describing = _ASKS_FOR_SCHEMA.fullmatch(query.rstrip("; "))
    # About a quarter of the model's window, if each digit is a token.
    room = max(settings.agent.num_ctx, settings.tools.max_result_chars) // 3
    if _means_results(database, settings):
        return _of_results(fetched, None if describing else query, room)
    name, path = _find(settings, database)
    outcome = sql.run(path, None if describing else query)
    ours = path == store.database_path(settings)
    if ours and (outcome.version > store.FORMAT or not outcome.tables):
        store.load(settings)  # refuses a newer or damaged portfolio, in the words that its commands use
    # The portfolio's inner tables keep removed rows, and money as text.
    tables = {table: columns for table, columns in outcome.tables.items() if not (ours and table.startswith("_"))}
    others = [other for other in _names(settings) if other != name]
    hints = [*(PORTFOLIO_NOTES if ours else ()), *([f"Other databases: {', '.join(others)}."] if others else [])]
    if outcome.error:
        schema = [f"Tables of {name}: {'; '.join(_schema(tables, query, room))}."] if tables else []
        raise InputError(" ".join([outcome.error if tables else f"{path}: {outcome.error}", *schema, *hints]))
    now = datetime.now(UTC)
    record = Record(source="database", as_of=now, fetched_at=now)
    if describing:
        table = Table(columns=["Table (columns)"], rows=[[line] for line in _schema(tables, "", room)])
        card = Card(title=f"Database {name}", headline=counted(len(tables), "table"), table=table, notes=hints)
        return Result({"database": name, "tables": tables}, [card], [record])
    notes = [] if any(value for row in outcome.rows for value in row) else hints
    if ours and re.search(r"\b(sum|total|avg)\s*\(", query, re.IGNORECASE):
        notes += _traps_of_sums(path, query.lower())
    return Result(_data(name, outcome), [_card(name, outcome, room, notes)], [record])


def _means_results(name: str, settings: Settings) -> bool:
    """A database of the user's own keeps that name, if it has it."""
    return name.strip().lower() == RESULTS and RESULTS not in map(str.lower, settings.databases)


def _of_results(fetched: Fetched, query: str | None, room: int) -> Result:
    if not fetched.tables:
        raise InputError("This conversation has fetched no rows yet. Fetch them with another tool first.")
    words = set(re.findall(r"\w+", (query or "").lower()))
    named = [table for table in fetched.tables if table.name in words]
    # To list the tables is to read them all.
    with fetched.database(named or fetched.tables) as path:
        outcome = sql.run(path, query) if named else None
    if outcome and not outcome.error:
        return Result(_data(RESULTS, outcome), [_card(RESULTS, outcome, room, [])], [table.record for table in named])
    lines = [f"{table.name}({', '.join(table.columns)}), from {table.about}" for table in named or fetched.tables]
    if query is not None:
        cause = outcome.error if outcome else "The query names none of the tables."
        raise InputError(_cut(f"{cause} Tables: {'; '.join(reversed(lines))}.", room))
    card = Card(title=f"Database {RESULTS}", table=Table(columns=["Table (columns)"], rows=[[line] for line in lines]))
    return Result({"database": RESULTS, "tables": {table.name: table.columns for table in fetched.tables}}, [card])


def _data(name: str, outcome: sql.Outcome) -> dict[str, object]:
    return {"database": name, "columns": outcome.columns, "rows": outcome.rows, "truncated": outcome.truncated}


def _names(settings: Settings) -> list[str]:
    return list(dict.fromkeys([*([PORTFOLIO] if store.has_data(settings) else []), *settings.databases]))


def _find(settings: Settings, asked: str) -> tuple[str, Path]:
    names = _names(settings)
    name = asked if asked in names else next((name for name in names if name.lower() == asked.strip().lower()), None)
    if name is None:
        cause = NO_PORTFOLIO if asked.lower() == PORTFOLIO else f"There is no database named {asked[:60]}."
        raise InputError(f"{cause} Set database to one of: {', '.join(names)}.")
    if name not in settings.databases:
        return name, store.database_path(settings)
    path = os.path.expanduser(settings.databases[name])  # noqa: PTH111 (pathlib raises on an unknown user)
    if not os.path.isfile(path):  # noqa: PTH113 (never raises)
        raise InputError(f"The database {name} is not at {Path(path).absolute()}. Mend its path under [databases].")
    return name, Path(path)


def _schema(tables: dict[str, list[str]], query: str, room: int) -> list[str]:
    """A line for each table, those that the query names first. When room runs short, names must do."""
    words = set(re.findall(r"\w+", query.lower()))
    lines: list[str] = []
    rest: list[str] = []
    for table in sorted(tables, key=lambda table: table.lower() not in words):
        line = _cut(f"{table}({', '.join(tables[table])})", room // 2)
        if sum(map(len, lines)) + len(line) <= room * 2 // 3:
            lines.append(line)
        else:
            rest.append(table)
    more = f"{len(rest)} more, whose columns PRAGMA table_info(NAME) gives: {_cut(', '.join(rest), room // 3)}"
    return [*lines, more] if rest else lines


def _traps_of_sums(path: Path, query: str) -> list[str]:
    """Why a total over the portfolio may not be what it seems."""
    notes = []
    if "currency" not in query:
        both = "SELECT currency FROM holdings UNION SELECT currency FROM transactions"
        found = ", ".join(str(currency) for (currency,) in sql.run(path, both).rows if currency)
        if "," in found:
            notes.append(f"The portfolio has amounts in {found}, which must not be added up. Use GROUP BY currency.")
    if "cost" in query and sql.run(path, "SELECT 1 FROM holdings WHERE cost IS NULL LIMIT 1").rows:
        notes.append("The cost of some holdings is unknown (NULL), and a sum leaves them out.")
    return notes


def _card(name: str, outcome: sql.Outcome, room: int, notes: list[str]) -> Card:
    columns = [_cut(column, 60) for column in outcome.columns]
    first = [_cell(value) for value in outcome.rows[0]] if outcome.rows else [""] * len(columns)
    while len(columns) > 1 and len(" | ".join(columns + first[: len(columns)])) > room:
        columns.pop()
    rows: list[list[str]] = []
    room -= len(" | ".join(columns))
    for row in outcome.rows[: max(SHOWN_ROWS, room // SHORT_ROW)]:
        cells = [_cell(value) for value in row[: len(columns)]]
        if (room := room - len(" | ".join(cells))) < 0 and rows:
            break
        rows.append(cells)
    count = ("more than " if outcome.truncated else "") + counted(len(outcome.rows), "row")
    if outcome.truncated or len(rows) < len(outcome.rows):
        notes = [*notes, f"Only the first {len(rows)} are shown. For totals use SUM, COUNT or GROUP BY."]
    if len(columns) < len(outcome.columns):
        notes = [*notes, f"Only {len(columns)} of {len(outcome.columns)} columns are shown. Select those you need."]
    return Card(title=f"Database {name}", headline=count, table=Table(columns=columns, rows=rows), notes=notes)


def _cell(value: sql.Value) -> str:
    if isinstance(value, float):
        # Fourteen digits keep the cents of a hundred billion, and drop the noise of a binary sum.
        return f"{value:.14g}" if abs(value) < 1e12 else f"{value:.2f}".removesuffix(".00")
    # A bar in a value would shift the figures after it into other columns.
    return "NULL" if value is None else _cut(str(value).replace("|", "¦"), LONGEST_CELL)


def _cut(text: str, length: int) -> str:
    """Never inside a figure, which would then read as another."""
    return text if len(text) <= length else re.sub(r"[\d.,]{1,40}\Z", "", text[:length]) + "…"
