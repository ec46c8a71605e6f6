"""Finds instruments, places and codes."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from finagent.language import brands
from finagent.language.mentions import Mention
from finagent.market import currencies, places, symbols
from finagent.market.exchanges import find_exchange
from finagent.market.records import Listing

LONGEST_NAME = 7
_WORD = re.compile(r"(?:\$(?=[A-Za-z])|\^|(?<!\S)\.(?=[A-Z]))?\w(?:[\w&.:=/'’-]*\w)?|&")
_POSSESSIVE = re.compile(r"['’]s$", re.IGNORECASE)
_SPELT_OUT = re.compile(
    r"[$^.].+|.+[:=].+|.+[./-][A-Za-z]{1,3}|(?i:hk\.\d{4,5}|s[hz]\d{6})|[A-Za-z]{6}|[A-Za-z]{2}[A-Za-z0-9]{9}\d"
)
_ISIN = re.compile(r"[A-Z]{2}[A-Z0-9]{9}\d")
_FORM = re.compile(
    r"(?<![\w$£€¥₹.,-])(?:(?:form )?(?:(?P<number>10(?=-?[kq])|[68](?=-?k)|[24]0(?=-?f))-?(?P<letter>[kqf])s?"
    r"|(?P<other>s-[134]|def 14a|13[dfg]))|form (?P<numbered>[345]|144)s?)\b",
    re.IGNORECASE,
)
_CONTRACT = re.compile(r"\b[A-Z]{1,6}\d{6}[CP]\d{8}\b", re.IGNORECASE)
_COMPANY_CUE = re.compile(r"(?:['’]s)? (?:stock|shares?|inc|corp|plc|ltd)\b(?! (?:market|exchange|index))", re.I)
_DETERMINER = re.compile(r"\b(?:an?|my|your|our|per|any|some) $", re.IGNORECASE)

# Everyday words that, in a question about money, nearly always mean the instrument.
_FAMOUS = frozenset(
    re.findall(
        r"\w+",
        """apple amazon alphabet meta shell visa oracle reliance uber ford caterpillar snowflake coke dow nifty intel
        adobe tesla google chevron micron zoom arm spy gold silver copper platinum palladium oil crude brent wheat corn
        ether doge sol titan vanguard puma nike delta robinhood lilly chase dell hermes russell footsie""",
    )
)
# Capitals that are far likelier to be jargon than the ticker they also spell.
_JARGON = frozenset(
    re.findall(
        r"\w+",
        """A I AI AM PM OK US UK EU UAE USA CEO CFO PE PB PEG EPS ROE ROA ROI ROIC ROCE IRR XIRR NPV DCF FCF WACC CAGR
        EBIT EBITDA RSI MACD SMA EMA DMA ETF ETFS REIT IPO ADR NAV TER AUM APR APY AER EMI SIP SWP FD RD PPF NPS EPF
        ELSS IRA ISA LISA SIPP TFSA RRSP NISA HSA CD CDS GDP CPI PPI PMI FED FOMC ECB BOE BOJ RBI RBA IMF SEC IRS HMRC
        SEBI VAT GST ESG FIRE YTD YOY QOQ TTM FY EV ATH FX ISIN CMP LTP HQ LPA NFT DCA RSU ESPP FAQ API CSV PDF HELP
        HELLO HI HEY YES NO THANKS ASAP PLEASE PLS NATO OPEC BRICS FAANG SOFR LIBOR SONIA TIPS PNL
        GAAP IFRS KPI CFA""",
    )
)
_REGIONS = {
    "Americas": "americas",
    "Europe": "europe-middle-east-africa",
    "Europe, Middle East and Africa": "europe-middle-east-africa",
    "Asia": "asia-pacific",
    "Asia-Pacific": "asia-pacific",
    "World": None,
}
_NEXT_WORD = re.compile(r" (\w+)")
_KINDS_NAMED = {
    **dict.fromkeys(("stocks", "shares", "companies"), ("stock", "etf", "fund")),
    **dict.fromkeys(("stock", "share"), ("stock", "etf", "fund", "index", "crypto")),
    **dict.fromkeys(("etf", "etfs", "fund", "funds"), ("etf", "fund")),
    "index": ("index", "etf", "fund"),
    "futures": ("future",),
}
_ROLES = {
    "stock": ("instrument", "company", "security"),
    "etf": ("fund", "instrument", "security"),
    "fund": ("fund", "instrument", "security"),
    "index": ("index", "instrument"),
    "future": ("commodity", "instrument"),
    "yield": ("index", "instrument"),
    "crypto": ("coin", "instrument"),
    "currency": ("pair", "instrument"),
    "unknown": ("instrument", "company", "security", "fund"),
}


def names(text: str) -> Iterator[Mention]:
    """Every stretch that may be an instrument or a place. The reader settles overlaps."""
    words = list(_WORD.finditer(text))
    # Capitals say nothing in a question that is shouted, or written like a title.
    shouted = len(words) > 3 and sum(word[0][0].islower() for word in words) == 0 and text.count(",") < 2
    for index, first in enumerate(words):
        for last in words[index : index + LONGEST_NAME]:
            typed = text[first.start() : last.end()]
            if re.search(r"[,;?!()]|^I['’]", typed) or first[0].lower() in ("the", "&"):
                break
            spot = _Spot(text, first.start(), last.end(), shouted)
            yield from filter(None, (spot.instrument(), spot.place()))
    for start, end, company in brands.described(text):
        yield _Spot(text, start, end, shouted).described(company)


def codes(text: str) -> Iterator[Mention]:
    """The forms of filings, and the symbols of options."""
    for match in _FORM.finditer(text):
        name = match["other"] or match["numbered"] or f"{match['number']}-{match['letter']}"
        yield Mention(match[0], *match.span(), {"form": name.upper()})
    for match in _CONTRACT.finditer(text):
        yield Mention(match[0], *match.span(), {"contract": match[0].upper()})


def instrument_readings(found: Sequence[Listing], argument: str) -> dict[str, Any]:
    kinds = dict.fromkeys(listing.kind for listing in found) or ["unknown"]
    readings: dict[str, Any] = {role: argument for kind in kinds for role in _ROLES[kind]} | {"name": argument}
    if len(found) == 1:
        readings["listing"] = found[0]
    return readings


class _Spot:
    def __init__(self, text: str, start: int, end: int, shouted: bool) -> None:
        self.text, self.start, self.end = text, start, end
        self.name = _POSSESSIVE.sub("", text[start:end])
        self.capitals = self.name.isupper() and not shouted
        self.opens = text[max(start - 10, 0) : start].rstrip()[-1:] in ".?!:"
        self.capitalised = not shouted and all(word[0].isupper() for word in self.name.split())
        self.cued = bool(_COMPANY_CUE.match(text, start + len(self.name)))

    def instrument(self) -> Mention | None:
        name = self.name
        if name in _JARGON and not (self.cued and len(name) > 2 and symbols.named(name)):
            return None
        if found := symbols.named(name):
            return self._by_name(found)
        # In "Lowe's" and "Moody's" the ending is part of the name.
        if (whole := self.text[self.start : self.end]) != name and (found := symbols.named(whole)):
            return self._mention(found, whole, sure=self.capitalised or not symbols.is_ordinary(name))
        if " " not in name and (by_symbol := self._by_symbol()):
            return by_symbol
        if not name.islower() or " " not in name:
            found = symbols.misspelt(name)
            if len(found) == 1:
                return self._mention(found, found[0].name, sure=self.capitalised or len(name) > 7)
        # "apples revenue", but not "the price of apples"
        is_possessive = re.match(r" \w", self.text[self.end : self.end + 2]) and not self.text.endswith(
            " of ", 0, self.start
        )
        if is_possessive and len(name) > 4 and name.endswith("s") and (found := symbols.named(name[:-1])):
            return self._mention(found, name[:-1], sure=not symbols.is_ordinary(name[:-1]))
        return self._by_capitals()

    def described(self, company: str) -> Mention:
        return self._mention(symbols.find(company), company)

    def place(self) -> Mention | None:
        name = self.name
        is_code = len(name) <= 2 and name.lower() not in ("us", "uk", "eu", "hk", "fx")
        # The words around a place ("the Indian market") are left for the tool's vocabulary.
        edges = {name.lower().split()[0], name.lower().split()[-1]} & {"market", "markets", "stocks", "in", "of"}
        exchange = find_exchange(name) if self.capitals or not symbols.is_ordinary(name) else None
        place = None if is_code or edges else places.find_place(name)
        if place is None or (not exchange and " " in name and places.find_place(name.rpartition(" ")[0]) == place):
            return None
        if not exchange and " " in name and places.find_place(name.partition(" ")[2]) == place:
            return None
        readings: dict[str, Any] = {"place": place.name}
        if place.country:
            readings["exchange"] = name
            if not places.is_part_of_a_country(name):
                readings["country"] = place.country
        if place.name in _REGIONS:
            readings["region"] = _REGIONS[place.name]
        # "Show us", "currency" and "bond" are mostly plain words.
        sure = self.capitals or (name.lower() != "us" and (place.country is not None or place.name in _REGIONS))
        return Mention(self.text[self.start : self.end], self.start, self.end, readings, sure=sure)

    def _by_name(self, found: Sequence[Listing]) -> Mention | None:
        if not symbols.is_ordinary(self.name):
            return self._mention(found, self.name)
        if _DETERMINER.search(self.text, max(self.start - 10, 0), self.start) and not self.cued:
            return None
        famous = self.name.lower() in _FAMOUS
        return self._mention(found, self.name, sure=famous or self.cued or (self.capitalised and not self.opens))

    def _by_symbol(self) -> Mention | None:
        name = self.name
        if found := symbols.with_ticker(name):
            if name.isdigit():
                return self._mention(found, name, sure=False) if self.cued else None
            if name.lower() in _FAMOUS or not (symbols.is_ordinary(name) or (len(name) <= 2 and not self.capitals)):
                return self._mention(symbols.find(name.upper()) or found, name.upper())
            if self.capitals or not symbols.is_ordinary(name):
                return self._mention(found, name.upper(), sure=self.capitals and len(name) > 1)
            return None
        if _ISIN.fullmatch(name.upper()):
            return self._mention(symbols.find(name), name.upper())
        # Of the words with six letters, only a pair such as EURUSD is worth a search.
        is_worth_trying = not name.isalpha() or name[3:].upper() in currencies.codes()
        if is_worth_trying and _SPELT_OUT.fullmatch(name) and (found := symbols.find(name)):
            is_pair = found[0].kind in ("currency", "crypto")
            if is_pair or not name.isalpha():
                return self._mention(found, name.upper().removeprefix("$"))
        return self._mention([], name[1:].upper()) if re.fullmatch(r"\$[A-Za-z.]{1,6}", name) else None

    def _by_capitals(self) -> Mention | None:
        """Something that the directory lacks, or knows only in part."""
        name = self.name
        if self.capitals and re.fullmatch(r"[A-Z]{3,10}(?:[.-][A-Z])?", name) and not brands.is_brand(name):
            return self._mention(symbols.find(name), name, sure=False)
        if not self.capitalised or name.isupper() or len(name) < 3 or not name[0].isalpha():
            return None
        found = symbols.find(name) if " " in name or not self.opens else []
        if found and all(listing.name.lower().startswith(name.lower().split()[0]) for listing in found):
            return self._mention(found, name, sure=len(found) == 1 and " " in name)
        if self.opens and " " in name:
            return None
        if self.cued and not self.opens:
            return self._mention([], name, sure=False)
        return Mention(self.text[self.start : self.end], self.start, self.end, {"name": name}, sure=False)

    def _mention(self, found: Sequence[Listing], argument: str, *, sure: bool = True) -> Mention:
        """The argument stays as it was typed, so that the home market can still choose among listings."""
        # "Gold stocks" and "S&P 500 futures" are not the metal and the index.
        following = _NEXT_WORD.match(self.text, self.end)
        kinds = _KINDS_NAMED.get(following[1].lower()) if following else None
        if kinds and found and not any(listing.kind in kinds for listing in found):
            return Mention(self.text[self.start : self.end], self.start, self.end, {"unclear": argument}, sure)
        readings = instrument_readings(found, argument)
        currency = None
        if found and found[0].kind in ("crypto", "currency"):
            base, _, quote = found[0].symbol.partition("-")
            readings |= {"coin": base} if found[0].kind == "crypto" else {"currency": base}
            currency = quote if argument.upper().removesuffix("=X").endswith(quote) and argument != base else None
        return Mention(self.text[self.start : self.end], self.start, self.end, readings, sure, currency)
