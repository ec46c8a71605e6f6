"""Words as the planner compares them, and those that ask for nothing."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import OSA

from finagent.language.text import phrases

Phrase = tuple[str, ...]

_TOKEN = re.compile(r"[^\W_]+(?:['’][^\W_]+)?|[-=]>|→|[%&+/@<>*^#≥≤$£€¥₹₩]")
_SIGNS = {"%": "percent", "&": "and", "+": "plus", "/": "per", "@": "at", "->": "to", "=>": "to", "→": "to"}
# Without its last letter, each of these is another word.
_NOT_PLURALS = frozenset({"news", "futures", "plus", "versus"})


class Word(NamedTuple):
    stem: str
    start: int
    end: int


def words_of(text: str, known: Collection[str] = ()) -> list[Word]:
    """The words of `text`. A slip of the keyboard is read as the one `known` word that it is next to."""
    return [Word(_mended(_stem(match[0]), known), *match.span()) for match in _TOKEN.finditer(text)]


def phrases_of(texts: str | Iterable[str]) -> frozenset[Phrase]:
    listed = phrases(texts) if isinstance(texts, str) else texts
    return frozenset(tuple(word.stem for word in words_of(text)) for text in listed)


def occurrences(wanted: Collection[Phrase], words: Sequence[Word]) -> Iterator[frozenset[int]]:
    """The positions of the words of each occurrence of each phrase."""
    stems = tuple(word.stem for word in words)
    for start in range(len(stems)):
        for end in range(start + 1, min(start + 6, len(stems)) + 1):
            if stems[start:end] in wanted:
                yield frozenset(range(start, end))


def _stem(token: str) -> str:
    word = re.sub(r"['’]s$|['’]", "", _SIGNS.get(token, token).lower())
    if len(word) <= 3 or word in _NOT_PLURALS or word.endswith("ss"):
        return word
    return re.sub(r"ies$", "y", word).removesuffix("s")


def _mended(stem: str, known: Collection[str]) -> str:
    if stem in known or len(stem) < 4 or not stem.isalpha():
        return stem
    # Among short words another letter makes another word ("prize"), so only a swapped or lost letter counts there.
    near = [
        word
        for word in known
        if word[0] == stem[0]
        and OSA.distance(stem, word, score_cutoff=1) == 1
        and (len(word) >= 8 or len(word) > len(stem) > 4 or sorted(word) == sorted(stem))
    ]
    return near[0] if len(near) == 1 else stem


# All that may stand beside a bare name: "tsla please" asks for a quote, and "what is Tesla" does not.
COURTESY = phrases_of(
    """please, pls, plz, thanks, thank you, thx, ty, cheers, ta, hi, hey, hello, hiya, yo, ok, okay, morning,
    good morning, good afternoon, good evening, quick, quickly, quick one, quick question, real quick, just, kindly,
    mate, now, right now, rn, atm, at the moment, at present, today, this morning, currently, current, latest, live,
    stock, share, the, show, show me, check, pull up, bring up, get, get me, fetch, give me, gimme, um, uh, er, hmm, so,
    well, right, bro, dude, man, buddy, sir, lol, alright, asap, at the mo, at the minute, just now, as of now,
    as of today, this afternoon, presently, question mark, if you would, if you can, if possible, when you can,
    many thanks, thanks a lot, thanks in advance, much appreciated, sorry, for me"""
)
# "And", "will", "should", "why", "not", "my" and "I" are absent on purpose: each can change what is asked.
FILLER = COURTESY | phrases_of(
    """what, is, are, was, were, be, been, do, does, did, has, have, had, got, how, how much, a, an, of, for, on, in,
    at, to, from, over, with, about, during, it, its, their, they, me, us, give, tell, tell me, see, list, display,
    find, look up, lookup, look at, take a look at, have a look at, grab, pull, send, can you, could you, would you,
    will you, can u, could u, can i see, can i get, can i have, could i see, could i get, could i have, may i see,
    may i have, can we see, let me see, let me know, let see, i want, i need, id like, i would like, id love, need,
    want, know, do you know, do you have, you got, have you got, any idea, wondering, im wondering, i was wondering,
    curious, im curious, remind me, look like, looking like, these days, so far, again, exactly, roughly, inc, corp,
    plc, ltd, company, most recent, what sort of, what kind of, things, howre, whatre, run, run me, open up, read,
    read me, read out, throw up, call up, dig up, load, provide, give us, let have, let have a look at, let look at,
    id appreciate, would you be so kind as to, would you mind, be so kind as to, telling me, showing me, help me,
    i want to, i wanna, can i check, can i know, may i know, id be grateful, im after, im looking for, looking for,
    checking, we at, even, actually, like to, a look at, a quick look at, peek at, fill me in, update me, bring me,
    hit me with, shoot me, available, figure, number"""
)
# How people set out a sum.
SCENARIO = phrases_of(
    """i, we, my, our, im, id, ive, weve, am, if, and, then, will, would, ill, that, this, say, suppose, assume,
    assuming, expect, expecting, around, approx, by, after, calculate, calc, calculator, compute, work out, figure out,
    come to, come out to, total, amount, money, each, period, so, but, as, per annum, rate, it will, tenure, term,
    in all, all up, altogether, overall, going in, goes in, starting from nothing, from scratch, percentage, percent,
    them, ive got, got, having, into, put, putting, put by, put away, stash, stashed, tuck away, sock away,
    squirrel away, set aside, chuck, chucked, dump, dumped, threw, thrown, throw, stick, stuck, park, parked,
    up front, pot, nest egg, how big, where am i, till, until, ended up"""
)
# May stand between a cue and its figure: "growth rate of about 6%".
LINKS = frozenset({"of", "is", "are", "was", "it", "a", "an", "the", "about", "around", "at", "another", "in"})
# After a figure these change what it is, so it is then taken only by a parameter that has them as a cue.
QUALIFIERS = phrases_of(
    """a month, per month, each month, every month, monthly, a year, per year, each year, every year, yearly, annually,
    annual, share, down, deposit, profit, gain, loss, in interest, interest paid, a share, per share"""
)
