"""What a chain's quotes imply. A source's own volatilities are never used: many of them are fillers."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple
from zoneinfo import ZoneInfo

from finagent.errors import InputError, MarketError
from finagent.finance.options import DAYS_IN_YEAR, Option, OptionValue, at_price
from finagent.market.options.records import Chain, Contract

if TYPE_CHECKING:
    from finagent.market.service import Market

BILL_YIELD = "^IRX"
ASSUMED_RATE_PCT = 4.0
MIN_DAYS = 15 / (24 * 60)
# The share of contracts that must have a quote. The odd one in a blank chain is left over from another day.
MIN_QUOTED = 0.1
# The gap between the volatilities of the bid and of the ask, as a share of the midpoint's.
MAX_VOLATILITY_GAP = 1 / 3
# How far a strike may be from the price, and how wide a pair's quotes, and still stand for the money.
MAX_STRIKE_DISTANCE = 0.05
MAX_PAIR_SPREAD = 0.5
# How far the price that the options imply may be from the underlying's, and how much more for each year to expiry.
MAX_DISAGREEMENT = 0.03


@dataclass(frozen=True)
class Basis:
    """What all the contracts of one expiry are valued on."""

    chain: Chain
    days: float
    rate_pct: float | None = None
    spot: float | None = None
    """The underlying's price when the options were quoted. None when nothing can be valued."""
    notes: tuple[str, ...] = ()

    def value(self, contract: Contract) -> OptionValue | None:
        """From the midpoint, or None where the quotes leave the volatility in doubt."""
        price = contract.midpoint
        if not (self.spot and price and contract.standard and contract.ask):
            return None
        dividends = self.chain.dividend_yield_pct or 0
        try:
            option = Option(contract.kind, self.spot, contract.strike, self.days, self.rate_pct or 0, dividends)
            value = at_price(option, price)
        except InputError:
            return None
        # An American option can be exercised now, so a price below that is stale.
        if price <= max(option.intrinsic_value, replace(option, spot=self.chain.spot).intrinsic_value):
            return None
        spread = 2 * (contract.ask - price)
        return value if spread <= value.vega * value.volatility_pct * MAX_VOLATILITY_GAP else None


class Summary(NamedTuple):
    implied_volatility_pct: float | None
    implied_move: float | None
    implied_move_pct: float | None
    put_call_volume: float | None
    put_call_open_interest: float | None


def days_left(expiry: date, moment: datetime) -> float:
    close = datetime.combine(expiry, time(16), ZoneInfo("America/New_York"))
    return (close.timestamp() - moment.timestamp()) / 86400


def basis_of(chain: Chain, market: "Market") -> Basis:
    days = days_left(chain.expiry, chain.as_of)
    if fmean(contract.ask is not None for contract in chain.contracts) < MIN_QUOTED:
        return _withheld(chain, days, "bids and asks are missing, as is usual before the market opens")
    if days < MIN_DAYS:
        return _withheld(chain, days, "these options have reached expiry")
    rate_pct, rate_name = ASSUMED_RATE_PCT, "assumed"
    with suppress(MarketError):
        rate_pct, rate_name = market.quote(BILL_YIELD).price, "the 13-week bill's"
    years, spot = days / DAYS_IN_YEAR, chain.spot
    # Option quotes lag the underlying's by minutes, so its price at their time is read from put-call parity.
    if pair := _at_the_money(chain):
        strike, call, put = pair
        spot = (call - put + strike * math.exp(-rate_pct / 100 * years)) * math.exp(
            (chain.dividend_yield_pct or 0) / 100 * years
        )
        if abs(spot / chain.spot - 1) > MAX_DISAGREEMENT * (1 + years):
            return _withheld(chain, days, "the options' quotes do not agree with the underlying's price")
    note = (
        f"Volatility and greeks are finagent's own, by Black-Scholes from midpoints, with interest at {rate_pct:.2f}% "
        f"({rate_name}). They are approximate for American options."
    )
    return Basis(chain, days, rate_pct, spot, (note,))


def summarise(chain: Chain, basis: Basis) -> Summary:
    volatility = move = None
    if basis.spot and (pair := _at_the_money(chain)):
        strike, call, put = pair
        move = call + put
        values = [value for each in chain.contracts if each.strike == strike and (value := basis.value(each))]
        volatility = fmean(value.volatility_pct for value in values) if values else None
    ratios = _put_call(chain, "volume"), _put_call(chain, "open_interest")
    return Summary(volatility, move, move and move / chain.spot * 100, *ratios)


def _withheld(chain: Chain, days: float, reason: str) -> Basis:
    return Basis(chain, days, notes=(f"No volatility, greeks or implied move: {reason}.",))


def _at_the_money(chain: Chain) -> tuple[float, float, float] | None:
    """The strike nearest the price, and the midpoints of its call and its put, if both are well quoted."""
    strike = min((each.strike for each in chain.contracts), key=lambda strike: abs(strike - chain.spot))
    pair = {each.kind: each for each in chain.contracts if each.strike == strike and each.standard}
    if len(pair) < 2 or abs(strike / chain.spot - 1) > MAX_STRIKE_DISTANCE:
        return None
    call, put = pair["call"].midpoint, pair["put"].midpoint
    spread = sum((each.ask or 0) - (each.bid or 0) for each in pair.values())
    return (strike, call, put) if call and put and spread <= (call + put) * MAX_PAIR_SPREAD else None


def _put_call(chain: Chain, field: str) -> float | None:
    calls, puts = (
        sum(getattr(each, field) or 0 for each in chain.contracts if each.kind == kind) for kind in ("call", "put")
    )
    return puts / calls if calls and any(each.kind == "put" for each in chain.contracts) else None
