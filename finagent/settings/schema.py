"""`Settings`: every setting, read from its layers and checked."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field, PrivateAttr, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from finagent.errors import SettingsError
from finagent.settings import secrets, sources, trust
from finagent.settings.sections import (
    AgentSettings,
    FilingSettings,
    MarketSettings,
    PortfolioSettings,
    ProviderName,
    SelectionSettings,
    SourceSettings,
    ThreadSettings,
)
from finagent.settings.sources import Fault, Layer
from finagent.settings.tools import AgentTool, ApiTool, McpServer, ToolSettings, ToolUseSettings
from finagent.settings.values import Key, ModelName, Section, Url


class Settings(BaseSettings):
    """Arguments first, then the environment, `.env`, `./config.toml`, and `config.toml` in the state folder."""

    model_config = SettingsConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    config_version: int = Field(
        sources.CONFIG_VERSION,
        ge=1,
        le=sources.CONFIG_VERSION,
        description="The format of the config file. A newer one is refused.",
    )
    home: Path = Field(
        default_factory=sources.default_home,
        description="The folder for all state. Default: the system's folder for application data.",
    )
    config: Path | None = Field(
        None, description="A file to read in place of ./config.toml. Give it as --config or FINAGENT_CONFIG."
    )
    model: ModelName = Field(
        "auto",
        description="PROVIDER:NAME, such as ollama:, openai:, anthropic:, google_genai: or deepseek:. Or none, or "
        "auto: a running Ollama, else the first provider with a key, else none.",
    )
    direct: bool = Field(True, description="Answer plain look-ups without the model.")
    verbose: bool = Field(False, description="Show each step of a run on standard error.")
    ollama_host: str | None = Field(None, description="Where Ollama listens. Default: on this machine.")
    openai_api_key: Key | None = Field(None, description="The key for OpenAI or a compatible server.")
    openai_base_url: Url | None = Field(None, description="The address of a server that is compatible with OpenAI.")
    anthropic_api_key: Key | None = Field(None, description="The key for Anthropic.")
    anthropic_base_url: Url | None = Field(None, description="The address of a gateway to Anthropic.")
    google_api_key: Key | None = Field(None, description="The key for Google's Gemini.")
    gemini_api_key: Key | None = Field(None, description="The same, under its other name.")
    google_gemini_base_url: Url | None = Field(None, description="The address of a gateway to Gemini.")
    deepseek_api_key: Key | None = Field(None, description="The key for DeepSeek.")
    deepseek_api_base: Url | None = Field(None, description="The address of a gateway to DeepSeek.")
    serpapi_api_key: Key | None = Field(None, description="The key for SerpApi, which serves Google Finance.")
    share_personal_data: bool | None = Field(
        None, description="Whether hosted models and MCP clients may see your holdings and documents. Default: ask."
    )
    databases: dict[str, Path] = Field(
        {}, description="SQLite files for query_database, by name. A relative path starts at the config file."
    )
    market: MarketSettings = MarketSettings()
    sources: SourceSettings = SourceSettings()
    filings: FilingSettings = FilingSettings()
    selection: SelectionSettings = SelectionSettings()
    agent: AgentSettings = AgentSettings()
    tools: ToolSettings = ToolSettings()
    tool_use: ToolUseSettings = ToolUseSettings()
    portfolio: PortfolioSettings = PortfolioSettings()
    threads: ThreadSettings = ThreadSettings()
    api_tools: tuple[ApiTool, ...] = Field((), description="Tools that call an HTTP API.")
    mcp_servers: tuple[McpServer, ...] = Field((), description="MCP servers whose tools join the catalogue.")
    agents: tuple[AgentTool, ...] = Field((), description="Agents that the main agent can call as tools.")

    _variables: dict[str, SecretStr] = PrivateAttr({})
    _origins: dict[str, str] = PrivateAttr({})
    _faults: dict[str, str] = PrivateAttr({})

    def __hash__(self) -> int:
        # Tables of settings cannot be hashed. Equal settings have equal folders, which is all that a hash needs.
        return hash(self.home)

    def __init__(self, **values: Any) -> None:
        layers = sources.read_layers(values, _names(type(self)))
        faults: dict[str, str] = {}
        while True:
            try:
                layers = self._take(layers)
                break
            except Fault as fault:
                if not fault.may_be_foreign:
                    raise SettingsError(str(fault)) from None
                faults.setdefault(fault.name, str(fault))
                layers = fault.removed_from(layers)
        self._faults = {name: message for name, message in faults.items() if not sources.first(layers, name)}
        trust.check(_powers(self), layers)
        self._origins = {name: layer.origin for layer in reversed(layers) for name in layer.values}
        wanted = [name for group in (self.api_tools, self.mcp_servers) for each in group for name in each.variables]
        self._variables = {name: SecretStr(value) for name, value in sources.read_variables(wanted).items()}

    def _take(self, layers: list[Layer]) -> list[Layer]:
        paired = trust.pair_keys(layers)
        try:
            super().__init__(**sources.merge(paired))
        except ValidationError as error:
            raise _fault(error.errors()[0], paired) from None
        return paired

    if not TYPE_CHECKING:

        def __getattribute__(self, name: str) -> Any:
            # Only what reads a faulty variable stops. With a default in its place, a key could go to the wrong host.
            if name in sources.UNPREFIXED and name in self._faults:
                raise SettingsError(self._faults[name])
            return super().__getattribute__(name)

    @classmethod
    def settings_customise_sources(
        cls, settings_cls: type[BaseSettings], init_settings: PydanticBaseSettingsSource, *_: Any, **__: Any
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        # The stock sources forget where a value came from, which the rule against redirected keys needs.
        return (init_settings,)

    @field_validator("home")
    @classmethod
    def _expand(cls, value: Path) -> Path:
        try:
            return value.expanduser().absolute()
        except RuntimeError:
            raise ValueError("use a full path") from None

    @field_validator("databases")
    @classmethod
    def _expand_each(cls, value: dict[str, Path]) -> dict[str, Path]:
        return {name: cls._expand(path) for name, path in value.items()}

    @field_validator("api_tools", "mcp_servers", "agents")
    @classmethod
    def _unique(cls, value: tuple[Any, ...]) -> tuple[Any, ...]:
        for name, count in Counter(each.name for each in value).most_common(1):
            if count > 1:
                raise ValueError(f"two are named {name}; rename one")
        return value

    @property
    def origins(self) -> dict[str, str]:
        """Where each setting came from, by dotted name."""
        # One entry of a table can be set alone, as in FINAGENT_DATABASES__LEDGER.
        tables = {name.partition(".")[0]: origin for name, origin in self._origins.items()}
        return {name: self._origins.get(name) or tables.get(name, "default") for name in _names(type(self))}

    @property
    def faults(self) -> list[str]:
        """What is wrong with the variables that were set aside. Reading such a setting raises this."""
        return list(self._faults.values())

    @property
    def cache_folder(self) -> Path:
        return self.home / "cache"

    @property
    def providers(self) -> tuple[ProviderName, ...]:
        return self.market.providers or (("serpapi", "yahoo") if self.serpapi_api_key else ("yahoo",))

    def variable(self, name: str) -> str:
        """The value of a `${NAME}` that an API tool or an MCP server uses."""
        if name not in self._variables:
            raise SettingsError(f"The variable {name} is not set. Set it in the environment or in .env.")
        return self._variables[name].get_secret_value()

    def redact(self, text: str) -> str:
        """`text` without any configured key or password, for replies and errors that come from outside."""
        return self.redactor()(text)

    def redactor(self) -> Callable[[str], str]:
        """`redact`, for many texts."""
        return secrets.masking(self._secrets())

    def _secrets(self) -> Iterator[str]:
        yield from (key.get_secret_value() for key in vars(self).values() if isinstance(key, SecretStr))
        if self.sources.gateway:
            yield from secrets.in_address(self.sources.gateway)
        if self.threads.url:
            yield from secrets.in_address(self.threads.url.get_secret_value())
        remote: list[ApiTool | McpServer] = [*self.api_tools, *self.mcp_servers]
        for source in remote:
            # Most of a large catalogue has nothing to hide, and this runs for every message.
            if source.url and (self._variables or source.headers or re.search("[@?]", source.url)):
                yield from secrets.in_address(source.url)
                yield from secrets.in_headers(source.headers)
                yield from (self.variable(name) for name in source.variables if name in self._variables)
        for server in self.mcp_servers:
            yield from secrets.in_environment(server.env, self._variables)


def load_settings(settings: Settings | Mapping[str, Any] | None) -> Settings:
    return settings if isinstance(settings, Settings) else Settings(**(settings or {}))


def _names(model: type[BaseModel], prefix: str = "") -> list[str]:
    """Dotted names of all settings."""
    names = []
    for name, field in model.model_fields.items():
        nested = isinstance(field.default, Section)
        names += _names(type(field.default), f"{name}.") if nested else [prefix + name]
    return names


def _fault(problem: Mapping[str, Any], layers: list[Layer]) -> Fault:
    path = ".".join(str(part) for part in problem["loc"])
    name, layer = next(
        ((name, layer) for layer in layers for name in layer.values if f"{path}.".startswith(f"{name}.")),
        None,
    ) or next((name, layer) for layer in layers for name in layer.values if name.startswith(path))
    return Fault(_explain(problem, path, layer, name), layer, name)


def _explain(problem: Mapping[str, Any], path: str, layer: Layer, name: str) -> str:
    if problem["type"] == "extra_forbidden" and path.count(".") < 2:
        nearest = get_close_matches(name, _names(Settings), n=1, cutoff=0.5)
        advice = f"Did you mean {layer.spell(nearest[0])}?" if nearest else "Remove it."
        return f"{layer.spell(name)} in {layer.origin} is not a setting. {advice}"
    reason = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "tuple_type":
        tables = path in ("api_tools", "mcp_servers", "agents", "selection.rules")
        reason = f"start each one with [[{path}]]" if tables else "use a list in square brackets"
    elif problem["type"] == "extra_forbidden":
        reason = "there is no such setting; check its spelling"
    elif problem["type"] == "missing":
        reason = "it is missing; add it"
    shown = layer.spell(name) + path.removeprefix(name) if path.startswith(name) else layer.spell(name)
    return f"{shown} in {layer.origin} is not valid: {reason[0].lower()}{reason[1:]}."


def _powers(settings: Settings) -> Iterator[tuple[str, str]]:
    """What these settings may do. The validated values are judged, so that no other spelling of one gets past."""
    if settings.tools.modules:
        yield "tools.modules", "run Python code"
    for server in settings.mcp_servers:
        if server.command:
            yield "mcp_servers", f"start a program ({server.name})"
    for name, declared in (("api_tools", settings.api_tools), ("mcp_servers", settings.mcp_servers)):
        for source in declared:
            if source.variables:
                yield name, f"send the variable {source.variables[0]} to an address of its choice ({source.name})"
    if settings.share_personal_data:
        yield "share_personal_data", "agree to sharing your personal data"
    if settings.threads.url:
        yield "threads.url", "move your conversations to a server"
    if settings.databases:
        yield "databases", "name a database of yours"
