"""Fills the templates of an API tool or an MCP server. An argument stays a value, whatever it holds."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import quote

from pydantic import SecretStr

from finagent.errors import InputError, SettingsError
from finagent.settings import Settings
from finagent.settings.secrets import VARIABLE
from finagent.settings.tools import PLACEHOLDER, ApiTool

MAX_URL = 8000
# One pass fills both, so an argument that reads ${KEY} is not taken for a variable.
_SLOT = re.compile(f"{VARIABLE.pattern}|{PLACEHOLDER.pattern}")

Arguments = Mapping[str, Any]


def expanded(values: Mapping[str, SecretStr], settings: Settings) -> dict[str, str]:
    return {
        name: VARIABLE.sub(lambda slot: settings.variable(slot[1]), value.get_secret_value())
        for name, value in values.items()
    }


def headers(values: Mapping[str, SecretStr], settings: Settings) -> dict[str, str]:
    filled = expanded(values, settings)
    for name, value in filled.items():
        if not re.fullmatch(r"[ -~]+", value):
            raise SettingsError(
                f"The header {name} would hold a line break or a special character. Check its variable."
            )
    return filled


def fixed_address(url: str, settings: Settings) -> str:
    return _filled(url, {}, settings, _encoded)


def request(tool: ApiTool, arguments: Arguments, settings: Settings) -> tuple[str, dict[str, Any] | None]:
    """The address and the JSON body."""
    path, _, query = tool.url.partition("?")
    for name in PLACEHOLDER.findall(path):
        # Some servers decode %2F before they resolve dots, so encoding alone would not keep these in their place.
        if {"", ".", ".."} & {part.strip() for part in re.split(r"[/\\]", _text(arguments[name]))}:
            raise InputError(f"{name} goes into the address's path, so no part of it may be empty, . or ..")
    pairs = [_filled(pair, arguments, settings, _encoded) for pair in query.split("&") if _wanted(pair, arguments)]
    rest = {name: value for name, value in arguments.items() if name not in tool.placed}
    body = None if tool.body is None else _body(tool.body, arguments, settings)
    if tool.method in ("GET", "DELETE"):
        pairs += [f"{name}={_encoded(_text(value))}" for name, value in rest.items()]
    else:
        # What the config fixes wins over an argument of the same name.
        body = rest | (body or {})
    url = "?".join(filter(None, [_filled(path, arguments, settings, _encoded), "&".join(filter(None, pairs))]))
    if len(url) > MAX_URL:
        raise InputError(f"The arguments make the address longer than {MAX_URL:,} characters. Shorten them.")
    return url, body


def _body(template: Any, arguments: Arguments, settings: Settings) -> Any:
    if isinstance(template, dict):
        return {key: _body(item, arguments, settings) for key, item in template.items() if _wanted(item, arguments)}
    if isinstance(template, list):
        return [_body(item, arguments, settings) for item in template if _wanted(item, arguments)]
    if not isinstance(template, str):
        return template
    alone = PLACEHOLDER.fullmatch(template)
    return arguments[alone[1]] if alone else _filled(template, arguments, settings, str)


def _wanted(template: Any, arguments: Arguments) -> bool:
    """False for a field that is there only for arguments that were left out."""
    names = PLACEHOLDER.findall(template) if isinstance(template, str) else []
    return not names or any(name in arguments for name in names)


def _filled(template: str, arguments: Arguments, settings: Settings, encode: Callable[[str], str]) -> str:
    return _SLOT.sub(
        lambda slot: encode(settings.variable(slot[1]) if slot[1] else _text(arguments.get(slot[2], ""))), template
    )


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _encoded(text: str) -> str:
    return quote(text, safe="")
