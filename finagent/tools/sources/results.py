"""A tool's two outputs, in the shape that the built-in tools give them, for results that come from outside."""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from pydantic_core import from_json, to_jsonable_python

from finagent.errors import FinagentError
from finagent.language.text import one_line, printable
from finagent.settings import Settings
from finagent.settings.secrets import MASK

ERROR_LENGTH = 400

Outputs = tuple[str, dict[str, Any]]


def success(data: Any, source: str, settings: Settings, shown: Any = None) -> Outputs:
    """The model is given `shown`, or else the data. The time is that of the fetch: the data may well be older."""
    redact = settings.redactor()
    data, shown = masked(data, redact), masked(data if shown is None else shown, redact)
    now = datetime.now(UTC).isoformat(timespec="seconds")
    if isinstance(shown, str):
        text = f"{shown}\nSource: {source}, fetched {now}"
    else:
        # All of it stays JSON, so that the figure check can tell what each number is.
        text = json.dumps({"source": source, "fetched": now, "result": shown}, ensure_ascii=False)
    return printable(text), _artifact(ok=True, data=data, source=source, as_of=now, requests=1)


def failure(message: str) -> Outputs:
    return f"Error: {message}", _artifact(ok=False, error=message)


def cause(error: BaseException, settings: Settings) -> str:
    """One short line without secrets."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    text = str(error) if isinstance(error, FinagentError) else f"{type(error).__name__}: {error}".removesuffix(": ")
    return excerpt(text, settings)


def excerpt(text: str, settings: Settings, length: int = ERROR_LENGTH) -> str:
    # Secrets go first, as the start of one would no longer be found.
    return one_line(settings.redact(text))[:length]


def parsed(text: str) -> Any:
    """JSON as data, in which a number that is not finite is unknown. Raises `ValueError` for other text."""
    return to_jsonable_python(from_json(text), inf_nan_mode="null")


def masked(value: Any, redact: Callable[[str], str]) -> Any:
    if type(value) is dict:
        return {masked(key, redact): masked(item, redact) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(masked(item, redact) for item in value)
    if type(value) is int and redact(str(value)) == MASK:
        return MASK
    return redact(value) if type(value) is str else value


@contextmanager
def masked_log(name: str, settings: Settings) -> Iterator[None]:
    """HTTP clients log each address in full, with any key in its query."""

    def mask(record: logging.LogRecord) -> bool:
        record.msg, record.args = settings.redact(record.getMessage()), ()
        return True

    logging.getLogger(name).addFilter(mask)
    try:
        yield
    finally:
        logging.getLogger(name).removeFilter(mask)


def _artifact(**known: Any) -> dict[str, Any]:
    return {"data": None, "error": None, "source": None, "as_of": None, "cached": False, "cards": [], **known}
