"""A question as the selectors see it: shortened, split into parts, and with names masked."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from finagent.errors import InputError
from finagent.language.embeddings_cache import TextCache
from finagent.language.reader import read
from finagent.language.text import one_line
from finagent.language.words import Speller, terms

MAX_QUESTION = 2000
MAX_PARTS = 6
_JOINT = re.compile(
    r"(?<=[.?!;])\s+|:\s+|,\s+(?!\W?\d)(?:and\s+)?|"
    r"\s+(?:and also|as well as|and then|along with|and|also|plus|then|&|\+)\s+",
    re.IGNORECASE,
)
_PRONOUN = re.compile(r"\b(it|its|they|them|their)\b", re.IGNORECASE)
_ISIN = re.compile(r"\b[A-Z]{2}[A-Z0-9]{9}\d\b")
# Kinds of mention that ask for a tool with no other word.
_REQUESTS = frozenset({"coin", "currency", "expression"})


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
    # Whoever types an ISIN mostly wants to know what it stands for, which the reader's placeholder would hide.
    masked = read(_ISIN.sub("ISIN", text)).masked
    return Question(text, masked, reading.kinds)


def respell(text: str, speller: Speller) -> str:
    """The text with slips repaired outside the names and figures that the reader knows."""
    return speller.repair(text, keep=[(mention.start, mention.end) for mention in read(text).sure])


def split(text: str) -> list[str]:
    """The parts of a question that may each need a tool, or none if it has only one."""
    pieces = list(dict.fromkeys(_JOINT.split(text)))
    if len(pieces) < 2:
        return []
    # The items of a list of names or figures are no requests.
    parts = [piece for piece in pieces if terms(without_mentions(piece)) or read(piece).kinds & _REQUESTS]
    if len(parts) > MAX_PARTS:
        parts = parts[: MAX_PARTS // 2] + parts[-MAX_PARTS // 2 :]
    return [with_subject(part, [text]) for part in parts]


def without_mentions(text: str, *, guesses: bool = False) -> str:
    rest = text
    for mention in read(text).mentions if guesses else read(text).sure:
        rest = rest[: mention.start] + " " * (mention.end - mention.start) + rest[mention.end :]
    return rest


def with_subject(text: str, context: Sequence[str]) -> str:
    """ "What does it hold?" with the latest instrument in the `context` in place of the pronoun."""
    if (pronoun := _PRONOUN.search(text)) and not read(text).instruments:
        for turn in reversed(context):
            if names := [mention.text for mention in read(turn).sure if "instrument" in mention.readings]:
                return text[: pronoun.start()] + names[0] + text[pronoun.end() :]
    return text


def mask_examples(examples: Sequence[str], stored: TextCache) -> list[str]:
    """Masked as questions are. Reading thousands of them takes seconds, so the results are kept."""
    masked = stored.fetch(_reader_version(), examples, lambda batch: [read(text).masked.encode() for text in batch])
    return [text.decode() for text in masked]


@cache
def _reader_version() -> str:
    package = Path(__file__).parents[1]
    sources = sorted([*package.glob("language/*.py"), *package.glob("market/data/*.txt")])
    return f"masks-{crc32(b''.join(path.read_bytes() for path in sources)):x}"
