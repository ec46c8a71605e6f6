"""Tools for currencies and coins."""
