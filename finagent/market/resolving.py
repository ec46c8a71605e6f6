"""From what a user calls an instrument to one listing: the directory first, a provider's search last."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

from finagent.errors import InputError, NoData, UnknownSymbol
from finagent.market import symbols
from finagent.market.records import Kind, Listing

Search = Callable[[str], Sequence[Listing]]

MAX_LENGTH = 200
MAX_CANDIDATES = 6

OPTION = re.compile(
    r"(O:)?[A-Z.]{1,6} *\d{6}[CP]\d{8}$"  # the OCC's form
    r"|.*\d *(calls?|puts?)\b"
    r"|.* (calls?|puts?) (options?|\$?\d)"
    r"|.+ (calls|puts|options?|options? chain)$"
    r"|[A-Z]+ ?\d\w* ?\d{2}(CE|PE)$",  # India's form
    re.IGNORECASE,
)
BOND = re.compile(
    r"(US)?912[0-9A-Z]{5}\d\d?$"  # a Treasury's CUSIP or ISIN
    r"|XS\d{10}$"  # a Eurobond's ISIN
    r"|.*\d *%.*(\b(19|20)\d\d\b|\d/\d)"  # a coupon and a maturity
    r"|.* \d+(\.\d+| \d/\d)? \d\d?/\d\d?/\d{2,4}\b"
    r"|.*\b(bonds?|notes?) (due|maturing)\b",
    re.IGNORECASE,
)
YIELD = re.compile(
    r"(?!.*\b(etf|fund|futures)\b).*\b(\d+|two|three|seven|ten|twenty)[- ]?(years?|yr|y|months?)\b"
    r".*\b(treasury|treasuries|t-bill|gilt|bund|jgb|g-sec|yield|bond)s?\b",
    re.IGNORECASE,
)
# Several of these are also some small fund's ticker.
CURRENCY = re.compile(
    r"(the )?(usd|eur|gbp|jpy|inr|cad|aud|nzd|chf|cny|hkd|sgd|(us )?dollars?|euros?|pounds?|sterling|yen|rupees?|yuan)",
    re.IGNORECASE,
)
STABLECOIN_PAIR = re.compile(r"([A-Z0-9]{2,6})[-/]?USD[TC]", re.IGNORECASE)
ISIN = re.compile(r"[A-Z]{2}[A-Z0-9]{9}\d", re.IGNORECASE)
TICKER = re.compile(r"[A-Z]{1,5}(-[A-Z]{1,3})?|[A-Z0-9&-]{1,20}\.[A-Z]{1,3}")
LEGAL_WORDS = frozenset(
    "the inc incorporated corp corporation co company ltd limited plc llc lp ag se sa nv ab asa oyj spa "  # noqa: SIM905
    "holding holdings group and stock stocks share shares".split()
)


def tidy(text: str) -> str:
    """`text` without stray spacing and control characters, if it can be an instrument's name at all."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"A name or symbol has at most {MAX_LENGTH} characters. Give just that, such as AAPL.")
    text = "".join(c for c in " ".join(unicodedata.normalize("NFKC", text).split()) if c.isprintable())
    if not any(c.isalnum() for c in text):
        raise InputError("No instrument was named. Give a name or a symbol, such as Apple or AAPL.")
    return text


def resolve(text: str, kinds: Collection[Kind] | None, home: str | None, search: Search) -> Listing:
    text = tidy(text).strip("\"'“”‘’ ")
    if OPTION.match(text) and not symbols.named(text):
        raise InputError(f"{text} looks like an option. Ask for the option chain of its share (get_option_chain).")
    if BOND.match(text):
        raise InputError(
            f"{text} looks like a single bond. A US Treasury can be looked up by its CUSIP (get_bond). "
            "Corporate bonds have no free prices."
        )
    if CURRENCY.fullmatch(text):
        raise InputError(f"{text} is a currency, which has a price only in another. Name a pair, such as EUR/USD.")
    found = symbols.find(text, home=home, kinds=kinds)
    if not found and (pair := STABLECOIN_PAIR.fullmatch(text)):
        raise InputError(
            f"{text} is priced in a stablecoin, and the sources price coins only in currencies. Ask for "
            f"{pair[1].upper()}-USD, which is nearly the same while the stablecoin is worth a dollar."
        )
    if not found and YIELD.match(text):
        raise InputError(
            f"{text} has no live quote. The yields are the US 13-week, 5-year, 10-year and 30-year. For other US "
            "maturities ask for the yield curve, and for another country its bond_yield (get_economic_indicator)."
        )
    if not found and (found := _as_symbol(text, kinds)) and home not in (None, "US"):
        # A source takes a bare ticker for an American one.
        found = [hit for hit in same_ticker(found[0], search) if hit.country == home][:1] or found
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"{text} could be {_listed(found)}. Give the symbol of the one you mean.")
    hits = [hit for hit in search(text) if not kinds or hit.kind in kinds]
    if not hits:
        raise with_near_names(f"No listing was found for {text}. Check the spelling, or give its symbol.", text)
    if match := _clear_match(text, hits, home):
        return match
    raise InputError(f"{text} has no clear match. It could be {_listed(hits)}. Give the symbol of the one you mean.")


def same_ticker(listing: Listing, search: Search) -> list[Listing]:
    """Each company that a search finds under exactly this bare ticker, in its likeliest listing."""
    companies: dict[tuple[str | None, tuple[str, ...]], Listing] = {}
    if listing.exchange is None and listing.kind == "stock":
        with suppress(NoData):
            for hit in search(listing.ticker):
                if hit.ticker == listing.ticker and hit.exchange and not _is_secondary(hit):
                    companies.setdefault((hit.country, _words(hit.name)), hit)
    return list(companies.values())


def with_near_names(message: str, text: str, likely: Sequence[Listing] = ()) -> UnknownSymbol:
    if "Did you mean" in message:
        return UnknownSymbol(message)
    near = likely or symbols.misspelt(text) or symbols.search(text) or _loosely(text)
    near = [listing for listing in near if listing.symbol != text][:3]
    return UnknownSymbol(f"{message} Did you mean {_listed(near)}?" if near else message)


def _loosely(text: str) -> list[Listing]:
    """Too loose to act on, but good enough to suggest."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    by_name = {" ".join(_words(each.name)): each for each in reversed(symbols.listings())}
    near = process.extract(" ".join(_words(text)), list(by_name), scorer=OSA.normalized_similarity, score_cutoff=0.7)
    return [by_name[name] for name, _, _ in near]


def _as_symbol(text: str, kinds: Collection[Kind] | None) -> list[Listing]:
    """A ticker that the directory lacks, as it is. Only the provider can tell whether it exists."""
    ticker = text[1:].upper() if text.startswith("$") else text
    if kinds and set(kinds) == {"crypto"}:
        symbol = f"{ticker}-USD"
        coin = Listing(symbol=symbol, yahoo=symbol, name=symbol, kind="crypto", currency="USD")
        return [coin] if re.fullmatch(r"[A-Z0-9]{2,6}", ticker) else []
    return [symbols.from_yahoo(ticker)] if TICKER.fullmatch(ticker) else []


def _clear_match(text: str, hits: Sequence[Listing], home: str | None) -> Listing | None:
    """The one instrument that `text` names. A search engine's best guess alone is not enough."""
    words = _words(text)
    if ISIN.fullmatch(text):
        return next((hit for hit in hits if hit.country == text[:2].upper()), hits[0])
    by_ticker = [hit for hit in hits if text.upper() in (hit.ticker, hit.yahoo)]
    exact = [hit for hit in hits if _words(hit.name) == words]
    leading = [hit for hit in hits if words and _words(hit.name)[: len(words)] == words]
    if symbols.is_ordinary(text):
        leading = []
    # A company's name also starts the names of the funds and certificates that track it.
    leading = [hit for hit in leading if hit.kind == "stock"] or leading
    matches = [hit for hit in hits if hit in by_ticker or hit in (exact or leading)]
    if len({_words(hit.name) for hit in matches}) != 1:
        return None
    # Sources put the most traded listing first. Over-the-counter and regional German lines are never the primary one.
    return min(matches, key=lambda hit: (_is_secondary(hit), home is not None and hit.country != home))


def _is_secondary(listing: Listing) -> bool:
    return listing.exchange == "OTCMKTS" or listing.yahoo.endswith((".F", ".SG", ".MU", ".DU", ".BE", ".HM", ".HA"))


def _words(name: str) -> tuple[str, ...]:
    plain = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    return tuple(word for word in re.findall(r"\w+", re.sub(r"[.'’]", "", plain)) if word not in LEGAL_WORDS)


def _listed(listings: Sequence[Listing]) -> str:
    *rest, last = dict.fromkeys(listing.label for listing in listings[:MAX_CANDIDATES])
    return f"{', '.join(rest)} or {last}" if rest else last
