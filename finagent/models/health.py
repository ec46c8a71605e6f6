"""The check of the model for `finagent doctor`. It asks the server about the model, which costs no tokens."""

from typing import Any

from finagent.errors import ModelError
from finagent.models import gateways, ollama
from finagent.models.failures import NoModel, explain, status_of
from finagent.models.finding import Models
from finagent.models.info import ModelInfo
from finagent.models.providers import PROBE_SECONDS, PROVIDERS
from finagent.settings import Settings, load_settings


def check_model(settings: Settings | None = None) -> str:
    """One line on the model that would answer. Raises `ModelError`, with the next step, when none would."""
    settings = load_settings(settings)
    try:
        model = Models(settings).connect()
    except NoModel as missing:
        raise ModelError(
            f"No model is set up, so only plain look-ups and calculations are answered. {missing.advice}"
        ) from None
    described = f"{model.calling} tool calls, {model.window:,}-token window"
    if model.provider != "ollama" and model.provider not in PROVIDERS:
        return f"{model.name}, whose client loads but was not tried, {described}"
    try:
        _ask_about(model, settings)
    except Exception as error:
        # A gateway need not describe its models.
        is_gateway = model.provider in PROVIDERS and PROVIDERS[model.provider].url(settings)
        if not (is_gateway and status_of(error) == 404):
            raise explain(error, model, settings) from None
    return f"{model.name} at {model.address}, {described}"


def _ask_about(model: ModelInfo, settings: Settings) -> None:
    chat: Any = model.chat
    if model.provider == "ollama":
        ollama.show(settings.ollama_host, model.model)
    elif model.provider == "anthropic":
        chat._client.models.retrieve(model.model, timeout=PROBE_SECONDS)
    elif model.provider == "google_genai":
        chat.client.models.get(model=model.model, config={"http_options": {"timeout": PROBE_SECONDS * 1000}})
    elif model.provider == "deepseek":
        chat.root_client.models.list(timeout=PROBE_SECONDS)
    else:
        names = [entry.name for entry in gateways.fetch_list(settings)]
        # Servers such as llama.cpp answer to any name, so only OpenAI's own list is binding.
        if model.model not in names and not settings.openai_base_url:
            raise ModelError(
                f"OpenAI has no model {model.model} for this key. Choose another with --model openai:NAME."
            )
