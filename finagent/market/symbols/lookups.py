"""One kind of look-up each: by name, by ticker, by near spelling, and loosely."""

from functools import cache

from finagent.market.records import Listing
from finagent.market.symbols.directory import Entry, directory
from finagent.market.symbols.forms import ticker_key
from finagent.market.symbols.text import key, rows, without_legal_form, without_possessive

LONGEST_TEXT = 120


def named(phrase: str) -> list[Listing]:
    """The home listing of everything with exactly this name or nickname, in any case."""
    return [entry.listing() for entry in entries_named(phrase)]


def with_ticker(ticker: str) -> list[Listing]:
    """Every listing with this bare ticker, in any case, the likeliest first."""
    known = directory()
    found = [listing for yahoo in known.by_ticker.get(ticker_key(ticker), ()) if (listing := known.listing(yahoo))]
    return sorted(found, key=lambda listing: not is_prominent(listing))


def misspelt(phrase: str) -> list[Listing]:
    """The home listing of a name that is one slip away, or two in a long name."""
    return [entry.listing() for entry in entries_misspelt(phrase)]


def is_ordinary(phrase: str) -> bool:
    """Whether a name or ticker, or a near miss of one, is also everyday English, a finance term or a number."""
    words = key(without_possessive(phrase)).removesuffix(" company")
    return words in _ordinary() or words.isdigit() or len(words) == 1


def search(text: str, limit: int = 8) -> list[Listing]:
    """Loose matches, best first, with every listing of each company."""
    words = without_legal_form(key(text[:LONGEST_TEXT]))
    if not words:
        return []
    known = directory()
    entries = [*entries_named(text), *known.by_isin.get(text.strip().upper(), ())]
    entries += (known.by_yahoo[listing.yahoo] for listing in with_ticker(text.removeprefix("$")))
    if exact := known.by_yahoo.get(known.yahoo_of.get(symbol := text.strip().upper(), symbol)):
        entries.insert(0, exact)
    wanted = [f" {word}" for word in words.split()]
    partial = [
        (not f"{name} ".startswith(f"{words} "), not name.startswith(words), entry.small, entry)
        for name, same in known.by_name.items()
        if all(word in f" {name}" for word in wanted)
        for entry in same
    ]
    entries += (match[3] for match in sorted(partial, key=lambda match: match[:3]))
    entries = entries or entries_misspelt(text)
    return [listing for entry in list(dict.fromkeys(entries))[:limit] for listing in entry.listings][:limit]


def is_prominent(listing: Listing) -> bool:
    """Whether a bare ticker means this listing to most people: a coin, or a US listing that is not a small cap."""
    return listing.kind == "crypto" or (listing.country == "US" and not directory().by_yahoo[listing.yahoo].small)


def entries_named(phrase: str) -> list[Entry]:
    names = directory().by_name
    name = key(phrase)
    if found := names.get(name) or names.get(name := key(without_possessive(phrase))):
        return found
    bare = without_legal_form(name)
    # Only a company has a legal form, so "Gold Corp" is not the metal.
    return [entry for entry in names.get(bare, ()) if entry.kind == "stock"]


def entries_misspelt(phrase: str, shortest: int = 5) -> list[Entry]:
    from rapidfuzz.distance import OSA

    phrase = without_possessive(phrase.strip())
    typed = without_legal_form(key(phrase[:LONGEST_TEXT]))
    if len(typed) < shortest or (phrase.isupper() and len(typed) <= 6) or typed in _ordinary():
        return []
    found = [
        (OSA.distance(typed, name), entry)
        for name in _spellable().get(typed[0], ())
        if OSA.distance(typed, name, score_cutoff=2) <= 2 and _is_slip(typed, name)
        for entry in directory().by_name[name]
    ]
    nearest = min((distance for distance, _ in found), default=0)
    return list(dict.fromkeys(entry for distance, entry in found if distance == nearest))


def _is_slip(typed: str, name: str) -> bool:
    """Word by word, as one changed letter in a short word makes another company: Gogo and Gojo, SBI and SBC Life."""
    from rapidfuzz.distance import OSA

    if typed.count(" ") != name.count(" "):
        return False
    for word, right in zip(typed.split(), name.split(), strict=True):
        if word == right:
            continue
        if len(right) < 5 or not (word + right).isalpha() or word in _ordinary():
            return False
        distance = OSA.distance(word, right)
        same_letters = set(word) == set(right)
        if distance == 1 and (same_letters or len(right) >= 8 or (len(right) >= 6 and len(word) < len(right))):
            continue
        if distance != 2 or len(right) < (8 if same_letters else 11):
            return False
    return True


@cache
def _spellable() -> dict[str, list[str]]:
    """Names worth correcting to, by first letter. A near miss of a small cap is as likely a company we lack."""
    names: dict[str, list[str]] = {}
    for name, entries in directory().by_name.items():
        if len(name) >= 5 and name not in _ordinary() and not all(entry.small for entry in entries):
            names.setdefault(name[0], []).append(name)
    return names


@cache
def _ordinary() -> frozenset[str]:
    return frozenset(key(word) for _, (line,) in rows("ordinary") for word in line.split())
