"""Dates as people write them. Whether 03/04 is in March is settled by the dates around it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from functools import cache, lru_cache

from finagent.market import spans
from finagent.portfolio.reading.layouts import key
from finagent.portfolio.reading.numbers import Ambiguous, Unreadable, as_typed

ORDERS = ("dmy", "mdy", "ymd")
EARLIEST_YEAR = 1950
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_CLOCK = re.compile(r"(?:^|[T ,;]+|(?<=\d)(?: at ))(\d{1,2}):(\d\d)(?::\d\d(?:[.,]\d+)?)? ?([AP]M)?[\w :+()/-]*$", re.I)
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:[;, T]+\d{6})?")
_NUMERIC = re.compile(r"(\d{1,4}) ?([-/.年 ]) ?(\d{1,2}) ?[-/.月 ] ?(\d{1,4})[.日]?")
_SERIAL = re.compile(r"(\d{5})(?:[.,]\d+(?:E0)?)?")
_IN_TEXT = re.compile(
    r"(?<!\d)(?:\d{4}[-/.]\d\d[-/.]\d\d|\d\d?[-/.]\d\d?[-/.]\d{4}|"
    r"\d\d?[ -][A-Za-z]{3,9}[ -]\d{4}|[A-Z][a-z]{2,8}[ -]\d\d?,?[ -]\d{4})"
)


def time_in(text: str) -> str:
    """HH:MM. A spreadsheet drops the seconds when it saves a file again."""
    match = _CLOCK.search(text) if ":" in text else None
    if match is None:
        return ""
    hour = int(match[1]) % 12 + 12 * (match[3].upper() == "PM") if match[3] else int(match[1])
    return f"{hour:02}:{match[2]}" if hour or int(match[2]) else ""


def readings(text: str) -> dict[str, date]:
    """The date under each order of its parts that gives one. A plain date reads the same under all."""
    # Schwab gives the day it booked a row, then the day it took effect.
    text = text[:80].rpartition(" as of ")[2]
    return _readings(_CLOCK.sub("", text) if ":" in text else text)


def orders_in(texts: Iterable[str]) -> set[str]:
    """The orders that fit every date."""
    return set(ORDERS).intersection(*{frozenset(found) for text in set(texts) if (found := readings(text))})


def settle(text: str, orders: set[str]) -> date:
    found = readings(text)
    if not found:
        raise Unreadable(f"{text[:40]!r} is not a date" if text else "it has no date")
    days = {day for order, day in found.items() if order in orders} or set(found.values())
    if len(days) > 1 or not orders:
        choices = " or ".join(f"--dates {order}" for order in found)
        if not orders:
            raise Ambiguous(
                "Some dates put the day first and some the month. Make them alike, or give --dates.", "dates", ORDERS
            )
        raise Ambiguous(
            f"{text} could be {' or '.join(f'{day.day} {day:%B %Y}' for day in sorted(days))}, and the other dates "
            f"do not settle it. Give the order of day, month and year: {choices}.",
            "dates",
            found,
        )
    return days.pop()


def is_future(day: date) -> bool:
    # It may be tomorrow at the exchange.
    return day > spans.today() + timedelta(days=1)


def last_in(text: str, order: str) -> date | None:
    """The last date in a title or a file's name, if it can be read in one way."""
    found = readings(dates[-1]) if (dates := _IN_TEXT.findall(text)) else {}
    days = set(found.values())
    return days.pop() if len(days) == 1 else found.get(order)


@lru_cache(maxsize=50_000)
def _readings(text: str) -> dict[str, date]:
    if parts := _COMPACT.fullmatch(as_typed(text)):
        return _under(ORDERS, *parts.groups())
    if parts := _SERIAL.fullmatch(text):
        day = _SPREADSHEET_EPOCH + timedelta(days=int(parts[1]))
        return dict.fromkeys(ORDERS, day) if day.year >= EARLIEST_YEAR else {}
    if parts := _NUMERIC.fullmatch(text):
        first, separator, second, third = parts.groups()
        if len(first) == 4:
            return _under(ORDERS, first, second, third)
        found = _under(["dmy"], third, second, first)
        # Nobody who puts the month first writes dots, so that reading is only a last resort.
        if not (found and separator == "."):
            found |= _under(["mdy"], third, first, second)
        if separator == "-" and len(text) == 8 and len(third) == 2:
            found |= {order: day for order, day in _under(["ymd"], first, second, third).items() if not is_future(day)}
        return found
    words = re.findall(r"\d+|[^\W\d]+", key(text))
    numbers = [word for word in words if word.isdigit()]
    # The last, since a weekday may stand before it: "mar" is Tuesday in French.
    months = [month for word in words if not word.isdigit() and (month := _month(word))]
    if len(numbers) != 2 or not months:
        return {}
    year, day_number = numbers if len(numbers[0]) == 4 else numbers[::-1]
    return _under(ORDERS, year, str(months[-1]), day_number)


def _under(orders: Iterable[str], year: str, month: str, day: str) -> dict[str, date]:
    number = int(year)
    if len(year) == 2:
        number += 2000 if number <= spans.today().year % 100 + 10 else 1900
    with suppress(ValueError, OverflowError):
        if number >= EARLIEST_YEAR:
            return dict.fromkeys(orders, date(number, int(month), int(day)))
    return {}


@cache
def _month(word: str) -> int | None:
    from babel.dates import get_month_names

    for language in ("en", "de", "nl", "fr", "es", "it", "pt", "sv"):
        for width in ("wide", "abbreviated"):
            for number, name in get_month_names(width, locale=language).items():
                if len(word) >= 3 and key(name).startswith(word):
                    return int(number)
    return 3 if word == "mrz" else None
