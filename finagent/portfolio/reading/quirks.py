"""A layout that needs more than names: what its broker writes in sentences or in the wrong place is mended first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from finagent.portfolio.entries import Entry
from finagent.portfolio.reading.layouts import Layout
from finagent.portfolio.reading.records import Record, Records
from finagent.portfolio.reading.tables import Table


@dataclass(frozen=True, eq=False)
class QuirkyLayout(Layout):
    mend_table: Callable[[Table], None] | None = None
    mend_record: Callable[[Record, Records], None] | None = None
    mend_entries: Callable[[Sequence[list[Entry]]], list[Entry]] | None = None
    """Makes one list from the entries of a file's tables."""
    entry_of: Callable[[Record, Records, str], Entry] | None = None
    """Takes the place of the whole reading of a row."""


_NONE = QuirkyLayout()


def quirks_of(layout: Layout) -> QuirkyLayout:
    return layout if isinstance(layout, QuirkyLayout) else _NONE
