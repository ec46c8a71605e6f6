"""What to say when a source cannot answer."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from finagent.errors import ProviderDown

log = logging.getLogger(__name__)

# What a parser raises when a source changes the shape of its replies. pydantic's errors are ValueErrors, and those
# of XML parsers are SyntaxErrors.
UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, SyntaxError, RecursionError)


@contextmanager
def reading_reply(title: str) -> Iterator[None]:
    """Turn a parser's failure into an outage of the source with this title."""
    try:
        yield
    except UNREADABLE as error:
        log.debug("A reply from %s could not be read: %s", title, type(error).__name__)
        raise ProviderDown(
            f"{title} sent a reply that finagent cannot read. Try again later, or update finagent.", pause=0
        ) from None


def stale_note(fetched_at: datetime, outage: ProviderDown) -> str:
    age = duration(time.time() - fetched_at.timestamp())
    return f"Not live: this is the last cached value, {age} old. {outage}"


def duration(seconds: float) -> str:
    size, unit = (86400, "day") if seconds >= 2 * 86400 else (3600, "hour") if seconds >= 7200 else (60, "minute")
    count = max(1, int(seconds // size))
    return f"{count} {unit}{'' if count == 1 else 's'}"
