"""What a provider returns for one expiry. Prices are for one share."""

from datetime import date

from pydantic import AwareDatetime

from finagent.fetching.records import Record, Value
from finagent.finance.options import OptionKind
from finagent.market.records import Listing


class Contract(Value):
    symbol: str
    kind: OptionKind
    strike: float
    bid: float | None = None
    """Zero when nobody bids for it. None, like the ask, when there is no quote at all."""
    ask: float | None = None
    last: float | None = None
    last_traded: AwareDatetime | None = None
    volume: float | None = None
    open_interest: float | None = None
    standard: bool = True
    """False once a split or a merger has changed what it delivers."""

    @property
    def midpoint(self) -> float | None:
        return (self.bid + self.ask) / 2 if self.bid and self.ask and self.bid <= self.ask else None


class Chain(Record):
    """`as_of` is the time of the underlying's price, from which the time to expiry is counted."""

    listing: Listing
    currency: str
    spot: float
    dividend_yield_pct: float | None = None
    expiry: date
    expiries: tuple[date, ...]
    contracts: tuple[Contract, ...]
    """Calls and then puts, each by strike. Never empty."""
