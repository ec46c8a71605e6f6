"""Finds the secrets in the settings, and takes them out of text."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import quote, quote_plus, unquote

from pydantic import SecretStr

VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
MASK = "[key]"
# Local servers take placeholders such as "x", which would match ordinary text.
SHORTEST = 6
_SECRET_NAME = re.compile(r"key|token|secret|passw|pwd|auth|credential|signature", re.IGNORECASE)
_PLAIN_HEADER = re.compile(r"accept.*|content-.*|user-agent|cache-control|prefer|.*version", re.IGNORECASE)


def variables_in(value: Any) -> list[str]:
    """The name in each `${NAME}`, however deep in `value`."""
    if isinstance(value, SecretStr):
        value = value.get_secret_value()
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [name for item in value for name in variables_in(item)]
    return VARIABLE.findall(value) if isinstance(value, str) else []


def in_address(url: str) -> Iterator[str]:
    if login := re.match(r"[\w+]+://[^:/]*:(.+)@", url):
        # The second form is long enough to be found even where the password is short.
        yield from (login[1], unquote(login[1]), login[0].partition("//")[2])
    for pair in re.finditer(r"[?&]([\w.-]+)=([^&{}]+)(?=&|$)", url):
        if _SECRET_NAME.search(pair[1]):
            yield from (pair[2], unquote(pair[2]), pair[0][1:])


def in_headers(headers: Mapping[str, SecretStr]) -> Iterator[str]:
    for name, value in headers.items():
        if not _PLAIN_HEADER.fullmatch(name) and not variables_in(value):
            # A server may echo a token without its "Bearer".
            yield from (value.get_secret_value(), value.get_secret_value().rpartition(" ")[2])


def in_environment(env: Mapping[str, SecretStr], variables: Mapping[str, SecretStr]) -> Iterator[str]:
    """A program's environment also holds paths and levels, so only names that sound secret count."""
    for name, value in env.items():
        used = [each for each in variables_in(value) if each in variables]
        yield from (variables[each].get_secret_value() for each in used if _SECRET_NAME.search(name + each))
        if _SECRET_NAME.search(name) and not variables_in(value):
            yield value.get_secret_value()
        for text in (value, *(variables[each] for each in used)):
            yield from in_address(text.get_secret_value())


def masking(secrets: Iterable[str]) -> Callable[[str], str]:
    """A function that hides each secret, also as it is spelt in an address or in JSON."""
    forms = {
        form
        for secret in set(secrets)
        if len(secret) >= SHORTEST
        for escaped in [json.dumps(secret)[1:-1]]
        for form in (secret, quote(secret, safe=""), quote_plus(secret), escaped, escaped.replace("/", r"\/"))
    }
    # The longest first, so that no part of one is left.
    pattern = re.compile("|".join(map(re.escape, sorted(forms, key=lambda form: (-len(form), form)))))
    return lambda text: pattern.sub(MASK, text) if forms else text
