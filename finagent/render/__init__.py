"""Answers and cards as terminal renderables, plain text and HTML. Nothing here prints."""
