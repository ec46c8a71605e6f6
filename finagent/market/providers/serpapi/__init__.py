"""Google Finance through SerpApi. `client` does the I/O, `provider` decides what to ask, and the rest only parse."""

from finagent.market.providers.serpapi.provider import SerpApi

__all__ = ["SerpApi"]
