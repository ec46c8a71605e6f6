"""The greeks as a card's facts, each with its unit."""

from finagent.finance.options import OptionValue
from finagent.tools import formats


def greek_facts(value: OptionValue) -> dict[str, str]:
    return {
        "Delta": formats.number(value.delta, 4),
        "Gamma": formats.number(value.gamma, 4),
        "Theta": f"{formats.number(value.theta, 4)} a calendar day",
        "Vega": f"{formats.number(value.vega, 4)} for a point of volatility",
        "Rho": f"{formats.number(value.rho, 4)} for a point of the interest rate",
    }
