"""Finds durations, windows and dates. A period is never rounded to the nearest window."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from typing import Any, NamedTuple

from dateutil.relativedelta import relativedelta

from finagent.language.mentions import Mention, Period
from finagent.language.numbers import NUMBER_WORD, number_of
from finagent.market.spans import MONTHS, Window

_UNIT = r"(?:trading )?days?|weeks?|wks?|months?|mths?|mos?|years?|yrs?|decades?"
_HALF = " and a half"
_LENGTH = re.compile(
    r"(?<![\w.,$£€¥₹])(?:(?P<past>(?:the )?(?:last|past|previous|trailing) )|(?P<ahead>(?:the )?(?:next|coming) ))?"
    rf"(?:(?P<count>\d{{1,7}}(?:\.\d+)?|{NUMBER_WORD})(?P<half>{_HALF})?(?:[ -]?(?P<unit>{_UNIT})|(?P<letter>[dwmy]))"
    rf"|(?P<article>an? )?(?P<single>day|week|month|year|decade))\b(?P<more>{_HALF}(?! (?:a |per|[mb]illion)))?"
    r"(?P<ago> (?:ago|back)\b)?(?P<hence> from now\b)?",
    re.IGNORECASE,
)
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTH = "|".join(f"{name}|{name[:3]}" for name in _MONTH_NAMES.split()) + "|sept"
_YEAR = r"(?:19|20)\d\d(?![.,]?\d| ?%)"
_DAY = r"(?:the )?[0-3]?\d(?:st|nd|rd|th)?"
_DATE = (
    rf"(?:\d{{4}}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{{4}}|q[1-4] {_YEAR}|(?:{_MONTH})\.?,? (?:of )?{_YEAR}"
    rf"|(?:{_DAY}[ -](?:of )?(?:{_MONTH})|(?:{_MONTH})\.? {_DAY})(?:,?[ -]{_YEAR})?|{_MONTH}|{_YEAR}|yesterday)\b"
)
_DATED = re.compile(
    rf"(?<![\w.,$£€¥₹-])(?:(?P<lead>between|from|since|starting(?: in| on| from)?|back in|in|during|on) )?"
    rf"(?:(?P<opening>(?:the )?(?:start|beginning|first day) of )|(?P<closing>(?:the )?last day of ))?"
    rf"(?P<first>{_DATE})"
    rf"(?:(?: (?P<link>to|and|through|thru|until|till) | ?[-–] ?)(?P<second>{_DATE}|today|now))?",
    re.IGNORECASE,
)
_NAMED: dict[Window, str] = {
    "YTD": r"ytd|year[ -]to[ -]date|(?:so far )?this year(?: so far)?|since the (?:start|beginning) of th(?:e|is) year",
    "MAX": r"max|all[ -]time|since (?:its |the )?(?:ipo|inception|listing)|(?:full|entire) history",
    "1D": r"today|intraday",
}
_FISCAL = re.compile(
    r"\b(?:(?:q(?P<digit>[1-4])|(?P<ordinal>first|second|third|fourth) quarter),? (?:of )?)?"
    r"(?:(?:fy ?|(?:fiscal|financial) year |fiscal )'?(?P<fiscal>(?:19|20)?\d\d)|(?P<year>(?:19|20)\d\d))\b(?![.,]\d)",
    re.IGNORECASE,
)
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4}
_COUNTED = re.compile(
    rf"\b(?:the )?(?:last|past|previous) (\d\d?|{NUMBER_WORD}) (?:(quarters)|fiscal years)\b", re.IGNORECASE
)
_CALENDAR = re.compile(r"\b(?:so far )?(this|next) (week|month|year)\b", re.IGNORECASE)
_IDIOMS = {"fortnight": "14 days", "half[ -]year": "6 months", "couple of years": "2 years"}


class _Days(NamedTuple):
    first: date
    last: date


def periods(text: str, today: date) -> Iterator[Mention]:
    for match in _LENGTH.finditer(text):
        if readings := _length(match, text[max(match.start() - 20, 0) : match.start()].lower().split()[-1:], today):
            yield Mention(match[0], *match.span(), readings)
    for phrase, length in _IDIOMS.items():
        for match in re.finditer(rf"\b(?:the )?(?:last|past) {phrase}\b", text, re.IGNORECASE):
            yield Mention(match[0], *match.span(), next(periods(f"the past {length}", today)).readings)
    for match in _DATED.finditer(text):
        yield from _dated(match, today)
    for window, pattern in _NAMED.items():
        for match in re.finditer(rf"\b(?:{pattern})\b", text, re.IGNORECASE):
            sure = match[0].lower() not in ("today", "max")
            yield Mention(match[0], *match.span(), {"window": Period(window=window)}, sure=sure)
    yield from _calendar(text, today)
    yield from _fiscal(text)


def _calendar(text: str, today: date) -> Iterator[Mention]:
    """The `ahead` reading of "this week" is the whole of it, and its `window` the part that has passed."""
    for match in re.finditer(r"\b(?:today|(tomorrow))\b", text, re.IGNORECASE):
        day = today + timedelta(days=1 if match[1] else 0)
        yield Mention(match[0], *match.span(), {"ahead": Period(day, day)}, sure=bool(match[1]))
    units = {
        "week": (today - timedelta(days=today.weekday()), relativedelta(weeks=1)),
        "month": (today.replace(day=1), relativedelta(months=1)),
        "year": (today.replace(month=1, day=1), relativedelta(years=1)),
    }
    for match in _CALENDAR.finditer(text):
        first, length = units[match[2].lower()]
        readings = {}
        if match[1].lower() == "next":
            first += length
        else:
            readings["window"] = Period(first)
        yield Mention(match[0], *match.span(), readings | {"ahead": Period(first, first + length - timedelta(days=1))})


def _fiscal(text: str) -> Iterator[Mention]:
    for match in _FISCAL.finditer(text):
        quarter = int(match["digit"]) if match["digit"] else _ORDINALS.get((match["ordinal"] or "").lower())
        if quarter or match["fiscal"]:
            year = int(match["fiscal"] or match["year"])
            readings = {"fiscal_year": year if year > 100 else 2000 + year}
            yield Mention(match[0], *match.span(), readings, quarter=quarter)
    for match in _COUNTED.finditer(text):
        yield Mention(match[0], *match.span(), {"quarters" if match[2] else "years": int(number_of(match[1]))})


def _length(match: re.Match[str], before: list[str], today: date) -> dict[str, Any]:
    unit = (match["unit"] or match["letter"] or match["single"]).lower()
    if match["single"] and not (match["ago"] or match["more"]):
        # "Last year" may be the calendar year or the last twelve months, and "$500 a month" is no length of time.
        if (match["past"] or "").lower() in ("last ", "previous "):
            return {"vague": _meanings(unit, today)}
        if not (match["past"] or match["ahead"] or (match["article"] and before in (["for"], ["in"], ["over"]))):
            return {}
    count = (number_of(match["count"]) if match["count"] else 1) + bool(match["half"] or match["more"]) / 2
    if unit.startswith("trading"):
        # Only the exchange knows how far back any other number of its days goes.
        return {"window": Period(window="5D")} if count == 5 and not (match["ago"] or match["ahead"]) else {}
    months = count * (120 if unit.startswith("dec") else {"y": 12, "m": 1}.get(unit[0], 0))
    days = 0 if months else count * (7 if unit[0] == "w" else 1)
    years = months / 12 or days / 365
    if match["ahead"] and match["count"] and unit != "m" and years <= 200 and float(months or days).is_integer():
        last = today + relativedelta(months=int(months), days=int(days))
        return {"duration": years, "ahead": Period(today, last)}
    if match["ahead"] or match["hence"] or (not match["past"] and before in (["in"], ["after"], ["within"])):
        ahead = {"days_ahead": int(days)} if days else {}
        return {} if unit == "m" else {"duration": years, "age": years, **ahead}
    if not (0 < years <= 200 and float(months or days).is_integer()):
        return {} if match["letter"] else {"duration": years, "age": years}
    start = today - relativedelta(months=int(months), days=int(days))
    if match["ago"]:
        return {"date": Period(start, start), "age": years}
    windows: dict[tuple[float, float], Window] = {(0, 1): "1D", (0, 5): "5D"}
    windows |= {(length, 0): window for window, length in MONTHS.items()}
    period = Period(start, window=windows.get((months, days)))
    if unit == "m":
        return {"window": period} if months <= 36 else {}
    readings = {"duration": years, "window": period, "age": years} | ({"days": int(days)} if unit[0] == "d" else {})
    if float(years).is_integer() and unit[0] != "m" and months and (match["past"] or before in (["for"], ["over"])):
        readings["years"] = int(years)
    return {"window": period} | readings if match["past"] or match["letter"] else readings


def _meanings(unit: str, today: date) -> tuple[str, ...]:
    """The plain ways to say what "last year" or "last month" may mean."""
    calendar = {"year": f"in {today.year - 1}", "month": f"in {today - relativedelta(months=1):%B %Y}"}
    return tuple(filter(None, [calendar.get(unit), f"over the past {unit}"]))


def _dated(match: re.Match[str], today: date) -> Iterator[Mention]:
    lead, link, second = ((match[name] or "").lower() for name in ("lead", "link", "second"))
    if link == "and" and lead != "between":
        # Two separate dates. The first is enough to keep either from being dropped.
        yield Mention(match[0], *match.span(), {"unclear": match[0]})
        return
    # "May" and "March" are also words.
    if match["first"].isalpha() and match["first"].lower() != "yesterday" and not (lead or second):
        return
    try:
        end = _Days(today, today) if second in ("today", "now") else _days(second, today, today) if second else None
        first = _days(match["first"].lower(), end.last if end else today, today)
    except ValueError:
        yield Mention(match[0], *match.span(), {"unclear": match[0]})
        return
    if end:
        period = Period(first.first, end.last, ranged=True)
    elif match["closing"]:
        period = Period(first.last, None if lead in ("since", "from") else first.last)
    elif lead.startswith(("since", "from", "starting")):
        period = Period(first.first)
    else:
        period = Period(first.first, first.first if match["opening"] else first.last)
    if not re.search(r"\d{4}|yesterday", match[0], re.IGNORECASE):
        period = replace(period, yearless=True)
    readings: dict[str, Any] = {"date" if first.first <= today else "future": period}
    quarter = re.match(r"q(\d)", match["first"], re.IGNORECASE)
    if (quarter or match["first"].isdigit()) and (period.start, period.end) == first:
        readings["fiscal_year"] = first.first.year
    elif match["first"].isdigit() and period.start == first.first and (second.isdigit() or period.end is None):
        readings["first_year"] = first.first.year, int(second) if second else None
    if period.start == period.end:
        readings["day"] = period.start
    # "From 1950 to 2050" may be two prices.
    if not (end and end.first > today and match["first"].isdigit()):
        yield Mention(match[0], *match.span(), readings, quarter=int(quarter[1]) if quarter else None)


def _days(text: str, latest: date, today: date) -> _Days:
    """The days that a date covers. Without a year it is the last such date up to `latest`."""
    if text == "yesterday":
        return _Days(today - timedelta(days=1), today - timedelta(days=1))
    numbers = [int(digits) for digits in re.findall(r"\d+", text)]
    if len(numbers) == 3:
        if numbers[0] < 100:
            # 3/4/2024 is March in New York and April in London.
            if numbers[0] != numbers[1] and max(numbers[:2]) <= 12:
                raise ValueError(text)
            numbers = [numbers[2], *sorted(numbers[:2])]
        return _Days(date(*numbers), date(*numbers))
    year = next((number for number in numbers if number > 1000), None)
    day = next((number for number in numbers if number < 1000), None)
    month = next((index for index, name in enumerate(_MONTH_NAMES.split(), 1) if name[:3] in text), None)
    if text.startswith("q") and day:
        month, day, length = day * 3 - 2, None, relativedelta(months=3)
    else:
        length = relativedelta(days=1) if day else relativedelta(months=1 if month else 12)
    first = date(year or latest.year, month or 1, 1 if day is None else day)
    if year is None and first > latest:
        first -= relativedelta(years=1)
    return _Days(first, first + length - timedelta(days=1))
