"""Tools that find a symbol or a term."""
