"""The names of columns and actions, and the brokers, as `layouts.toml` lists them."""

import re
import tomllib
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from finagent.language.text import phrases


@dataclass(frozen=True, eq=False)
class Layout:
    name: str = ""
    """The broker's. Empty for anyone's own sheet."""
    signs: Sequence[str] = ()
    currency: str = ""
    dates: str = ""
    decimal: str = ""
    account_in_title: str = ""
    account_in_file_name: str = ""
    currency_in_title: str = ""
    market_priced_transfers: bool = False
    """The price beside transferred shares is that day's, and not what they cost."""
    columns: Mapping[str, str] = field(default_factory=dict)
    actions: Mapping[str, str] = field(default_factory=dict)


OWN = Layout()


@lru_cache(maxsize=4096)
def key(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text[:200].casefold().replace("%", " pct ").replace("ø", "o"))
    words = re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))
    return " ".join(words)


def name_key(text: str) -> str:
    """One spelling for `TradeDate`, `trade_date` and `Trade date`."""
    return key(text).replace(" ", "")


def layout_of(header: Collection[str]) -> Layout:
    keys = {name_key(name) for name in header}
    return next((each for each in brokers() if any(keys.issuperset(_names(sign)) for sign in each.signs)), OWN)


@cache
def brokers() -> list[Layout]:
    return [Layout(**broker) for broker in _data()["brokers"]]


@cache
def column_names(layout: Layout) -> dict[str, list[str]]:
    """Each field's names, the likeliest first."""
    common = _data()["columns"]
    return {
        name: _names(f"{layout.columns.get(name, '')}, {common.get(name, '')}") for name in {*common, *layout.columns}
    }


@cache
def all_column_names() -> frozenset[str]:
    return frozenset(name for layout in brokers() for names in column_names(layout).values() for name in names)


@lru_cache(maxsize=4096)
def action_of(text: str, layout: Layout) -> str | None:
    words = key(text)
    patterns = (*layout.actions.items(), *_data()["actions"].items())
    found = next((name for name, pattern in patterns if re.search(pattern, words)), None)
    # "Sell to cover tax" is a sale.
    if (
        found in ("tax", "fee", "interest")
        and " " in words
        and (verb := action_of(words.split()[0], layout)) in ("buy", "sell")
    ):
        return verb
    return None if found == "unknown" else found


@cache
def _names(text: str) -> list[str]:
    return [name_key(name) for name in phrases(text)]


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("layouts.toml").read_text(encoding="utf-8"))
