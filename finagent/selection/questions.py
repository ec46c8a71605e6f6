"""A question as the selectors see it: shortened, split into parts, and with names masked."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from finagent import language
from finagent.errors import InputError
from finagent.language.embeddings_cache import TextCache
from finagent.language.text import one_line
from finagent.language.words import terms

try:
    from finagent.language.reader import read
except ImportError:
    from types import SimpleNamespace

    def read(text):
        return SimpleNamespace(masked=text, kinds=frozenset(), mentions=())


MAX_QUESTION = 2000
MAX_PARTS = 6
_JOINT = re.compile(
    r"(?<=[.?!;])\s+|:\s+|,\s+(?!\W?\d)(?:and\s+)?|\s+(?:and also|as well as|and then|along with|and|also|plus|then|&|\+)\s+",
    re.IGNORECASE,
)


class Question(NamedTuple):
    text: str
    masked: str
    """With a placeholder for each instrument: a name would pull it to any example about a similar company."""
    kinds: frozenset[str]


def shorten(question: str) -> str:
    """One line of bounded length. What is asked about a long paste stands before it or after it."""
    if not isinstance(question, str):
        raise InputError(f"A question must be text, not {type(question).__name__}.")
    if len(question) > MAX_QUESTION:
        half = MAX_QUESTION // 2 - 1
        question = f"{question[:half]}. {question[-half:]}"
    return one_line(question)


def understand(text: str) -> Question:
    reading = read(text)
    return Question(text, reading.masked, reading.kinds)


def split(text: str) -> list[str]:
    """The parts of a question that may each need a tool, or none if it has only one."""
    parts = [part for part in dict.fromkeys(_JOINT.split(text)) if terms(part)]
    if len(parts) > MAX_PARTS:
        parts = parts[: MAX_PARTS // 2] + parts[-MAX_PARTS // 2 :]
    return parts if len(parts) > 1 else []


def mask_examples(examples: Sequence[str], stored: TextCache) -> list[str]:
    """Masked as questions are. Reading thousands of them takes seconds, so the results are kept."""
    masked = stored.fetch(_reader_version(), examples, lambda batch: [read(text).masked.encode() for text in batch])
    return [text.decode() for text in masked]


@cache
def _reader_version() -> str:
    sources = sorted(Path(language.__file__).parent.glob("*.py"))
    return f"masks-{crc32(b''.join(path.read_bytes() for path in sources)):x}"
