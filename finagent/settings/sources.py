"""Reads settings from arguments, the environment and files, and remembers where each came from."""

import io
import json
import logging
import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import tomli  # Compiled, and three times as fast as tomllib on thousands of API tools.
from dotenv.parser import Binding, parse_stream
from platformdirs import user_data_path
from pydantic import BaseModel

from finagent.errors import SettingsError
from finagent.files import decode, read_bounded

log = logging.getLogger(__name__)

PREFIX = "FINAGENT_"
UNPREFIXED = (
    "ollama_host",
    "openai_api_key",
    "openai_base_url",
    "anthropic_api_key",
    "anthropic_base_url",
    "google_api_key",
    "gemini_api_key",
    "google_gemini_base_url",
    "deepseek_api_key",
    "deepseek_api_base",
    "serpapi_api_key",
)
CONFIG_VERSION = 1
MAX_FILE_BYTES = 10_000_000
OUR_VARIABLE = re.compile(r"FINAGENT_[A-Z_]+|SERPAPI_API_KEY")
OUR_TEXT = re.compile(r"finagent|serpapi|\[(market|selection|api_tools|tool_use)\b|(ollama|openai):", re.IGNORECASE)

# Many programs have settings of these names, so they make a file ours only when their value has our form.
COMMON_NAMES = ("model", "home", "config", "config_version", "verbose", "agents", "databases")
OUR_FORMS = {
    "model": r"^((auto|none)$|(ollama|openai|anthropic|google_genai|deepseek):)",
    "agents": r"^\[(?=.*'description': )(?=.*'prompt': )",
    "databases": r"^\{'[^']*': '[^':]*\.[a-z]\w*'",
}


@dataclass(frozen=True)
class Layer:
    origin: str
    values: dict[str, Any]
    """By dotted name."""
    trusted: bool = True
    variables: bool = False

    def spell(self, name: str) -> str:
        """A setting's name as it is written in this layer."""
        if not self.variables:
            return name
        return ("" if name in UNPREFIXED else PREFIX) + name.upper().replace(".", "__")


class Fault(SettingsError):
    """One setting of one layer that is not valid, or is refused."""

    def __init__(self, message: str, layer: Layer, name: str) -> None:
        super().__init__(message)
        self.layer, self.name = layer, name

    @property
    def may_be_foreign(self) -> bool:
        """Whether it is a variable that other programs use too, so that it may have been set for one of them."""
        return self.layer.variables and self.name in UNPREFIXED

    def removed_from(self, layers: list[Layer]) -> list[Layer]:
        return [
            replace(layer, values={name: value for name, value in layer.values.items() if name != self.name})
            if layer.origin == self.layer.origin
            else layer
            for layer in layers
        ]


def default_home() -> Path:
    return user_data_path("finagent", appauthor=False)


def read_layers(arguments: Mapping[str, Any], names: Collection[str]) -> list[Layer]:
    """Each source of settings, the strongest first."""
    given = {name: value for name, value in _flatten(arguments, names).items() if value is not None}
    layers = [
        Layer("the arguments", given),
        Layer("the environment", _variables(os.environ, names), variables=True),
        Layer(".env", _dotenv(names), trusted=False, variables=True),
    ]
    if chosen := first(layers, "config"):
        path = _path(chosen, "config")
        layers.append(Layer(str(path), _config(path, names), chosen.trusted))
    home = first(layers, "home")
    stored = (_path(home, "home") if home else default_home()) / "config.toml"
    local = Path("config.toml")
    if not chosen and local.is_file() and local.resolve() != stored.resolve():
        layers.append(Layer("./config.toml", _local_toml(local, names), trusted=False))
    if stored.is_file():
        # A state folder named by the working folder is no more to be trusted than the working folder.
        layers.append(Layer(str(stored), _config(stored, names), home.trusted if home else True))
    return layers


def merge(layers: list[Layer]) -> dict[str, Any]:
    values = {name: value for layer in reversed(layers) for name, value in layer.values.items()}
    nested: dict[str, Any] = {}
    for name, value in values.items():
        section, dot, field = name.partition(".")
        if not dot:
            nested[name] = dict(value) if isinstance(value, dict) else value
        elif isinstance(nested.setdefault(section, {}), dict):
            nested[section][field] = value
    return nested


def read_variables(wanted: Collection[str]) -> dict[str, str]:
    """Those of the `wanted` variables that the environment or `.env` sets."""
    lines = {line.key: line.value for line in _dotenv_lines()} if wanted else {}
    found = {name: (os.environ.get(name) or lines.get(name) or "").strip() for name in wanted}
    return {name: value for name, value in found.items() if value}


def _path(layer: Layer, name: str) -> Path:
    try:
        return Path(layer.values[name]).expanduser()
    except (TypeError, RuntimeError):
        raise SettingsError(f"{layer.spell(name)} in {layer.origin} is not valid: use a full path.") from None


def first(layers: list[Layer], name: str) -> Layer | None:
    return next((layer for layer in layers if name in layer.values), None)


def _flatten(values: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in values.items():
        section = value.model_dump(exclude_unset=True) if isinstance(value, BaseModel) else value
        if isinstance(section, Mapping) and name.lower() not in names:
            flat |= {f"{name}.{field}".lower(): item for field, item in section.items()}
        else:
            flat[name.lower()] = value
    return {name: value for name, value in flat.items() if value != ""}


def _variables(variables: Mapping[str, str | None], names: Collection[str]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    known = [*names, *(name.partition(".")[0] for name in names)]
    for variable, value in variables.items():
        name = variable.lower().removeprefix(PREFIX.lower()).replace("__", ".")
        # A near miss is kept so that it gets refused: FINAGENT_MARKET_PROVIDERS must not be passed over in silence.
        ours = variable.upper().startswith(PREFIX) and ("." in name or get_close_matches(name, known, cutoff=0.8))
        if value and value.strip() and (ours or name in UNPREFIXED):
            try:
                found[name] = json.loads(value) if value.lstrip().startswith(("[", "{")) else value.strip()
            except (ValueError, RecursionError):
                found[name] = value
    return _flatten(found, names)


def _dotenv_lines() -> list[Binding]:
    # No ${VARIABLE} expansion: it would let the file pass off a key from the environment as its own.
    try:
        return list(parse_stream(io.StringIO(read_text(Path(".env")))))
    except SettingsError:
        return []


def _dotenv(names: Collection[str]) -> dict[str, Any]:
    lines: dict[str, str] = {}
    for line in _dotenv_lines():
        if line.key and line.value is not None:
            lines[line.key] = line.value
        elif (line.error or line.key) and (meant := OUR_VARIABLE.search(line.original.string)):
            log.warning("A line of .env is ignored, as it cannot be read. Write it as %s=VALUE.", meant[0])
    values = _variables(lines, names)
    # Other programs use these names too, and what they leave in them must not stop this one.
    for name in UNPREFIXED:
        if name in values and re.search(r"\s|\$\{|^<.*>$", str(values[name])):
            log.warning("%s in .env is ignored, as it holds a placeholder. Put the value itself there.", name.upper())
            del values[name]
    return values


def _local_toml(path: Path, names: Collection[str]) -> dict[str, Any]:
    """The working folder's `config.toml`, or nothing if it is another program's."""
    text = ""
    try:
        text = read_text(path)
        values = _flatten(read_toml(path), names)
    except SettingsError:
        if OUR_TEXT.search(text):
            raise
        return {}
    telling = [name for name in names if name not in COMMON_NAMES]
    # Ours has fewer keys than this, and comparing thousands would slow every command.
    keys = list(values)[:200]
    ours = [name for name in keys if get_close_matches(name, telling, n=1, cutoff=0.85)]
    ours += [name for name, form in OUR_FORMS.items() if re.search(form, str(values.get(name)))]
    if values.get("verbose") is True and set(values) <= {"verbose", "config_version"}:
        ours.append("verbose")
    if ours or "finagent" in text:
        _check_version(path, values)
    foreign = [name for name in keys if not get_close_matches(name, list(names), n=1, cutoff=0.75)]
    # Other agents list their MCP servers under the same name, but as a table.
    if isinstance(servers := values.get("mcp_servers"), dict):
        foreign += [f"mcp_servers.{name}" for name in servers]
    if ours and foreign:
        log.warning(
            "./config.toml is ignored, as %s is not a finagent setting. Name it with --config to use it.", foreign[0]
        )
    return values if ours and not foreign else {}


def _config(path: Path, names: Collection[str]) -> dict[str, Any]:
    """A file's settings, with each relative path made to start from the file's folder."""
    values, folder = _flatten(read_toml(path), names), path.absolute().parent
    _check_version(path, values)

    def placed(value: Any) -> Any:
        return str(folder / os.path.expanduser(value)) if isinstance(value, str) and value else value  # noqa: PTH111

    if isinstance(databases := values.get("databases"), dict):
        values["databases"] = {name: placed(file) for name, file in databases.items()}
    if isinstance(modules := values.get("tools.modules"), list):
        values["tools.modules"] = [placed(name) if re.search(r"\.py(:\w+)?$", str(name)) else name for name in modules]
    for server in servers if isinstance(servers := values.get("mcp_servers"), list) else ():
        if isinstance(server, dict) and "command" in server:
            server["cwd"] = placed(server.get("cwd", "."))
    return values


def _check_version(path: Path, values: Mapping[str, Any]) -> None:
    # Before all else: a newer file's other settings would be refused with misleading advice.
    if isinstance(version := values.get("config_version"), int) and version > CONFIG_VERSION:
        raise SettingsError(
            f"{path} has config_version = {version}, and this finagent reads up to {CONFIG_VERSION}. Upgrade finagent."
        )


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomli.loads(read_text(path))
    except tomli.TOMLDecodeError as error:
        raise SettingsError(f"{path} is not valid TOML: {error}. Mend that line.") from None
    except (RecursionError, ValueError):
        raise SettingsError(f"{path} has a value that is too long or too deeply nested. Check the path.") from None


def read_text(path: Path) -> str:
    raw = read_bounded(path, MAX_FILE_BYTES, SettingsError, ", so it is not a settings file. Check the path.")
    if (decoded := decode(raw)) is None:
        raise SettingsError(f"{path} is not text, so it is not a settings file. Check the path.")
    # Text pasted from a web page brings no-break spaces with it.
    return re.sub(r"\r\n?", "\n", decoded.text).replace("\N{NO-BREAK SPACE}", " ")
