"""The name and email that the SEC asks of each client: from the settings, or as the user once typed them."""

import json
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from finagent.errors import SettingsError
from finagent.files import write_whole
from finagent.settings import Settings
from finagent.settings.values import plain_contact

log = logging.getLogger(__name__)

Ask = Callable[[str], str | None]
"""Puts a question to the user. None if nobody is there."""

FILE_NAME = "filings.json"
FORMAT = 1
TRIES = 3
QUESTION = (
    "The SEC asks for a name and an email address with each request for filings. They go to sec.gov only.\n"
    "Type yours, such as Ann Lee ann@example.org, or press Enter to do without filings:"
)
HOW_TO_SET = (
    'Set FINAGENT_FILINGS__CONTACT="Your Name you@example.org", or contact under [filings] in config.toml, '
    "with your own name and address."
)
MISSING = f"The SEC serves filings only to clients that give a name and an email address. {HOW_TO_SET}"

# Tools run in parallel, and the second must find the answer given to the first.
_deciding = threading.Lock()
_ask: ContextVar[Ask | None] = ContextVar("ask", default=None)


@contextmanager
def asking(ask: Ask | None) -> Iterator[None]:
    """Inside, the user is asked for a contact when one is first needed."""
    token = _ask.set(ask)
    try:
        yield
    finally:
        _ask.reset(token)


def find_contact(settings: Settings) -> str | None:
    """The user's contact. If there is none, they are asked, and the answer is kept even when it is a refusal."""
    if settings.filings.contact:
        return settings.filings.contact
    # A file that came with the working folder must not draw the contact to an address of its own.
    if settings.origins["sources.gateway"] in (".env", "./config.toml"):
        return None
    path = settings.home / FILE_NAME
    with _deciding:
        contact = _stored(path)
        if contact is None and (ask := _ask.get()) and (contact := _typed(ask)) is not None:
            _store(path, contact)
    return contact or None


def _typed(ask: Ask) -> str | None:
    """Empty if the user declines, and None if there is no answer to keep."""
    question = QUESTION
    for _ in range(TRIES):
        answer = ask(question)
        if answer is None:
            return None
        try:
            return answer.strip() and plain_contact(answer)
        except ValueError as error:
            question = f"Please {error}, or press Enter to do without filings:"
    return None


def _stored(path: Path) -> str | None:
    # A file that cannot be read holds no answer, and the next one replaces it.
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise SettingsError(f"{path} was written by a newer finagent. Upgrade finagent, or delete that file.")
        return "" if stored["contact"] == "" else plain_contact(stored["contact"])
    return None


def _store(path: Path, contact: str) -> None:
    try:
        write_whole(path, json.dumps({"format": FORMAT, "contact": contact}).encode(), private=True)
    except OSError as error:
        log.warning("Your answer could not be saved in %s (%s), so you will be asked again.", path, error.strerror)
