"""Guided calling, for small models: code does all that it can be sure of, and the model chooses among what is left."""
