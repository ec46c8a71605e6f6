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
# A longer Retry-After is not waited for inside a question: the source is left alone instead.
LONGEST_WAIT = 5
LONGEST_PAUSE = 24 * 60 * 60


class Throttled(ProviderDown):
    """The source wants fewer requests. `seconds` is how long it said to wait, if it did."""

    seconds: float | None = None


def throttled(cause: str, retry_after: str | None, *, retry: bool = True, pause: float = 60) -> Throttled:
    """`retry` and `pause` hold where the reply has no Retry-After header."""
    seconds = _seconds_in(retry_after or "")
    if seconds is not None:
        retry = seconds <= LONGEST_WAIT
        pause = 60 if retry else min(seconds, LONGEST_PAUSE)
    error = Throttled(f"{cause} Try again in {duration(pause)}.", retry=retry, pause=pause)
    error.seconds = seconds
    return error


def _seconds_in(retry_after: str) -> float | None:
    """The header holds seconds or a date (RFC 9110, section 10.2.3)."""
    from email.utils import parsedate_to_datetime

    try:
        if retry_after.strip().isdecimal():
            return float(retry_after)
        return max(0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    except ValueError:
        return None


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
