"""What is declared of a service on the web."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from finagent.errors import FinagentError
from finagent.fetching.limits import Limits


@dataclass(frozen=True)
class Service:
    name: str
    """The `source` of its records. All hosts under one name share its limits and its pauses."""
    title: str
    limits: Limits = field(default_factory=Limits)
    headers: Mapping[str, str] = field(default_factory=dict)
    max_bytes: int = 20_000_000
    """Of one reply, after decompression."""
    refusal: Callable[[int, bytes], FinagentError | None] = lambda status, body: None
    """The error that a status and a body stand for at this service, or None to read them as HTTP means them."""
    missing_for: float = 0
    """Seconds for which an address that gave a 404 is not asked for again."""
