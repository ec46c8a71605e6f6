"""A financial analysis agent."""
