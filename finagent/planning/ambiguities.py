"""Readings that explain every word, and may still not be what was meant."""

from collections.abc import Sequence

from finagent.language import vocabulary
from finagent.language.phrases import Word
from finagent.planning.claims import Claim

# "At a 7% return over 20 years" is each year's to everyone, and "at a 50% return" is not.
HIGHEST_USUAL_RETURN = 15


def may_be_a_total(claims: Sequence[Claim], words: Sequence[Word]) -> bool:
    """Whether a rate may be for the whole time, as in "a 50% return over 5 years". Regular payments have no such."""
    leads = [claim.span.start - 1 for claim in claims if claim.slot.kind == "duration" and claim.span.start]
    if any(claim.slot.fill.every for claim in claims) or not any(words[at].form in ("over", "in") for at in leads):
        return False
    return any(_is_an_undated_gain(claim, words) for claim in claims if claim.slot.kind == "rate")


def _is_an_undated_gain(rate: Claim, words: Sequence[Word]) -> bool:
    forms = {words[at].form for at in (*rate.span, *rate.cue, *rate.excused)}
    leading = [word.form for word in words[: rate.span.start] if word.form not in vocabulary.LINKS]
    is_usual = leading[-1:] in (["at"], ["assuming"]) and rate.value <= HIGHEST_USUAL_RETURN
    return bool(forms & vocabulary.GAINS) and not (forms & vocabulary.YEARLY or is_usual)


def compares_periods(first: Claim, second: Claim, words: Sequence[Word]) -> bool:
    """ "Quarter over quarter" names a comparison, and does not choose "quarter" twice."""
    gap = [word.form for word in words[first.span.stop : second.span.start]]
    is_repeated = first.slot is second.slot and first.slot.kind == "choice" and first.value == second.value
    return is_repeated and gap in (["over"], ["on"], ["to"])
