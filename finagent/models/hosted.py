"""Builds the client of a hosted model. Only what the user asked for is sent, as current models refuse much else."""

from dataclasses import replace
from typing import Any

from langchain.chat_models import init_chat_model
from langchain_core.language_models import BaseChatModel
from pydantic import SecretStr

from finagent.errors import ModelError
from finagent.models import gateways
from finagent.models.clients import describe, window_set
from finagent.models.failures import detail
from finagent.models.info import ModelInfo, calling_for, is_small
from finagent.models.providers import ANTHROPIC, DEEPSEEK, GOOGLE, OPENAI, PROVIDERS, Provider
from finagent.models.watching import StreamWatcher
from finagent.settings import Settings

# From gpt-5.6 on, OpenAI's models take tools only through the Responses API.
RESPONSES_SINCE = "2026-07-09"


def connect(provider: Provider, name: str | None, settings: Settings, *, responses: bool | None = None) -> ModelInfo:
    """Without a `name`, the provider's usual model. `responses` settles which of OpenAI's two APIs is used."""
    if not provider.is_installed:
        raise ModelError(f"{provider.title}'s client is not installed. {provider.how_to_install}")
    if not provider.key(settings) and not provider.url(settings):
        raise ModelError(
            f"{provider.name}:{name} needs a key. Set {provider.key_variable}, "
            f"or {provider.url_variable} for a server of your own."
        )
    if provider is OPENAI:
        return _openai(name, settings, responses)
    name = name or provider.default_model
    arguments = _common(provider, settings)
    if provider is DEEPSEEK:
        from finagent.models.deepseek_client import DeepSeekChat

        switch = {"type": "disabled" if settings.agent.thinking == "off" else "enabled"}
        asked = None if settings.agent.thinking == "auto" else {"thinking": switch}
        return describe(DeepSeekChat(model=name, stream_usage=True, extra_body=asked, **arguments), settings)
    if provider is GOOGLE:
        # The client has a temperature of its own unless it is given none.
        arguments["temperature"] = None
    if provider is ANTHROPIC and not provider.url(settings):
        # The other providers cache a prompt's start unasked.
        arguments["model_kwargs"] = {"cache_control": {"type": "ephemeral"}}
    chat = init_chat_model(name, model_provider=provider.name, **arguments)
    return describe(_thinking(chat, settings), settings)


def connect_other(provider: str, name: str, settings: Settings) -> ModelInfo:
    """Any other provider of LangChain's. Its client reads its own variables from the environment."""
    try:
        chat: BaseChatModel = init_chat_model(name, model_provider=provider)
    except ImportError as error:
        raise ModelError(f"{detail(error, settings)}.") from None
    except Exception as error:
        if "Supported model providers" in str(error):
            raise ModelError(
                f"{provider} is not a provider. Use ollama, {', '.join(PROVIDERS)}, or another of LangChain's "
                f"init_chat_model. For a model in Ollama, write ollama:{provider}:{name}."
            ) from None
        raise ModelError(
            f"{provider}:{name} could not be set up: {detail(error, settings)}. Set its variables in the environment."
        ) from None
    chat.callbacks = [StreamWatcher()]
    return replace(describe(chat, settings), provider=provider, model=name)


def _openai(name: str | None, settings: Settings, responses: bool | None) -> ModelInfo:
    from langchain_openai import ChatOpenAI

    choices, url = [] if name else gateways.served(settings), OPENAI.url(settings)
    chosen = name or gateways.only_choice(choices, settings)
    chat = ChatOpenAI(model=chosen, stream_usage=True, **_common(OPENAI, settings))
    served = gateways.served(settings, chat.root_client) if name else choices
    listed = next((entry for entry in served if entry.name == chosen), gateways.Listed(chosen))
    profile = chat.profile or {}
    if responses is None:
        responses = url in (None, OPENAI.default_url) or profile.get("release_date", "") >= RESPONSES_SINCE
    chat.use_responses_api = responses
    if responses:
        # Nothing is kept at OpenAI, so the reasoning has to travel with the conversation.
        chat.store = False
        chat.include = None if profile.get("reasoning_output") is False else ["reasoning.encrypted_content"]
    if is_small(listed.billions):
        chat.temperature = 0
    info = describe(_thinking(chat, settings), settings)
    calling = calling_for(listed.billions, listed.calls_tools and info.calling == "native")
    window = min(filter(None, [listed.window, window_set(settings)])) if listed.window else info.window
    return replace(info, window=window, billions=listed.billions, calling=calling)


def _common(provider: Provider, settings: Settings) -> dict[str, Any]:
    return {
        "api_key": provider.key(settings) or SecretStr("none"),
        "base_url": provider.url(settings) or provider.default_url,
        "timeout": settings.agent.model_timeout,
        # Google's client counts the first try too.
        "max_retries": 2 if provider is GOOGLE else 1,
        "require_finish_signal": True,
        "callbacks": [StreamWatcher()],
    }


def _thinking(chat: Any, settings: Settings) -> Any:
    """Sets the effort, if the model's profile lists it. A model that cannot stop thinking gets its lowest."""
    wanted: str = settings.agent.thinking
    if wanted == "auto":
        return chat
    if not chat.profile:
        # Only the user knows this model, so the setting is taken at its word.
        levels = ["none" if chat._llm_type == "openai-chat" else "low", "low", "medium", "high"]
    else:
        levels = chat.profile.get("reasoning_effort_levels") or []
    if levels and (wanted == "off" or wanted in levels):
        chat.reasoning_effort = levels[0] if wanted == "off" else wanted
    return chat
