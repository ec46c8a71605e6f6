"""Finds a company that is described by a brand or a person: "the iPhone maker", "the company behind Instagram"."""

import re
from collections.abc import Iterator
from functools import cache

from finagent.market.symbols.text import rows

_FIRM = r"(?:company|firm|business|group|giant|people|one|stock|drugmaker|outfit)"
# A supplier or a rival of the brand is another company, so only these verbs count.
_OWNS = r"(?:makes?|made|owns?|sells?|runs?|builds?|created|operates|publishes|(?:is )?(?:run|led|founded) by)"
_LEAD = re.compile(
    rf"(?i)\b(?:the )?(?:(?:\w+ )?{_FIRM} (?:(?:that|which|who) )?(?:{_OWNS}|behind)|whoever {_OWNS}|"
    r"(?:maker|owner|parent|creator)s?(?: company)? of) (?:the )?$"
)
_TAIL = re.compile(r"(?i)(?:['’]s (?:\w+ )?|[ -])(?:parent(?: company)?|maker|owner|company|firm)\b")
_CUE = re.compile(r"(?i)ma[kd]e|own|parent|compan|firm|behind|sell|run|buil|creat|operat|publish|led by|found")


@cache
def _brands() -> tuple[re.Pattern[str], dict[str, str]]:
    owners = {brand.lower(): company for _, (company, brands) in rows("brands") for brand in brands.split(", ")}
    return re.compile(rf"(?i)\b({'|'.join(map(re.escape, sorted(owners, key=len, reverse=True)))})s?\b"), owners


def is_brand(name: str) -> bool:
    return name.lower() in _brands()[1]


def described(text: str) -> Iterator[tuple[int, int, str]]:
    """The start and end of each description, and the company's name."""
    if not _CUE.search(text):
        return
    pattern, owners = _brands()
    for brand in pattern.finditer(text):
        lead, tail = _LEAD.search(text, max(brand.start() - 80, 0), brand.start()), _TAIL.match(text, brand.end())
        # In lower case, "the company that makes windows" is about glass.
        if (lead or tail) and (not brand[1].islower() or text.islower()) and brand[1].lower() in owners:
            yield (lead or brand).start(), (tail or brand).end(), owners[brand[1].lower()]
