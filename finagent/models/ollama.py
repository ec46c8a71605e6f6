"""What an Ollama server has installed, what each model can do, and the client for one."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from langchain_core.language_models import BaseChatModel

from finagent.models.info import ModelInfo, calling_for, is_small
from finagent.models.providers import PROBE_SECONDS, public_address
from finagent.models.watching import StreamWatcher
from finagent.settings import Settings

if TYPE_CHECKING:
    from ollama import ShowResponse

# Beyond this many billion parameters, a model is too slow on most machines to be picked unasked.
LARGE = 35
SMALL_REPLY_TOKENS = 400
DEFAULT_WINDOW = 4096


@dataclass(frozen=True)
class Installed:
    """The defaults are what is assumed of a server that does not say."""

    name: str
    billions: float | None = None
    window: int | None = None
    chats: bool = True
    calls_tools: bool = True
    thinks: bool = False


def connect(model: Installed, settings: Settings) -> ModelInfo:
    import httpx

    from finagent.models.ollama_client import OllamaChat

    limits, small = settings.agent, is_small(model.billions)
    window = min(limits.num_ctx, model.window or limits.num_ctx)
    thinks = model.thinks and (not small if limits.thinking == "auto" else limits.thinking != "off")
    chat = OllamaChat(
        model=model.name,
        base_url=settings.ollama_host,
        num_ctx=window,
        num_predict=SMALL_REPLY_TOKENS if small and not thinks else None,
        # A model that thinks loops when it is sampled greedily, so it keeps its own temperature.
        temperature=None if thinks else 0,
        # Ollama refuses this for a model that cannot think.
        reasoning=thinks if model.thinks else None,
        client_kwargs={"timeout": limits.model_timeout},
        # A connection that is kept belongs to one event loop, and a script may run several in turn.
        async_client_kwargs={"limits": httpx.Limits(max_keepalive_connections=0)},
        callbacks=[StreamWatcher()],
    )
    return _info(chat, model, settings.ollama_host, window)


def adopt(chat: BaseChatModel, name: str) -> ModelInfo:
    """For a client that the caller built."""
    host = getattr(chat, "base_url", None)
    model = describe(host, name)
    window = getattr(chat, "num_ctx", None) or DEFAULT_WINDOW
    return _info(chat, model, host, min(window, model.window or window))


def show(host: str | None, name: str) -> "ShowResponse":
    from ollama import Client

    with Client(host, timeout=PROBE_SECONDS) as client:
        return client.show(name)  # type: ignore[no-any-return]


def describe(host: str | None, name: str) -> Installed:
    # A proxy may serve only /api/chat. If the server is down or lacks the model, the chat call will say so.
    with suppress(Exception):
        shown = show(host, name)
        able = shown.capabilities or ["completion", "tools"]
        windows = [value for key, value in (shown.modelinfo or {}).items() if key.endswith(".context_length")]
        size = _billions(shown.details.parameter_size or "") if shown.details else None
        window = int(windows[0]) if windows else None
        return Installed(name, size, window, "completion" in able, "tools" in able, "thinking" in able)
    return Installed(name, chats="embed" not in name)


def best_model(host: str | None) -> Installed | None:
    """The model to use unasked: one that calls tools, is not for code, is the largest up to 35B, and is quick."""
    from ollama import Client

    try:
        with Client(host, timeout=PROBE_SECONDS) as client:
            names = [entry.model for entry in client.list().models if entry.model]
    except Exception:  # no Ollama there, whatever else may have answered
        return None
    # A cloud model would send the user's questions off the machine.
    models = [describe(host, name) for name in names if not name.endswith("cloud")]
    return max((model for model in models if model.chats), key=_merit, default=None)


def _info(chat: BaseChatModel, model: Installed, host: str | None, window: int) -> ModelInfo:
    address = public_address(host or os.environ.get("OLLAMA_HOST") or "http://127.0.0.1:11434")
    calling = calling_for(model.billions, model.calls_tools)
    return ModelInfo(chat, "ollama", model.name, address, window, model.billions, calling, takes_tool_choice=False)


def _billions(size: str) -> float | None:
    """From a size as Ollama reports it, such as `4.0B` or `135M`."""
    found = re.fullmatch(r"(\d+(?:\.\d+)?)([MBT])", size.upper())
    return float(found[1]) * {"M": 0.001, "B": 1, "T": 1000}[found[2]] if found else None


def _merit(model: Installed) -> tuple[bool, bool, float, bool]:
    size = model.billions or 0
    return model.calls_tools, "code" not in model.name, size if size <= LARGE else LARGE / size + 3, not model.thinks
