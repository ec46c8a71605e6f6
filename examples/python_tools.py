"""Two tools of your own: a function, and a class that is given what it depends on. The figures are made up.

With a model:    python examples/python_tools.py
Without one:     finagent tools call get_custody_fee '{"balance": 80000}' --config examples/config.toml
"""

from langchain_core.tools import BaseTool, ToolException, tool

from finagent import ALL_TOOLS, build_graph


@tool
def get_custody_fee(balance: float) -> dict:
    """Get the yearly custody fee that my broker charges on a balance in USD."""
    return {"yearly_fee": round(min(balance * 0.0025, 150), 2), "currency": "USD"}


class PriceTargets(BaseTool):
    name: str = "get_my_price_target"
    description: str = "Get the price at which I plan to sell a stock."
    metadata: dict | None = {"examples": ["At what price do I want to sell Nvidia?"]}  # noqa: RUF012
    targets: dict[str, float]

    def _run(self, ticker: str) -> dict:
        if ticker not in self.targets:
            raise ToolException(f"There is no target for {ticker}. There are targets for {', '.join(self.targets)}.")
        return {"ticker": ticker, "target": self.targets[ticker], "currency": "USD"}


price_targets = PriceTargets(targets={"NVDA": 240.0, "KO": 82.5})

if __name__ == "__main__":
    graph = build_graph(tools=[*ALL_TOOLS, get_custody_fee, price_targets])
    state = graph.invoke({"messages": [("user", "At what price do I plan to sell KO?")]})
    print(state["messages"][-1].text)
