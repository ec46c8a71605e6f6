"""The portfolio, as a source that a tool can ask for."""

from typing import TYPE_CHECKING

from finagent.errors import FinagentError
from finagent.settings import Settings

if TYPE_CHECKING:
    from finagent.portfolio.entries import Entry

NO_PORTFOLIO = "There is no portfolio yet: import your broker's file with `finagent portfolio import FILE`."


class Portfolio:
    personal = True

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def unavailable(self) -> str | None:
        from finagent.portfolio import store

        return None if store.has_data(self.settings) else NO_PORTFOLIO

    def entries(self) -> "list[Entry]":
        from finagent.portfolio import store

        if not (entries := store.load(self.settings)):
            raise FinagentError(NO_PORTFOLIO)
        return entries
