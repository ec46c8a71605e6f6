"""The user's documents, as a source that a tool can ask for."""

from finagent.knowledge import store
from finagent.settings import Settings


class Documents:
    personal = True

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def unavailable(self) -> str | None:
        return None if store.has_data(self.settings) else store.NO_DOCUMENTS
