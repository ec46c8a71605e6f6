"""Whether an answer calls a figure by the name that it was shown under."""

import re
from collections.abc import Sequence
from functools import lru_cache

from finagent.figures.numbers import CURRENCIES, MONTH, Keys, Number
from finagent.finance import measures
from finagent.language.words import terms


def _called(key: str) -> str:
    """A pattern for the names that the table of measures has for one."""
    longest_first = sorted(measures.names(measures.MEASURES[key]), key=len, reverse=True)
    return "|".join(re.escape(name).replace(r"\ ", "[ -]") + "s?" for name in longest_first)


# The words that mean one thing. The first that fits is taken, and a word in none of them stands for itself.
_SYNONYMS = {
    "cap": r"market (?:cap|val)\w*|capitali\w+", "EV": _called("enterprise_value"), "P/E": r"P/?E|price.to.earnings",
    "book": r"(?:price(?:.to.|/))?book|P/B", "EPS": _called("eps"), "each": r"(?:per|a) share|apiece",
    "net": r"net (?:income|profit|loss|earnings)|net(?= margin)|bottom.line", "revenue": _called("revenue"),
    "earnings": r"earn(?:ings|ed|s)", "profit": r"profits?|income",
    "ROE": _called("return_on_equity_pct") + "|on equity",
    "ROA": _called("return_on_assets_pct") + "|on assets", "ROIC": _called("return_on_invested_capital_pct"),
    "free cash": _called("free_cash_flow"), "research": _called("research_and_development"),
    "operating": r"operati(?:ng|ons)", "real": r"real|(?-i:TIPS)|inflation.adjusted",
    "volume": r"volume|turnover|shares (?:\w+ )?(?:changed hands|traded)", "dividend": r"dividends?|payouts?",
    "drawdown": r"(?:max\w* )?drawdown|peak.to.trough", "capex": _called("capital_expenditure"),
    "target": r"(?:(?:average|mean|consensus) )?(?:price )?targets?", "yield": r"yield\w*", "52": r"52.weeks?|year's",
    "high": r"high(?:est|s)?|peak\w*|top(?:ped|ping)? (?:out|end)|max\w*|upper|bullish|optimis\w+|as dear",
    "low": r"low(?:est|s)?|bottom\w*|trough|min\w*m|bearish|pessimis\w+|as cheap",
    "previous": r"prev\w*|prior|yesterday\S*", "from": r"earlier|ago|before|start\w*|beg[ai]n\w*|\(\d{4}$|from$",
    "forward": r"forward|fwd|next year\S*", "estimate": r"estimat\w+|expect\w*|forecasts?|consensus",
    "average": r"(?:(?:simple )?moving )?average|avg|mean|usual\w*|typical\w*|normal\w*|S?MA",
    "average ema": r"EMA|exponential", "annual": r"annual\w*|(?:a|per|each) (?:year|annum)|yearly|CAGR",
    "price": r"prices?|(?:trad(?:es|ed|ing)|quoted|is|sits|hands) at|clos(?:e|ed|es|ing)|quote|^at$|current$",
    "day": r"(?<!\d.)day\S*|today\S*|daily|session|intraday", "gain": r"gains?|loss(?:es)?|growth|return(?:s|ed)?",
    "change": r"changes?", "value": r"valu\w+|worth|balance|would be$|discounted cash flow|DCF",
    "month": r"month(?:ly)?",
    "paid": r"invested|contribut\w+|p(?:ai|u)[dt] in|cost|own money", "pay": r"(?:re)?pa(?:id|y)",
    "total": r"total\w*|in all|overall|altogether|cumulative",
    # A symbol, a year and a verb of movement name nothing.
    "": r"\([\w.^=&-]+(?::\w+\)|\)$)|\d{4}|years? ended|"
    r"(?:r[io]se|f[ae]ll|gr[eo]w|climb|drop|declin|increas|jump|sl[iu][pd])\w*",
}  # fmt: skip
_WORD = re.compile(rf"(?i)(?:(?<!\w)|(?=\())(?:{'|'.join(f'({words})' for words in _SYNONYMS.values())})(?!\w)")
_NO_NAME = {
    *terms(" ".join(CURRENCIES)),
    *terms("pct percent up down million billion inc ltd plc from against vs while last year quarter fiscal week"),
}
# What else a loose word may stand for: "earnings" can be a total, a figure per share or the base of a multiple.
_MAY_MEAN = {
    "earnings": "EPS P/E net profit", "value": "cap EV P/E book equiti", "each": "EPS dividend", "net": "profit",
    "profit": "net gain", "yield": "dividend", "dividend": "yield each", "interest": "gain", "gain": "profit",
    "book": "equiti", "equiti": "book ROE", "asset": "ROA", "cash": "free", "estimate": "forward", "P/E": "earnings",
    "EPS": "earnings each", "cap": "value", "EV": "value", "annual": "gain", "from": "previous", "previous": "from",
    "high": "rang", "low": "rang", "trail": "P/E EPS",
}  # fmt: skip
MEASURES = frozenset({"cap", "EV", "P/E", "book", "EPS", "yield", "net", "revenue", "ROA", "ROE", "operating"}).union(
    terms("cash volume beta gross RSI EBITDA volatility drawdown sharpe correlation debt liabilities")
)
# These tell one line from its plain sibling, so an answer that means such a line says so.
_QUALIFIERS = frozenset(
    {"high", "low", "previous", "from", "forward", "average", "estimate", "annual", "target", "open", "median", "rang"}
)
_OF_A_GROUP = frozenset({"average", *terms("peer group middle sector")})
_NO_MEASURE = frozenset({"previous", "from", "day", "annual", "month", "each"})
_COUNTS = {"one": 1, "two": 2, "three": 3, "five": 5, "six": 6, "seven": 7, "ten": 10, "twenty": 20, "thirty": 30}
_IN_WORDS = re.compile(rf"(?i)\b(?:{'|'.join(_COUNTS)})(?=-(?:year|month))")
_RANGE = re.compile(r"(?i)\b(?:rang\w+|between|band|run\w*|span\w*|sw[iu]ng\w*)\b")
_NEXT_CLAUSE = r"[;.|]|\b(?:and|but|or|while|against|versus|vs|compared|than|above|below|near|not)\b"
_ENDS_NAME = re.compile(
    rf"{_NEXT_CLAUSE}|[,:()]|\b(?:with|which|to|at|for|over|under|after|as|by|up|down|into|out|off|since|"
    r"from(?! operations| investing| financing)|(?:high|low)er)\b"
)


@lru_cache(maxsize=10_000)
def tags(text: str) -> Keys:
    """What a text calls a figure."""
    text = re.sub(rf"{MONTH}|(?<=\w):[A-Z]{{3,}}\b(?!\))", " ", text).strip(" :-")
    text = _IN_WORDS.sub(lambda count: str(_COUNTS[count[0].lower()]), text)
    known = {tag for match in _WORD.finditer(text) for tag in list(_SYNONYMS)[(match.lastindex or 1) - 1].split()}
    others = {word for word in terms(_WORD.sub(" ", text)) if len(word) > 2} - _NO_NAME - {"day"}
    maturities = {f"{count}{unit}" for count, unit in re.findall(r"\b(\d\d?)[ -](y|m)(?:ear|onth)s?\b", text)}
    others |= set(re.findall(r"\b[A-Z]+&[A-Z]+\b", _WORD.sub(" ", text)))
    return frozenset(known | others | maturities | set(re.findall(r"(?<=MA )\d+\b|\b\d+(?=.day)", text)))


@lru_cache(maxsize=10_000)
def measure_in(text: str) -> measures.Measure | None:
    """The measure that a text names with the most words."""
    words = re.findall(r"[\w&/]+", text.lower())
    for size in range(min(len(words), 5), 0, -1):
        for start in range(len(words) - size + 1):
            if measure := measures.aliases().get(" ".join(words[start : start + size])):
                return measure
    return None


def widened(said: Keys) -> Keys:
    return said.union(*(_MAY_MEAN.get(tag, "").split() for tag in said))


def name(found: Sequence[Number], owners: Keys, heading: Keys) -> None:
    """Name the numbers of a sentence. One with no name of its own shares the last: "sales rose 3% to $5B"."""
    last, around = heading & MEASURES, Keys()
    for number in found:
        # In "the lowest target, $28" the name stands before the comma.
        label = number.label or (
            "" if number.before.endswith(" and ") else number.before.rstrip(", ").rpartition(",")[2]
        )
        label = re.sub(r"^(?:an?|per|each|every) (?:year|month|share)\b", "", label)
        # In "a 3.1% yield at $257.70" the yield is the figure before.
        if number is not found[0] and re.fullmatch(r",? \w+ at +", number.before):
            label, last = "at", Keys()
        # Words that run on to the next figure are its name: "a profit of $1B on sales of $9B".
        own = (tags(label) | tags("".join(_ENDS_NAME.split(number.after, 1)[:-1]))) - owners
        if number.units & CURRENCIES and (of := re.match(r" of (\S+)", number.after)) and measure_in(of[1]):
            own |= tags(of[1])
        number.has_own_name = bool(own - _NO_MEASURE - {"total"})
        last = own if number.has_own_name and label != "to" else own | last - _NO_MEASURE
        around |= {"high", "low"} if _RANGE.search(number.before) else set()
        # The words after the last comma or bracket lead up to the next figure.
        after = number.after if number.after.endswith(".") else re.sub(r"[,(][^,(]*$", "", number.after)
        beside = tags(re.split(_NEXT_CLAUSE, number.before)[-1]) | tags(re.split(_NEXT_CLAUSE, after)[0])
        call_it(number, last, around | beside)


def call_it(number: Number, said: Keys, beside: Keys) -> None:
    """A move is a change, and an instrument's amount with no other name is its price."""
    is_reached = re.search(r"\b(?:to|at)$", number.label) and not said & {*_SYNONYMS, *MEASURES} - {"day", "change"}
    is_price = (said <= {"day"} or is_reached) and number.units & CURRENCIES and number.owners
    is_change = number.direction and ("%" in number.units or not said & {*MEASURES, "profit"})
    # In "a gain of $23,522 (+30.2%)" the rate is the amount over again.
    if is_change and not number.has_own_name:
        said &= {*MEASURES, "profit", "day", *(said if "gain" in said and number.label == "(" else ())}
    number.name = said | ({"change"} if is_change else {"price"} if is_price else set())
    number.context = widened(number.name | beside)


def same_measure(claim: Number, fact: Number) -> bool:
    shown = tags(fact.label) & MEASURES
    near = widened(tags(claim.label) | tags(" ".join(claim.after.split(",")[0].split()[:3])))
    return not (shown and widened(tags(claim.label)) & MEASURES) or bool(shown & near)


def _is_another_measure(claim: Number, fact: Number, rivals: Sequence[Number]) -> bool:
    """Whether the table of measures knows both names, and the result has the one that the claim gives."""
    said, shown = measure_in(claim.label), measure_in(fact.label)
    if not said or not shown or said is shown or tags(shown.label) - {"total"} <= claim.context:
        return False
    return any(measure_in(rival.label) is said for rival in rivals)


def same_name(claim: Number, fact: Number, rivals: Sequence[Number]) -> bool:
    """False if the claim's words fit another line better. `rivals` are those that it could be, by unit and owner."""
    # In "the Americas are 52% of sales, at $84.6B" the row is named before the figure's own words begin.
    row = tags(fact.cell.head) & tags(claim.lead) - _QUALIFIERS - MEASURES
    said, unsaid = widened(claim.name), fact.name - claim.context - row - {"total", "change"}
    if _is_another_measure(claim, fact, rivals):
        return False
    # Its date tells a high or an earlier value from the plain one, as well as its name does.
    is_then = claim.when and claim.when <= fact.when
    if "median" in unsaid and not claim.context & _OF_A_GROUP:
        return False
    titles = {rival.name: rival.title for rival in rivals}
    loose = {"from", "previous"} - (claim.name & {"previous"})
    for rival in titles.keys() - {fact.name}:
        if (rival - said) & _QUALIFIERS - fact.name or not claim.context & fact.name <= widened(rival):
            continue
        better = (claim.name & rival & MEASURES) - fact.name or (said & rival) - widened(fact.name) - loose
        better -= titles[rival] | widened(fact.caption) & _QUALIFIERS
        # A rate with no sign may be a change too, unless it is a level such as a yield.
        better -= set() if fact.name & {*MEASURES, "margin"} and not said & fact.name - {"change"} else {"change"}
        # One plain word, such as "technology", is enough where nothing of the fact's own name is said.
        weight = 3 if better - _SYNONYMS.keys() and not claim.context & fact.name else 2
        is_mostly_said = weight * len(said & rival) >= len(rival - fact.name - {"total"})
        # "Price" may be no more than the default name, so alone it only rules out a high, a target and the like.
        if better and is_mostly_said and (better != {"price"} or unsaid & _QUALIFIERS):
            return False
        is_plainer = unsaid & _QUALIFIERS - rival or (unsaid and rival < fact.name and not unsaid & rival)
        is_dated = is_then and unsaid - rival <= _QUALIFIERS
        if is_plainer and said & rival - {"change", "previous", "from", "each"} and (better or not is_dated):
            return False
    return True
