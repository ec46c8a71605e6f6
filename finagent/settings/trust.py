"""What a file in the working folder may not do. Such a file comes with any folder that was cloned or unpacked."""

import os
from collections.abc import Iterable

from finagent.settings.sources import Fault, Layer, first

KEY_SENT_TO = (
    ("openai_base_url", "openai_api_key"),
    ("anthropic_base_url", "anthropic_api_key"),
    ("google_gemini_base_url", "google_api_key"),
    ("google_gemini_base_url", "gemini_api_key"),
    ("deepseek_api_base", "deepseek_api_key"),
    ("market.serpapi_url", "serpapi_api_key"),
    ("sources.gateway", "filings.contact"),
)
# These clients read a key from the environment by themselves.
CLIENT_READS = {"ollama_host": "OLLAMA_API_KEY", "anthropic_base_url": "ANTHROPIC_AUTH_TOKEN"}
_MOVE = "Move it to config.toml in the state folder"
_SAME_FILE = "Put the key and the address in the same file, set the address in the environment"


def pair_keys(layers: list[Layer]) -> list[Layer]:
    """The layers, led by the keys that must go with an address from the working folder."""
    paired = []
    for url, key in KEY_SENT_TO:
        layer, owner = first(layers, url), first(layers, key)
        if layer and owner and not layer.trusted:
            if key not in layer.values:
                raise _refusal(layer, url, f"redirect {owner.spell(key)} from {owner.origin}", _SAME_FILE)
            paired.append(Layer(layer.origin, {key: layer.values[key]}, False, layer.variables))
    for url, variable in CLIENT_READS.items():
        if (layer := first(layers, url)) and not layer.trusted and os.environ.get(variable):
            raise _refusal(layer, url, f"redirect {variable} from the environment", _SAME_FILE)
    return paired + layers


def check(powers: Iterable[tuple[str, str]], layers: list[Layer]) -> None:
    """Refuses each of `powers`, a setting's name and what it would do, that comes from the working folder."""
    for name, deed in powers:
        for layer in layers:
            for given in () if layer.trusted else layer.values:
                if f"{given}.".startswith(f"{name}.") and first(layers, given) is layer:
                    raise _refusal(layer, given, deed, _MOVE)


def _refusal(layer: Layer, name: str, deed: str, remedy: str) -> Fault:
    return Fault(
        f"{layer.spell(name)} in {layer.origin} is refused: a file in the working folder may not {deed}. "
        f"{remedy}, or name a config file that you trust with --config.",
        layer,
        name,
    )
