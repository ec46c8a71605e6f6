"""What an Ollama server has installed, and what each model can do."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from finagent.agent.failures import public_address

if TYPE_CHECKING:
    from ollama import ShowResponse

PROBE_SECONDS = 5
# Beyond this many billion parameters, a model is too slow on most machines to be picked unasked.
LARGE = 35


@dataclass(frozen=True)
class Model:
    """The defaults are what is assumed of a server that does not say."""

    name: str
    billions: float | None = None
    window: int | None = None
    chats: bool = True
    calls_tools: bool = True
    thinks: bool = False


def address(host: str | None) -> str:
    """For messages. The client reads the host itself."""
    return public_address(host or os.environ.get("OLLAMA_HOST") or "http://127.0.0.1:11434")


def show(host: str | None, name: str) -> "ShowResponse":
    from ollama import Client

    with Client(host, timeout=PROBE_SECONDS) as client:
        return client.show(name)  # type: ignore[no-any-return]


def describe(host: str | None, name: str) -> Model:
    # A proxy may serve only /api/chat. If the server is down or lacks the model, the chat call will say so.
    with suppress(Exception):
        shown = show(host, name)
        able = shown.capabilities or ["completion", "tools"]
        windows = [value for key, value in (shown.modelinfo or {}).items() if key.endswith(".context_length")]
        size = billions_in(shown.details.parameter_size or "") if shown.details else None
        window = int(windows[0]) if windows else None
        return Model(name, size or billions_in(name), window, "completion" in able, "tools" in able, "thinking" in able)
    return Model(name, billions_in(name), chats="embed" not in name)


def best_model(host: str | None) -> Model | None:
    """The installed model to use unasked: one that calls tools, is not for code, and is the largest up to 35B."""
    from ollama import Client

    try:
        with Client(host, timeout=PROBE_SECONDS) as client:
            names = [entry.model for entry in client.list().models if entry.model]
    except Exception:  # no Ollama there, whatever else may have answered
        return None
    # A cloud model would send the user's questions off the machine.
    models = [describe(host, name) for name in names if not name.endswith("cloud")]
    return max((model for model in models if model.chats), key=_merit, default=None)


def billions_in(text: str) -> float | None:
    """The size in a name such as `qwen3:4b`, `Llama-3.2-1B-Instruct` or `135M`."""
    found = re.search(r"(?<![a-z\d.])(\d+(?:\.\d+)?)([bm])(?![a-z\d])", text.lower())
    return float(found[1]) / (1000 if found[2] == "m" else 1) if found else None


def _merit(model: Model) -> tuple[bool, bool, float]:
    size = model.billions or 0
    return model.calls_tools, "code" not in model.name, size if size <= LARGE else LARGE / size + 3
