"""An MCP server with made-up figures, which examples/config.toml adds to finagent.

finagent tools call get_savings_rate '{"months": 12}' --config examples/config.toml
"""

from mcp.server import MCPServer

server = MCPServer("bank")


@server.tool()
def get_savings_rate(months: int) -> dict[str, float]:
    """Get the yearly interest that my bank pays on a deposit for a number of months."""
    return {"months": months, "rate_pct": 3.8 if months >= 12 else 2.9}


if __name__ == "__main__":
    server.run()
