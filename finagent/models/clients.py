"""Learns what it can about a chat model that is already built, from its profile and its fields."""

from dataclasses import replace

from langchain_core.language_models import BaseChatModel

from finagent.models import ollama
from finagent.models.info import UNKNOWN_WINDOW, ModelInfo
from finagent.models.providers import PROVIDERS, public_address
from finagent.settings import Settings

PROVIDER_OF_TYPE = {
    "openai-chat": "openai",
    "azure-openai-chat": "azure_openai",
    "anthropic-chat": "anthropic",
    "chat-google-generative-ai": "google_genai",
    "chat-deepseek": "deepseek",
}
ADDRESS_FIELDS = ("api_base", "azure_endpoint", "openai_api_base", "anthropic_api_url", "base_url")
# While they think, these refuse to be told that they must call a tool.
CHOOSE_FREELY = ("anthropic", "deepseek")


def describe(chat: BaseChatModel, settings: Settings) -> ModelInfo:
    name = str(getattr(chat, "model_name", None) or getattr(chat, "model", None) or type(chat).__name__)
    kind = getattr(chat, "_llm_type", "")
    if kind == "chat-ollama":
        return ollama.adopt(chat, name)
    provider = PROVIDER_OF_TYPE.get(kind, "")
    profile = getattr(chat, "profile", None) or {}
    info = ModelInfo(
        chat,
        provider,
        name,
        _address(chat, provider),
        window=profile.get("max_input_tokens") or window_set(settings) or UNKNOWN_WINDOW,
        takes_tool_choice=profile.get("tool_choice") is not False and provider not in CHOOSE_FREELY,
        returns_reasoning=type(chat).__name__ != "ChatDeepSeek",
    )
    binds_tools = getattr(type(chat), "bind_tools", None) is not BaseChatModel.bind_tools
    return info if binds_tools and profile.get("tool_calling") is not False else replace(info, calling="constrained")


def window_set(settings: Settings) -> int | None:
    """The window that the user has set. The default is for Ollama, and would cramp any other model."""
    return settings.agent.num_ctx if "num_ctx" in settings.agent.model_fields_set else None


def _address(chat: BaseChatModel, provider: str) -> str:
    """Empty when it cannot be told, which counts as another machine."""
    for field in ADDRESS_FIELDS:
        if (url := getattr(chat, field, None)) and isinstance(url, str):
            return public_address(url)
    return PROVIDERS[provider].default_url if provider in PROVIDERS else ""
