"""The settings that stand in a table of their own, such as `[market]`, with their defaults and limits."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, SecretStr, field_validator

from finagent.settings.values import Contact, Section, Url, matching

ProviderName = Literal["serpapi", "yahoo", "sample"]
Strategy = Literal["standard", "rules", "semantic", "hierarchical", "hybrid"]


class MarketSettings(Section):
    providers: Annotated[tuple[ProviderName, ...], Field(min_length=1)] | None = Field(
        None,
        description="Sources in order, of serpapi, yahoo and sample. Default: SerpApi if it has a key, then Yahoo.",
    )
    serpapi_url: Url = Field("https://serpapi.com", description="SerpApi's address, for a proxy or a test server.")
    home: Annotated[str, matching(r"[A-Z]{2}", "a two-letter country code such as US, GB or IN")] | None = Field(
        None, description="The country whose listings are preferred, as a two-letter code."
    )
    fresh: bool = Field(False, description="Skip the cache of market data.")
    timeout: float = Field(15, gt=0, le=600, description="Seconds to wait for one reply from a source.")
    retries: int = Field(2, ge=0, le=10, description="Further tries after a failure that may pass.")
    cache_mb: float = Field(100, gt=0, description="Megabytes that the cache may take.")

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


class SourceSettings(Section):
    gateway: Url | None = Field(
        None,
        description="A proxy or a test server: requests for filings and the economy go to GATEWAY/host/path?query.",
    )
    cache_mb: float = Field(300, gt=0, description="Megabytes that the cache of filings and economic data may take.")


class FilingSettings(Section):
    contact: Contact | None = Field(
        None, description="Your name and email address, which the SEC asks of each client. Default: the chat asks once."
    )


class Rule(Section):
    """Offer `tools` when the question has one of the `keywords` (if any) and all the kinds of `mentions`."""

    tools: tuple[str, ...] = Field(min_length=1, description="The tools to offer.")
    keywords: tuple[str, ...] = Field((), description="Phrases, one of which the question must have.")
    mentions: tuple[str, ...] = Field((), description="Kinds of mention, all of which the question must have.")


class SelectionSettings(Section):
    strategy: Strategy = Field(
        "hybrid", description="How tools are chosen: standard, rules, semantic, hierarchical or hybrid."
    )
    top_k: int = Field(4, ge=1, description="How many tools the model is offered. Unset, a larger model gets more.")
    embeddings: Annotated[
        str, matching(r"local|none|(ollama|openai):\S+", "local, none, ollama:NAME or openai:NAME")
    ] = Field("local", description="The embedder: local, ollama:NAME, openai:NAME, or none to match words only.")
    rules: tuple[Rule, ...] = Field((), description="Your own rules for offering tools.")


class AgentSettings(Section):
    max_steps: int = Field(
        6, ge=1, le=100, description="Rounds of tool calls that one question may take. Unset, a larger model gets more."
    )
    time_limit: float = Field(180, gt=0, description="Seconds that one question may take.")
    model_timeout: float = Field(180, gt=0, description="Seconds to wait for one reply from the model.")
    num_ctx: int = Field(
        8192, ge=1024, description="Tokens in the context window of Ollama and, if set, of any server of your own."
    )
    thinking: Literal["auto", "off", "low", "medium", "high"] = Field(
        "auto",
        description="How much a model thinks before it replies: off, low, medium, high, or auto for its own way.",
    )
    calling: Literal["auto", "native", "constrained", "guided"] = Field(
        "auto", description="How the model calls tools: native, constrained, guided, or auto to go by the model."
    )
    input_price: float | None = Field(
        None, ge=0, description="What a million input tokens cost you, in any currency. Answers then show their cost."
    )
    output_price: float | None = Field(None, ge=0, description="What a million output tokens cost you.")

    @field_validator("thinking", mode="before")
    @classmethod
    def _switch(cls, value: Any) -> Any:
        return {"false": "off", "true": "medium", "on": "medium"}.get(str(value).lower(), value)


class PortfolioSettings(Section):
    currency: (
        Annotated[str, matching(r"[A-Za-z]{3}", "a currency code such as USD"), AfterValidator(str.upper)] | None
    ) = Field(None, description="The currency in which the portfolio is totalled.")


class ThreadSettings(Section):
    url: SecretStr | None = Field(
        None, description="A Postgres address at which to keep conversations. Default: in the state folder."
    )

    @field_validator("url")
    @classmethod
    def _postgres(cls, value: SecretStr | None) -> SecretStr | None:
        if value and not re.fullmatch(r"postgres(ql)?://\S*", value.get_secret_value()):
            raise ValueError("use an address such as postgresql://user:password@host/database")
        return value
