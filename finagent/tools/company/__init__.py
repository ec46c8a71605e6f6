"""Tools about one company."""
