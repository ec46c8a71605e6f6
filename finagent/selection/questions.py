"""A question as the selectors see it: shortened, split into parts, and with names masked."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from zlib import crc32

from finagent.errors import InputError
from finagent.language.embeddings_cache import TextCache
from finagent.language.reader import read
from finagent.language.text import one_line
from finagent.language.words import Speller, terms

MAX_QUESTION = 2000
MAX_PARTS = 6
# Kinds of mention that ask for a tool with no other word.
_REQUESTS = frozenset({"coin", "currency", "expression"})


def shorten(question: str) -> str:
    """One line of bounded length. What is asked about a long paste stands before it or after it."""
    if not isinstance(question, str):
        raise InputError(f"A question must be text, not {type(question).__name__}.")
    if len(question) > MAX_QUESTION:
        half = MAX_QUESTION // 2 - 1
        question = f"{question[:half]}. {question[-half:]}"
    return one_line(question)


def respell(text: str, speller: Speller) -> str:
    """The text with slips repaired outside the names and figures that the reader knows."""
    return speller.repair(text, keep=[(mention.start, mention.end) for mention in read(text).sure])


def split(text: str) -> list[str]:
    """The parts of a question that may each need a tool, or none if it has only one."""
    pieces = [read(piece) for piece in dict.fromkeys(text[start:end] for start, end, _ in read(text).clauses)]
    if len(pieces) < 2:
        return []
    # The items of a list of names or figures are no requests.
    parts = [piece.text for piece in pieces if terms(piece.without(piece.sure)) or piece.kinds & _REQUESTS]
    if len(parts) > MAX_PARTS:
        parts = parts[: MAX_PARTS // 2] + parts[-MAX_PARTS // 2 :]
    return [with_subject(part, [text]) for part in parts]


def with_subject(text: str, context: Sequence[str]) -> str:
    """ "What does it hold?" with the latest instrument in the `context` in place of the pronoun."""
    if read(text).has_pronoun:
        for turn in reversed(context):
            if subjects := read(turn).subjects:
                return read(text).with_subject(subjects[0].text)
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
