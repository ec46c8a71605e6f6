"""Yahoo Finance through yfinance. `client` does all the I/O; the modules that parse its replies are pure."""

from finagent.market.providers.yahoo.provider import Yahoo

__all__ = ["Yahoo"]
