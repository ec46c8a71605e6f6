"""Settings: what they are (`schema`), and where they are read from (`sources`)."""

from finagent.settings.schema import Settings, load_settings

__all__ = ["Settings", "load_settings"]
