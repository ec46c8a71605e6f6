"""The settings that add tools and agents, and that steer their use."""

import json
import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, SecretStr, ValidationInfo, field_validator, model_validator

from finagent.settings.secrets import VARIABLE, variables_in
from finagent.settings.values import TOOL_NAME, ModelName, Section, Text, ToolName, matching, web_address

PLACEHOLDER = re.compile(r"(?<!\$)\{([A-Za-z]\w*)\}")
_TYPES = {"string": (str,), "integer": (int,), "number": (int, float), "boolean": (bool,)}


def _one_line(value: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[ -~]+", text := value.get_secret_value().strip()):
        raise ValueError("use one line of ASCII text")
    return SecretStr(text)


def _fixed_host(url: str) -> str:
    if re.match(r"[^/]*//[^/?]*[{}]", url):
        raise ValueError("write the host in full; arguments and variables may stand only in the path and the query")
    if re.match(r"[^/]*//[^/?]*@", url):
        raise ValueError("put the login in an Authorization header, not in the address")
    if re.search(r"[\s#\\]", url):
        raise ValueError("use an address with no space, backslash or #")
    return web_address(url)


Address = Annotated[str, AfterValidator(_fixed_host)]
Headers = dict[
    Annotated[str, matching(r"[A-Za-z0-9_-]+", "a header's name")], Annotated[SecretStr, AfterValidator(_one_line)]
]
Value = str | bool | int | float


class ToolSettings(Section):
    modules: tuple[Text, ...] = Field((), description="Python modules or .py files whose tools join the catalogue.")
    timeout: float = Field(120, gt=0, le=86_400, description="Seconds that one tool call may take.")
    max_result_chars: int = Field(
        8000, ge=200, description="Characters of one result that the model is shown. The rest is cut, with a note."
    )


class ToolUseSettings(Section):
    choice: Annotated[str, matching(TOOL_NAME, "auto, required, none or a tool's name")] = Field(
        "auto", description="Whether the model must call a tool: auto, required, none, or a tool's name."
    )
    after: Literal["run_llm_again", "stop_on_first_tool"] | tuple[str, ...] = Field(
        "run_llm_again", description="What follows a tool: run_llm_again, stop_on_first_tool, or a list to stop at."
    )

    @field_validator("after", mode="before")
    @classmethod
    def _mode_or_names(cls, value: Any) -> Any:
        names = isinstance(value, list | tuple) and all(isinstance(name, str) for name in value)
        if not (value and names) and value not in ("run_llm_again", "stop_on_first_tool"):
            raise ValueError('use run_llm_again, stop_on_first_tool, or a list such as ["get_stock_quote"]')
        return value


class Parameter(Section):
    type: Literal["string", "integer", "number", "boolean"] = Field(
        "string", description="string, integer, number or boolean."
    )
    description: str = Field("", description="What the model is told about it.")
    required: bool = Field(True, description="Whether it must be given. One with a default need not be.")
    default: Value | None = Field(None, description="What is sent when it is not given.")
    enum: tuple[Value, ...] = Field((), description="The only values it may have.")

    @model_validator(mode="after")
    def _values_fit(self) -> Self:
        for value in (*self.enum, *([] if self.default is None else [self.default])):
            if type(value) not in _TYPES[self.type]:
                raise ValueError(f"its default and its enum must be of its type, {self.type}")
        if self.enum and self.default not in (None, *self.enum):
            raise ValueError("its default must be in its enum")
        return self

    @property
    def may_be_absent(self) -> bool:
        return not self.required and self.default is None


class ApiTool(Section):
    name: ToolName = Field(description="The tool's name.")
    description: Text = Field(description="What it does. The selector and the model read this.")
    url: Address = Field(repr=False, description="The address, with {parameter} and ${VARIABLE} in its path or query.")
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] = Field(
        "GET", description="GET, POST, PUT, PATCH or DELETE. All but GET ask before they are sent."
    )
    read_only: bool = Field(False, description="Says that the request changes nothing, so it is sent without asking.")
    examples: tuple[Text, ...] = Field((), description="Questions that it answers, for the selector.")
    parameters: dict[Annotated[str, matching(r"[A-Za-z][A-Za-z0-9_]*", "letters, digits and _")], Parameter] = Field(
        {}, description="Its arguments, by name. Those in no template go in the query (GET, DELETE) or the body."
    )
    headers: Headers = Field({}, description="Headers to send. ${VARIABLE} is read from the environment or .env.")
    body: dict[str, Any] | None = Field(
        None, repr=False, description='A JSON body, in which "{parameter}" stands for an argument.'
    )
    result_path: str | None = Field(None, description="The part of a JSON reply to keep, such as data.items.0.")

    @field_validator("method", mode="before")
    @classmethod
    def _upper(cls, value: Any) -> Any:
        return value.upper() if isinstance(value, str) else value

    @field_validator("body")
    @classmethod
    def _is_json(cls, body: dict[str, Any] | None, info: ValidationInfo) -> dict[str, Any] | None:
        if body is not None and info.data.get("method") == "GET":
            raise ValueError('a GET request has no body; set method = "POST"')
        try:
            text = json.dumps(body, allow_nan=False)
        except (TypeError, ValueError):
            raise ValueError("use only values that JSON has; put a date in quotes") from None
        if re.search(r'\{\w+\}[^"]*": ', text):
            raise ValueError("an argument may stand in a value, not in a field's name")
        return body

    @model_validator(mode="after")
    def _arguments_stay_values(self) -> Self:
        path, _, query = self.url.partition("?")
        if unknown := [name for name in self.placed if name not in self.parameters]:
            raise ValueError(f"{{{unknown[0]}}} is not a parameter; add parameters.{unknown[0]}")
        if re.search(r"[{}]", PLACEHOLDER.sub("", VARIABLE.sub("", self.url))):
            raise ValueError("in url, write braces as {parameter} or ${VARIABLE}")
        if any(PLACEHOLDER.search(pair.partition("=")[0]) for pair in query.split("&")):
            raise ValueError("in the query, an argument may stand only after an =")
        if optional := [name for name in PLACEHOLDER.findall(path) if self.parameters[name].may_be_absent]:
            raise ValueError(f"{optional[0]} is part of the path, so make it required or give it a default")
        if any(PLACEHOLDER.search(value.get_secret_value()) for value in self.headers.values()):
            raise ValueError("a header takes no argument; for an environment variable write ${NAME}")
        return self

    @property
    def placed(self) -> list[str]:
        """The parameters that the address or the body has a place for."""
        return PLACEHOLDER.findall(self.url + json.dumps(self.body))

    @property
    def variables(self) -> list[str]:
        # Asked three times of each of what may be thousands of tools.
        if not (self.headers or self.body or "$" in self.url):
            return []
        return variables_in([self.url, self.headers, self.body])


class McpServer(Section):
    name: ToolName = Field(description="The server's name, which is its tools' group and source.")
    command: Text | None = Field(None, description="The program to start, for a server over stdio.")
    args: tuple[str, ...] = Field((), description="The program's arguments.")
    env: dict[str, SecretStr] = Field({}, description="Variables for the program. It inherits only PATH and the like.")
    cwd: str | None = Field(None, description="Where the program starts. Default: the folder of the config file.")
    url: Address | None = Field(None, repr=False, description="The address, for a server over HTTP.")
    headers: Headers = Field({}, description="Headers to send. ${VARIABLE} is read from the environment or .env.")
    tools: tuple[str, ...] = Field((), description="The only tools to take from it. Default: all.")
    prefix: Annotated[str, matching(r"[A-Za-z0-9_-]{0,32}", "a few letters, digits and underscores")] = Field(
        "", description="Put before its tools' names, to keep them unique."
    )
    start_timeout: float = Field(30, gt=0, le=600, description="Seconds that it may take to start and list its tools.")

    @model_validator(mode="after")
    def _one_transport(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either command or url")
        if self.headers if self.command else self.args or self.env or self.cwd:
            raise ValueError("args, env and cwd go with command, and headers with url")
        return self

    @property
    def variables(self) -> list[str]:
        return variables_in([self.url, self.headers, self.env])


class AgentTool(Section):
    name: ToolName = Field(description="The name under which the agent is a tool.")
    description: Text = Field(description="What it does. The selector and the model read this.")
    prompt: Text = Field(description="Its instructions.")
    tools: tuple[ToolName, ...] = Field((), description="The tools that it may call, other agents included.")
    model: ModelName | None = Field(None, description="Its model. Default: the main one.")
    examples: tuple[Text, ...] = Field((), description="Questions that it answers, for the selector.")
