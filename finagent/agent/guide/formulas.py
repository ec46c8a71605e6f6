"""Everyday sums that have no calculator of their own. A small model would write the wrong expression for them."""

import re
from collections.abc import Sequence

from finagent.agent.guide.calculators import calculation, plain
from finagent.agent.guide.sums import Sum
from finagent.language.mentions import Mention, replaced
from finagent.language.reader import read

_LETTERS = {"amount": "A", "number": "A", "rate": "R", "duration": "Y"}
_CHANGE = (
    r"\b(?:from|was|were|bought|paid|cost|in at|started)\b.*A.*\b(?:to|now|it.?s|sold|out at|worth|valued|ended)\b.*A"
)
_LOT = r"A(?: \w+){0,2} (?:at|@) A"
_FALL = r"\b(?:f[ae]ll\w*|drop\w*|down|los[est]+|crash\w*|cut|discount|off|under|below|less|lower)\b"
_RISE = r"\b(?:r[io]ses?|raise|up|gains?|increase\w*|hike|above|more|higher)\b"
# "80 after a 20% drop" may as well be the figure afterwards, so the question must ask for that one.
_THEN = r"^(?=.*\b(?:left|keep|take.home|what price|new|end up|worth)\b).*"
_SAME_THING = r"(?:^|[,.;] |\b(?:then|it|and|was|went|is|am|stock|fund|portfolio|A) )"
_IN_TURN = re.compile(r"\b(?:then|next|second|followed|following)\b")
_NOT_IN_ALL = re.compile(r"\b(?:averag|annual|cagr|per year|even\b|start|original|before|to A|at A)")
_INFLATED = r"^(?=.*(?:inflation|prices (?:ris|go\w* up)))"
# These work a percentage backwards or on another base, or put a figure in another unit of time.
# Only a formula that names the word may then be used.
_DOUBTFUL = re.compile(r"\b(?:before|original|includ|short|what was|maturity|month|quarter|week|day\b)")

# All the figures of the question, in alphabetical order of their letters; its wording, with a letter for each figure;
# the sum; and what its result is.
_FORMULAS = (
    (
        "R",
        rf"{_FALL}.*(?:\beven\b|breakeven|recover|back (?:to )?where)",
        "(100 / (100 - {0}) - 1) * 100",
        "the rise needed, in percent",
    ),
    ("R", r"^(?=.*(?:how long|years)).*\bdoubl", "ln(2) / ln(1 + {0} / 100)", "the years to double"),
    ("R", r"compounded monthly.*(?:true|effective|apy|aer)", "((1 + {0} / 1200) ^ 12 - 1) * 100", "in percent a year"),
    ("RR", r"^(?=.*tax.(?:free|exempt)).*R.*R.*(?:taxable|equivalent)", "{low} / (100 - {high}) * 100", "in percent"),
    ("RR", r"(?:inflation|prices r\w+)\D{0,12}R.*R.*\breal\b", "((100 + {1}) / (100 + {0}) - 1) * 100", "in percent"),
    ("RR", r"^(?=.*\breal\b).*R.*(?:inflation\D*R|R inflation)", "((100 + {0}) / (100 + {1}) - 1) * 100", "in percent"),
    ("AR", r"(?:need|want|spend\w*|live on)\D{0,7} A a month.*withdraw", "{0} * 12 / {1} * 100", "the capital needed"),
    (
        "AR",
        r"(?:need|want|live on|draw|spend|generate) A a year.*(?:withdraw|yield)",
        "{0} / {1} * 100",
        "the capital needed",
    ),
    ("AR", rf"{_THEN}(?:after R tax|{_FALL}(?: by)? R|R {_FALL})", "{0} * (1 - {1} / 100)", "what is left"),
    ("AR", rf"{_THEN}(?:{_RISE}(?: by| of)? R|R {_RISE})", "{0} * (1 + {1} / 100)", "the amount after that rise"),
    ("AR", r"^(?!.*(?:after|plus|total|with|left)).*R(?: \w+){0,2} o[fn] (?:an? )?A", "{0} * {1} / 100", "that part"),
    ("ARY", r"simple interest (?:on|for) A", "{0} * {1} / 100 * {2}", "the interest alone"),
    ("ARY", rf"{_INFLATED}.*\b(?:cost|need)", "{0} * (1 + {1} / 100) ^ {2}", "the cost by then"),
    ("ARY", rf"{_INFLATED}.*(?:worth|today.?s money)", "{0} / (1 + {1} / 100) ^ {2}", "in today's money"),
    (
        "ARY",
        r"^(?=.*\bin Y).*(?:worth today|present value)",
        "{0} / (1 + {1} / 100) ^ {2}",
        "its worth today",
    ),
    ("AA", r"^(?=.*\b(?:pay|dividend|rent|coupon)).*\byield(?!.*A)", "{low} / {high} * 100", "the yield, in percent"),
    ("AA", r"^(?=.*(?:earn|eps)).*A.*A.+(?:what multiple|\bp/?e\W*$)", "{high} / {low}", "the price over the earnings"),
    ("AA", r"how many (?:shares|units) at A.*(?:with|for) A", "{1} / {0}", "the quantity"),
    ("AA", r"how many (?:shares|units).*(?:with|for) A.* at A", "{0} / {1}", "the quantity"),
    ("AA", r"A (?:out|(?:is what|as a) (?:percent\w*|%)) of A", "{0} / {1} * 100", "in percent"),
    ("AA", r"what (?:percent\w*|%) of A is A", "{1} / {0} * 100", "in percent"),
    ("AA", rf"^(?=.*(?:percent|%|return)).*{_CHANGE}", "({1} / {0} - 1) * 100", "the change, in percent"),
    (
        "AAY",
        rf"^(?=.*(?:cagr|annual|per year|yearly)).*{_CHANGE}",
        "(({1} / {0}) ^ (1 / {2}) - 1) * 100",
        "in percent a year",
    ),
    ("AAA", rf"(?:bought|picked up|got) {_LOT}.*(?:sold|now|dumped)\b.*A", "{0} * ({2} - {1})", "the gain or loss"),
    *(
        (
            "AA" * len(lots),
            rf"^(?!.*s[eo]l[dl])(?=.*(?:averag|avg|break.?even)){f'.*{_LOT}' * len(lots)}",
            f"({' + '.join(f'{{{at}}} * {{{at + 1}}}' for at in lots)}) / ({' + '.join(f'{{{at}}}' for at in lots)})",
            "the average",
        )
        for lots in (range(0, 2 * count, 2) for count in range(2, 6))
    ),
)


def worked(text: str) -> Sum | None:
    mentions = read(text).sure
    wording = replaced(text.lower(), {each: _LETTERS.get(each.kind, "?") for each in mentions})
    if len({each.currency for each in mentions} - {None}) > 1:
        return None
    if chained := _chained(wording, mentions):
        return chained
    doubts = set(_DOUBTFUL.findall(wording))
    figures = sorted(((_LETTERS.get(each.kind, "?"), each.value) for each in mentions), key=lambda pair: pair[0])
    for shape, pattern, expression, meaning in _FORMULAS:
        is_safe = all(doubt in pattern for doubt in doubts)
        if is_safe and shape == "".join(letter for letter, _ in figures) and re.search(pattern, wording):
            values = [value for _, value in figures]
            written = expression.format(*map(plain, values), low=plain(min(values)), high=plain(max(values)))
            return Sum(calculation(written), f"The calculation is {meaning}.") if min(values) > 0 else None
    return None


def _chained(wording: str, mentions: Sequence[Mention]) -> Sum | None:
    """One change after another: "up 20%, then down 15%"."""
    rates = [each.value for each in mentions if each.kind == "rate"]
    amounts = [each.value for each in mentions if each.kind in ("amount", "number") and each.text.lower() != "one"]
    ways = re.findall(rf"{_SAME_THING}(?:({_FALL})|{_RISE})(?: by| another)? R", wording)
    if not (1 < len(rates) == len(ways) and min(rates) > 0 and len(amounts) < 2 and _IN_TURN.search(wording)):
        return None
    # A longer stay at one rate, or a result for each year, is another sum.
    if any(each.kind == "duration" and each.value != 1 for each in mentions) or _NOT_IN_ALL.search(wording):
        return None
    factor = " * ".join(f"(1 {'-' if fall else '+'} {plain(r)} / 100)" for fall, r in zip(ways, rates, strict=True))
    if amounts:
        return Sum(calculation(f"{plain(amounts[0])} * {factor}"), "The calculation is the amount after those changes.")
    return Sum(calculation(f"({factor} - 1) * 100"), "The calculation is the change in all, in percent.")
