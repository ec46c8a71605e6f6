"""Reads what each number of a text is about: whose it is, what it measures, its day and its direction."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from finagent.agent.figures.numbers import CURRENCIES, Number, is_year, numbers, scale_in, units_in
from finagent.agent.figures.sources import Names

Named = Sequence[tuple[int, int, frozenset[str]]]

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_DATE = re.compile(
    r"\b\d{4}-(\d\d)-(\d\d)|(?:(?<![\d.,$])\b(\d\d?)(?:st|nd|rd|th)? (?:of )?)?"
    rf"\b({'|'.join(_MONTHS)})(?:[a-z]{{0,3}}(?:ary|ber)|ch|il|e|y|ust|t)?\b\.?(?: (\d\d?)(?:st|nd|rd|th)?\b(?![.,]?\d|%))?"
)
_NO_FIGURE = re.compile(
    r"https?://\S+|(?<!\d)\d\d?:\d\d(?::\d\d)?(?:\.\d+)?(?: ?[ap]\.?m\b)?|\b\d{1,4}([/.])\d\d?\1\d{1,4}\b|\b40[13] ?\(?[kKb]\b"
    r"|^[ #>]*(?:\d\d?[.)]|(?<=# )\d\.\d)(?= )|(?<![\w.$£€¥₹])(?<![A-Z]{3} )[136]M\b(?! shares| [A-Z]{3})"
    r"|\b\d[\d.]{0,5}[- ](?:year|month|week|day)s?\b|\b10-?[KQ]\b(?<!10K)|(?:\b(?:every|each|per) \D?1|[<>] ?[01])(?:\.0+)?(?![\d.,]*\d)"
    r"|\b(?:above|below|over|under|than) [01]\.0\b(?!%)"
)
_SENTENCE_END = re.compile(r"(?<!\bInc)(?<!\bvs)(?<!\bCorp)(?<!\bLtd)(?<!\bCo)(?<!U\.S)[.!?] +(?=[A-Z])")
_UP = r"up|r[io]sen?|rises|rising|gain\w*|climb\w*|jump\w*|increas\w*|gr[eo]wn?|growth|higher|upside|advanc\w*|rall\w+|surg\w+|soar\w*|add(?:ed|ing)|positive|profit|▲|↑"
_DOWN = r"down|f[ae]ll\w*|drop\w*|declin\w*|decreas\w*|los[ste]\w*|losing|lower|sl[iu][dpm]\w*|shed\w*|dip\w*|s[au]nk|shr[au]nk|plung\w+|tumbl\w+|eas(?:ed|ing)|retreat\w*|downside|drawdown|negative|minus|off|▼|↓"
_FILLER = r"(?:[ :(~]+(?:by|of|an?|about|around|almost|just|only|over|some|another|more than|was|is|\w+ly))*[ :(~]*$"
_LEADS = re.compile(rf"(?<![\w/])(?:({_UP})|{_DOWN}){_FILLER}", re.IGNORECASE)
_TRAILS = re.compile(rf" +(?:(?:daily|annual|total|net) )?(?:({_UP}|above)|{_DOWN}|below)\b(?! *$| from| payment| by)")
_MAY_FALL = re.compile(
    rf"\b(?:{_DOWN}|below|red|wors\w+|weak\w*|lag\w*|mov\w+|spen\w+|pa(?:id|y\w*)|cap(?:ex|ital)|out\w+|buybacks?|used|short)\b",
    re.IGNORECASE,
)
_STATES = re.compile(
    r"(?:(?:\b(?:price|P/?E|ratio|EPS|RSI|beta|volume|target|high|low|close|value)(?: \(\w+\))? *(?:of|is|was|:)"
    r"|\b(?:trad|clos|stand|sit|end|finish|priced|valued)\w* at|\b(?:rose|fell) to)(?: about| around)?) +$",
    re.IGNORECASE,
)
_ENDS_CLAUSE = re.compile(r" *(?:$|[.,;)]|(?:and|on|per|a|which|with|in|today|as)\b)")
_ASIDE = re.compile(
    r"\b(?:than|to|with|against|vs\.?|versus|like|unlike|of|on|in|behind|by|and|\w+ing|beat)(?: the)? +$"
)


def read(text: str, names: Names) -> Iterator[Number]:
    """Every number but dates and the like. Those that are only counts or parts of names have `is_figure` false."""
    # Each replacement keeps the length, so that positions hold in the original.
    text = text.translate(str.maketrans("*`\\\u00a0\u202f\u2009−–‑’", "      ---'"))
    owners: frozenset[str] = frozenset()
    header: list[str] = []
    heading, offset = "", 0
    currencies = units_in(text) & CURRENCIES
    for line in text.split("\n"):
        cells = line.split("|")
        row = len(cells) > 1 and len(cells) == len(header)
        header = header if row else cells
        found, named = _numbers(line), list(names.find(line))
        found = [n for n in found if not (n.whole and any(start <= n.start < end for start, end, _ in named))]
        breaks = [0, *(match.end() for match in _SENTENCE_END.finditer(line) if not row), len(line)]
        for start, end in pairwise(breaks):
            inside = [number for number in found if start <= number.start < end]
            mentioned = [name for name in named if start <= name[0] < end]
            _describe(line, start, end, inside, heading)
            last = _attribute(line, inside, mentioned, owners)
            owners = owners if len(cells) > 1 else last
        for number in found:
            if row:
                _place_in_table(number, line, header, names)
            places = (number.label, line if "currency" in line.lower() else "", heading)
            stated = (units_in(place) & CURRENCIES for place in places)
            number.implied_units = (units_in(number.label) & {"%"}) or next(filter(None, stated), currencies)
            number.implied_scale = max(scale_in(number.label), scale_in(heading))
            number.start, number.end = number.start + offset, number.end + offset
            yield number
        if line.strip() and len(cells) == 1 and not any(number.is_figure for number in found):
            heading = line[:200]
        offset += len(line) + 1


def _numbers(line: str) -> list[Number]:
    for pattern in (_DATE, _NO_FIGURE):
        line = pattern.sub(lambda match: "_" * len(match[0]), line)
    return list(numbers(line))


def _describe(line: str, start: int, end: int, found: Sequence[Number], heading: str) -> None:
    sentence = line[start:end]
    days = {
        (int(month), int(day)) if month else (_MONTHS.index(name) + 1, int(first or last or 0))
        for month, day, first, name, last in _DATE.findall(sentence)
    }
    may_fall = bool(_MAY_FALL.search(f"{sentence} {heading}"))
    edges = [start, *(edge for number in found if not number.whole for edge in (number.start, number.end)), end]
    index = 0
    for number in found:
        number.before = line[max(edges[index], number.start - 120) : number.start]
        index += 0 if number.whole else 2
        number.after = line[number.end : min(edges[index + 1], number.end + 60)] + "." * (index + 2 == len(edges))
        number.label = " ".join(re.split(r"[,;] ", number.before)[-1].split()[-7:])
        number.days, number.may_fall = days, may_fall
        word = _LEADS.search(number.before) or _TRAILS.match(number.after)
        number.direction = number.sign or (0 if not word else 1 if word[1] else -1)
        if number.whole:
            stated = _STATES.search(number.before) and _ENDS_CLAUSE.match(number.after)
            number.is_figure = bool(stated) and not is_year(number)


def _attribute(line: str, found: Sequence[Number], named: Named, owners: frozenset[str]) -> frozenset[str]:
    """Give each number of a sentence the instruments that it may be about. Returns those that the next inherits."""
    figures = [number for number in found if number.is_figure]
    subject = named[0][2] if named else owners
    waiting, opening = list(named), True
    for number in found:
        while waiting and waiting[0][0] < number.start:
            start, end, keys = waiting.pop(0)
            aside = _ASIDE.search(line[max(start - 20, 0) : start])
            owns = re.fullmatch(r"'s? +| +at +", line[end : number.start])
            fresh = opening and (not aside or aside[0].startswith("and") or not number.before[:1].isupper())
            owners = keys if owns or (fresh and not (aside and aside[0][:3] != "and")) else owners | keys
            opening = False
        if re.search(r"\b(?:its?|the (?:stock|company|former))\b", number.before):
            owners |= subject
        number.owners = owners
        if waiting and (
            link := re.fullmatch(
                r" *(?:[\w/]+ ){0,2}?(?:(for|at|\()|in|of|from|on)(?: the)? *", line[number.end : waiting[0][0]]
            )
        ):
            number.owners = waiting[0][2] | (owners if not link[1] or number.before.strip().endswith("'s") else set())
        opening = opening or number.is_figure
    everyone = frozenset[str]().union(*(keys for _, _, keys in named))
    if "respectively" in line and len(named) > 1:
        for index, number in enumerate(figures):
            number.owners = everyone if len(figures) % len(named) else named[index % len(named)][2]
    opens = named and not _ASIDE.search(line[max(named[0][0] - 20, 0) : named[0][0]])
    return everyone if opens else everyone | owners


def _place_in_table(number: Number, line: str, header: Sequence[str], names: Names) -> None:
    column, cells = line.count("|", 0, number.start), line.split("|")
    title = header[column]
    first = next((cell for cell in cells[:column] if re.search(r"[A-Za-z]{2}", cell)), "")
    number.label = f"{first} {title} {number.before.rpartition('|')[2][-40:]}"
    number.owners = frozenset[str]().union(*(keys for _, _, keys in names.find(title))) or number.owners
    number.may_fall = bool(_MAY_FALL.search(number.label + line)) or cells[column].strip().startswith("(")
    if number.whole:
        number.is_figure = cells[column].strip().isdigit() and bool(first) and not is_year(number)
