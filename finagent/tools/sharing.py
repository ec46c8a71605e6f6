"""Whether the user's own data may leave this machine."""

import ipaddress
import json
import logging
import os
import threading
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from finagent.errors import SettingsError
from finagent.files import write_whole
from finagent.settings import Settings
from finagent.tools import consent

log = logging.getLogger(__name__)

REFUSAL = (
    "Your holdings and documents are not sent to a hosted model or embedder without your consent. To allow it, answer "
    "yes in a terminal, or set share_personal_data = true in config.toml (FINAGENT_SHARE_PERSONAL_DATA=true)."
)
FORMAT = 1

# Tools run in parallel, and the second must find the answer given to the first.
_deciding = threading.Lock()


def is_hosted(address: str) -> bool:
    """Whether a URL, or a host with or without a port, is anywhere but on this machine. In doubt it is."""
    host = _host(address)
    with suppress(ValueError):
        number = ipaddress.ip_address(host)
        number = getattr(number, "ipv4_mapped", None) or number
        return not (number.is_loopback or number.is_unspecified)
    return host != "localhost"


def may_share(settings: Settings, address: str) -> bool:
    """Whether holdings and passages may go to `address`. If no setting or earlier yes decides it, the user is asked."""
    if not is_hosted(address):
        return True
    if settings.share_personal_data is not None:
        return settings.share_personal_data
    host, path = _host(address), settings.home / "sharing.json"
    with _deciding:
        if host in _allowed(path):
            return True
        question = f"Send your holdings and passages of your documents to {host or 'that server'}? A yes is remembered."
        if not consent.confirm(question):
            return False
        if host:
            _remember(path, host)
        return True


def embedder_address(settings: Settings) -> str:
    """Where the embedder of the settings sends a text."""
    kind, _, model = settings.selection.embeddings.partition(":")
    if kind == "openai":
        # The client falls back on these variables by itself.
        given = settings.openai_base_url or os.environ.get("OPENAI_API_BASE") or os.environ.get("OPENAI_BASE_URL")
        return given or "api.openai.com"
    if kind == "ollama":
        # A local Ollama passes the requests for a cloud model on.
        given = settings.ollama_host or os.environ.get("OLLAMA_HOST") or "localhost"
        return "ollama.com" if model.endswith("cloud") else given
    return "localhost"


def _host(address: str) -> str:
    """Empty if the address cannot be read."""
    address = address.strip()
    with suppress(ValueError):
        return str(ipaddress.ip_address(address))
    with suppress(ValueError):
        parts = urlsplit(address if "://" in address else f"//{address}")
        # To Ollama, a port alone is one on this machine.
        return (parts.hostname or ("localhost" if parts.port else "")).rstrip(".")
    return ""


def _allowed(path: Path) -> list[str]:
    # A file that cannot be read allows nothing, and the next yes replaces it.
    with suppress(OSError, ValueError, LookupError, TypeError):
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise SettingsError(f"{path} was written by a newer finagent. Upgrade finagent, or delete that file.")
        if isinstance(stored["hosts"], list):
            return [host for host in stored["hosts"] if host and isinstance(host, str)]
    return []


def _remember(path: Path, host: str) -> None:
    try:
        write_whole(path, json.dumps({"format": FORMAT, "hosts": [*_allowed(path), host]}).encode(), private=True)
    except OSError as error:
        log.warning("Your answer could not be saved in %s (%s), so you will be asked again.", path, error.strerror)
