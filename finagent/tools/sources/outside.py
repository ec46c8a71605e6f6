"""Whether there are tools from outside finagent, told without loading them or LangChain."""

import importlib.metadata

from finagent.settings import Settings

ENTRY_POINT_GROUP = "finagent.tools"


def entry_points() -> list[importlib.metadata.EntryPoint]:
    return sorted(importlib.metadata.entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name)


def has_own_tools(settings: Settings) -> bool:
    return bool(
        settings.tools.modules or settings.api_tools or settings.mcp_servers or settings.agents or entry_points()
    )
