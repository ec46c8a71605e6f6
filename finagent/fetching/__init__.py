"""The way of every request to an outside source: the cache, retries, pauses, limits and the base record."""
