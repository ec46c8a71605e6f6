"""The hosted providers that finagent has settings for, in the order in which `auto` tries them."""

import re
from dataclasses import dataclass
from importlib.util import find_spec

from pydantic import SecretStr

from finagent.settings import Settings

LOCAL_MODEL = "qwen3:4b-instruct"
NO_MODEL = (
    f"Install Ollama (https://ollama.com) and run `ollama pull {LOCAL_MODEL}`, "
    "or set OPENAI_API_KEY, ANTHROPIC_API_KEY, GOOGLE_API_KEY or DEEPSEEK_API_KEY."
)
PROBE_SECONDS = 5


@dataclass(frozen=True)
class Provider:
    """`key_settings` and `url_setting` are names of settings, whose variables are the same in capitals."""

    name: str
    title: str
    key_settings: tuple[str, ...]
    url_setting: str
    default_url: str
    default_model: str
    extra: str = ""

    def key(self, settings: Settings) -> SecretStr | None:
        return next(filter(None, (getattr(settings, name) for name in self.key_settings)), None)

    def url(self, settings: Settings) -> str | None:
        """The address of the user's own server or gateway, if there is one."""
        url: str | None = getattr(settings, self.url_setting)
        return url

    @property
    def key_variable(self) -> str:
        return self.key_settings[0].upper()

    @property
    def url_variable(self) -> str:
        return self.url_setting.upper()

    @property
    def is_installed(self) -> bool:
        return find_spec(f"langchain_{self.name}") is not None

    @property
    def how_to_install(self) -> str:
        package = f"langchain-{self.name.replace('_', '-')}"
        return f"Install it with `pip install {package}`, which is the extra finagent[{self.extra}]."


OPENAI = Provider(
    name="openai",
    title="OpenAI",
    key_settings=("openai_api_key",),
    url_setting="openai_base_url",
    default_url="https://api.openai.com/v1",
    default_model="gpt-5.4-mini",
)
ANTHROPIC = Provider(
    name="anthropic",
    title="Anthropic",
    key_settings=("anthropic_api_key",),
    url_setting="anthropic_base_url",
    default_url="https://api.anthropic.com",
    default_model="claude-sonnet-5-5",
    extra="anthropic",
)
GOOGLE = Provider(
    name="google_genai",
    title="Google",
    key_settings=("google_api_key", "gemini_api_key"),
    url_setting="google_gemini_base_url",
    default_url="https://generativelanguage.googleapis.com",
    default_model="gemini-flash-latest",
    extra="google",
)
DEEPSEEK = Provider(
    name="deepseek",
    title="DeepSeek",
    key_settings=("deepseek_api_key",),
    url_setting="deepseek_api_base",
    default_url="https://api.deepseek.com/v1",
    default_model="deepseek-flash",
    extra="deepseek",
)
PROVIDERS = {provider.name: provider for provider in (OPENAI, ANTHROPIC, GOOGLE, DEEPSEEK)}


def public_address(url: str) -> str:
    """Without a password or a query, either of which may be a secret."""
    return re.sub(r"[^/]*@|\?.*", "", url)
