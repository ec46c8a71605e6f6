"""Every setting, with its default and its limits."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from finagent.errors import SettingsError
from finagent.settings import sources

ProviderName = Literal["serpapi", "yahoo", "sample"]
Strategy = Literal["standard", "rules", "semantic", "hierarchical", "hybrid"]


def _matching(pattern: str, expected: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise ValueError(f"use {expected}")
        return value

    return AfterValidator(check)


def _web_address(value: str) -> str:
    parts = urlsplit(value)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("use a full address that starts with http:// or https://")
    return value.rstrip("/")


def _plain_key(value: SecretStr) -> SecretStr:
    key = value.get_secret_value().strip()
    if not re.fullmatch(r"[!-~]+", key):
        raise ValueError("a key has no spaces or special characters; copy it again")
    return SecretStr(key)


Url = Annotated[str, AfterValidator(_web_address)]
Key = Annotated[SecretStr, AfterValidator(_plain_key)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class MarketSettings(Section):
    providers: Annotated[tuple[ProviderName, ...], Field(min_length=1)] | None = None
    serpapi_url: Url = "https://serpapi.com"
    home: Annotated[str, _matching(r"[A-Z]{2}", "a two-letter country code such as US, GB or IN")] | None = None
    fresh: bool = False
    timeout: float = Field(15, gt=0, le=600)
    retries: int = Field(2, ge=0, le=10)
    cache_mb: float = Field(100, gt=0)

    @field_validator("home", mode="before")
    @classmethod
    def _country_code(cls, value: Any) -> Any:
        return value.upper().replace("UK", "GB") if isinstance(value, str) else value

    @field_validator("providers", mode="before")
    @classmethod
    def _plain_list(cls, value: Any) -> Any:
        # A shell strips the quotes from ["serpapi", "yahoo"], and people leave the brackets out.
        return re.findall(r"\w+", value.lower()) if isinstance(value, str) else value

    @field_validator("providers")
    @classmethod
    def _sample_stands_alone(cls, value: tuple[str, ...] | None) -> tuple[str, ...] | None:
        if value and "sample" in value and len(set(value)) > 1:
            raise ValueError("made-up sample data must not stand in for real data; list sample alone")
        return value


class Rule(Section):
    """Offer `tools` when the question has one of the `keywords` (if any) and all the kinds of `mentions`."""

    tools: tuple[str, ...] = Field(min_length=1)
    keywords: tuple[str, ...] = ()
    mentions: tuple[str, ...] = ()


class SelectionSettings(Section):
    strategy: Strategy = "hybrid"
    top_k: int = Field(4, ge=1)
    embeddings: Annotated[
        str, _matching(r"local|none|(ollama|openai):\S+", "local, none, ollama:NAME or openai:NAME")
    ] = "local"
    rules: tuple[Rule, ...] = ()


class AgentSettings(Section):
    max_steps: int = Field(6, ge=1, le=100)
    time_limit: float = Field(180, gt=0)
    model_timeout: float = Field(180, gt=0)
    num_ctx: int = Field(8192, ge=1024)
    calling: Literal["auto", "native", "constrained"] = "auto"
    # For a million tokens, in whatever currency the user pays in.
    input_price: float | None = Field(None, ge=0)
    output_price: float | None = Field(None, ge=0)


class PortfolioSettings(Section):
    currency: (
        Annotated[str, _matching(r"[A-Za-z]{3}", "a currency code such as USD"), AfterValidator(str.upper)] | None
    ) = None


class Settings(BaseSettings):
    """Arguments first, then the environment, `.env`, `./config.toml`, and `config.toml` in the state folder."""

    model_config = SettingsConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    home: Path = Field(default_factory=sources.default_home)
    config: Path | None = None
    model: Annotated[str, _matching(r"auto|none|(ollama|openai):\S+", "ollama:NAME, openai:NAME, none or auto")] = (
        "auto"
    )
    direct: bool = True
    ollama_host: str | None = None
    openai_api_key: Key | None = None
    openai_base_url: Url | None = None
    serpapi_api_key: Key | None = None
    market: MarketSettings = MarketSettings()
    selection: SelectionSettings = SelectionSettings()
    agent: AgentSettings = AgentSettings()
    portfolio: PortfolioSettings = PortfolioSettings()
    databases: dict[str, Path] = {}
    share_personal_data: bool | None = None

    def __hash__(self) -> int:
        # Tables of settings cannot be hashed. Equal settings have equal folders, which is all that a hash needs.
        return hash(self.home)

    def __init__(self, **values: Any) -> None:
        layers = sources.read_layers(values, _names(type(self)))
        try:
            super().__init__(**sources.merge(layers))
        except ValidationError as error:
            raise SettingsError(_explain(error.errors()[0], layers)) from None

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

    @property
    def cache_folder(self) -> Path:
        return self.home / "cache"

    @property
    def providers(self) -> tuple[ProviderName, ...]:
        return self.market.providers or (("serpapi", "yahoo") if self.serpapi_api_key else ("yahoo",))

    def redact(self, text: str) -> str:
        """`text` without any configured key, for replies and errors that come from outside."""
        for key in (self.serpapi_api_key, self.openai_api_key):
            # Local servers take placeholders such as "x", which would match ordinary text.
            if key and len(key.get_secret_value()) >= 6:
                text = text.replace(key.get_secret_value(), "[key]")
        return text


def load_settings(settings: Settings | Mapping[str, Any] | None) -> Settings:
    return settings if isinstance(settings, Settings) else Settings(**(settings or {}))


def _names(model: type[BaseModel], prefix: str = "") -> list[str]:
    """Dotted names of all settings."""
    names = []
    for name, field in model.model_fields.items():
        nested = isinstance(field.default, Section)
        names += _names(type(field.default), f"{name}.") if nested else [prefix + name]
    return names


def _explain(problem: Mapping[str, Any], layers: list[sources.Layer]) -> str:
    path = ".".join(str(part) for part in problem["loc"])
    name, layer = next(
        ((name, layer) for layer in layers for name in layer.values if f"{path}.".startswith(f"{name}.")),
        None,
    ) or next((name, layer) for layer in layers for name in layer.values if name.startswith(path))
    if problem["type"] == "extra_forbidden" and path.count(".") < 2:
        nearest = get_close_matches(name, _names(Settings), n=1, cutoff=0.5)
        advice = f"Did you mean {layer.spell(nearest[0])}?" if nearest else "Remove it."
        return f"{layer.spell(name)} in {layer.origin} is not a setting. {advice}"
    reason = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "tuple_type":
        reason = 'use a list, such as ["serpapi", "yahoo"]' if name == "market.providers" else "use a list"
    shown = layer.spell(name) + path.removeprefix(name) if path.startswith(name) else layer.spell(name)
    return f"{shown} in {layer.origin} is not valid: {reason[0].lower()}{reason[1:]}."
