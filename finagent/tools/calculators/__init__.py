"""Tools that compute on the user's own figures."""
