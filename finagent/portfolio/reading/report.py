"""What the user says of a file, and what is reported back."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from finagent.errors import InputError
from finagent.portfolio.entries import Entry
from finagent.portfolio.ledger import listed
from finagent.portfolio.reading.layouts import OWN, Layout, column_names, key, name_key
from finagent.portfolio.reading.numbers import VAGUE_SIGNS, currency_of
from finagent.portfolio.reading.questions import ACTIONS


@dataclass(frozen=True)
class Hints:
    columns: Mapping[str, str] = field(default_factory=dict)
    """A column's name by field."""
    actions: Mapping[str, str] = field(default_factory=dict)
    """An action by the file's word for it, in lower case and without accents."""
    account: str = ""
    currency: str = ""
    dates: str = ""
    decimal: str = ""
    sheet: str = ""
    as_of: str = ""
    home: str | None = None
    """The country whose listing a bare ticker means."""
    usual_currency: str = "USD"
    """For a row that gives no sign of any."""
    ignored: frozenset[str] = frozenset()
    """The names of columns that are not to be read."""
    layout: Layout = OWN
    """For a table that is no known broker's."""
    folder: Path | None = None
    """Of the user's layouts."""
    saved_in: Path | None = None
    """The user's layout that these hints include."""


def with_mappings(hints: Hints, mappings: Iterable[str]) -> Hints:
    """A mapping is `field=column` or `action=word`. `ignore` takes either."""
    columns, actions, ignored = dict(hints.columns), dict(hints.actions), set(hints.ignored)
    fields = sorted(column_names(OWN))
    for mapping in mappings:
        name, _, text = (part.strip() for part in mapping.partition("="))
        name = name.lower()
        if text and name in fields:
            columns[name] = text
        elif key(text) and name in ACTIONS:
            actions[key(text)] = ACTIONS[name]
            if name == "ignore":
                ignored.add(name_key(text))
        else:
            raise InputError(
                f"--map takes FIELD=COLUMN or ACTION=WORD, not {mapping[:60]!r}. "
                f"Fields: {', '.join(fields)}. Actions: {', '.join(ACTIONS)}."
            )
    return replace(hints, columns=columns, actions=actions, ignored=frozenset(ignored))


def checked_currency(text: str) -> str:
    currency = currency_of(text)
    if text and currency in ("", *VAGUE_SIGNS):
        raise InputError(f"{text[:20]!r} is not a currency. Give a code such as USD, or GBX for pence.")
    return currency


@dataclass
class Reading:
    layout: Layout = OWN
    entries: list[Entry] = field(default_factory=list)
    dated: bool = True
    """False when the file does not say on which day its positions held."""
    problems: list[str] = field(default_factory=list)
    """One for each row that was not understood."""
    failed_with_shares: int = 0
    """How many of those rows have a quantity."""
    lost: list[str] = field(default_factory=list)
    """The problems of those rows that would have changed a holding."""
    unread: list[str] = field(default_factory=list)
    """The columns of an unknown layout that were passed over."""
    documented: bool = False
    """Its columns are those that the manual gives for a sheet of one's own."""
    assumed_currency: bool = False
    without_currency: list[str] = field(default_factory=list)
    """The holdings whose currency nothing tells, in a file that does not look like one in the usual currency."""
    preview: Sequence[Sequence[str]] = ()
    saved_in: Path | None = None
    _notes: dict[str, list[str]] = field(default_factory=dict)

    def note(self, text: str, item: str = "") -> None:
        """The items given with one text are listed together, in place of its `{}`."""
        self._notes.setdefault(text, []).append(item)

    @property
    def broker(self) -> str:
        return self.layout.name

    @property
    def notes(self) -> list[str]:
        return [text.replace("{}", listed(items)) for text, items in self._notes.items()]
