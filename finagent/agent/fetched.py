"""Makes a table of each result that has rows, for `query_database`, and tells a model of it."""

import hashlib
import json
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from finagent.agent.answer import Call
from finagent.agent.personal import are_personal
from finagent.fetching.records import Record
from finagent.render.tables import as_lines, plain_rows
from finagent.tools.builtin import builtin_specs
from finagent.tools.cards import OUT_OF_DATE
from finagent.tools.fetched import RESULTS, FetchedTable

MAX_COLUMNS = 200
# Fewer rows than this are all on the card.
WORTH_TELLING = 4
TOLD_COLUMNS = 40
SQLITE_INTEGERS = range(-(2**63), 2**63)


def tables_of(calls: Sequence[Call]) -> list[FetchedTable]:
    """A call that was made again replaces its earlier table."""
    found = (table for call in calls if (table := table_of(call)))
    return list({table.name: table for table in found}.values())


def table_of(call: Call) -> FetchedTable | None:
    # A sum or a query of the results fetched nothing, and as a table its numbers would pass for data.
    if not call.ok or call.inner is not None or call.source == "calculation" or _queries_results(call):
        return None
    header, *rows = as_lines(plain_rows(call.data)) if isinstance(call.data, dict | list) else [[]]
    if not rows or not 0 < len(header) <= MAX_COLUMNS:
        return None
    spec = builtin_specs().get(call.tool)
    return FetchedTable(
        name=_name(call),
        columns=_columns(header),
        rows=[[_cell(value) for value in row] for row in rows],
        about=f"{call.tool}({json.dumps(call.arguments, default=str)})",
        record=_record(call),
        titles=spec.titles if spec else {},
        personal=are_personal([call]),
    )


def with_table_named(call: Call) -> str:
    """The result's text, and where all of its rows can be had."""
    table = table_of(call)
    if table is None or len(table.rows) < WORTH_TELLING:
        return call.text
    columns = ", ".join(table.columns) if len(table.columns) <= TOLD_COLUMNS else "query schema for its columns"
    return f'{call.text}\nAll {len(table.rows)} rows, in database "{RESULTS}": {table.name}({columns})'


def _queries_results(call: Call) -> bool:
    return isinstance(call.data, dict) and call.data.get("database") == RESULTS


def _name(call: Call) -> str:
    """The same for the same call, so that a name from an earlier turn still holds."""
    digest = hashlib.sha256(json.dumps([call.tool, call.arguments], sort_keys=True, default=str).encode()).hexdigest()
    return f"{_identifier(call.tool).rpartition('_')[2]}_{digest[:5]}"


def _columns(header: Sequence[Any]) -> list[str]:
    columns: list[str] = []
    for name in map(_identifier, header):
        columns.append(f"{name}_{len(columns)}" if name in columns else name)
    return columns


def _identifier(name: Any) -> str:
    """A key of a result is outside text, and must not become SQL."""
    plain = re.sub(r"[^a-z0-9]+", "_", str(name).lower()).strip("_")[:60]
    return plain if plain[:1].isalpha() else f"c{plain}"


def _cell(value: Any) -> Any:
    if isinstance(value, int) and value not in SQLITE_INTEGERS:
        return float(value)
    return value if value is None or isinstance(value, str | int | float) else json.dumps(value, default=str)


def _record(call: Call) -> Record:
    now = datetime.now(UTC)
    return Record(
        source=call.source or call.tool,
        as_of=datetime.fromisoformat(call.as_of) if call.as_of else now,
        fetched_at=now,
        stale=any(card.get("source", "").endswith(OUT_OF_DATE) for card in call.cards),
    )
