"""Tools about funds."""
