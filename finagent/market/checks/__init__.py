"""Checks what any provider sends, before anything is computed on it.

A fault whose cause is certain is mended, and any other is doubted. Either way a note on the record says so.
"""

from typing import cast

from finagent.fetching.records import R
from finagent.market.checks.histories import check_history
from finagent.market.checks.quotes import check_board, check_quote, check_stats
from finagent.market.records import Board, History, KeyStats, Quote


def checked(record: R) -> R:
    if isinstance(record, Quote):
        return cast(R, check_quote(record))
    if isinstance(record, Board):
        return cast(R, check_board(record))
    if isinstance(record, KeyStats):
        return cast(R, check_stats(record))
    if isinstance(record, History):
        return cast(R, check_history(record))
    return record
