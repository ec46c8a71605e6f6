"""Which day, month, quarter or year a figure is for, and whether an answer gives it the right one."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from finagent.figures.numbers import MONTH, MONTHS, Number, When
from finagent.language.phrases import Phrases
from finagent.language.question import Question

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
_BEFORE_BRACKET = re.compile(rf"(?:{_TIME} )+\($")
_COMPARED = re.compile(r"(?i)\b(?:from|since|vs|versus|against|compared|than|between|after|then|over|rang\w+)\b")
# These point to a time without naming it.
_POINTERS = """earlier, ago, before, prior, previous, previously, preceding, following, next, later, back, oldest,
    first, second, third, fourth, last year, last fiscal, h1, h2, high, highest, low, lowest, peak, peaks, peaked,
    peaking, best, worst, start, starts, started, starting, same"""
_POINTING = Phrases(_POINTERS)
_RELATIVE = re.compile(rf"(?i)\b(?:{'|'.join(words.strip() for words in _POINTERS.split(','))})\b")
_TURNS = re.compile(r"\bfrom\b.*\bto\b|\blater\b")
_NOW = re.compile(r"(?i)\b(?:now|recent\w*|latest|today|current(?! [alr])\w*|is|are|has|stands|last(?! year))\b")
_IN_LIST = re.compile(r" *(?:→|-|to\b|(?:,|and)? *$)")
_YEAR_BACK = re.compile(r"(?i) +(?:a |one )?year[ -](?:earlier|ago|before)")
_ORDINALS = ("first", "second", "third", "fourth")
_QUARTER = re.compile(rf"\bQ([1-4])\b|\b(?i:({'|'.join(_ORDINALS)})[ -]quarter)")
LATEST: When = frozenset({("latest", 1)})
NOW: When = LATEST | {("now", 1)}  # The answer itself says so, whatever the question asked.
YEAR_BACK: When = frozenset({("year back", 1)})


def times_in(text: str) -> When:
    found = {("year", int(match[1])) for match in re.finditer(_YEAR, text)}
    found |= {("quarter", int(digit or _ORDINALS.index(word.lower()) + 1)) for digit, word in _QUARTER.findall(text)}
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
        elif (beside := _BEFORE_BRACKET.search(lead)) and not (is_lost or (is_compared and number.direction)):
            number.when = times_in(beside[0])
        elif _YEAR_BACK.match(number.after) and not number.direction and not times_in(number.after):
            number.when_else = everything | YEAR_BACK
        elif is_lost or is_compared or _RELATIVE.search(_QUARTER.sub("", f"{lead} {number.after.split(',')[0]}")):
            is_lost = is_lost or bool(stated)
        elif not re.match(" (?:today|now)", number.after) and (
            opening := stated or (When() if _NOW.search(lead) else opening)
        ):
            number.when = opening
        elif not (_IN_LIST.match(number.after) or re.match(r" (?:on|in|by) (?:the \d|[A-Z])", number.after)):
            named = carried | everything
            number.when_else = named | (NOW if _NOW.search(lead + number.after[:7]) else When() if carried else LATEST)
    # After "sales were $45B, up from $43B in June", the talk goes on about the latest.
    is_open = has_turned or any(number.when_else >= LATEST for number in found)
    return everything | carried | (LATEST if everything and is_open else When())


def of_column(header: str) -> When:
    """What a column that names no time is taken to be for."""
    if _YEAR_BACK.fullmatch(f" {header.strip()}"):
        return YEAR_BACK
    return NOW if header.strip().lower() in ("now", "today", "latest", "current") else When()


def settle_quarters(alike: Mapping[Number, Sequence[Number]]) -> None:
    """Gives months to the quarters that an answer names, where its sources have only months.

    A company's Q1 can end in any month, so the calendar is the one that fits most of the figures.
    """
    companies = defaultdict(list)
    for claim, facts in alike.items():
        quarters = [value for unit, value in claim.when if unit == "quarter"]
        for fact in facts if len(quarters) == 1 else ():
            if "month" in (times := dict(fact.when)) and "quarter" not in times and not fact.in_series:
                companies[fact.owners].append((claim, (times["month"] - 3 * quarters[0]) % 12))
    for owners, fits in companies.items():
        votes = Counter(shift for _, shift in set(fits))
        shift = max(votes, key=lambda each: (votes[each], each == 0))
        for claim in alike:
            if any(fact.owners == owners and "quarter" not in dict(fact.when) for fact in alike[claim]):
                claim.when, claim.when_else = _in_months(claim.when, shift), _in_months(claim.when_else, shift)


def _in_months(when: When, shift: int) -> When:
    months = {("month", (3 * value + shift - 1) % 12 + 1) for unit, value in when if unit == "quarter"}
    # A fiscal quarter need not end in the year that it is named for.
    kept = {(unit, value) for unit, value in when if unit != "quarter" and not (shift and unit == "year")}
    return When(months | kept) if months else when


def order(when: When) -> list[int]:
    return [dict(sorted(when)).get(unit, 0) for unit in ("year", "quarter", "month", "day")]


def _agreement(said: When, shown: When) -> list[bool]:
    """For each unit of time that both have, whether they share a value."""
    return [any(unit == each for each, _ in said & shown) for unit in dict(said).keys() & dict(shown).keys()]


def agree(said: When, shown: When) -> bool:
    """Whether they have a unit of time in common, and differ in none."""
    return all(_agreement(said, shown) or [False])


def same_time(claim: Number, fact: Number, line: Sequence[Number], asked: When | None) -> bool:
    """False if the claim's time is that of another value of the same line. `asked` has the question's times."""
    if not fact.when:
        return True
    if claim.when:
        return all(_agreement(claim.when, fact.when)) or not any(agree(claim.when, other.when) for other in line)
    if claim.when_else >= YEAR_BACK and not fact.in_series:
        years = {year + 1 for unit, year in fact.when if unit == "year"}
        later = [other.when for other in line if dict(other.when).get("year") in years]
        if not later:
            return all(other.when == fact.when for other in line) or bool(claim.when_else & fact.when)
        return any(dict(fact.when).get("month") == dict(when).get("month") for when in later)
    if not claim.when_else or (asked is None and not claim.when_else >= NOW) or fact.in_series:
        return True
    meant = [other for other in line if agree(claim.when_else | (asked or When()), other.when)]
    if not meant or claim.when_else >= LATEST:
        meant.append(max(line, key=lambda other: order(other.when)))
    return any(other.when == fact.when for other in meant)


def times_named(questions: Sequence[Question]) -> When:
    return When().union(*(times_in(mention.text) for question in questions for mention in question.mentions))


def times_asked(questions: Sequence[Question]) -> When | None:
    """None when a question points to a time without naming it."""
    return None if any(_POINTING.spans(question.words) for question in questions) else times_named(questions)
