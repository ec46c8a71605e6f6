"""What a term of finance means, from glossary.txt."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from typing import Annotated

from pydantic import Field

from finagent.errors import InputError
from finagent.language.parameters import Fill
from finagent.tools.cards import Card
from finagent.tools.spec import Result, tool_spec


@dataclass(frozen=True)
class Definition:
    names: list[str]
    """The usual one first."""
    text: str


def _read() -> list[Definition]:
    _, *blocks = (files(__package__) / "glossary.txt").read_text(encoding="utf-8").strip().split("\n\n")
    return [Definition(names.split(" | "), text) for names, text in map(str.splitlines, blocks)]


GLOSSARY = _read()


def _key(term: str) -> str:
    """Without case, punctuation or a leading article."""
    return re.sub(r"^(?:an?|the) |[\W_]", "", term.strip().lower())


@cache
def _by_key() -> dict[str, Definition]:
    return {_key(name): entry for entry in GLOSSARY for name in entry.names}


@tool_spec(
    group="lookup",
    keywords="define, definition, meaning, mean, means, meant by, explain, stand for, stands for, glossary",
    words="term, in finance, in investing, in simple terms, in plain english, simply",
    examples=[
        "What is a P/E ratio?",
        "Define short selling",
        "What does EBITDA stand for?",
        "Explain dollar-cost averaging in simple terms",
        "meaning of ex-dividend date",
        "What's an ETF?",
        "How does a covered call work?",
        "What is the difference between a Roth IRA and a traditional one?",
        "I don't understand this jargon: what is a basis point?",
        "What do people mean by a bear market?",
    ],
)
def define_term(
    term: Annotated[
        str,
        Field(description="The term alone", max_length=200),
        Fill("term", choices={entry.names[0]: ", ".join(entry.names) for entry in GLOSSARY}),
    ],
) -> Result:
    """Explain what a term of finance or investing means. It gives no figures."""
    entries, key = _by_key(), _key(term)
    # A near term is another thing: a "bond ladder" is not a "bond".
    entry = entries.get(key) or entries.get(key.removesuffix("s"))
    if entry is None:
        near = dict.fromkeys(entries[each].names[0] for each in get_close_matches(key, entries, cutoff=0.75))
        raise InputError(f"The glossary has no {term[:60]!r}." + (f" It has: {', '.join(near)}." if near else ""))
    card = Card(title=entry.names[0], headline=entry.text, source="finagent's glossary (model-written)")
    return Result({"term": entry.names[0], "names": entry.names, "definition": entry.text}, [card])
