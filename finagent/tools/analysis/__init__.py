"""Tools that compute on prices and accounts."""
