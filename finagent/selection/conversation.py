"""Tells a question that leans on the turn before from one that stands alone."""

import re

from finagent.language.reader import read
from finagent.language.words import terms
from finagent.selection.questions import shorten, without_mentions

_NEW_TOPIC = re.compile(
    r"\b(anyway|btw|by the way|moving on|never ?mind|forget (about )?\w+|unrelated|separately|something else|"
    r"(different|new|another|separate|other) (question|topic|subject|note)|chang\w+ (of |the )?(topic|subject)|"
    r"switch\w* (topic|gear|subject)s?)\b"
)
_OPENING = re.compile(
    r"^\W*((ok|okay|thanks|thank you|great|cool|right|hmm|so|well|no|sorry)\b\W*)*"
    r"(and|&|also|but|or|plus|then|now|same|ditto|likewise|actually|i meant?|(what|how) ?about|wbu|"
    r"make (it|that)|(re)?do (it|that|the same)|redo|add|throw in|swap|change|try|use|say|assume|only|just the|"
    r"next up)\b"
)
_CLOSING = re.compile(r"\b(instead|too|though|as well|again|then|next|the same|the other way( a?round)?)\W*$")
_SUPPOSING = re.compile(r"^\W*(what if|what happens if|suppose|if|in|for|over|at|with|without|since|from|vs|against)\b")
_POINTING = re.compile(
    r"\b(it|its|they|them|their|theirs|those|these|both|he|his|she|her|the (same|former|latter|other|company|fund)|"
    r"that(?! (is|are|has|have|pay)s?\b)|this (one|stock|company|fund)|there\W*$|which one|"
    r"my [\d,.]+ (shares|units)(?! (of|in|at)\b))\b"
)
# Words that only steer a follow-up, and so ask for no tool of their own.
_STEERING = frozenset(
    terms(
        """ok okay great cool right hmm well no sorry but plus now same ditto likewise actually mean meant how wbu make
        redo add throw swap change try use assume only instead too though again next other way round around thing one
        over since without against suppose more few last past go show give tell check got already
        better worse different true see look like want s"""
    )
)
_SUBJECTS = frozenset({"instrument", "fund", "index", "coin", "commodity", "place", "expression"})
SHORT = 4
SUPPOSITION = 8
LONG = 16


def is_follow_up(question: str) -> bool:
    """Whether the question needs the turn before: "And Microsoft?", "in euros?", "is it oversold?"."""
    text = shorten(question)
    lowered, length = text.lower(), len(text.split())
    if not text or _NEW_TOPIC.search(lowered):
        return False
    reading = read(text)
    figures = sum(mention.kind in ("amount", "rate", "number", "currency") for mention in reading.mentions)
    complete = bool(reading.kinds & _SUBJECTS) or figures > 1
    if _POINTING.search(lowered) and (not complete or length <= SHORT + 1 or _pairs_up(lowered)):
        return True
    if length > LONG:
        return False
    if _OPENING.search(lowered) or _CLOSING.search(lowered):
        return True
    if _SUPPOSING.search(lowered) and length <= SUPPOSITION:
        return True
    if figures > 1 or "expression" in reading.kinds:
        return False
    return not asks_for_something(text) or (length <= SHORT and not complete)


def asks_for_something(question: str) -> bool:
    """Whether a follow-up has a request of its own ("and its dividend?"), or only new values ("and Microsoft?")."""
    return any(term not in _STEERING for term in terms(without_mentions(question, guesses=True)))


def _pairs_up(lowered: str) -> bool:
    """ "Compare it with Pepsi" names a company and still needs the one before."""
    return bool(re.search(r"\b(it|that|them|they|those) (compare|stack up|to|with|against|vs|versus|than)\b", lowered))
