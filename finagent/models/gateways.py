"""What a server that is compatible with OpenAI says about its models."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from finagent.models.failures import NoModel
from finagent.models.providers import OPENAI, PROBE_SECONDS, public_address
from finagent.settings import Settings

if TYPE_CHECKING:
    from openai import OpenAI

# OpenRouter, vLLM, Groq, LM Studio and llama.cpp each have their own name for it.
WINDOW_FIELDS = ("context_length", "max_model_len", "context_window", "loaded_context_length", "n_ctx")
NAMED_IN_ADVICE = 3


@dataclass(frozen=True)
class Listed:
    """An entry of `/models`. None where the server does not say."""

    name: str
    window: int | None = None
    billions: float | None = None
    calls_tools: bool = True


def fetch_list(settings: Settings, client: "OpenAI | None" = None) -> list[Listed]:
    """A chat model's own `client` saves loading the certificates again, and leaves its connection open for the turn."""
    if client is None:
        from openai import OpenAI

        key, url = OPENAI.key(settings), OPENAI.url(settings) or OPENAI.default_url
        with OpenAI(api_key=key.get_secret_value() if key else "none", base_url=url) as own:
            return fetch_list(settings, own)
    probe = client.with_options(timeout=min(PROBE_SECONDS, settings.agent.time_limit), max_retries=0)
    return [_listed(entry.to_dict(warnings=False)) for entry in probe.models.list()]


def served(settings: Settings, client: "OpenAI | None" = None) -> list[Listed]:
    """The list of the user's own server. One with no list may still answer, and a call reports one that is down."""
    if OPENAI.url(settings):
        with suppress(Exception):
            return fetch_list(settings, client)
    return []


def only_choice(listed: list[Listed], settings: Settings) -> str:
    """The model to use unasked: our usual one, or the only one. Among several, a guess could be dear or poor."""
    names = [entry.name for entry in listed if "embed" not in entry.name]
    usual = [name for name in names if name.rpartition("/")[2] == OPENAI.default_model]
    if usual or len(names) <= 1:
        return next(iter(usual + names), OPENAI.default_model)
    raise NoModel(
        f"The server at {public_address(OPENAI.url(settings) or '')} has {len(names)} models, such as "
        f"{', '.join(names[:NAMED_IN_ADVICE])}. Choose one with --model openai:NAME or FINAGENT_MODEL."
    )


def _listed(entry: Mapping[str, Any]) -> Listed:
    meta = entry.get("meta")
    fields = {**meta, **entry} if isinstance(meta, dict) else entry
    windows = [fields[name] for name in WINDOW_FIELDS if isinstance(fields.get(name), int) and fields[name] > 0]
    parameters, supported = fields.get("n_params"), fields.get("supported_parameters")
    return Listed(
        name=str(fields["id"]),
        window=min(windows, default=None),
        billions=parameters / 1e9 if isinstance(parameters, int) and parameters > 0 else None,
        calls_tools="tools" in supported if isinstance(supported, list) and supported else True,
    )
