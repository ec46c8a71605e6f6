"""Tools about bonds and yields."""
