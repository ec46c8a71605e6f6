"""What the user says of a file, and what is reported back."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from finagent.portfolio.entries import Entry
from finagent.portfolio.ledger import listed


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


@dataclass
class Reading:
    broker: str = ""
    entries: list[Entry] = field(default_factory=list)
    dated: bool = True
    """False when the file does not say on which day its positions held."""
    problems: list[str] = field(default_factory=list)
    """One for each row that was not understood."""
    _notes: dict[str, list[str]] = field(default_factory=dict)

    def note(self, text: str, item: str = "") -> None:
        """The items given with one text are listed together, in place of its `{}`."""
        self._notes.setdefault(text, []).append(item)

    @property
    def notes(self) -> list[str]:
        return [text.replace("{}", listed(items)) for text, items in self._notes.items()]
