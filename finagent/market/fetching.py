"""The old place of `finagent.fetching.fetcher`."""

from finagent.fetching.fetcher import counting_requests as counting_requests
