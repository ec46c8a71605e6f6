"""Option chains: their records, their symbols, and what their quotes imply."""
