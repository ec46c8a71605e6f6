"""The offline directory: from what people type to a listing, in Google's and Yahoo's spellings."""

from finagent.market.symbols.directory import fund_group, listings, same_industry
from finagent.market.symbols.finding import find
from finagent.market.symbols.lookups import is_ordinary, misspelt, named, search, with_ticker
from finagent.market.symbols.spelling import from_google, from_yahoo, on_google, pair

__all__ = [
    "find",
    "from_google",
    "from_yahoo",
    "fund_group",
    "is_ordinary",
    "listings",
    "misspelt",
    "named",
    "on_google",
    "pair",
    "same_industry",
    "search",
    "with_ticker",
]
