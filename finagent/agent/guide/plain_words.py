"""Puts the term in the place of its description, for people who do not know it."""

import re

from finagent.agent.guide.lines import lines_in
from finagent.language.reader import read

_STATE = r"(?:(?:US|U\.S\.|american) (?:government|treasury)|uncle sam)"
_EARNINGS = r"(?:its |their )?(?:trailing |current )?(?:earnings|profits?)"
_TERMS = {
    "market cap": r"(?:buy|acquire|purchase) (?:up )?(?:every (?:single |last )?share|all (?:of )?(?:the|its) shares|"
    r"the (?:whole|entire) company)",
    "P/E": rf"(?:how many )?(?:times|years of) {_EARNINGS}(?= am| is| are| do)|"
    r"(?:trailing )?earnings(?=.*\bmultiples\b)|"
    r"(?:how many \w+ am i paying )?for (?:each|every) (?:dollar|pound|euro|rupee) of(?=.*(?:earnings|profit))",
    "volume": r"chang(?:e|es|ed|ing) hands(?! at| for)",
    "dividend": r"(?:each|one|per|a) share (?:has )?pa(?:id|ys)|"
    r"(?:gives?|pays?|paid|hands?) (?:out |back )?(?:money |cash )?to (?:its |the )?(?:shareholders|owners)",
    "debt": r"owes?(?: (?:to )?its (?:lenders|creditors))",
    "net margin": r"(?:left|kept|keeps?|ends? up) as (?:net )?profit",
    "correlation": r"(?:march|mov)\w+ (?:in step|in tandem|in lockstep|together)",
    "beta": r"(?:jumpy|volatile|sensitive|twitchy)(?=.*\b(?:with|than|to|against) the (?:\w+ )?market)",
    "copper": r"the red metal",
    "free cash flow": r"cash\b(?=.*\bafter (?:capex|capital spending))",
    "total debt": r"(?:total )?borrowings",
    "gold": r"the yellow metal",
    "10-year Treasury yield": rf"^(?=.*\b{_STATE})(?=.*(?:(?:ten|10) years|a decade)).*$",
}


def in_terms(text: str) -> str:
    if not any(each.kind in ("amount", "rate") for each in read(text).sure):
        for term, words in _TERMS.items():
            text = re.sub(rf"\b(?:{words})", term, text, flags=re.I)
    reading = read(text)
    is_size = re.search(r"(?i)\b(?:bigger|larger|smaller|worth more|more valuable)\b", text) and not lines_in(
        reading.masked
    )
    if (
        is_size
        and len(reading.sure) == len(reading.instruments) > 1
        and not re.search(r"(?i)share|\bhas\b|:|'s ", text)
    ):
        text = f"{text.rstrip('?')} in market cap"
    # A year's figures are in the annual statement, not in the quarterly one that is the default.
    is_stated = any(line.has_periods for _, line in lines_in(text)) and not re.search(r"(?i)quarter|\bQ\d|annual", text)
    if is_stated and read(text).instruments:
        text = re.sub(
            r"(?i)\b(?:fiscal (?:year )?|FY ?)(?:20)?(\d\d)\b|\b(?<=[inrd] )20(\d\d)\b(?![-/])", r"20\1\2 annual", text
        )
    # Two names may be written as one word: "gold/silver ratio", "Brent-WTI spread".
    found = re.search(r"\b([A-Za-z]{3,})[-/]([A-Za-z]{3,})(?= (?:ratio|spread))", text)
    is_pair = found and len(read(f"{found[1]} and {found[2]}").instruments) == 2
    return text.replace(found[0], f"{found[1]} and {found[2]}") if found and is_pair else text
