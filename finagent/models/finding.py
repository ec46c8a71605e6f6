"""Finds the model of a graph. Nothing is imported or contacted until a question needs a model."""

import re
import threading
from contextlib import suppress
from dataclasses import replace

from langchain_core.language_models import BaseChatModel

from finagent.errors import ModelError, SettingsError
from finagent.models import clients, failures, hosted, ollama
from finagent.models.failures import NoModel
from finagent.models.info import ModelInfo
from finagent.models.providers import NO_MODEL, OPENAI, PROVIDERS, Provider
from finagent.settings import Settings
from finagent.settings.values import MODEL_FORMS, MODEL_NAME

KEPT_OTHERS = 16


class Models:
    """A model that was found is kept; one that was not is looked for again next time."""

    def __init__(self, settings: Settings, model: str | BaseChatModel | None = None) -> None:
        if isinstance(model, str) and not re.fullmatch(MODEL_NAME, model):
            raise SettingsError(f"{model!r} is not a model name. Use {MODEL_FORMS}.")
        if not (model is None or isinstance(model, str) or hasattr(model, "invoke")):
            raise SettingsError(f"The model must be a name or a LangChain chat model, not {type(model).__name__}.")
        self._settings = settings
        self._wanted = settings.model if model is None else model
        self._found: ModelInfo | None = None
        # Each entry holds its chat model, so that the id cannot pass to another object.
        self._others: dict[int, tuple[BaseChatModel, ModelInfo]] = {}
        self._lock = threading.Lock()

    def connect(self) -> ModelInfo:
        """Raises `NoModel` when none is set up, and `ModelError` when the one that was named cannot be used."""
        with self._lock:
            if self._found is None:
                self._found = self._as_set(self._find())
            return self._found

    def describe(self, chat: BaseChatModel) -> ModelInfo:
        """Any model that a request carries: ours, or one that the user's middleware has put in its place."""
        with self._lock:
            if self._found and self._found.chat is chat:
                return self._found
            if id(chat) not in self._others:
                if len(self._others) >= KEPT_OTHERS:
                    self._others.clear()
                self._others[id(chat)] = chat, self._as_set(clients.describe(chat, self._settings))
            return self._others[id(chat)][1]

    def name(self) -> str | None:
        if isinstance(self._wanted, str) and ":" in self._wanted:
            return self._wanted
        with suppress(ModelError):
            return self.connect().name
        return None

    def forget(self) -> None:
        """After a failure, so that `auto` can move on to another server."""
        if self._wanted == "auto":
            self._found = None

    def adapted(self, model: ModelInfo, error: Exception) -> ModelInfo | None:
        """The same model, set to be asked in another way, if that is what the server's refusal calls for."""
        is_ours = isinstance(self._wanted, str) and self._found is not None and self._found.chat is model.chat
        responses = bool(getattr(model.chat, "use_responses_api", False))
        if is_ours and model.provider == "openai" and failures.wants_other_api(error, responses=responses):
            chat = hosted.connect(OPENAI, model.model, self._settings, responses=not responses).chat
            changed = replace(model, chat=chat)
        elif failures.refuses_tools(error) and model.calling == "native" and self._settings.agent.calling == "auto":
            changed = replace(model, calling="constrained")
        else:
            return None
        with self._lock:
            # A request that is under way still carries the old client.
            self._others[id(model.chat)] = model.chat, changed
            if self._found and self._found.chat is model.chat:
                self._found = changed
        return changed

    def _as_set(self, model: ModelInfo) -> ModelInfo:
        calling = self._settings.agent.calling
        return model if calling == "auto" else replace(model, calling=calling)

    def _find(self) -> ModelInfo:
        settings, wanted = self._settings, self._wanted
        if not isinstance(wanted, str):
            return clients.describe(wanted, settings)
        if wanted == "none":
            raise NoModel(f"{NO_MODEL} Then leave out --model none or FINAGENT_MODEL=none.")
        if wanted == "auto":
            return _first_found(settings)
        provider, _, name = wanted.partition(":")
        if provider == "ollama":
            return ollama.connect(ollama.describe(settings.ollama_host, name), settings)
        if provider in PROVIDERS:
            return hosted.connect(PROVIDERS[provider], name, settings)
        return hosted.connect_other(provider, name, settings)


def _first_found(settings: Settings) -> ModelInfo:
    if best := ollama.best_model(settings.ollama_host):
        return ollama.connect(best, settings)
    set_up = [each for each in PROVIDERS.values() if _is_set_up(each, settings)]
    for provider in set_up:
        if provider.is_installed:
            return hosted.connect(provider, None, settings)
    if set_up:
        raise NoModel(f"{set_up[0].key_variable} is set, but its client is missing. {set_up[0].how_to_install}")
    raise NoModel(" ".join([NO_MODEL, *settings.faults]))


def _is_set_up(provider: Provider, settings: Settings) -> bool:
    try:
        return bool(provider.key(settings) or (provider is OPENAI and provider.url(settings)))
    except SettingsError:
        # A faulty variable may be another program's, and must not hide the next provider.
        return False
