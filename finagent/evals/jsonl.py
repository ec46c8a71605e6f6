"""Reads a JSON Lines file into checked records, naming the line that is wrong."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, StringConstraints, ValidationError

from finagent.errors import InputError
from finagent.files import decode, read_bounded

MAX_BYTES = 100_000_000

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Line = TypeVar("Line", bound=BaseModel)


def _values(path: Path) -> Iterator[tuple[str, Any]]:
    """Each line that is not blank, or each item of a file that is one JSON list, with its place for messages."""
    text = _text(path).replace("\r\n", "\n").replace("\r", "\n")
    if text.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            yield from [(f"{path}, item {number}", value) for number, value in enumerate(json.loads(text), 1)]
            return
    # Not splitlines: a JSON string may hold U+2028.
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        where = f"{path}, line {number}"
        try:
            yield where, json.loads(line.lstrip("\ufeff"))
        except (ValueError, RecursionError) as error:
            cause = error.msg.removesuffix(" at").lower() if isinstance(error, json.JSONDecodeError) else "too large"
            raise InputError(f"{where} is not valid JSON ({cause}). Write one whole object on each line.") from None


def read_lines(path: Path, shape: type[Line]) -> Iterator[tuple[str, Line]]:
    values = list(_values(path))
    if not values:
        raise InputError(f"{path} is empty. Write one JSON object on each line.")
    for where, value in values:
        if not isinstance(value, dict):
            raise InputError(f"{where} is not a JSON object. Write one {{...}} on each line.")
        try:
            yield where, shape.model_validate(value)
        except ValidationError as error:
            problem = error.errors()[0]
            fault = "is missing" if problem["type"] == "missing" else f"is not valid ({problem['msg'].lower()})"
            required = " and ".join(f'"{name}"' for name, field in shape.model_fields.items() if field.is_required())
            raise InputError(f'{where}: "{problem["loc"][0]}" {fault}. Each line needs {required}.') from None


def _text(path: Path) -> str:
    data = read_bounded(path, MAX_BYTES, InputError, ". Use a sample of it.")
    if (decoded := decode(data)) is None:
        raise InputError(f"{path} is not text. Save the file as UTF-8.")
    return decoded.text
