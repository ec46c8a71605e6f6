"""What a layout can say, and which one a header has. The common names of columns and actions are in `layouts.toml`."""

import pkgutil
import re
import tomllib
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib import import_module
from importlib.resources import files
from typing import Any, Literal

from finagent.language.text import phrases


@dataclass(frozen=True, eq=False)
class Layout:
    name: str = ""
    """The broker's. Empty for anyone's own sheet."""
    signs: Sequence[str] = ()
    """A header has this layout if it has every name of one of these."""
    whole_header: bool = False
    """The names are common ones, so the header must be a sign and no more, in its order."""
    own: bool = False
    """Nobody has studied it, so its reading must be proved. A broker's amounts are taken as they stand."""
    currency: str = ""
    dates: str = ""
    decimal: str = ""
    """Like `dates`, it settles what a column leaves open."""
    kind: Literal["", "security", "crypto"] = ""
    """What the broker deals in, which tells a coin from the share with its ticker."""
    account_in_title: str = ""
    account_in_file_name: str = ""
    account_number: str = ""
    """The part that names an account, in a heading between rows or in the account's column."""
    currency_in_title: str = ""
    market_priced_transfers: bool = False
    """The price beside transferred shares is that day's, and not what they cost."""
    sales_name_their_purchase: bool = False
    """A sale has its purchase's reference, and takes no other shares."""
    alone: bool = False
    """The file's other tables repeat this one."""
    caution: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    actions: Mapping[str, str] = field(default_factory=dict)
    """A pattern for each action. Like `columns`, they are tried before the common ones."""
    words: Mapping[str, str] = field(default_factory=dict)
    """The action that the user gave for each of the file's words."""
    whole_words: bool = False
    """The action is several columns joined, so its first words do not tell it."""
    unread: str = ""
    """Columns whose names would mislead."""

    def named(self, words: str) -> str | None:
        """The action that the user gave. A sentence may run on into its security's name, so its start is enough."""
        if self.whole_words:
            return self.words.get(words)
        given = [each for each in self.words if f"{words} ".startswith(f"{each} ")]
        return self.words[max(given, key=len)] if given else None

    def fits(self, header: Sequence[Collection[str]]) -> int:
        """The length of the longest sign in a header, which gives the forms of each column's name."""
        forms = {form for column in header for form in column}
        signs = [sign for sign in map(names_in, self.signs) if forms.issuperset(sign)]
        if self.whole_header:
            signs = [x for x in signs if len(x) == len(header) and all(a in b for a, b in zip(x, header, strict=True))]
        return max(map(len, signs), default=0)


OWN = Layout(own=True)
DIRECTIONS = ("buy", "sell", "deposit", "withdrawal")
"""Beside a word that is not known, such an action tells which way shares went, and not what happened."""


@lru_cache(maxsize=4096)
def key(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text[:200].casefold().replace("%", " pct ").replace("ø", "o"))
    words = re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))
    return " ".join(words)


def name_key(text: str) -> str:
    """One spelling for `TradeDate`, `trade_date` and `Trade date`."""
    return key(text).replace(" ", "")


@cache
def names_in(text: str) -> list[str]:
    return [name_key(name) for name in phrases(text)]


def broker_of(header: Sequence[Collection[str]]) -> Layout | None:
    best = max(brokers(), key=lambda layout: layout.fits(header))
    return best if best.fits(header) else None


@cache
def brokers() -> list[Layout]:
    """Each module in `brokers/` lists its own."""
    package = import_module(f"{__package__}.brokers")
    modules = (import_module(f"{package.__name__}.{each.name}") for each in pkgutil.iter_modules(package.__path__))
    return [layout for module in modules for layout in module.LAYOUTS]


@lru_cache(maxsize=256)
def column_names(layout: Layout) -> dict[str, list[str]]:
    """Each field's names, the likeliest first."""
    common = _data()["columns"]
    fields = {**common, **layout.columns}
    return {name: names_in(f"{layout.columns.get(name, '')}, {common.get(name, '')}") for name in fields}


@cache
def all_column_names() -> frozenset[str]:
    return frozenset(name for layout in brokers() for names in column_names(layout).values() for name in names)


@lru_cache(maxsize=4096)
def action_of(text: str, layout: Layout) -> str | None:
    words = key(text)
    if given := layout.named(words):
        return given
    found = _first_fit(layout.actions, words)
    if found is None:
        found = _first_fit(_data()["actions"], words)
        # "Sell to cover tax" is a sale, and "Bought 5 Dividend Aristocrats" a purchase.
        if found in ("tax", "fee", "interest", "dividend", "deposit", "withdrawal", "move") and " " in words:
            verb = action_of(words.removeprefix("you ").split()[0], layout)
            found = verb if verb in ("buy", "sell") else found
    return None if found == "unknown" else found


def _first_fit(patterns: Mapping[str, str], words: str) -> str | None:
    return next((name for name, pattern in patterns.items() if re.search(pattern, words)), None)


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("layouts.toml").read_text(encoding="utf-8"))
