"""Tools about options."""
