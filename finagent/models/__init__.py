"""Connecting to a model: finding it, learning what it can do, and explaining its failures."""
