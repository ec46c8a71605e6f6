"""Countries by name, adjective, code or currency, with the codes that publishers use."""

from datetime import date
from functools import cache
from typing import NamedTuple

from babel import Locale
from babel.core import get_global
from babel.numbers import get_territory_currencies, is_currency

from finagent.errors import InputError
from finagent.market.places import find_place
from finagent.market.symbols.text import key


class Country(NamedTuple):
    name: str
    code: str
    """ISO 3166 in two letters, as the BIS writes it."""
    long_code: str
    """In three letters, as the World Bank writes it."""

    def currency(self, day: date) -> str | None:
        if self == EURO_AREA:
            return "EUR"
        return next(iter(get_territory_currencies(self.code, day)), None)


EURO_AREA = Country("Euro area", "XM", "EMU")
_GROUPS = (EURO_AREA, Country("European Union", "EU", "EUU"), Country("World", "1W", "WLD"))
_OTHER_NAMES = {
    "1W": "global",
    "AE": "uae",
    "AU": "australian",
    "BR": "brazilian",
    "CA": "canadian",
    "CH": "swiss",
    "CI": "ivory coast",
    "CN": "chinese",
    "CZ": "czech republic",
    "DE": "german",
    "ES": "spanish",
    "EU": "eu",
    "FR": "french",
    "GB": "uk, u.k., britain, british",
    "HK": "hong kong",
    "IN": "indian",
    "IT": "italian",
    "JP": "japanese",
    "KR": "korea",
    "MM": "myanmar",
    "MO": "macao, macau",
    "TR": "turkey",
    "US": "us, u.s., usa, america, american",
    "XM": "eurozone, euro zone",
}
_OTHER_CODES = {"ea": "XM", "eur": "XM", "ecb": "XM", "fed": "US", "boe": "GB", "boj": "JP", "rbi": "IN"}
_NOT_COUNTRIES = {"AC", "CP", "CQ", "DG", "EA", "EU", "EZ", "IC", "QO", "TA", "UN", "XA", "XB", "ZZ"}
# Babel maps the codes of former states to their successors.
_FORMER = {"BUR", "DDR", "FXX", "TMP", "YMD", "ZAR"}


def find_country(text: str) -> Country:
    if found := _by_name().get(key(text)):
        return found
    # A currency's code begins with its country's.
    if is_currency(text.upper()) and (found := _by_name().get(text[:2].lower())):
        return found
    place = find_place(text)
    if place and place.country:
        return _by_name()[place.country.lower()]
    raise InputError(f"No country is known as {text[:40]!r}. Name a country, the euro area, the EU or the world.")


def country_names() -> dict[str, str]:
    """What a question may call each country, by its code, separated by commas."""
    names = {code: name for code, name in Locale("en").territories.items() if code.isalpha()}
    # A question about Georgia may mean the US state.
    names = {code: name for code, name in names.items() if code not in _NOT_COUNTRIES and code != "GE"}
    names |= {group.code: group.name for group in _GROUPS}
    return names | {code: f"{names[code]}, {others}" for code, others in _OTHER_NAMES.items()}


@cache
def _by_name() -> dict[str, Country]:
    names = Locale("en").territories
    countries = {
        codes[0]: Country(names[codes[0]], codes[0], long_code)
        for long_code, codes in get_global("territory_aliases").items()
        if len(long_code) == 3
        and long_code.isalpha()
        and long_code not in _FORMER
        and len(codes) == 1
        and codes[0] in names
    }
    countries |= {group.code: group for group in _GROUPS}
    found = {key(name): country for country in countries.values() for name in country}
    for code, aliases in _OTHER_NAMES.items():
        found |= {key(alias): countries[code] for alias in aliases.split(", ")}
    return found | {other: countries[code] for other, code in _OTHER_CODES.items()}
