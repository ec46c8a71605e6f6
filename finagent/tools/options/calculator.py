"""One option's price and greeks from a volatility, or the volatility that its price implies."""

from dataclasses import asdict
from typing import Annotated

from pydantic import Field

from finagent.errors import InputError
from finagent.finance import options
from finagent.language.parameters import AnyCase, Fill, Unset
from finagent.tools import formats
from finagent.tools.amounts import Lenient, counted, fraction_warning
from finagent.tools.cards import Card
from finagent.tools.options.greeks import greek_facts
from finagent.tools.spec import Result, tool_spec

# Below this a volatility is more often a fraction given by mistake than what was meant.
LOWEST_USUAL_VOLATILITY_PCT = 2


@tool_spec(
    group="options",
    keywords="black-scholes, black scholes",
    words="price, value, option, european, greeks, delta, gamma, theta, vega, rho, implied volatility, calculate",
    accepts=lambda arguments: (arguments.get("price") is None) != (arguments.get("volatility_pct") is None),
    examples=[
        "Black-Scholes price of a call: spot 100, strike 105, 90 days, rate 4%, volatility 25%",
        "What volatility is implied by a put that costs 3.20, with the stock at 48 and a strike of 50?",
        "delta and gamma of a European call with these inputs",
        "theoretical value of a six-month put if vol is 30%",
        "How much would this option lose each day to time decay?",
        "fair premium for an at-the-money call on a dividend-paying share",
        "work out the greeks from spot, strike, time, interest and sigma",
        "What would the call be worth if volatility fell to 20%?",
        "What is a 30-day 210 call worth with the shares at 200 and 35% vol?",
        "Back out the IV from an option price of 6.40",
        "vega, theta and rho for a put struck at 95 with two months to go",
        "What premium should I expect for writing a call 10% out of the money?",
        "Is 4.50 too much for this contract according to an option pricing model?",
        "value a warrant or an employee stock option with BSM",
    ],
)
def calculate_option(
    kind: Annotated[options.OptionKind, AnyCase, Fill("choice", choices={"call": "call", "put": "put"})],
    spot: Annotated[
        float,
        Field(description="Of the underlying: get_stock_quote"),
        Lenient,
        Fill("amount", before="spot, spot price, stock price, stock at, underlying", plain=False),
    ],
    strike: Annotated[float, Lenient, Fill("amount", before="strike, strike price", after="strike", plain=False)],
    days: Annotated[float, Field(description="To expiry"), Lenient, Fill("days", after="to expiry, to expiration")],
    rate_pct: Annotated[
        float,
        Field(description="Risk-free: get_yield_curve"),
        Lenient,
        Fill("rate", before="rate, interest rate, risk-free rate", after="rate, interest rate", plain=False),
    ],
    volatility_pct: Annotated[
        float | Unset, Lenient, Fill("rate", before="volatility, vol", after="volatility, vol", plain=False)
    ] = None,
    price: Annotated[
        float | Unset,
        Field(description="Of the option, instead of volatility"),
        Lenient,
        Fill("amount", before="premium, option price", after="premium", plain=False),
    ] = None,
    dividend_yield_pct: Annotated[
        float, Lenient, Fill("rate", before="dividend yield", after="dividend yield", plain=False)
    ] = 0,
) -> Result:
    """Black-Scholes price and greeks of an option from given figures, or the volatility that its price implies."""
    option = options.Option(kind, spot, strike, days, rate_pct, dividend_yield_pct)
    notes = fraction_warning(rate_pct, dividend_yield_pct)
    # Small models send 0 for an argument that they mean to leave out.
    if volatility_pct and not price:
        value = options.at_volatility(option, volatility_pct)
        headline = f"{formats.number(value.price, 4)} a share at {formats.exact(volatility_pct)}% volatility"
        if volatility_pct < LOWEST_USUAL_VOLATILITY_PCT:
            notes.append(f"Volatility is in percent: {volatility_pct:g} was not taken as {volatility_pct * 100:g}%.")
    elif price and not volatility_pct:
        value = options.at_price(option, price)
        headline = f"{formats.percent(value.volatility_pct)} implied volatility at a price of {formats.exact(price)}"
    else:
        raise InputError(
            "Give one of volatility_pct, to find the price, and price, to find the volatility. Above zero."
        )
    dividends = f"a dividend yield of {formats.exact(dividend_yield_pct)}%" if dividend_yield_pct else "no dividends"
    break_even = strike + option.sign * value.price
    facts = {
        "Read as": f"a {kind} at a strike of {formats.exact(strike)} with {counted(days, 'day')} left, the underlying "
        f"at {formats.exact(spot)}, interest at {formats.exact(rate_pct)}% a year and {dividends}",
        "Intrinsic value": formats.price(option.intrinsic_value),
        "Break-even at expiry": formats.price(break_even),
        **greek_facts(value),
    }
    notes.append("Black-Scholes values a European option. An American one, as on US shares, may be worth more.")
    data = asdict(option) | asdict(value) | {"intrinsic_value": option.intrinsic_value, "break_even": break_even}
    return Result(data, [Card(title=f"{kind.capitalize()} option", headline=headline, facts=facts, notes=notes)])
