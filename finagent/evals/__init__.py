"""Evaluations that users can run, and their questions."""
