"""The figures of a question that turn a look-up into a sum: a count, a price paid, a budget, a move, a currency."""

import re
from collections.abc import Sequence
from itertools import dropwhile

from finagent.language.mentions import Mention

_UNITS = re.compile(
    r" ?(?:of )?(?:[\w&.'’-]+ ){0,4}?(?:shares?|rsus?|units?|ounces?|oz|grams?|kilos?|kg|barrels?|coins?|stocks?)\b|"
    r" of (?:them|those)\b",
    re.I,
)
BOUGHT = re.compile(
    r"\b(?:bought|paid|put|invested|got in(?:to)?|purchased|cost basis|my cost|cost(?= (?:me )?\W?\d)|"
    r"average (?:cost|price)|"
    r"avg|entry|picked up)\b",
    re.I,
)
_PRICED = re.compile(r"(?:\bat|@|\b(?:basis|cost|price|avg|entry)(?: is| was| of)?) ?$", re.I)
_EACH = re.compile(r" ?(?:each|apiece|(?:a|per) (?:share|coin|unit|ounce))", re.I)
_BUDGET = re.compile(r"\bhow (?:many|much)\b(?! (?:would|will|does) it cost).*\b(?:buys?|get|afford|purchase)\b", re.I)
WAY = re.compile(
    r"\b(?:(?P<up>rises?|rose|gains?|climbs?|jumps?|up|above|higher)|falls?|fell|drops?|down|below|under|lower)\b", re.I
)
_TARGET = re.compile(r"\b(?:in|into|to|many) $", re.I)


class Wanted:
    """The mentions that turn a look-up into a sum."""

    def __init__(self, text: str, mentions: Sequence[Mention]) -> None:
        sure = [each for each in mentions if each.sure]
        starts = {each.start for each in sure if "instrument" in each.readings}
        figures = [each for each in sure if each.kind in ("number", "amount")]
        self.counts = [
            each
            for each in figures
            if not each.currency
            and each.value > 0
            and (
                (text[each.end :].startswith(" of ") and each.end + 4 in starts)
                or each.end + 1 in starts
                or _UNITS.match(text, each.end)
                or (starts and re.search(r"\b(?:hold|own) $", text[: each.start]))
            )
        ]
        sums = [each for each in figures if each not in self.counts and each.value > 0]
        priced = (each for each in sums if _PRICED.search(text, 0, each.start) or _EACH.match(text, each.end))
        self.paid = next(priced, None) if BOUGHT.search(text) else None
        others = [each for each in sums if each is not self.paid]
        self.budget = others[0] if len(others) == 1 and (self.paid or _BUDGET.search(text)) else None
        # What "bought at 40 and sold at 55" needs is in the question.
        if self.counts and others:
            self.paid = self.budget = None
        rates = [each for each in sure if each.kind == "rate"]
        # In "Apple is down; what if it rises 10%?" the word next to the rate decides.
        ways = WAY.finditer(text) if rates else ()
        self.way = min(ways, key=lambda way: max(rates[0].start - way.end(), way.start() - rates[0].end), default=None)
        self.move = rates[0] if len(rates) == 1 and self.way and not sums else None
        currencies = [each for each in sure if each.kind == "currency"]
        self.targets = list(dropwhile(lambda each: not _TARGET.search(text, 0, each.start), currencies))
