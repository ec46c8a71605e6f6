"""A card's table from rows of data in which many figures are unknown."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from finagent.tools.cards import Table

Columns = Mapping[str, tuple[str, Callable[[Any], str]]]
"""For each key of a row, its heading and how to write its value."""


def sparse_table(rows: Sequence[Mapping[str, Any]], columns: Columns) -> Table:
    """An unknown figure is left blank, and a column of them is left out."""
    kept = {key: column for key, column in columns.items() if any(row[key] is not None for row in rows)}
    cells = [["" if row[key] is None else write(row[key]) for key, (_, write) in kept.items()] for row in rows]
    return Table(columns=[heading for heading, _ in kept.values()], rows=cells)
