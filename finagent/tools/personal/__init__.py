"""Tools that read the user's own data."""
