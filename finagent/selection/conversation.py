"""Tells a question that leans on the turn before from one that stands alone."""

from finagent.language.reader import read
from finagent.selection.questions import shorten


def is_follow_up(question: str) -> bool:
    """Whether the question needs the turn before: "And Microsoft?", "in euros?", "is it oversold?"."""
    return read(shorten(question)).follows_up
