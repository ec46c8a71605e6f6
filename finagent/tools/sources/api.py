"""Tools that call an HTTP API declared in the settings."""

import json
import re
import time
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, NotRequired

import httpx
from langchain_core.tools import BaseTool
from pydantic import ConfigDict, PrivateAttr, TypeAdapter, WrapValidator, with_config
from typing_extensions import TypedDict

from finagent.errors import FinagentError, NoData, ProviderDown
from finagent.language.text import one_line
from finagent.settings import Settings
from finagent.settings.tools import ApiTool, Parameter
from finagent.tools.arguments import explain_invalid
from finagent.tools.consent import confirm
from finagent.tools.sources import templates
from finagent.tools.sources.results import Outputs, cause, excerpt, failure, masked_log, parsed, success

MAX_REPLY_BYTES = 5_000_000
MAX_REDIRECTS = 3
_TYPES: dict[str, Any] = {"string": str, "integer": int, "number": int | float, "boolean": bool}
_ARGUMENTS = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True, str_max_length=100_000)
# Reading the certificates takes longer than many a request.
_tls = cache(httpx.create_ssl_context)


def tools_of(declared: ApiTool, settings: Settings) -> list[BaseTool]:
    # A tool whose key is missing is better left out than offered.
    for name in declared.variables:
        settings.variable(name)
    parameters = declared.parameters
    tool = _Api(
        name=declared.name,
        description=declared.description,
        args_schema={
            "type": "object",
            "properties": {name: _property(each) for name, each in parameters.items()},
            "required": [name for name, each in parameters.items() if _required(each)],
        },
        response_format="content_and_artifact",
        metadata={"examples": list(declared.examples), "read_only": declared.method == "GET" or declared.read_only},
    )
    tool._declared, tool._settings = declared, settings
    tool.handle_validation_error = lambda error: f"Error: {explain_invalid(tool.name, tool.args, error)}"
    return [tool]


class _Api(BaseTool):
    """Not a `StructuredTool` with a model, which could not take arguments named `from`, `config` or `json`."""

    _declared: ApiTool = PrivateAttr()
    _settings: Settings = PrivateAttr()

    def _run(self, /, **given: Any) -> Outputs:
        declared, settings = self._declared, self._settings
        arguments = _checked(declared, given)
        try:
            url, body = templates.request(declared, arguments, settings)
            headers = templates.headers(declared.headers, settings)
            if refusal := _refusal(declared, url, body, settings):
                return failure(refusal)
            data = _part(_fetch(declared.method, url, headers, body, settings), declared.result_path, settings)
        except FinagentError as error:
            return failure(cause(error, settings))
        return success(data, httpx.URL(url).host, settings)


def _required(parameter: Parameter) -> bool:
    return parameter.required and parameter.default is None


def _property(parameter: Parameter) -> dict[str, Any]:
    return {"type": parameter.type} | parameter.model_dump(mode="json", exclude={"required"}, exclude_defaults=True)


def _checked(declared: ApiTool, given: dict[str, Any]) -> dict[str, Any]:
    def annotation(parameter: Parameter) -> Any:
        def allowed(value: Any, convert: Callable[[Any], Any]) -> Any:
            # Pydantic would send true as 1.
            if isinstance(value, bool) and parameter.type != "boolean":
                raise ValueError(f"should be of type {parameter.type}")
            value = convert(value)
            if parameter.enum and value not in parameter.enum:
                raise ValueError(f"use {' or '.join(map(str, parameter.enum))}")
            return value

        kind: Any = Annotated[_TYPES[parameter.type], WrapValidator(allowed)]
        return kind if _required(parameter) else NotRequired[kind]

    fields = {name: annotation(each) for name, each in declared.parameters.items()}
    shape: Any = with_config(_ARGUMENTS)(TypedDict("Arguments", fields))  # type: ignore[operator]
    values = TypeAdapter(shape).validate_python({name: item for name, item in given.items() if item not in (None, "")})
    defaults = {name: each.default for name, each in declared.parameters.items() if each.default is not None}
    return defaults | dict(values)


def _refusal(declared: ApiTool, url: str, body: Any, settings: Settings) -> str | None:
    if declared.method == "GET" or declared.read_only:
        return None
    what = f"{declared.method} {url}" + (f" with {json.dumps(body, ensure_ascii=False)}" if body else "")
    answer = confirm(f"{declared.name} wants to send {one_line(settings.redact(what))}. Send it?")
    if answer is None:
        return (
            f"Nothing was sent: a {declared.method} needs the user's yes, and there is nobody to ask. "
            f"Use a terminal, or set read_only = true for {declared.name} if it changes nothing."
        )
    return None if answer else "Nothing was sent: the user said no. Do not try again."


def _fetch(method: str, url: str, headers: dict[str, str], body: Any, settings: Settings) -> Any:
    host, limit = httpx.URL(url).host, settings.tools.timeout
    deadline = time.monotonic() + limit
    usual = {"Accept": "application/json, */*;q=0.5", "Accept-Encoding": "gzip", "User-Agent": "finagent"}
    try:
        with masked_log("httpx", settings), httpx.Client(headers=usual, timeout=limit, verify=_tls()) as client:
            request = client.build_request(method, url, headers=headers, json=body)
            for _ in range(MAX_REDIRECTS + 1):
                reply = client.send(request, stream=True)
                if not reply.next_request:
                    return _data(reply, _read(reply, deadline), settings)
                reply.close()
                request = _followed(reply, reply.next_request)
    except httpx.TimeoutException:
        raise ProviderDown(f"{host} did not reply in {limit:g} s. Try again, or raise tools.timeout.") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        # The error's own text may quote a header.
        raise ProviderDown(f"The request to {host} failed ({type(error).__name__}). Check the tool's url.") from None
    raise ProviderDown(f"{host} redirected more than {MAX_REDIRECTS} times. Check the tool's url.")


def _followed(reply: httpx.Response, to: httpx.Request) -> httpx.Request:
    sent = reply.request
    # Headers go along with a redirect, and a POST that is turned into a GET loses its arguments.
    elsewhere = (to.url.scheme, to.url.netloc) != (sent.url.scheme, sent.url.netloc)
    if elsewhere or (to.method != sent.method and reply.status_code != httpx.codes.SEE_OTHER):
        raise ProviderDown(
            f"{sent.url.host} redirected to {to.url.scheme}://{to.url.netloc.decode()}{to.url.path}, which is not "
            "followed. If that address is right, put it in the tool's url."
        )
    return to


def _read(reply: httpx.Response, deadline: float) -> str:
    host, raw = reply.url.host, bytearray()
    # Stacked or stronger compression could fill the memory from one chunk.
    if reply.headers.get("Content-Encoding", "").lower() not in ("", "identity", "gzip", "deflate"):
        raise ProviderDown(f"{host} sent a compression that was not asked for. Check the tool's headers.")
    for chunk in reply.iter_bytes():
        raw += chunk
        if len(raw) > MAX_REPLY_BYTES:
            raise ProviderDown(f"{host} sent more than {MAX_REPLY_BYTES // 1_000_000} MB. Ask for less.")
        if time.monotonic() > deadline:
            raise httpx.ReadTimeout("The reply is too slow.")
    return raw.decode(reply.encoding or "utf-8", errors="replace").removeprefix("\ufeff")


def _data(reply: httpx.Response, text: str, settings: Settings) -> Any:
    host, status = reply.url.host, reply.status_code
    if not reply.is_success:
        advice = {401: "Check the tool's key.", 403: "Check the tool's key.", 429: "Wait a minute."}.get(
            status, "Check the arguments." if reply.is_client_error else "Try again later."
        )
        said = "" if text.lstrip().startswith("<") else excerpt(text, settings, 200)
        raise ProviderDown(f"{host} answered HTTP {status}{f' ({said})' if said else ''}. {advice}")
    if not text.strip():
        return f"HTTP {status}, with no content."
    try:
        return parsed(text)
    except ValueError:
        # A login or maintenance page comes with a 200 too, and its numbers are no data.
        if "json" in reply.headers.get("Content-Type", "") or re.search(r"(?i)\A\s*<(!doctype html|html)|\x00", text):
            raise ProviderDown(f"{host} sent a web page, a file or broken JSON. Check the tool's url.") from None
        return text


def _part(data: Any, path: str | None, settings: Settings) -> Any:
    rest = re.sub(r"\[(-?\d+)\]", r".\1", path or "").removeprefix("$").lstrip(".")
    while rest:
        step = rest.partition(".")[0]
        # A field's name may itself have a dot, as in "05. price".
        if isinstance(data, dict) and (names := [name for name in data if f"{rest}.".startswith(f"{name}.")]):
            step = max(names, key=len)
            data = data[step]
        elif isinstance(data, list) and re.fullmatch(r"-?\d+", step) and -len(data) <= int(step) < len(data):
            data = data[int(step)]
        else:
            found = excerpt(json.dumps(data), settings, 200)
            raise NoData(f"The reply has no {path}; in its place is {found}. Check the arguments and result_path.")
        rest = rest[len(step) + 1 :]
    return data
