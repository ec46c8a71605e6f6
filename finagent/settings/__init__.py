"""Settings: what they are (`schema`), where they are read from (`sources`) and how far that is trusted (`trust`)."""

from finagent.settings.schema import Settings, load_settings

__all__ = ["Settings", "load_settings"]
