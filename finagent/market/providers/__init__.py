"""One package or module for each source of market data."""
