"""A question as everything else sees it. Nothing outside this package runs a pattern over its text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import takewhile
from typing import NamedTuple

from finagent.language import follow_ups
from finagent.language.mentions import Mention, Period, replaced
from finagent.language.phrases import Phrases, Word, forms_of, split_words
from finagent.language.vocabulary import COURTESY, FREQUENCY_ADJECTIVES, PRESENT
from finagent.language.words import STOP_WORDS
from finagent.market.symbols.directory import ISIN

# The kinds of mention that the selector's rules can name.
KINDS = frozenset(
    {"instrument", "instruments", "fund", "index", "coin", "commodity", "currency", "place"}
    | {"amount", "rate", "duration", "window", "date", "number", "expression", "measure"}
)
_SUBJECTS = frozenset({"instrument", "fund", "index", "coin", "commodity", "place"})
_PERIODS = frozenset({"window", "date", "duration", "fiscal_year", "years", "quarters", "ahead"})
_PLACEHOLDERS = {"instrument": "company", "pair": "currency pair"}
_JOINT = re.compile(
    r"(?P<stop>(?<=[.?!;])\s+)|:\s+|,\s+(?!\W?\d)(?:and\s+)?|"
    r"\s+(?:and also|as well as|and then|along with|and|also|plus|then|&|\+)\s+",
    re.IGNORECASE,
)
# "What is an index?" and "what's RSI?" ask for a meaning. "What's the RSI?" asks for a figure.
_DEFINITION = re.compile(r"what(?:['’]?s| is| are)\b(?!.*\b(?:the|today|now|its?|their|my|our)\b)", re.IGNORECASE)
_HOW_IT_WORKS = re.compile(r"how to\b|what(?:['’]?s| is) the \w+ market\W*$", re.IGNORECASE)
_JUDGEMENT = Phrases(
    """why, should, shall, ought, explain, how to, how do i, how can i, how does, can i, is it worth, good, bad, safe,
    better, advice, advise, recommend, opinion, think, predict, write, draft, summarise, summarize, difference"""
)
_OWN = Phrases("my, our, i own, i hold, i added, i saved, i wrote, i uploaded, database, knowledge base, sql")
# In "my three largest holdings", what is owned stands this many words after "my".
_OWNED_WITHIN = 3
_RELATED = Phrases(
    """rival, competitor, peer, supplier, customer, parent, own, owner, subsidiary, similar, alternative, sector,
    industry, track, tracking, holding, member, adr, listing, other, than, instead, versus, vs, against, or, compare,
    compared, comparison, relative, beat, outperform, outperformed, underperform, underperformed, maker, make, firm,
    which, who, benchmark, the market, same, like"""
)
_HELP = Phrases(
    """help, help me, hi there, hello there, hey there, what can you do, what do you do, what can i ask, who are you,
    what can i ask you, what are you, how does this work, how do i use this, how can you help, can you help"""
)
_GREETING = Phrases("hi, hey, hello, hiya, yo, good morning, good afternoon, good evening")


class Clause(NamedTuple):
    start: int
    end: int
    sentence: int
    """Counted from 0."""


@dataclass(frozen=True, eq=False)
class Question:
    """Made by `reader.read`."""

    text: str
    mentions: tuple[Mention, ...]
    """In the order of the text. They do not overlap."""

    @cached_property
    def words(self) -> tuple[Word, ...]:
        return tuple(split_words(self.text))

    def positions(self, mention: Mention) -> range:
        """Which of the words a mention is made of."""
        first = bisect_right(self.words, mention.start, key=lambda word: word.end)
        return range(first, bisect_left(self.words, mention.end, key=lambda word: word.start))

    def quote(self, positions: range) -> str:
        """Some of the words as they were typed."""
        return self.text[self.words[positions[0]].start : self.words[positions[-1]].end]

    @cached_property
    def sure(self) -> tuple[Mention, ...]:
        return tuple(mention for mention in self.mentions if mention.sure)

    @cached_property
    def measures(self) -> tuple[Mention, ...]:
        """Company measures. They are apart from the other mentions, as they are often a tool's keywords too."""
        named = (at for mention in self.sure if mention.is_instrument for at in self.positions(mention))
        return tuple(
            Mention(self.quote(span), self.words[span[0]].start, self.words[span[-1]].end, {"measure": key})
            for span, key in measure_names().longest(self.words, taken=named)
        )

    @cached_property
    def clauses(self) -> tuple[Clause, ...]:
        """The stretches between joints such as "and" or a comma. "Johnson & Johnson" is not split."""
        inside = {at for mention in self.sure for at in range(mention.start, mention.end)}
        clauses, start, sentence = [], 0, 0
        for joint in _JOINT.finditer(self.text):
            if joint.start() not in inside:
                clauses.append(Clause(start, joint.start(), sentence))
                start, sentence = joint.end(), sentence + bool(joint["stop"])
        return (*clauses, Clause(start, len(self.text), sentence))

    @cached_property
    def subjects(self) -> tuple[Mention, ...]:
        return tuple(mention for mention in self.sure if mention.is_instrument)

    @cached_property
    def instruments(self) -> tuple[str, ...]:
        """Each subject as a `ticker` argument."""
        return tuple(dict.fromkeys(mention.readings["instrument"] for mention in self.subjects))

    @cached_property
    def kinds(self) -> frozenset[str]:
        kinds = {mention.kind for mention in self.sure}
        kinds |= {"currency"} if "pair" in kinds else set()
        kinds |= {"instrument", "instruments"} if len(self.instruments) > 1 else set()
        kinds |= {"instrument"} if self.instruments else set()
        kinds |= {"measure"} if any(_is_reported(mention.value) for mention in self.measures) else set()
        return frozenset(kinds & KINDS)

    @cached_property
    def masked(self) -> str:
        """The text with each instrument replaced by a word for its kind, as a name says nothing about the tool."""
        return replaced(self.text, {mention: _placeholder(mention) for mention in self.subjects})

    def without(self, mentions: Iterable[Mention]) -> str:
        return replaced(self.text, dict.fromkeys(mentions, " "))

    def without_words(self, runs: Iterable[range]) -> str:
        text = self.text
        for run in sorted(runs, key=lambda run: -run.start):
            first = run.start
            # Without its last words, a question must not end in "with an".
            while run.stop == len(self.words) and first > 1 and self.words[first - 1].form in STOP_WORDS:
                first -= 1
            text = text[: self.words[first].start].rstrip(" ,") + text[self.words[run[-1]].end :]
        text = " ".join(text.lstrip(" ,.").split())
        return text[:1].upper() + text[1:]

    def about(self, name: str) -> str:
        """The text with another name in the place of its first subject."""
        if not self.subjects or name in self.instruments:
            return self.text
        first = self.subjects[0]
        return replaced(self.text, {first: f"{name}'s" if first.text.endswith("'s") else name})

    def says(self, name: str) -> bool:
        """Whether a name stands in it, apart from its subjects."""
        return bool(Phrases([name]).spans(split_words(self.masked)))

    @cached_property
    def hints(self) -> str:
        """What a small model would otherwise have to work out: symbols, codes, full amounts and dates."""
        pairs = ((mention.text, _spelt_out(mention)) for mention in self.sure)
        return "; ".join(dict.fromkeys(f"{text} = {meant}" for text, meant in pairs if meant and meant != text))

    @cached_property
    def follows_up(self) -> bool:
        """Whether it needs the turn before: "And Microsoft?", "in euros?", "is it oversold?"."""
        figures = sum(mention.kind in ("amount", "rate", "number", "currency") for mention in self.mentions)
        return follow_ups.leans_back(
            self.text,
            has_subject=bool(self.kinds & _SUBJECTS),
            is_sum=figures > 1 or "expression" in self.kinds,
            has_request=self.has_request,
        )

    @cached_property
    def has_request(self) -> bool:
        """Whether it asks for something ("and its dividend?"), or only gives new values ("and Microsoft?")."""
        return not follow_ups.only_steers(self.without(self.mentions))

    @property
    def fragment(self) -> str | None:
        return follow_ups.fragment(self.text)

    @property
    def has_pronoun(self) -> bool:
        """Whether "it" or "they" stands for something that the question does not name."""
        return not self.subjects and bool(follow_ups.PRONOUN.search(self.text))

    @property
    def has_singular_pronoun(self) -> bool:
        return any(word.form in ("it", "its") for word in self.words)

    @property
    def is_about_now(self) -> bool:
        return any(word.form in PRESENT for word in self.words)

    @property
    def has_yearless_date(self) -> bool:
        return any(isinstance(mention.value, Period) and mention.value.yearless for mention in self.sure)

    @cached_property
    def scope(self) -> frozenset[str]:
        """What narrows it, apart from its subjects: periods, places, currencies, figures and frequencies."""
        kinds = {mention.kind for mention in self.sure if not mention.is_instrument}
        frequencies = {word.form for word in self.words} & FREQUENCY_ADJECTIVES
        return frozenset(
            {"period" if kind in _PERIODS else kind for kind in kinds} | ({"frequency"} if frequencies else set())
        )

    def with_subject(self, name: str) -> str:
        """The text with a name in the place of its pronoun."""
        return follow_ups.PRONOUN.sub(lambda _: name, self.text, count=1)

    @property
    def asks_what(self) -> bool:
        return bool(self.words) and self.words[0].form == "what"

    @cached_property
    def asks_meaning(self) -> bool:
        """As in "what is an index?", "what is the bond market?" and "how to trade gold"."""
        is_specific = self.sure or any(mention.text.isupper() for mention in self.mentions)
        return bool(_HOW_IT_WORKS.match(self.text) or (not is_specific and _DEFINITION.match(self.text)))

    @cached_property
    def asks_verdict(self) -> bool:
        """As in "is SPY a hold?"."""
        following = (self.words[self.positions(subject).stop :][:1] for subject in self.subjects)
        is_one = any(word.form in ("a", "an") for words in following for word in words)
        return is_one and self.words[0].form in ("is", "are")

    @property
    def asks_judgement(self) -> bool:
        """Whether it wants reasons, advice or prose, which no look-up gives."""
        return self.asks_meaning or self.asks_verdict or bool(_JUDGEMENT.spans(self.words))

    @property
    def asks_help(self) -> bool:
        """Whether it is only a greeting, or asks what finagent can do."""
        asking = _HELP.spans(self.words) + _GREETING.spans(self.words)
        covered = {at for span in asking + COURTESY.spans(self.words) for at in span}
        return bool(asking) and len(covered) == len(self.words)

    @property
    def reaches_beyond_subjects(self) -> bool:
        """Whether it may well be about a company that it does not name, such as a rival."""
        return bool(_RELATED.spans(self.words))

    @property
    def is_about_own_data(self) -> bool:
        return bool(self._own_things)

    def names_own(self, phrases: Iterable[str]) -> bool:
        """Whether one of the phrases is what it calls the user's: "our Nike position" names "my positions"."""
        return any(forms_of(phrase) in self._own_things for phrase in phrases)

    @cached_property
    def _own_things(self) -> frozenset[tuple[str, ...]]:
        things = set()
        for span in _OWN.spans(self.words):
            forms = tuple(self.words[at].form for at in span)
            things.add(forms)
            if forms in (("my",), ("our",)):
                following = takewhile(_may_be_owned, self.words[span.stop : span.stop + _OWNED_WITHIN])
                things |= {("my", word.form) for word in following}
        return frozenset(things)


@cache
def measure_names() -> Phrases:
    from finagent.finance.measures import aliases

    return Phrases(values={name: measure.key for name, measure in aliases().items()})


def _is_reported(key: str) -> bool:
    """Whether a measure comes from a company's statements, unlike its share price."""
    from finagent.finance.measures import MEASURES

    return MEASURES[key].kind != "market"


def _may_be_owned(word: Word) -> bool:
    return not word.after_pause and word.form not in STOP_WORDS


def _placeholder(mention: Mention) -> str:
    # Whoever types an ISIN mostly wants to know what it stands for.
    return "ISIN" if ISIN.fullmatch(mention.text) else _PLACEHOLDERS.get(mention.kind, mention.kind)


def _spelt_out(mention: Mention) -> str:
    value = mention.value
    if mention.kind in ("coin", "currency") or isinstance(value, Period):
        return "a future date" if mention.kind == "future" else str(value)
    if mention.kind == "amount":
        return f"{value:.15g}" + (f" {mention.currency}" if mention.currency else "")
    if mention.is_instrument and ":" in value:
        return str(value)
    return ""
