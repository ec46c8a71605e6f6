"""Boards: the instruments that stand for a country, a region or a kind of market."""

import re
from functools import cache
from typing import NamedTuple

from finagent.errors import InputError
from finagent.market.exchanges import BY_COUNTRY, find_exchange
from finagent.market.records import Listing
from finagent.market.symbols import from_google
from finagent.market.symbols.text import key, rows, without_possessive

_AROUND = re.compile(
    r"^(?:(?:major|main|stock|share|markets?|stocks|shares|indexes|indices|in|of|the) )+"
    r"|(?: (?:stock|share|equity|markets?|stocks|shares|equities|exchanges?|index|indexes|indices|prices|overview))+$"
)
# No one exchange lists most of these countries' large companies.
_DIVIDED_MARKETS = ("US", "CN")


class Place(NamedTuple):
    name: str
    country: str | None
    listings: tuple[Listing, ...]


def find_place(text: str) -> Place | None:
    """The board of a country (by name, adjective, code, city or exchange), a region or a kind of market."""
    for phrase in (_words(text), core_words(text)):
        if name := _names().get(phrase):
            return _place(name)
        if exchange := find_exchange(phrase):
            return _place(_names()[exchange.country.lower()])
    return None


def is_part_of_a_country(text: str) -> bool:
    """Whether it names a city, or an exchange whose list is not the whole country's."""
    if exchange := find_exchange(text) or find_exchange(core_words(text)):
        return exchange.country in _DIVIDED_MARKETS or exchange != BY_COUNTRY[exchange.country]
    return core_words(text) in _cities()


def country_code(text: str) -> str:
    place = find_place(text[:100])
    if place is None or place.country is None:
        raise InputError(f"{text[:40]!r} is not a country whose market is known. Name one, such as US, UK or India.")
    return place.country


def core_words(text: str) -> str:
    """`india` of "India's stock market"."""
    return _AROUND.sub("", _words(text))


def home_index(country: str | None) -> Listing | None:
    """The benchmark for a listing in the country with this ISO code."""
    place = find_place(country) if country else None
    if place is None or place.country is None:
        return None
    # India's board opens with the Sensex, but its funds and analysts measure against the Nifty.
    return place.listings[1 if place.country == "IN" else 0]


def on_boards() -> list[Listing]:
    return [listing for name in _rows() for listing in _place(name).listings]


def _words(text: str) -> str:
    return key(" ".join(map(without_possessive, text.split())))


@cache
def _rows() -> dict[str, list[str]]:
    return {name: fields for _, (name, *fields) in rows("places")}


@cache
def _names() -> dict[str, str]:
    return {
        key(alias): name
        for name, (code, _, *other_names) in _rows().items()
        for alias in (name, code, *", ".join(other_names).split(", "))
        if alias
    }


@cache
def _cities() -> frozenset[str]:
    return frozenset(key(city) for fields in _rows().values() for cities in fields[3:] for city in cities.split(", "))


@cache
def _place(name: str) -> Place:
    code, symbols, *_ = _rows()[name]
    return Place(name, code or None, tuple(map(from_google, symbols.split())))
