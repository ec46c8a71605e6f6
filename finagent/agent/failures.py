"""The errors of model clients, as one plain message each with the next step."""

import json
import re
from collections.abc import Iterator

from finagent.errors import ModelError
from finagent.settings import Settings

NO_MODEL = "Install Ollama (https://ollama.com) and run `ollama pull qwen3:4b`, or set OPENAI_API_KEY."
DETAIL_LENGTH = 200


class OutOfTime(ModelError):
    """The turn's time limit passed while the model was writing."""


class ToolsRefused(ModelError):
    """The server takes no tools for this model."""


class BadReply(ModelError):
    """The model wrote something that its server or client could not parse. Another try may work."""


def public_address(url: str) -> str:
    """Without a password or a query, either of which may be a secret."""
    return re.sub(r"[^/]*@|\?.*", "", url)


def explain(error: Exception, model: str, address: str, settings: Settings) -> ModelError:
    """Clients are told apart by their errors' names and statuses, so that none has to be imported."""
    if isinstance(error, ModelError):
        return error
    kind, _, name = model.partition(":")
    ollama = kind == "ollama"
    server = f"Ollama at {address}" if ollama else f"The model server at {address}" if address else "The model's server"
    variable = "OLLAMA_HOST" if ollama else "OPENAI_BASE_URL"
    status = getattr(error, "status_code", None)
    types = " ".join(base.__name__ for cause in _causes(error) for base in type(cause).__mro__)
    said = f"{error} {getattr(error, 'body', '')} {getattr(error, 'doc', '')}".lower()
    detail = _detail(error, settings)

    if "Timeout" in types and "ConnectTimeout" not in types:
        return ModelError(
            f"{model} did not reply in time. Try a smaller model, or raise agent.model_timeout and agent.time_limit."
        )
    if re.search(r"RemoteProtocolError|ReadError|IncompleteStream", types):
        return ModelError(f"{server} broke off its reply. Check that it is running and has enough memory, and retry.")
    if re.search(r"Connect|InvalidURL|UnsupportedProtocol", types):
        step = "Start it with `ollama serve`" if ollama else "Check that it is running and that you are online"
        return ModelError(f"{server} cannot be reached. {step}, or correct {variable}.")
    if re.search(r"<(!doctype|html|head|body|h1)", said) or (
        isinstance(error, json.JSONDecodeError) or re.search(r"'str' object|no generations? |no data received", said)
    ):
        return ModelError(
            f"{server} sent a web page or something else that is not a model's reply. "
            f"Check {variable} and any proxy, or try again later."
        )
    if status in (401, 403):
        key = "OLLAMA_API_KEY" if ollama else "OPENAI_API_KEY" if kind == "openai" else "its key"
        return ModelError(f"{server} refused the key. Check {key}.")
    if status == 402 or (status == 429 and "quota" in said):
        return ModelError(f"The quota for {model} is spent. Add credit to the account, or choose another with --model.")
    if status == 429:
        return ModelError(f"{server} is limiting the rate of requests. Wait a minute and ask again.")
    if status == 404 and ollama and "model" in said:
        return ModelError(f"Ollama does not have the model {name}. Get it with `ollama pull {name}`.")
    if status == 404:
        return ModelError(f"{server} does not know the model {name or model}. Check the name, and {variable}.")
    if re.search(r"not support (tools|function)|enable-auto-tool-choice|--jinja", said):
        return ToolsRefused(f"{model} cannot call tools natively. Set agent.calling to auto or constrained.")
    if "OutputParserException" in types or re.search(r"pars\w+ tool call|tool_use_failed|tool_calls\.\d", said):
        return BadReply(f"{model} wrote a tool call that could not be read. Ask again, or try a larger model.")
    if "ContextOverflow" in types or re.search(r"context (length|size|window)", said):
        return ModelError(f"The conversation is too long for {model}. Set agent.num_ctx to the window it really has.")
    return ModelError(f"{model} failed: {detail}. Try again, or choose another model with --model.")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _detail(error: Exception, settings: Settings) -> str:
    body = getattr(error, "body", None)
    text = str((body.get("message") if isinstance(body, dict) else body) or getattr(error, "error", None) or error)
    # The key of a model that the caller built is not in the settings.
    text = re.sub(r"\bsk-[\w*-]{6,}|(?<=Bearer )\S+", "[key]", settings.redact(text))
    printable = "".join(char if char.isprintable() else " " for char in text)
    return " ".join(printable.split())[:DETAIL_LENGTH].rstrip(".") or type(error).__name__
