"""Tools about the economy."""
