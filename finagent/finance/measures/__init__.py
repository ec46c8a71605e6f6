"""The table of company measures. Each is defined once, in `lines.py` or `derived.py`."""

from finagent.finance.measures.formula import Formula, Term
from finagent.finance.measures.measure import Measure, StatementName
from finagent.finance.measures.table import (
    MEASURES,
    STATEMENTS,
    aliases,
    filing_words,
    find,
    in_words,
    lines_behind,
    names,
)

__all__ = [
    "MEASURES",
    "STATEMENTS",
    "Formula",
    "Measure",
    "StatementName",
    "Term",
    "aliases",
    "filing_words",
    "find",
    "in_words",
    "lines_behind",
    "names",
]
