"""Market data: typed records, symbols, the cache and the providers."""
