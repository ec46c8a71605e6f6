"""The kinds of value that settings are made of."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, SecretStr


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def matching(pattern: str, expected: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise ValueError(f"use {expected}")
        return value

    return AfterValidator(check)


def web_address(value: str) -> str:
    try:
        parts = urlsplit(value)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return value
    except ValueError:
        # Its message quotes the address, which may hold a password.
        pass
    raise ValueError("use a full address that starts with http:// or https://")


def _plain_key(value: SecretStr) -> SecretStr:
    key = value.get_secret_value().strip()
    if not re.fullmatch(r"[!-~]+", key):
        raise ValueError("a key has no spaces or special characters; copy it again")
    return SecretStr(key)


def plain_contact(value: str) -> str:
    contact = " ".join(value.split())
    name, addresses = re.subn(r"[^\s@]+@[^\s@]+\.[^\s@]+", "", contact[:200])
    if not (addresses and any(map(str.isalpha, name)) and contact.isprintable() and len(contact) <= 200):
        raise ValueError("give your name and your email address, such as Ann Lee ann@example.org")
    return contact


Contact = Annotated[str, AfterValidator(plain_contact)]
Url = Annotated[str, AfterValidator(web_address), AfterValidator(lambda url: url.rstrip("/"))]
Key = Annotated[SecretStr, AfterValidator(_plain_key)]
MODEL_NAME = r"auto|none|[a-z_]+:\S+"
MODEL_FORMS = "ollama:NAME, openai:NAME, another PROVIDER:NAME, none or auto"
ModelName = Annotated[str, matching(MODEL_NAME, MODEL_FORMS)]
# What both OpenAI and Anthropic accept.
TOOL_NAME = r"[A-Za-z0-9_-]{1,64}"
ToolName = Annotated[str, matching(TOOL_NAME, "at most 64 letters, digits, underscores and hyphens")]
Text = Annotated[str, matching(r"(?s)\s*\S.*", "some words")]
