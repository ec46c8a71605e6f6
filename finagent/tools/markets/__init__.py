"""Tools about whole markets."""
