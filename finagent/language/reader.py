"""Reads a question, once, for the selector, the planner and a small model's hints."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from functools import lru_cache
from itertools import chain, groupby, pairwise

from finagent.language import names, numbers, periods
from finagent.language.mentions import Mention
from finagent.language.question import Question
from finagent.market import spans, symbols
from finagent.market.exchanges import find_exchange

# Mentions are looked for this far into a text.
MAX_LENGTH = 2000
_LISTED_IN = re.compile(r"(?:^|\b(?:price|quote|trading|listed|shares|stock|at)) (?:in|on)(?: the)? $", re.IGNORECASE)
_LABEL = re.compile(r" ?\((?:(?P<exchange>[A-Za-z]+) ?: ?)?(?P<ticker>[A-Z0-9][A-Z0-9.]{0,11})\)(?:['’]s)?")
_COUNTS = re.compile(r" (?:(?:shares?|units?|stocks?) (?:of|in) )?", re.IGNORECASE)


def read(text: str) -> Question:
    return _read(text, spans.today())


@lru_cache(maxsize=1024)
def _read(text: str, today: date) -> Question:
    # Each space keeps its place, so that positions hold for the original text.
    plain = re.sub(r"\s", " ", text[:MAX_LENGTH])
    found = chain(
        numbers.arithmetic(plain),
        numbers.rates(plain),
        periods.periods(plain, today),
        numbers.money(plain),
        names.codes(plain),
        names.names(plain),
    )
    mentions = _with_labels(plain, _longest(found, len(plain)))
    return Question(text, tuple(_with_quantities(plain, _with_exchange(plain, _with_subject(mentions)))))


def _longest(found: Iterable[Mention], length: int) -> list[Mention]:
    """Of mentions that overlap, the longest."""
    chosen: list[Mention] = []
    taken = bytearray(length)
    by_length = sorted(found, key=lambda mention: (_is_guess(mention), mention.start - mention.end, mention.start))
    for (start, end), same in groupby(by_length, key=lambda mention: (mention.start, mention.end)):
        if not any(taken[start:end]):
            taken[start:end] = b"x" * (end - start)
            chosen.append(_merged(list(same)))
    return sorted(chosen, key=lambda mention: mention.start)


def _is_guess(mention: Mention) -> bool:
    """Capitalised words that name nothing known give way to every other reading."""
    return not mention.sure and "name" in mention.readings and "listing" not in mention.readings


def _merged(same: list[Mention]) -> Mention:
    """One mention with all the readings of the same words, the sure ones first."""
    same.sort(key=lambda mention: not mention.sure)
    readings = dict(same[0].readings)
    for other in same[1:]:
        if other.sure == same[0].sure:
            readings |= {kind: value for kind, value in other.readings.items() if kind not in readings}
    return replace(same[0], readings=readings)


def _with_labels(text: str, mentions: list[Mention]) -> list[Mention]:
    """ "Airbnb (NASDAQ: ABNB)" is one company."""
    kept: list[Mention] = []
    for mention in mentions:
        if kept and mention.start < kept[-1].end:
            continue
        label = _LABEL.match(text, mention.end) if "name" in mention.readings else None
        kept.append(_labelled(text, mention, label) if label else mention)
    return kept


def _labelled(text: str, name: Mention, label: re.Match[str]) -> Mention:
    ticker, exchange = label["ticker"], find_exchange(label["exchange"] or "")
    symbol = f"{ticker}:{exchange.code}" if exchange and exchange.country != "US" else ticker
    whole = replace(name, text=text[name.start : label.end()], end=label.end(), sure=True)
    is_known = name.sure and "listing" in name.readings
    if found := symbols.find(f"{name.readings['name']} ({symbol})"):
        is_same = not is_known or found[0].name == name.readings["listing"].name
    else:
        is_same = bool(exchange) and not is_known
    if is_same:
        return replace(whole, readings=names.instrument_readings(found or symbols.find(symbol), symbol))
    # A name with another company's ticker could mean either.
    return replace(whole, readings={"unclear": whole.text}) if exchange else name


def _with_quantities(text: str, mentions: list[Mention]) -> list[Mention]:
    """In "100 Apple shares" and "2 bitcoin" the number is no sum of money, and in "50 of AAPL" it may not be."""
    changed = {}
    for number, name in pairwise(mentions):
        if "amount" not in number.readings or number.currency or not name.is_instrument or name.kind == "pair":
            continue
        readings = {kind: value for kind, value in number.readings.items() if kind != "amount"}
        if _COUNTS.fullmatch(text, number.end, name.start) and (name.sure or name.text.isupper()):
            counted = {} if "date" in readings else {"quantity": number.readings["amount"]}
            changed[number] = replace(number, readings=readings | counted)
        elif text[number.end : name.start].lower() == " of " and name.sure:
            changed[number] = replace(number, readings=readings or {"unclear": number.text})
    return [changed.get(mention, mention) for mention in mentions]


def _with_subject(mentions: list[Mention]) -> list[Mention]:
    """ "3M" is the company when the question names no other."""
    if any(mention.sure and mention.is_instrument for mention in mentions):
        return mentions
    return [
        replace(mention, readings={"instrument": "3M", **mention.readings})
        if mention.text == "3M" and "instrument" in mention.readings and "rate" not in {m.kind for m in mentions}
        else mention
        for mention in mentions
    ]


def _with_exchange(text: str, mentions: list[Mention]) -> list[Mention]:
    """Let "on the NSE" or "price in London" choose the listing. "Sales in Japan" is not about a listing."""
    subjects = [mention for mention in mentions if mention.sure and "security" in mention.readings]
    venues = [mention for mention in mentions if "exchange" in mention.readings and "security" not in mention.readings]
    if not subjects or len(venues) != 1:
        return mentions
    venue = venues[0]
    between = text[subjects[-1].end : venue.start]
    # The Nasdaq and the TSX are indexes too, and a comparison names them without "on".
    is_exchange = find_exchange(venue.text) and ("index" not in venue.readings or re.search(r"\bon( the)? $", between))
    if not (is_exchange or _LISTED_IN.search(between)):
        return mentions
    changed = {venue: replace(venue, readings={"venue": venue.text})}
    for subject in subjects:
        if len(found := symbols.find(f"{subject.readings['instrument']} {venue.text}")) != 1:
            return mentions
        readings = {kind: found[0] if kind == "listing" else found[0].symbol for kind in (*subject.readings, "listing")}
        changed[subject] = replace(subject, readings=readings)
    return [changed.get(mention, mention) for mention in mentions]
