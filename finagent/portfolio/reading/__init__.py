"""Reads brokers' files and people's own sheets."""
