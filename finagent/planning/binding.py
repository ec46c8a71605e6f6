"""Fits a question to one tool. A word is explained when it is bound to a parameter, or cannot change the result."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from math import prod
from typing import Any

from finagent.language import vocabulary
from finagent.language.mentions import Mention
from finagent.language.numbers import may_share_a_scale
from finagent.language.phrases import Word
from finagent.language.question import Question, measure_names
from finagent.market.currencies import MINOR_UNITS, major
from finagent.planning.ambiguities import compares_periods, may_be_a_total
from finagent.planning.claims import Claim, choice_claims, compound_claims, may_be_a_word, mention_claims
from finagent.planning.profiles import FIGURES, INSTRUMENTS, PLACES, Profile

MAX_COMBINATIONS = 500
# A claim of one of these kinds asks for its tool as a keyword does.
_TELLING = frozenset({"measure", "condition", "contract", "form", "term"})
# Several values of these kinds for one parameter make one call each.
_REPEATABLE = INSTRUMENTS | PLACES | {"choice", "currency", "term"}
_NARROWER = {"pair": "currency", "place": "region"}


@dataclass(frozen=True)
class Fit:
    """One way to read a question as calls of one tool."""

    tool: Profile
    claims: Sequence[Claim]
    calls: list[dict[str, Any]]
    keywords: frozenset[int]
    unexplained: frozenset[int]

    @property
    def asking(self) -> int:
        """How many words ask for the tool."""
        return len(self.keywords.union(*(claim.span for claim in self.claims if _asks(claim))))

    @property
    def cued(self) -> int:
        return sum(len(claim.cue) for claim in self.claims)

    @property
    def likeliness(self) -> int:
        """How many mentions are used, those in their likeliest sense counting twice."""
        pairs = [(claim.mention.kind, claim.slot.kind) for claim in self.claims if claim.mention]
        return len(pairs) + sum(kind in (usual, _NARROWER.get(usual)) for usual, kind in pairs)


class Binder:
    def __init__(self, question: Question, words: Sequence[Word], tool: Profile, known: Collection[str]) -> None:
        """`words` are the question's with slips mended, and `known` those of all the tools."""
        self.question, self.words, self.tool, self.known = question, words, tool, known
        self._keywords = tool.keywords.spans(words)
        self._own = tool.words.spans(words)
        self._units = [*map(question.positions, question.sure), *self._measures()]

    def _measures(self) -> Iterator[range]:
        """The names that must be explained whole: a tool that knows "cost" and "revenue" lacks "cost of revenue"."""
        choices = (span for slot in self.tool.slots for span in slot.choices.spans(self.words))
        declared = {*self._keywords, *choices}
        served = {key for span, key in measure_names().find(self.words) if span in declared}
        for measure in self.question.measures:
            span = self.question.positions(measure)
            if measure.value not in served:
                yield span[1:] if self.words[span[0]].form in ("share", "stock") else span

    def fits(self, *, continued: bool = False) -> Iterator[Fit]:
        """Every coherent reading, complete or not. One that is `continued` changes an earlier call."""
        fixed = compound_claims(self.question, self.words, self.tool)
        inside = {at for claim in fixed for at in claim.span}
        mentions = [each for each in self.question.mentions if not inside.issuperset(self.question.positions(each))]
        options = [self._options(mention) for mention in mentions]
        if prod(map(len, options)) > MAX_COMBINATIONS:
            return
        for chosen in product(*options):
            claims = fixed + [claim for claim in chosen if claim]
            taken = [at for claim in claims for at in (*claim.span, *claim.cue)]
            if len(set(taken)) < len(taken):
                continue
            choices = [
                each
                for each in choice_claims(self.words, self.tool, taken)
                if self._may_stand(each.span, claims) and not self._is_ruled_out(each)
            ]
            claims = sorted(claims + choices, key=lambda claim: claim.span.start)
            if self._are_allowed(claims) and self._money_agrees(claims) and (calls := self._calls(claims)):
                yield self._explain(claims, calls, continued)

    def _options(self, mention: Mention) -> list[Claim | None]:
        """`None` leaves its words to be explained as words."""
        span = self.question.positions(mention)
        forms = [self.words[at].form for at in span]
        claims: list[Claim | None] = [
            claim
            for claim in mention_claims(mention, self.question, self.words, self.tool)
            if not (claim.slot.kind in INSTRUMENTS and may_be_a_word(mention, forms, self.known))
        ]
        if not claims or not mention.sure or self.tool.forms.issuperset(forms):
            claims.append(None)
        return claims

    def _may_stand(self, span: range, claims: Sequence[Claim]) -> bool:
        """Whether a phrase can be taken by itself: it is no loose qualifier, and it splits no mention."""
        kinds = {claim.slot.kind for claim in claims}
        forms = {self.words[at].form for at in span} - vocabulary.LINKS - vocabulary.PREPOSITIONS
        loose = vocabulary.QUALIFIERS if kinds & FIGURES else frozenset()
        if kinds & {"duration", "fiscal_year"} or any(
            self.tool.names(frozenset({"end"})) & set(c.also) for c in claims
        ):
            loose |= vocabulary.PRESENT
        if "start" in kinds and kinds & FIGURES:
            loose |= vocabulary.FUTURE
        if (forms or {self.words[span[0]].form}) <= loose:
            return False
        return all(set(span).isdisjoint(other) or set(span).issuperset(other) for other in self._units)

    def _is_ruled_out(self, claim: Claim) -> bool:
        return self.tool.rules_out(claim.slot.name, claim.value, self.words)

    def _are_allowed(self, claims: Sequence[Claim]) -> bool:
        filled = {""}.union(*({claim.slot.name, *claim.also} for claim in claims))
        return not (
            any(claim.slot.fill.needs not in filled for claim in claims)
            or any(map(self._is_ruled_out, claims))
            or may_be_a_total(claims, self.words)
            or any(compares_periods(*pair, self.words) for pair in pairwise(claims))
        )

    def _money_agrees(self, claims: Sequence[Claim]) -> bool:
        amounts = [claim.mention for claim in claims if claim.mention and claim.slot.kind == "amount"]
        once = [claim.mention for claim in claims if claim.mention in amounts and not claim.slot.fill.every]
        if may_share_a_scale([mention for mention in once if mention]):
            return False
        written = {amount.currency for amount in amounts}
        if len(written) > 1 and written & set(MINOR_UNITS):
            return False
        # Only a tool that takes a currency changes money from one into another.
        names = [claim.mention for claim in claims if claim.mention and claim.slot.kind in INSTRUMENTS]
        listings = [] if "currency" in self.tool.kinds else [name.readings.get("listing") for name in names]
        quoted = {major(listing.currency) if listing and listing.currency else "" for listing in listings}
        return written <= {None} or len(written - {None} | quoted) == 1

    def _calls(self, claims: Sequence[Claim]) -> list[dict[str, Any]]:
        """The arguments of each call, or none if the claims contradict each other."""
        arguments: dict[str, Any] = {}
        repeated: dict[str, list[Any]] = {}
        for name in dict.fromkeys(claim.slot.name for claim in claims):
            own = [claim for claim in claims if claim.slot.name == name]
            slot, values = own[0].slot, [claim.value for claim in own]
            if slot.is_list and all(self._are_listed(*pair, loosely=True) for pair in pairwise(own)):
                arguments[name] = values if slot.kind in ("amount", "day") else list(dict.fromkeys(values))
            elif slot.is_list or (len(own) > 1 and slot.kind in FIGURES):
                return []
            elif len(set(values)) == 1:
                arguments[name] = values[0]
            elif slot.kind in _REPEATABLE and all(self._are_listed(*pair) for pair in pairwise(own)):
                repeated[name] = list(dict.fromkeys(values))
            else:
                return []
        for name, value in (item for claim in claims for item in claim.also.items()):
            if name in repeated or arguments.setdefault(name, value) != value:
                return []
        # "$1,000 in Apple and Nike" may be that much in each, or in all.
        is_shared = any(claim.slot.kind in ("amount", "quantity") for claim in claims)
        if is_shared and self.tool.names(INSTRUMENTS) & set(repeated):
            return []
        return [arguments | dict(zip(repeated, values, strict=True)) for values in product(*repeated.values())]

    def _are_listed(self, first: Claim, second: Claim, *, loosely: bool = False) -> bool:
        """Whether two values are items of a list. Those of a list parameter may have other words between them."""
        gap = [word.form for word in self.words[first.span.stop : second.span.start] if word.form != "the"]
        is_parted = any(word.after_pause for word in self.words[first.span.stop : second.span.start + 1])
        if first.slot.kind in INSTRUMENTS and first.mention and second.mention and not (gap or is_parted):
            # "AAPL MSFT" is a list, and "Apple TV" and "Shell oil" are products.
            return _manner(first.mention) == _manner(second.mention)
        if loosely and first.slot.kind == "measure":
            return is_parted or bool(vocabulary.JOINERS.intersection(gap))
        if loosely:
            return first.slot.kind not in INSTRUMENTS or not vocabulary.RELATIONS.intersection(gap[-1:])
        is_compared = gap in (["with"], ["to"]) and bool(vocabulary.COMPARING.spans(self.words))
        return is_compared or (vocabulary.JOINERS.issuperset(gap) and bool(gap or is_parted))

    def _explain(self, claims: Sequence[Claim], calls: list[dict[str, Any]], continued: bool) -> Fit:
        values = {at for claim in claims if claim.mention for at in claim.span}
        bound = {at for claim in claims for at in (*claim.span, *claim.cue)}
        cues = {at for claim in claims for at in claim.cue}
        keywords = [span for span in self._keywords if values.isdisjoint(span)]
        keywords = [span for span in keywords if cues.issuperset(span) or self._may_stand(span, claims)]
        fit = Fit(self.tool, claims, calls, frozenset(at for span in keywords for at in span), frozenset())
        has_figures = any(claim.slot.kind in FIGURES for claim in claims)

        filler = vocabulary.SUM_FILLER if has_figures else vocabulary.FILLER
        own = self._own
        if "term" in self.tool.kinds:
            filler = vocabulary.MEANING_FILLER
        elif not (fit.asking or continued) and all(map(_is_only_a_name, claims)):
            filler, own = vocabulary.COURTESY, []
        elif continued and has_figures:
            filler, own = vocabulary.CHANGE_FILLER, []
        several = [pair for pair in pairwise(claims) if pair[0].slot.name == pair[1].slot.name]
        if several:
            own = own + vocabulary.COMPARING.spans(self.words)
        # A phrase that shares a word with a cue would lend its other words a meaning that the call lacks.
        free = [span for span in keywords if cues.isdisjoint(span)]
        spare = [span for span in own + filler.spans(self.words) if values.isdisjoint(span)]
        free += [span for span in spare if self._may_stand(span, claims)]
        explained = bound.union(*free, self._joiners(claims), *(self._excused(claim, continued) for claim in claims))
        explained -= {at for claim in claims for at in claim.touching} - bound - self._cues_of_others(claims)
        explained -= self._dropped(claims, keywords) - bound
        explained -= self._compounds(keywords, claims)
        explained |= {at for each in self.question.sure if each.kind == "venue" for at in self.question.positions(each)}
        return Fit(self.tool, claims, calls, fit.keywords, frozenset(range(len(self.words))) - explained)

    def _compounds(self, keywords: Sequence[range], claims: Sequence[Claim]) -> set[int]:
        """The start of "cash to debt" or "sector P/E": two requests with no joiner between them make a third."""
        comparing = vocabulary.COMPARING.spans(self.words)
        requests = [*keywords, *(claim.span for claim in claims if not claim.mention)]
        cues = {at for claim in claims for at in claim.cue}
        # Any word for a quote may stand before "price".
        measures = [self.question.positions(each) for each in self.question.measures if each.value != "price"]
        found: set[int] = set()
        for first, second in product(requests, requests):
            gap = self.words[first.stop : second.start + 1]
            if not gap or any(word.after_pause for word in gap) or first in comparing or second[0] in cues:
                continue
            is_whole = any(first[-1] in each and second[0] in each for each in requests + measures)
            is_related = [word.form for word in gap[:-1]] in (["to"], ["over"], ["per"], ["of"], ["on"])
            is_compound = (first in measures and is_related) or (len(gap) == 1 and first in keywords)
            if second in measures and is_compound and not is_whole:
                found.update(first)
        return found

    def _cues_of_others(self, claims: Sequence[Claim]) -> set[int]:
        """In "$500 plus $50 a month", the word that touches the first figure leads to the second."""
        return {at for claim in claims for at in claim.excused if at < claim.span.start}

    def _excused(self, claim: Claim, continued: bool) -> Collection[int]:
        # "Add $100 a month?" does not put $100 in the place of the earlier amount.
        return [at for at in claim.excused if at > claim.span.start] if continued else claim.excused

    def _joiners(self, claims: Sequence[Claim]) -> Iterator[int]:
        for name in {claim.slot.name for claim in claims}:
            for first, second in pairwise(claim for claim in claims if claim.slot.name == name):
                between = range(first.span.stop, second.span.start)
                yield from (at for at in between if self.words[at].form in vocabulary.JOINERS)

    def _dropped(self, claims: Sequence[Claim], keywords: Sequence[range]) -> set[int]:
        """The mentions that would be passed over as plain words. Only a keyword may claim an instrument's name."""
        dropped: set[int] = set()
        for mention in set(self.question.sure) - {claim.mention for claim in claims}:
            span = set(self.question.positions(mention))
            holders = keywords if mention.is_instrument else [*keywords, *self._own]
            if not any(span.issubset(phrase) for phrase in holders):
                dropped |= span
        return dropped


def _asks(claim: Claim) -> bool:
    if claim.slot.kind == "choice":
        return claim.slot.is_required or claim.value is None
    # "10k" can be a form, but is likelier an amount.
    return claim.slot.kind in _TELLING and (claim.mention is None or claim.mention.kind == claim.slot.kind)


def _is_only_a_name(claim: Claim) -> bool:
    """The name of a yield or an index asks for its level, where a company's or a coin's may ask what it is."""
    listing = claim.mention.readings.get("listing") if claim.mention else None
    return claim.slot.kind in INSTRUMENTS | PLACES and getattr(listing, "kind", None) not in ("yield", "index")


def _manner(name: Mention) -> tuple[bool, str]:
    return name.sure, "symbol" if name.text.isupper() else name.kind
