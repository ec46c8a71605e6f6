"""Where tools find their market: in the run's context, or else from the settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from finagent.market.service import Market
from finagent.settings import Settings

_market: ContextVar[Market | None] = ContextVar("market", default=None)


@contextmanager
def using(market: Market) -> Iterator[None]:
    token = _market.set(market)
    try:
        yield
    finally:
        _market.reset(token)


def current_market() -> Market:
    return _market.get() or Market(Settings())
