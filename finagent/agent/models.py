"""Finding the model and building its client. Nothing here is imported or contacted until a question needs a model."""

import re
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from langchain_core.language_models import BaseChatModel
from pydantic import SecretStr

from finagent.agent import ollama_server
from finagent.agent.failures import NO_MODEL, explain, public_address
from finagent.agent.watching import StreamWatcher
from finagent.errors import ModelError, SettingsError
from finagent.settings import Settings, load_settings

OPENAI_MODEL = "gpt-5.4-mini"
OPENAI_URL = "https://api.openai.com/v1"
# Below this many billion parameters, a model is guided: see docs/models.md.
SMALL = 3
SMALL_REPLY_TOKENS = 400
# A hosted window holds far more of an old conversation than is worth paying for on every call.
HOSTED_WINDOW = 32_000
OLLAMA_DEFAULT_WINDOW = 4096
PROBE_SECONDS = 5

Kind = Literal["ollama", "openai", "other"]


@dataclass(frozen=True)
class Link:
    """A chat model and what is known about it. `window` is in tokens."""

    chat: BaseChatModel
    name: str
    kind: Kind
    address: str
    window: int
    guided: bool = False
    constrained: bool = False


class Models:
    """The model of one graph. A model that was found is kept; one that was not is looked for again next time."""

    def __init__(self, settings: Settings, model: str | BaseChatModel | None = None) -> None:
        if isinstance(model, str) and not re.fullmatch(r"auto|none|(ollama|openai):\S+", model):
            raise SettingsError(f"{model!r} is not a model name. Use ollama:NAME, openai:NAME, none or auto.")
        if not (model is None or isinstance(model, str) or hasattr(model, "invoke")):
            raise SettingsError(f"The model must be a name or a LangChain chat model, not {type(model).__name__}.")
        self._settings = settings
        self._wanted = settings.model if model is None else model
        self.is_off = self._wanted == "none"
        self._link: Link | None = None
        self._lock = threading.Lock()

    def link(self) -> Link | None:
        """None when there is no model to use. Raises `ModelError` when the one that was named cannot be used."""
        with self._lock:
            if self._link is None and (link := self._connect()):
                calling = self._settings.agent.calling
                chosen = replace(link, guided=calling == "guided", constrained=calling != "native")
                self._link = link if calling == "auto" else chosen
            return self._link

    def name(self) -> str | None:
        if isinstance(self._wanted, str) and ":" in self._wanted:
            return self._wanted
        with suppress(ModelError):
            return link.name if (link := self.link()) else None
        return None

    def forget(self) -> None:
        """After a failure, so that `auto` can move on to another server."""
        self._link = None

    def constrain(self, link: Link) -> Link:
        """After the server has refused tools."""
        self._link = link = replace(link, constrained=True)
        return link

    def _connect(self) -> Link | None:
        settings, wanted = self._settings, self._wanted
        if not isinstance(wanted, str):
            return _adopt(wanted, settings)
        kind, _, name = wanted.partition(":")
        if kind == "auto" and (best := ollama_server.best_model(settings.ollama_host)):
            return _ollama(best, settings)
        if kind == "auto" and (settings.openai_api_key or settings.openai_base_url):
            return _openai(_default_openai_model(settings), settings)
        if kind == "ollama":
            return _ollama(ollama_server.describe(settings.ollama_host, name), settings)
        return _openai(name, settings) if kind == "openai" else None


def check_model(settings: Settings | None = None) -> str:
    """One line on the model that would answer. Raises `ModelError`, with the next step, when none would.

    It asks the server for its list of models, which costs no tokens.
    """
    settings = load_settings(settings)
    link = Models(settings).link()
    if link is None:
        raise ModelError(f"No model is set up, so only plain look-ups and calculations are answered. {NO_MODEL}")
    name = link.name.partition(":")[2]
    try:
        if link.kind == "ollama":
            ollama_server.show(settings.ollama_host, name)
        # Servers such as llama.cpp answer to any name, so only OpenAI's own list is binding.
        elif name not in _openai_models(settings) and not settings.openai_base_url:
            raise ModelError(f"OpenAI has no model {name} for this key. Choose another with --model openai:NAME.")
    except Exception as error:
        raise explain(error, link.name, link.address, settings) from None
    calling = "guided" if link.guided else "constrained" if link.constrained else "native"
    return f"{link.name} at {link.address}, {calling} tool calls, {link.window:,}-token window"


def _ollama(model: ollama_server.Model, settings: Settings) -> Link:
    import httpx
    from langchain_ollama import ChatOllama

    limits = settings.agent
    window = min(limits.num_ctx, model.window or limits.num_ctx)
    small = _is_small(model.billions)
    chat = ChatOllama(
        model=model.name,
        base_url=settings.ollama_host,
        num_ctx=window,
        num_predict=SMALL_REPLY_TOKENS if small else None,
        # Thinking models loop when they are sampled greedily, so they keep their own temperature.
        temperature=None if model.thinks and not small else 0,
        reasoning=False if model.thinks and small else None,
        client_kwargs={"timeout": min(limits.model_timeout, limits.time_limit)},
        # A connection that is kept belongs to one event loop, and a script may run several in turn.
        async_client_kwargs={"limits": httpx.Limits(max_keepalive_connections=0)},
        callbacks=[StreamWatcher()],
    )
    address = ollama_server.address(settings.ollama_host)
    return Link(chat, f"ollama:{model.name}", "ollama", address, window, small, small or not model.calls_tools)


def _openai(name: str, settings: Settings) -> Link:
    url, limits = settings.openai_base_url, settings.agent
    if not url and not settings.openai_api_key:
        raise ModelError(f"openai:{name} needs a key. Set OPENAI_API_KEY, or OPENAI_BASE_URL for a server of your own.")
    from langchain_openai import ChatOpenAI

    # OpenAI's reasoning models refuse a temperature, also behind a proxy.
    hosted = not url or bool(re.match(r"(.*/)?(gpt-\d|o\d)", name))
    chat = ChatOpenAI(
        model=name,
        base_url=url or OPENAI_URL,
        api_key=settings.openai_api_key or SecretStr("none"),
        temperature=None if hosted else 0,
        timeout=min(limits.model_timeout, limits.time_limit),
        max_retries=1,
        stream_usage=True,
        use_responses_api=False if url else None,
        callbacks=[StreamWatcher()],
    )
    small = _is_small(ollama_server.billions_in(name))
    window = max(HOSTED_WINDOW, limits.num_ctx) if hosted else limits.num_ctx
    return Link(chat, f"openai:{name}", "openai", public_address(url or OPENAI_URL), window, small, small)


def _adopt(chat: BaseChatModel, settings: Settings) -> Link:
    """A model that the caller built, which is used as it is."""
    name = str(getattr(chat, "model_name", None) or getattr(chat, "model", None) or type(chat).__name__)
    family = getattr(chat, "_llm_type", "")
    if family == "chat-ollama":
        host = getattr(chat, "base_url", None)
        model = ollama_server.describe(host, name)
        window = getattr(chat, "num_ctx", None) or OLLAMA_DEFAULT_WINDOW
        window, small = min(window, model.window or window), _is_small(model.billions)
        constrained = small or not model.calls_tools
        return Link(chat, f"ollama:{name}", "ollama", ollama_server.address(host), window, small, constrained)
    stated = (getattr(chat, "profile", None) or {}).get("max_input_tokens")
    window = min(stated, HOSTED_WINDOW) if stated else settings.agent.num_ctx
    if family == "openai-chat":
        address = public_address(getattr(chat, "openai_api_base", None) or OPENAI_URL)
        return Link(chat, f"openai:{name}", "openai", address, window)
    has_no_tools = getattr(type(chat), "bind_tools", None) is BaseChatModel.bind_tools
    return Link(chat, name, "other", "", window, constrained=has_no_tools)


def _is_small(billions: float | None) -> bool:
    return billions is not None and billions < SMALL


def _default_openai_model(settings: Settings) -> str:
    """OpenAI's small model, unless this is a compatible server that lists others and not that one."""
    served: list[str] = []
    if settings.openai_base_url:
        # A server with no list may still answer, and one that is down is reported by the call that follows.
        with suppress(Exception):
            served = [name for name in _openai_models(settings) if "embed" not in name]
    return served[0] if served and OPENAI_MODEL not in served else OPENAI_MODEL


def _openai_models(settings: Settings) -> list[str]:
    from openai import OpenAI

    key = settings.openai_api_key.get_secret_value() if settings.openai_api_key else "none"
    url = settings.openai_base_url or OPENAI_URL
    with OpenAI(api_key=key, base_url=url, timeout=PROBE_SECONDS, max_retries=0) as client:
        return [model.id for model in client.models.list()]
