"""Puts the figures of a story in the form that a calculator takes: two ages or two dates are a length of time."""

import re

from dateutil.relativedelta import relativedelta

from finagent.language.mentions import Mention
from finagent.language.reader import Reading, read

_AGE = r"(\d\d?)(?:[ -]y(?:ea)?rs?[ -]old|yo)?\b(?![.,]?\d| ?(?:%|percent|years?|months?|shares?|a (?:month|year)))"
_WHO = r"(?:i['’]?m|i am|aged?|(?:just )?turned|(?:son|daughter|kid) is)"
_NOW = re.compile(rf"(?<!when )(?<!until )(?<!at )\b{_WHO} {_AGE}", re.I)
_UNTIL = r"(?:at|by|until|till|past|before|to|when)"
_THEN = re.compile(rf"\b{_UNTIL}(?: (?:the time )?(?:i|he|she|they)(?:['’]\w+| \w+)?)?(?: age)? {_AGE}", re.I)
_HOW_MANY = re.compile(r"\b(?:two|three) (?=(?:lender|bank|offer|option|quote|loan|mortgage|thing|question)s\b)", re.I)
_POINTS = re.compile(r"(?:(?<=\badd )|(?<=\bby )|(?<=nock ))(\S+) (?:percentage )?points?\b", re.I)
_BIRTHDAY = re.compile(r"\b(?:on|for|by) (?:her|his|my|their) (\d\d)\w\w birthday", re.I)
# In a trade, "at 55" is a price.
_TRADE = re.compile(r"\b(?:bought|buy|sold|sell|paid|shares?|stock)\b", re.I)
_LINK = re.compile(r" (?:to|and|through|thru|until|till) |(?<=\d{4}) ?[-–] ?(?=\d{4})", re.I)
_DATES = ("date", "future")


def restated(text: str) -> str:
    """An age that is no part of a length of time is dropped, as it would be taken for an amount."""
    text = re.sub(r"\bFY ?'?(\d\d)\b(?=.*\bcagr|.*annuali)", r"20\1", text, flags=re.I)
    text = _HOW_MANY.sub("", _BIRTHDAY.sub(r"at \1", text))
    text = re.sub(r"\b(\d\d-year)(?= (?:fixed )?at\b)", r"\1 loan", text)
    text = re.sub(r"\bat the (?:end|start|beginning) of (?:each|every) month", "monthly", text)
    text = re.sub(r"(?i),? converted(?= (?:in)?to )| at (?:today['’]s|the current) (?:exchange )?rate\b", "", text)
    text = re.sub(r"\bhalf a (?:percent(?:age point)?|point)\b", "0.5%", text)
    text = _POINTS.sub(r"\1%", text)
    reading = read(text)
    if sum(each.kind in ("amount", "number", "rate") for each in reading.sure) < 2:
        return text
    # A listing's dates are a period of its prices.
    if not (reading.instruments or "duration" in read(_NOW.sub("", text, count=1)).kinds):
        text = _between_ages(text) or _between_dates(reading) or text
    return _NOW.sub("", text, count=1)


def without_asides(text: str) -> str:
    """Without the sentences that only tell of the asker: those with no instrument, figure or question."""
    *sentences, last = re.split(r"(?<=[a-z]{2}[.!]) +(?=[A-Z])", text)
    telling = {"instrument", "amount", "rate", "number", "duration", "currency"}
    return " ".join([*(each for each in sentences if "?" in each or read(each).kinds & telling), last])


def _between_ages(text: str) -> str | None:
    if _TRADE.search(text) or not (now := _NOW.search(text)):
        return None
    later = [found for found in _THEN.finditer(text) if int(found[1]) > int(now[1])]
    if len(later) != 1:
        return None
    return f"{text[: later[0].start()]}in {int(later[0][1]) - int(now[1])} years{text[later[0].end() :]}"


def _between_dates(reading: Reading) -> str | None:
    dates, text = [each for each in reading.sure if each.kind in _DATES], reading.text
    # Dated cash flows keep their days, and an exchange rate its date.
    if "currency" in reading.kinds or re.search(r"\bx?(?:irr|npv)\b", text, re.I) or not (length := _length(dates)):
        return None
    first, last = dates[0], dates[-1]
    return f"{text[: first.start]}{text[first.end : last.start]} over {length}{text[last.end :]}"


def _length(dates: list[Mention]) -> str | None:
    """From the start of one to the start of the other, since "2015 to 2025" means ten years and not eleven."""
    if len(dates) == 1 and dates[0].value.ranged:
        dates = [each for end in _LINK.split(dates[0].text, 1) for each in read(end).sure if each.kind in _DATES]
    if len(dates) != 2 or (start := dates[0].value.start) >= (end := dates[1].value.start):
        return None
    gap = relativedelta(end, start)
    if gap.days:
        return f"{(end - start).days} days"
    return f"{gap.years * 12 + gap.months} months" if gap.months else f"{gap.years} years"
