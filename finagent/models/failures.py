"""The errors of model clients, as one plain message each with the next step."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module

from langchain_core import exceptions as typed
from pydantic import SecretStr, ValidationError

from finagent.errors import ModelError
from finagent.models.info import ModelInfo
from finagent.models.providers import DEEPSEEK, GOOGLE, PROVIDERS
from finagent.settings import Settings, secrets

DETAIL_LENGTH = 200

# Ollama's client and the requests that `doctor` makes raise no typed errors, but these have a status.
KIND_OF_STATUS: dict[int | None, type[typed.ModelError]] = {
    401: typed.ModelAuthenticationError,
    403: typed.ModelPermissionDeniedError,
    404: typed.ModelNotFoundError,
    429: typed.ModelRateLimitError,
}
# What a server misses when it is asked through OpenAI's client, and whose own client would send it.
NEEDS_OWN_CLIENT = {"thought_signature": GOOGLE, "thought signature": GOOGLE, "reasoning_content": DEEPSEEK}


class NoModel(ModelError):
    """No model is set up. `advice` says how to get one."""

    def __init__(self, advice: str) -> None:
        super().__init__(f"This question needs a language model, and none is set up. {advice}")
        self.advice = advice


class OutOfTime(ModelError):
    """The turn's time limit passed while the model was at work."""


class BadReply(ModelError):
    """The model wrote something that cannot be used. Another try may work."""


def status_of(error: BaseException) -> int | None:
    codes = (getattr(cause, name, None) for cause in _causes(error) for name in ("status_code", "code"))
    return next((code for code in codes if isinstance(code, int)), None)


def refuses_tools(error: Exception) -> bool:
    return bool(re.search(r"(not|that) support (tool|function)|enable-auto-tool-choice|--jinja", _said(error)))


def wants_other_api(error: Exception, *, responses: bool) -> bool:
    """Whether a server lacks the one of OpenAI's two APIs that was used, or takes this model only on the other."""
    if responses:
        return status_of(error) in (404, 405, 501) and "model" not in _said(error)
    return status_of(error) in (400, 404) and bool(re.search(r"/responses|responses api", _said(error)))


def is_unreadable_call(error: Exception) -> bool:
    return isinstance(error, BadReply | typed.OutputParserException) or bool(
        re.search(r"pars\w+ tool call|tool_use_failed|tool_calls\.\d", _said(error))
    )


def explain(error: Exception, model: ModelInfo, settings: Settings) -> ModelError:
    if isinstance(error, ModelError):
        return error
    return ModelError(_unreached(error, model) or _refused(error, model) or _unknown(error, model, settings))


def detail(error: Exception, settings: Settings, model: ModelInfo | None = None) -> str:
    """What the server said, on one short line and with no key."""
    body = getattr(error, "body", None)
    while isinstance(body, dict):
        body = body.get("message") or body.get("error")
    if isinstance(error, ValidationError):
        # Its own text quotes the input, keys included.
        body = error.errors()[0]["msg"]
    text = settings.redact(str(body or getattr(error, "error", None) or error))
    # The key of a client that reads its own variables, or that the caller built, is not in the settings.
    fields = vars(model.chat).values() if model else ()
    text = secrets.masking(each.get_secret_value() for each in fields if isinstance(each, SecretStr))(text)
    text = re.sub(r"\bsk-[\w*-]{6,}|(?<=Bearer )\S+", secrets.MASK, text)
    printable = "".join(char if char.isprintable() else " " for char in text)
    return " ".join(printable.split())[:DETAIL_LENGTH].rstrip(".") or type(error).__name__


def _unreached(error: Exception, model: ModelInfo) -> str | None:
    """For a request that got no model's reply."""
    server, variable = _server(model), _address_variable(model)
    never_connected = _transport("ConnectError", "ConnectTimeout", "InvalidURL", "UnsupportedProtocol")
    # Ollama's client raises the plain built-in error.
    if _is(error, *never_connected) or type(error) is ConnectionError:
        is_ollama = model.provider == "ollama"
        step = "Start it with `ollama serve`" if is_ollama else "Check that it is running and that you are online"
        return f"{server} cannot be reached. {step}, or correct {variable}."
    if _is(error, typed.ModelTimeoutError, TimeoutError, *_transport("TimeoutException")):
        return f"{model.name} did not reply in time. Try a smaller model, or raise agent.model_timeout."
    if _is(error, typed.ModelConnectionError, typed.IncompleteStreamError, *_transport("TransportError")):
        return f"{server} broke off its reply. Check that it is running and has enough memory, and retry."
    is_page = re.search(r"<(!doctype|html|head|body|h1)|'str' object|no generations? |no data received", _said(error))
    if is_page or _is(error, json.JSONDecodeError):
        return (
            f"{server} sent a web page or something else that is not a model's reply. "
            f"Check {variable} and any proxy, or try again later."
        )
    return None


def _refused(error: Exception, model: ModelInfo) -> str | None:
    """For the refusals that a user can do something about."""
    server, said, status = _server(model), _said(error), status_of(error)
    kind = KIND_OF_STATUS.get(status, type(error))
    # Google refuses a wrong key with the status of a wrong request.
    if issubclass(kind, typed.ModelAuthenticationError | typed.ModelPermissionDeniedError) or "api_key_invalid" in said:
        return f"{server} refused the key. Check {_key_variable(model)}."
    is_limited = issubclass(kind, typed.ModelRateLimitError)
    if status == 402 or "credit balance" in said or (is_limited and "quota" in said):
        return f"The quota for {model.name} is spent. Add credit to the account, or choose another with --model."
    if is_limited:
        return f"{server} is limiting the rate of requests. Wait a minute and ask again."
    if refuses_tools(error):
        return f"{model.name} cannot call tools natively. Set agent.calling to auto or constrained."
    if issubclass(kind, typed.ModelNotFoundError):
        if model.provider == "ollama" and "model" in said:
            return f"Ollama does not have the model {model.model}. Get it with `ollama pull {model.model}`."
        return f"{server} does not know the model {model.model}. Check the name, and {_address_variable(model)}."
    for missing, own in NEEDS_OWN_CLIENT.items():
        if missing in said and model.provider != own.name:
            install = "" if own.is_installed else f" {own.how_to_install}"
            return (
                f"{server} needs the model's reasoning back, which only {own.title}'s own client sends. "
                f"Use --model {own.name}:{model.model.rpartition('/')[2]}, with {own.key_variable}.{install}"
            )
    if is_unreadable_call(error):
        return f"{model.name} wrote a tool call that could not be read. Ask again, or try a larger model."
    if isinstance(error, typed.ContextOverflowError) or re.search(r"context (length|size|window)", said):
        return f"The conversation is too long for {model.name}. Set agent.num_ctx to the window it really has."
    return None


def _unknown(error: Exception, model: ModelInfo, settings: Settings) -> str:
    return f"{model.name} failed: {detail(error, settings, model)}. Try again, or choose another model with --model."


def _server(model: ModelInfo) -> str:
    if model.provider == "ollama":
        return f"Ollama at {model.address}"
    return f"The model server at {model.address}" if model.address else "The model's server"


def _address_variable(model: ModelInfo) -> str:
    if model.provider in PROVIDERS:
        return PROVIDERS[model.provider].url_variable
    return "OLLAMA_HOST" if model.provider == "ollama" else "its address"


def _key_variable(model: ModelInfo) -> str:
    if model.provider in PROVIDERS:
        return PROVIDERS[model.provider].key_variable
    if model.provider == "ollama":
        return "OLLAMA_API_KEY"
    return next(iter(getattr(model.chat, "lc_secrets", {}).values()), "its key")


def _said(error: Exception) -> str:
    return f"{error} {getattr(error, 'body', '')} {getattr(error, 'doc', '')}".lower()


def _is(error: Exception, *kinds: type[BaseException]) -> bool:
    return any(isinstance(cause, kinds) for cause in _causes(error))


def _transport(*names: str) -> Iterator[type[Exception]]:
    """These errors of httpx, and of its successor, which some clients have moved to."""
    for library in ("httpx", "httpx2"):
        with suppress(ImportError):
            yield from (getattr(import_module(library), name) for name in names)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__
