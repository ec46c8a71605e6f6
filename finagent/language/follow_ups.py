"""The signs that a question leans on the turn before."""

import re

from finagent.language.words import terms

SHORT = 4
SUPPOSITION = 8
LONG = 16

_NEW_TOPIC = re.compile(
    r"\b(anyway|btw|by the way|moving on|never ?mind|forget (about )?\w+|unrelated|separately|something else|"
    r"(different|new|another|separate|other) (question|topic|subject|note)|chang\w+ (of |the )?(topic|subject)|"
    r"switch\w* (topic|gear|subject)s?)\b"
)
_ASSENT = r"(?:(?:ok|okay|thanks|thank you|great|cool|right|hmm|so|well|no|sorry)\b\W*)*"
# After these, what follows takes the place of what was said before. After "add" or "plus" it does not.
_REPLACING = r"and|also|now|same for|actually|i meant?|(?:what|how) ?about|make (?:it|that)|try"
_OPENING = re.compile(
    rf"^\W*{_ASSENT}({_REPLACING}|then|&|but|or|plus|same|ditto|likewise|wbu|(re)?do (it|that|the same)|redo|add|"
    r"throw in|swap|change|use|say|assume|only|just the|next up)\b"
)
_FRAGMENT = re.compile(
    rf"(?P<opener>{_ASSENT}(?:(?:{_REPLACING})\b[ ,]*)+)?(?P<rest>.*?)(?P<closer> instead\W*)?", re.I | re.DOTALL
)
_CLOSING = re.compile(r"\b(instead|too|though|as well|again|then|next|the same|the other way( a?round)?)\W*$")
_SUPPOSING = re.compile(r"^\W*(what if|what happens if|suppose|if|in|for|over|at|with|without|since|from|vs|against)\b")
_POINTING = re.compile(
    r"\b(it|its|they|them|their|theirs|those|these|both|he|his|she|her|the (same|former|latter|other|company|fund)|"
    r"that(?! (is|are|has|have|pay)s?\b)|this (one|stock|company|fund)|there\W*$|which one|"
    r"my [\d,.]+ (shares|units)(?! (of|in|at)\b))\b"
)
# "Compare it with Pepsi" names a company and still needs the one before.
_PAIRING = re.compile(r"\b(it|that|them|they|those) (compare|stack up|to|with|against|vs|versus|than)\b")
PRONOUN = re.compile(r"\b(it|its|they|them|their)\b", re.IGNORECASE)
# Words that only steer a follow-up, and so ask for no tool of their own.
_STEERING = frozenset(
    terms(
        """ok okay great cool right hmm well no sorry but plus now same ditto likewise actually mean meant how wbu make
        redo add throw swap change try use assume only instead too though again next other way round around thing one
        over since without against suppose more few last past go show give tell check got already
        better worse different true see look like want s"""
    )
)


def leans_back(text: str, *, has_subject: bool, is_sum: bool, has_request: bool) -> bool:
    lowered, length = text.lower(), len(text.split())
    if not length or _NEW_TOPIC.search(lowered):
        return False
    is_complete = has_subject or is_sum
    if _POINTING.search(lowered) and (not is_complete or length <= SHORT + 1 or _PAIRING.search(lowered)):
        return True
    if length > LONG:
        return False
    if _OPENING.search(lowered) or _CLOSING.search(lowered) or (_SUPPOSING.search(lowered) and length <= SUPPOSITION):
        return True
    return not is_sum and (not has_request or (length <= SHORT and not is_complete))


def only_steers(text: str) -> bool:
    return all(term in _STEERING for term in terms(text))


def fragment(text: str) -> str | None:
    """What "and for Nike?" or "6% instead" puts in the place of something earlier, if it is worded so."""
    found = _FRAGMENT.fullmatch(text)
    return found["rest"] if found and (found["opener"] or found["closer"]) else None
