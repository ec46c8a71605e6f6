"""Which day, month, quarter or year a figure is for, and whether an answer gives it the right one."""

import re
from collections.abc import Sequence

from finagent.figures.numbers import MONTH, MONTHS, Number, When

DATE = re.compile(
    r"\b(?P<year>20\d\d)-(?P<month>[01]\d)(?:-(?P<day>\d\d))?(?!\d)|"
    rf"(?:(?<![\d.,$£€])\b(?P<first>\d\d?)(?:st|nd|rd|th)? (?:of )?)?(?P<name>{MONTH})"
    r"(?: (?P<last>\d\d?)(?:st|nd|rd|th)?\b(?![.,]?\d|%))?"
)
# The year of a fiscal quarter is left out: Q1 FY2026 can end in 2025.
_YEAR = r"(?<![\w$£€.,/-])(?<!Q\d fiscal )(?:(?<!Q\d )FY ?(?:20)?|(?<!FY )20)(\d\d)\b(?![-/.,]?\d)"
_TIME = rf"(?:20\d\d-[\d-]+|\d\d?(?:st|nd|rd|th)?(?= )|{MONTH}|{_YEAR}|Q[1-4]\b)"
_BETWEEN = r"(?:the|its|fiscal|year|quarter|end\w*|start|to|of|early|late|mid|\d\d?,?)[ -]"
_OWN = re.compile(
    rf"^(?: (?:a|per) share| [a-z]+(?= on)|,(?= on))? *(?:\(|(?:in|on|for|of|during|at|by) )(?:{_BETWEEN})*"
    rf"(?:{_TIME}(?:,? (?:{_TIME}|\d\d?\b))*)(?![:\w])"
)
_COMPARED = re.compile(r"(?i)\b(?:from|since|vs|versus|against|compared|than|between|after|then|over|rang\w+)\b")
_RELATIVE = re.compile(
    r"(?i)\b(?:earlier|ago|before|prior|previous\w*|preceding|following|next|later|back|oldest|first|second|third"
    r"|fourth|last (?:year|fiscal)|H\d|(?:high|low)(?:est)?|peak\w*|best|worst|start\w*|same)\b"
)
_TURNS = re.compile(r"\bfrom\b.*\bto\b|\blater\b")
_NOW = re.compile(r"(?i)\b(?:now|recent\w*|latest|today|current(?! [alr])\w*|is|are|has|stands|last(?! year))\b")
_IN_LIST = re.compile(r" *(?:→|-|to\b|(?:,|and)? *$)")
_YEAR_BACK = re.compile(r" (?:a|one) year (?:earlier|ago|before)")
LATEST: When = frozenset({("latest", 1)})
YEAR_BACK: When = frozenset({("year back", 1)})


def times_in(text: str) -> When:
    found = {("year", int(match[1])) for match in re.finditer(_YEAR, text)}
    found |= {("quarter", int(quarter)) for quarter in re.findall(r"\bQ([1-4])\b", text)}
    for date in DATE.finditer(text):
        month = int(date["month"] or MONTHS.index(date["name"][:3]) + 1)
        day = date["day"] or date["first"] or date["last"]
        found |= {("month", month), *([("day", month * 100 + int(day))] if day else [])}
        found |= {("year", int(date["year"]) % 100)} if date["year"] else set()
    return frozenset(found)


def place(line: str, start: int, end: int, found: Sequence[Number], carried: When) -> When:
    """A figure's time follows it ("in 2024") or leads up to it. Returns what the next sentence may carry on with."""
    has_turned = _TURNS.search(line, start, end)
    everything, opening, is_lost = times_in(line[start:end]), When(), "respectively" in line[start:end]
    for number in (number for number in found if number.is_figure):
        own, lead = _OWN.match(number.after), _OWN.sub("", line[start : number.start])
        start, number.times_near, stated = number.end, everything or carried, times_in(lead)
        is_compared = _COMPARED.search(lead if stated or not number.has_own_name else " ".join(lead.split()[-2:]))
        if own and not is_lost:
            number.when = times_in(own[0])
        elif _YEAR_BACK.match(number.after) and not number.direction and not times_in(number.after):
            number.when_else = everything | YEAR_BACK
        elif is_lost or is_compared or _RELATIVE.search(f"{lead} {number.after.split(',')[0]}"):
            is_lost = is_lost or bool(stated)
        elif not re.match(" (?:today|now)", number.after) and (
            opening := stated or (When() if _NOW.search(lead) else opening)
        ):
            number.when = opening
        elif not (_IN_LIST.match(number.after) or re.match(r" (?:on|in|by) (?:the \d|[A-Z])", number.after)):
            named = carried | everything
            number.when_else = named if carried and not _NOW.search(lead + number.after[:7]) else named | LATEST
    return everything | carried | (LATEST if everything and has_turned else When())


def order(when: When) -> list[int]:
    return [dict(sorted(when)).get(unit, 0) for unit in ("year", "quarter", "month", "day")]


def _agreement(said: When, shown: When) -> list[bool]:
    """For each unit of time that both have, whether they share a value."""
    return [any(unit == each for each, _ in said & shown) for unit in dict(said).keys() & dict(shown).keys()]


def same_time(claim: Number, fact: Number, line: Sequence[Number], asked: When | None) -> bool:
    """False if the claim's time is that of another value of the same line. `asked` has the question's times."""
    if not fact.when:
        return True
    if claim.when:
        fits = (all(both) for other in line if (both := _agreement(claim.when, other.when)))
        return all(_agreement(claim.when, fact.when)) or not any(fits)
    if claim.when_else >= YEAR_BACK and not fact.in_series:
        years = {year + 1 for unit, year in fact.when if unit == "year"}
        later = [other.when for other in line if dict(other.when).get("year") in years]
        return not later or any(dict(fact.when).get("month") == dict(when).get("month") for when in later)
    if not claim.when_else or asked is None or fact.in_series:
        return True
    meant = [other for other in line if all(_agreement(claim.when_else | asked, other.when) or [False])]
    if not meant or claim.when_else >= LATEST:
        meant.append(max(line, key=lambda other: order(other.when)))
    return any(other.when == fact.when for other in meant)


def times_asked(question: str) -> When | None:
    """None when the question points to a time without naming it."""
    return None if _RELATIVE.search(question) else times_in(question)
