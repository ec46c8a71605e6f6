"""From what a user calls an instrument to one listing: the directory first, a provider's search last."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence

from finagent.errors import InputError, UnknownSymbol
from finagent.market import symbols
from finagent.market.records import Kind, Listing

MAX_LENGTH = 200
MAX_CANDIDATES = 6

OPTION = re.compile(
    r"(O:)?[A-Z.]{1,6} *\d{6}[CP]\d{8}$"  # the OCC's form
    r"|.*\d *(calls?|puts?)\b"
    r"|.* (calls?|puts?) (options?|\$?\d)"
    r"|\S+ (calls|puts|options|options? chain)$"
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
ISIN = re.compile(r"[A-Z]{2}[A-Z0-9]{9}\d", re.IGNORECASE)
GOOGLE_FORM = re.compile(r"[\w.&-]{1,24}:[A-Z_]{2,20}", re.IGNORECASE | re.ASCII)
YAHOO_FORM = re.compile(r"\^[\w.-]{1,15}|[\w.-]{1,12}=[XF]|[\w&-]{1,20}\.(?!com$|inc$)[A-Z]{1,3}", re.I | re.ASCII)
BARE_TICKER = re.compile(r"[A-Z]{1,5}(-[A-Z]{1,3})?|[A-Z0-9]{2,10}-[A-Z]{3}")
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


def resolve(
    text: str, kinds: Collection[Kind] | None, home: str | None, search: Callable[[str], Sequence[Listing]]
) -> Listing:
    text = tidy(text).strip("\"'“”‘’ ").removeprefix("$")
    if OPTION.match(text) and not symbols.named(text):
        raise InputError(f"{text} looks like an option, and no source here has options. Ask about the share itself.")
    if BOND.match(text):
        raise InputError(
            f"{text} looks like a single bond, and no source here has those. Ask about a Treasury yield or a bond fund."
        )
    found = symbols.find(text, home=home, kinds=kinds) or _as_symbol(text, kinds)
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"{text} could be {_listed(found)}. Give the symbol of the one you mean.")
    hits = [hit for hit in search(text) if not kinds or hit.kind in kinds]
    if not hits:
        raise unknown(text)
    if match := _clear_match(text, hits, home):
        return match
    raise InputError(f"{text} has no clear match. It could be {_listed(hits)}. Give the symbol of the one you mean.")


def unknown(text: str) -> UnknownSymbol:
    near = symbols.misspelt(text) or symbols.search(text, limit=3)
    advice = f"Did you mean {_listed(near[:3])}?" if near else "Check the spelling."
    return UnknownSymbol(
        f"No listing was found for {text}. {advice} You can also give a symbol with its exchange, such as TCS:NSE."
    )


def _as_symbol(text: str, kinds: Collection[Kind] | None) -> list[Listing]:
    if kinds and set(kinds) == {"crypto"}:
        coin = re.fullmatch(r"([A-Z0-9]{2,10})(-[A-Z]{3})?", text)
        symbol = f"{coin[1]}{coin[2] or '-USD'}" if coin else ""
        return [Listing(symbol=symbol, yahoo=symbol, name=symbol, kind="crypto", currency=symbol[-3:])] if coin else []
    if GOOGLE_FORM.fullmatch(text):
        return [symbols.from_google(text.upper())]
    if YAHOO_FORM.fullmatch(text) or BARE_TICKER.fullmatch(text):
        return [symbols.from_yahoo(text.upper())]
    return []


def _clear_match(text: str, hits: Sequence[Listing], home: str | None) -> Listing | None:
    """The one instrument that `text` names. A search engine's best guess alone is not enough."""
    words = _words(text)
    if ISIN.fullmatch(text):
        return next((hit for hit in hits if hit.country == text[:2].upper()), hits[0])
    by_ticker = [hit for hit in hits if text.upper() in (hit.ticker, hit.yahoo)]
    exact = [hit for hit in hits if _words(hit.name) == words]
    leading = [hit for hit in hits if words and _words(hit.name)[: len(words)] == words]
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
