"""Another program that uses finagent over MCP, on the sample market.

python examples/mcp_client.py
"""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters

# An MCP client passes on only the variables that it is told to.
FINAGENT = StdioServerParameters(command=sys.executable, args=["-m", "finagent", "mcp", "--demo"], env=dict(os.environ))


async def main():
    async with Client(FINAGENT) as client:
        print(", ".join(tool.name for tool in (await client.list_tools()).tools))
        growth = await client.call_tool(
            "calculate_compound_growth", {"principal": 1000, "annual_rate_pct": 12, "years": 1}
        )
        print(growth.content[0].text)
        answer = await client.call_tool("ask", {"question": "What is Apple trading at?"})
        print(answer.content[0].text)


asyncio.run(main())
