"""Puts a question in the form that tools take: a term for its description, a length of time for two ages or dates."""

import re

from dateutil.relativedelta import relativedelta

from finagent.language.mentions import Mention
from finagent.language.reader import Reading, read

_AGE = r"(\d\d?)(?:[ -]y(?:ea)?rs?[ -]old|yo)?\b(?![.,]?\d| ?(?:%|percent|years?|months?|shares?|a (?:month|year)))"
_WHO = r"(?:i['’]?m|i am|aged?|(?:just )?turned|(?:son|daughter|kid) is)"
_NOW = re.compile(rf"(?<!when )(?<!until )(?<!at )\b{_WHO} {_AGE}", re.I)
_UNTIL = r"(?:at|by|until|till|past|before|to|when)"
_THEN = re.compile(rf"\b{_UNTIL}(?: (?:the time )?(?:i|he|she|they)(?:['’]\w+| \w+)?)?(?: age)? {_AGE}", re.I)
_BIRTHDAY = re.compile(r"\b(?:on|for|by) (?:her|his|my|their) (\d\d)\w\w birthday", re.I)
# In a trade, "at 55" is a price.
_TRADE = re.compile(r"\b(?:bought|buy|sold|sell|paid|shares?|stock)\b", re.I)
_LINK = re.compile(r" (?:to|and|through|thru|until|till) |(?<=\d{4}) ?[-–] ?(?=\d{4})", re.I)
_DATES = ("date", "future")
_TEN_YEARS = r"(?:(?:ten|10) years|a decade)"
_STATE = r"(?:(?:US|U\.S\.|american) (?:government|treasury)|uncle sam)"
# What people say who do not know the term.
_TERMS = {
    r"(?:buy|acquire|purchase) (?:up )?(?:every (?:single |last )?share|all (?:of )?(?:the|its) shares|the (?:whole|entire) "
    r"company)": "market cap",
    r"(?:how many )?times (?:its |their )?(?:trailing )?earnings(?= am| is| are| do)|(?:trailing )?earnings(?=.*\bmultiples?\b)"
    r"|for (?:each|every) (?:dollar|pound|euro|rupee) of (?:\S+ )?(?:earnings|profits?)": "P/E",
    r"chang(?:e|es|ed|ing) hands": "volume",
    r"(?:each|one|per|a) share (?:has )?pa(?:id|ys)|(?:gives?|pays?|paid|hands?) (?:out |back )?(?:money |cash )?to "
    r"(?:its |the )?(?:shareholders|owners)": "dividend",
    rf"^.*\b{_STATE}\b.*{_TEN_YEARS}.*$|^.*{_TEN_YEARS}.*\b{_STATE}\b.*$": "10-year Treasury yield",
}


def restated(text: str) -> str:
    """An age that is no part of a length of time is dropped, as it would be taken for an amount."""
    if not any(each.kind in ("amount", "rate") for each in read(text).sure):
        for words, term in _TERMS.items():
            text = re.sub(words, term, text, flags=re.I)
    text = re.sub(r"\bFY ?'?(\d\d)\b(?=.*\bcagr|.*annuali)", r"20\1", text, flags=re.I)
    text = _BIRTHDAY.sub(r"at \1", text)
    reading = read(text)
    if sum(each.kind in ("amount", "number", "rate") for each in reading.sure) < 2:
        return text
    # A listing's dates are a period of its prices.
    if not (reading.instruments or "duration" in read(_NOW.sub("", text, count=1)).kinds):
        text = _between_ages(text) or _between_dates(reading) or text
    return _NOW.sub("", text, count=1)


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
