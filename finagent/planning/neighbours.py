"""The words next to a mention: its cues, and those that might change what a figure is."""

from collections.abc import Collection, Sequence

from finagent.language import vocabulary
from finagent.language.phrases import Phrases, Word
from finagent.planning.profiles import Slot


def before(cues: Phrases, span: range, words: Sequence[Word]) -> list[range]:
    """The cues that end just before a mention, but for linking words."""
    return [cue for cue in cues.spans(words) if linked(cue.stop, span.start, vocabulary.LINKS, words)]


def after(cues: Phrases, span: range, words: Sequence[Word]) -> list[range]:
    found = (cue for cue in cues.spans(words) if linked(span.stop, cue.start, ("of", "in"), words))
    return [cue for cue in found if not _describes_the_next(cue[-1], words)]


def linked(start: int, stop: int, links: Collection[str], words: Sequence[Word]) -> bool:
    is_unbroken = start <= stop and not any(word.after_pause for word in words[start : stop + 1])
    return is_unbroken and all(word.form in links for word in words[start:stop])


def _describes_the_next(at: int, words: Sequence[Word]) -> bool:
    if words[at].form not in vocabulary.FREQUENCY_ADJECTIVES or at + 1 == len(words) or words[at + 1].after_pause:
        return False
    following = words[at + 1].form
    return following.isalpha() and following not in vocabulary.NEUTRAL | vocabulary.PREPOSITIONS | {"starting"}


def allowed_beside(slot: Slot, span: range, cue: range, words: Sequence[Word]) -> frozenset[int]:
    """The words beside a figure that its parameter declares."""
    phrases = before(slot.before, span, words) + before(slot.beside, span, words) + after(slot.after, span, words)
    for phrase in after(slot.beside, span, words) + after(slot.beside, range(max(span.stop, cue.stop)), words):
        # A preposition belongs to what comes after it.
        if len(phrase) > 1 or words[phrase[0]].form not in vocabulary.PREPOSITIONS:
            phrases.append(phrase)
    return frozenset(at for phrase in phrases for at in phrase)


def touching(kind: str, span: range, allowed: Collection[int], words: Sequence[Word]) -> set[int]:
    """The word on each side of a figure, past any linking words, unless it says nothing of the figure."""
    return {at for at in (_left(kind, span, allowed, words), _right(kind, span, allowed, words)) if at is not None}


def _left(kind: str, span: range, allowed: Collection[int], words: Sequence[Word]) -> int | None:
    verb = None
    for at in reversed(range(span.start)):
        form = words[at].form
        if words[at + 1].after_pause or at in allowed:
            return None
        if form in vocabulary.BEING:
            verb = at
        elif form not in vocabulary.LINKS:
            # "What is $500 at 5%" starts with it, and "what at 5% is $500" ends with it.
            if verb is not None and form not in ("what", "much", "if"):
                return verb
            return None if form in vocabulary.NEUTRAL | vocabulary.LEADS[kind] else at
    return None


def _right(kind: str, span: range, allowed: Collection[int], words: Sequence[Word]) -> int | None:
    for at in range(span.stop, len(words)):
        form = words[at].form
        if words[at].after_pause:
            return None
        # What follows a cue counts too: a "$2,000 mortgage payment" is no $2,000 mortgage.
        if at in allowed:
            continue
        # "5% of $500" is a part of it, and no rate.
        if kind == "rate" and form == "of":
            return at
        if form not in ("of", "in"):
            return None if form in vocabulary.NEUTRAL | vocabulary.PREPOSITIONS else at
    return None
