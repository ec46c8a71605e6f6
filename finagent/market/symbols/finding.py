"""From whatever was typed to the one listing it means, or to the candidates."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache

from finagent.market.exchanges import BY_CODE, BY_SUFFIX, FUTURES_EXCHANGES, find_exchange
from finagent.market.records import Kind, Listing
from finagent.market.symbols.directory import ISIN, Entry, directory
from finagent.market.symbols.lookups import (
    LONGEST_TEXT,
    entries_misspelt,
    entries_named,
    is_ordinary,
    is_prominent,
    with_ticker,
)
from finagent.market.symbols.spelling import coin, from_google, from_yahoo, is_currency, pair
from finagent.market.symbols.text import key, rows, without_legal_form, without_possessive

_TICKER = r"[A-Z0-9.][A-Z0-9&_./-]{0,19}"
_WITH_COLON = re.compile(rf"({_TICKER}) ?: ?({_TICKER})")
_WITH_SUFFIX = re.compile(rf"{_TICKER}\.([A-Z]{{1,2}})")
_YAHOO_FORM = re.compile(r"\^[A-Z0-9.-]{1,15}|[A-Z0-9]{1,6}=F|(?:[A-Z]{3}){1,2}=X")
_PAIR = re.compile(r"([A-Z0-9]{2,10})(?: ?[-/] ?| TO )([A-Z]{3})|([A-Z]{3,5}) ?([A-Z]{3})")
# Reuters writes .O and .N for the two US exchanges.
_US_SUFFIX = re.compile(rf"({_TICKER})\.(?:US|O|OQ|N)")
# Chinese brokers and sites put the venue before or after the number: SH600519, 600519.SH, HK.06693.
_CHINESE_VENUES = {"SH": "SHA", "SS": "SHA", "XSHG": "SHA", "SZ": "SHE", "XSHE": "SHE", "HK": "HKG"}
_CHINESE = re.compile(r"(SH|SZ|HK)\.?(\d{4,6})|(\d{1,6})\.(SH|SS|SZ|HK|XSHG|XSHE)")
_COIN_CURRENCIES = ("USD", "EUR", "GBP", "INR")
_LABEL = re.compile(r"(.+?) ?\(([^()]+)\)")
_FILLER = re.compile(r"(?:^(?:shares|stock|price) (?:of|in) | (?:stocks?|shares?|share price|price|ticker)$)", re.I)
_KIND_WORDS: dict[str, tuple[Kind, ...]] = {
    "etf": ("etf",),
    "fund": ("fund", "etf"),
    "index": ("index",),
    "futures": ("future",),
    "coin": ("crypto",),
    "token": ("crypto",),
    "crypto": ("crypto",),
    "group": ("stock",),
    "holdings": ("stock",),
}
_MOST_CANDIDATES = 8


def find(text: str, home: str | None = None, kinds: Collection[Kind] | None = None) -> list[Listing]:
    """One listing when the text is clear, the candidates when it is ambiguous, and none when it is not known offline.

    `home` is the ISO code of the country whose listings win a tie. `kinds` narrows names and bare tickers; a full
    symbol is returned as what it is.
    """
    if len(text) > LONGEST_TEXT:
        return []
    text = " ".join(text.split()).strip('"“”‘,;?! ').removeprefix("'")
    finder = _Finder(home.upper() if home else None, kinds)
    return next(filter(None, finder.attempts(text)), [])


class _Finder:
    def __init__(self, home: str | None, kinds: Collection[Kind] | None) -> None:
        self.home = home
        self.kinds = kinds

    def attempts(self, text: str) -> Iterator[list[Listing]]:
        """Each way to read the text, the most literal first."""
        if text.startswith("$"):
            text = without_possessive(text[1:])
            tickers, names = self.by_ticker(text), self.pick(entries_named(text) if text.isupper() else [])
            # Cashtags are American: $SPX is the index, and not a London company's ticker.
            yield _explicit(text) or [x for x in tickers if x.country == "US" or x.kind == "crypto"] or names or tickers
            return
        if ISIN.fullmatch(text.upper()):
            yield self.pick(directory().by_isin.get(text.upper(), ()))
            return
        yield self.exactly(text)
        if re.fullmatch(r"[A-Z]{2}\.", text):
            # London's own spelling (RR.), unless the dot only ends a sentence.
            london = [listing for listing in with_ticker(text[:2]) if listing.exchange == "LON"]
            yield self.prefer_home(list(dict.fromkeys(london + self.exactly(text[:2]))))
        if label := _LABEL.fullmatch(text):
            yield self.labelled(label[1], label[2])
        if re.search(r"[:=^]", text):
            return
        typed, text = text.lower(), without_possessive(_FILLER.sub("", _FILLER.sub("", text.rstrip("."))))
        found = self.exactly(text)
        # "Tech stocks" and "gold shares" are sectors, and neither the ticker TECH nor the metal.
        if (typed.endswith(" stocks") and is_ordinary(text) and not text.isupper() and not entries_named(text)) or (
            typed.endswith((" stocks", " stock", " shares")) and any(listing.kind == "future" for listing in found)
        ):
            return
        yield found
        yield self.qualified(text)
        yield self.by_first_words(text)
        yield self.pick(entries_misspelt(text))

    def exactly(self, text: str) -> list[Listing]:
        if explicit := _explicit(text):
            return explicit
        if re.search(r"[:=^]", text):
            return []
        names, tickers = self.pick(entries_named(text)), self.by_ticker(text)
        if tickers and not names and not text.isupper() and not any(map(is_prominent, tickers)):
            # "Aple" is a small company's ticker, and likelier a slip.
            tickers = list(dict.fromkeys(self.pick(entries_misspelt(text, shortest=4)) + tickers))
        local = any(self.at_home(listing, outside="US") for listing in tickers)
        if not (names and tickers and (text.isupper() or local)):
            return names or tickers or self.pick(directory().by_letters.get(_letters(text), ()))
        entry_of = directory().by_yahoo
        if {entry_of[listing.yahoo] for listing in tickers} <= {entry_of[listing.yahoo] for listing in names}:
            # BP and SAP are the companies' names, while SONY in capitals is the US ticker.
            return names if len(names) == 1 and text in names[0].name.split() else tickers
        rivals = [listing for listing in tickers if is_prominent(listing) or self.at_home(listing, outside="US")]
        both = list(dict.fromkeys(names + rivals))
        # Home chooses among companies. In London too, SPX may well be the index.
        return self.prefer_home(both) if names[0].kind == "stock" else both

    def by_ticker(self, ticker: str) -> list[Listing]:
        found = [listing for listing in with_ticker(ticker) if self.allows(listing.kind)]
        # Being American does not make a small cap's ticker outrank a coin's.
        if at_home := [listing for listing in found if self.at_home(listing, outside="US")]:
            return at_home
        if prominent := [listing for listing in found if is_prominent(listing)]:
            return prominent
        companies: dict[Entry, Listing] = {}
        for listing in found:
            companies.setdefault(directory().by_yahoo[listing.yahoo], listing)
        # Nearly every one- or two-letter ticker is also a US one, which the directory may lack.
        if len(ticker) <= 2 and len(companies) == 1 and found[0].country not in ("US", "IN"):
            return []
        return self.prefer_home(list(companies.values()))

    def labelled(self, name: str, bracketed: str) -> list[Listing]:
        """`Apple (AAPL)`, `Shell (London)`, and our own labels."""
        if explicit := _explicit(bracketed):
            return explicit
        meant = {listing.yahoo for entry in entries_named(name) for listing in entry.listings}
        agreed = [listing for listing in with_ticker(bracketed) if listing.yahoo in meant]
        return self.prefer_home(agreed)[:1] or self.qualified(f"{name} {bracketed}")

    def qualified(self, text: str) -> list[Listing]:
        """`Shell in London`, `Infosys ADR`, `SPY ETF`, `Berkshire B`."""
        words = text.split()
        for cut in range(len(words) - 1, 0, -1):
            head = re.sub(r"(?: listed)?(?: (?:in|on|at))?(?: the)?$", "", " ".join(words[:cut]), flags=re.I)
            tail = key(" ".join(words[cut:])).removesuffix(" listing")
            if kinds := _KIND_WORDS.get(tail):
                found = _Finder(self.home, [kind for kind in kinds if self.allows(kind)]).exactly(head)
            elif len(tail) == 1:
                found = self.pick(entries_named(f"{head} class {tail}")) or self.by_ticker(f"{head}.{tail}")
            else:
                found = self.listed_in(head, tail)
            if found:
                return found
        return []

    def listed_in(self, name: str, place: str) -> list[Listing]:
        exchange = find_exchange(place)
        country = exchange.country if exchange else _countries().get(place)
        if country is None:
            return []
        found = [listing for listing in with_ticker(name) if listing.country == country]
        if not (found and name.isupper()):
            entries = entries_named(name) or [directory().by_yahoo[listing.yahoo] for listing in with_ticker(name)]
            found = [entry.listing(country) for entry in dict.fromkeys(entries)]
        found = [listing for listing in found if listing.country == country and self.allows(listing.kind)]
        if exchange and exchange.code == "BOM":
            return [from_google(f"{listing.ticker}:BOM") for listing in found]
        # People say NYSE for any US listing, but elsewhere another exchange means another price.
        return [listing for listing in found if not exchange or country == "US" or listing.exchange == exchange.code]

    def by_first_words(self, text: str) -> list[Listing]:
        """`Mitsubishi UFJ` is enough, and `Sumitomo Mitsui` gives candidates. One word alone settles nothing."""
        start = without_legal_form(key(text))
        if len(start) < 4 or start in _countries() or is_ordinary(start) or start.endswith((" of", " and")):
            return []
        entries = dict.fromkeys(
            entry
            for name, same in directory().by_name.items()
            if name.startswith(f"{start} ")
            for entry in same
            if entry.kind in ("stock", "etf", "fund")
        )
        if " " in start:
            return self.pick(entries)
        found = [entry.listing(self.home) for entry in entries if self.allows(entry.kind)]
        return found[:_MOST_CANDIDATES] if len(found) > 1 and not text.isupper() else []

    def pick(self, entries: Iterable[Entry]) -> list[Listing]:
        found = [entry.listing(self.home) for entry in entries if self.allows(entry.kind)]
        # Merck KGaA is the Merck at home in Germany; a foreign namesake with a second listing there is not.
        native = [x for x in found if self.at_home(directory().by_yahoo[x.yahoo].listing())]
        return (native or found)[:_MOST_CANDIDATES]

    def prefer_home(self, found: list[Listing]) -> list[Listing]:
        return [listing for listing in found if self.at_home(listing)] or found

    def at_home(self, listing: Listing, outside: str | None = None) -> bool:
        return self.home not in (None, outside) and listing.country == self.home

    def allows(self, kind: Kind) -> bool:
        return self.kinds is None or kind in self.kinds


def _explicit(text: str) -> list[Listing]:
    """The listing of a symbol that says where it trades."""
    symbol = text.upper()
    known = directory()
    if parts := _CHINESE.fullmatch(symbol):
        number, venue = parts[2] or parts[3], parts[1] or parts[4]
        return [from_google(f"{number}:{_CHINESE_VENUES[venue]}")]
    if parts := _WITH_COLON.fullmatch(symbol):
        return _with_exchange(*parts.groups())
    if _YAHOO_FORM.fullmatch(symbol) or ("." in symbol and symbol in known.by_yahoo):
        return [from_yahoo(symbol)]
    if (parts := _US_SUFFIX.fullmatch(symbol)) and not entries_named(text):
        return [from_yahoo(parts[1])]
    if (parts := _WITH_SUFFIX.fullmatch(symbol)) and parts[1] in BY_SUFFIX and not entries_named(text):
        return [from_yahoo(symbol)]
    if parts := _PAIR.fullmatch(symbol):
        base, quote = parts[1] or parts[3], parts[2] or parts[4]
        # Yahoo lists thousands of coins, so its own spelling is believed even when the coin is new to us.
        spelt_out = text == f"{base}-{quote}" and quote in _COIN_CURRENCIES and not entries_named(text)
        run_together = not parts[1] and (with_ticker(text) or entries_named(text))
        # "solves" is not Solana in bolívares.
        is_coin = coin(base) and (parts[1] or text.isupper() or quote in _COIN_CURRENCIES)
        if not run_together and is_currency(quote) and base != quote and (is_currency(base) or is_coin or spelt_out):
            return [pair(base, quote)]
    return []


def _with_exchange(ticker: str, code: str) -> list[Listing]:
    # Some tickers are also exchange codes: NSE:BSE, NYSE:ASX.
    if ticker in ("NYSE", "NASDAQ", "NSE") or (_is_exchange(ticker) and not _is_exchange(code)):
        ticker, code = code, ticker
    if code == "TSE" and ticker.isdigit():
        code = "TYO"
    listing = from_google(f"{ticker}:{code}")
    if listing.yahoo not in directory().by_yahoo and len(ticker) > 5:
        # A name in the ticker's place: Infosys:NSE.
        for entry in entries_named(ticker):
            if same := [other for other in entry.listings if other.exchange == listing.exchange]:
                return same[:1]
    return [listing]


def _is_exchange(code: str) -> bool:
    return code in BY_CODE or code in FUTURES_EXCHANGES or code.startswith("INDEX")


def _letters(text: str) -> str:
    """A name without its spaces. Nothing for what may be a ticker, or JD and J.D. would meet."""
    letters = without_legal_form(key(text)).replace(" ", "")
    return letters if len(letters) > 5 or not letters.isalpha() else ""


@cache
def _countries() -> dict[str, str]:
    """Country codes by the words for a country and its cities."""
    countries = {"adr": "US", "adrs": "US"}
    for section, (name, code, _, *other_names) in rows("places"):
        aliases = ", ".join(filter(None, other_names))
        if section == "country":
            countries |= dict.fromkeys(map(key, [name, *aliases.split(", ")]), code)
    return countries
