"""Who holds a company's shares, and what its insiders do with theirs."""

from datetime import date
from typing import Literal

from finagent.fetching.records import Record, Value
from finagent.market.records import Listing

TradeKind = Literal["purchase", "sale", "award", "exercise", "tax withholding", "gift", "other"]


class Holder(Value):
    kind: Literal["institution", "fund", "insider"]
    """A fund's shares are also among those of the institution that runs it."""
    name: str
    shares: float
    held_pct: float | None = None
    change_pct: float | None = None
    """In its shares, since its report before."""
    reported: date | None = None
    """When it held them, which is often months ago."""


class Holders(Record):
    listing: Listing
    insiders_pct: float | None = None
    institutions_pct: float | None = None
    institutions: int | None = None
    holders: tuple[Holder, ...] = ()


class Trade(Value):
    day: date
    insider: str
    role: str | None = None
    kind: TradeKind
    shares: float
    price: float | None = None
    value: float | None = None
    """In US dollars, as is the price."""
    held_after: float | None = None
    planned: bool | None = None
    """Whether the filing says that it reports trades under a Rule 10b5-1 plan, which is set up in advance."""
    security: str | None = None
    derivative: bool = False
    """An option, a warrant or a unit. Its exercise also has a row for the shares."""
    indirect: bool = False
    """Held through a trust, a fund or a relative."""
    form: str | None = None
    filed: date | None = None
    link: str | None = None

    @property
    def is_trading(self) -> bool:
        """A decision to buy or sell shares, unlike pay, its tax, or a gift."""
        return self.kind in ("purchase", "sale") and not self.derivative


class Trades(Record):
    company: str
    trades: tuple[Trade, ...]
    """Newest first."""
    complete: bool = True
    """False if some of the period's trades may be missing. A note says why."""
