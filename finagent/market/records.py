"""What providers return. Unknown is None, never zero; `_pct` fields are signed percent (1.5 means 1.5%).

Currencies are ISO codes, or GBX, ZAC and ILA for prices quoted in hundredths.
"""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from finagent.fetching.records import Record as Record
from finagent.fetching.records import Value as Value

Kind = Literal["stock", "etf", "fund", "index", "future", "yield", "currency", "crypto"]
StatementName = Literal["income_statement", "balance_sheet", "cash_flow"]
Frequency = Literal["quarterly", "annual"]
MoverCategory = Literal["gainers", "losers", "most-active", "climate-leaders"]


class Listing(Value):
    """One instrument on one exchange."""

    symbol: str
    """Google's spelling (`TCS:NSE`, `.INX:INDEXSP`, `EUR-USD`), or a bare ticker while the exchange is unknown."""
    yahoo: str
    name: str
    kind: Kind = "stock"
    country: str | None = None
    """ISO 3166 code of the exchange's country."""
    currency: str | None = None
    """What the exchange usually quotes in. A reply's own currency always wins."""

    @property
    def ticker(self) -> str:
        return self.symbol.partition(":")[0]

    @property
    def exchange(self) -> str | None:
        return self.symbol.partition(":")[2] or None

    @property
    def has_shares(self) -> bool:
        return self.kind in ("stock", "etf", "fund")

    @property
    def label(self) -> str:
        return self.symbol if self.name in (self.symbol, self.ticker) else f"{self.name} ({self.symbol})"


class ExtendedQuote(Value):
    session: str
    price: float
    change_pct: float | None = None


class Quote(Record):
    """The regular session's latest price, and its change from the previous close."""

    listing: Listing
    price: float
    currency: str
    """`points` for an index and `%` for a yield."""
    change: float | None = None
    change_pct: float | None = None
    previous_close: float | None = None
    extended: ExtendedQuote | None = None
    open: float | None = None
    day_low: float | None = None
    day_high: float | None = None
    volume: float | None = None
    bid: float | None = None
    ask: float | None = None
    in_session: bool | None = None
    last_traded: date | None = None
    """Set when the last trade is days old. The change is then that day's, and not today's."""


class KeyStats(Record):
    listing: Listing
    currency: str
    """Of the day's and the year's range, as in `Quote`."""
    day_low: float | None = None
    day_high: float | None = None
    year_low: float | None = None
    year_high: float | None = None
    market_cap: float | None = None
    market_cap_currency: str | None = None
    enterprise_value: float | None = None
    """In `market_cap_currency`. Withheld when the company reports in another currency, as sources then mix the two."""
    eps: float | None = None
    eps_currency: str | None = None
    pe_ratio: float | None = None
    forward_pe: float | None = None
    price_to_book: float | None = None
    dividend_yield_pct: float | None = None
    beta: float | None = None
    volume: float | None = None
    average_volume: float | None = None
    shares_outstanding: float | None = None
    float_shares: float | None = None
    shares_short: float | None = None
    shares_short_before: float | None = None
    """A month earlier."""
    short_date: date | None = None
    short_float_pct: float | None = None
    days_to_cover: float | None = None
    ex_dividend_date: date | None = None
    """The latest that is declared, which may be past."""
    profile: dict[str, str] = {}
    """Display text by label: CEO, Employees, Sector, Industry, Headquarters, Website, and labels we do not know."""


# Only whole bars have these figures, and a history of closes should not carry thousands of nulls.
_InBars = Annotated[float | None, Field(exclude_if=lambda value: value is None)]


class Point(Value):
    day: date
    """The exchange's calendar date."""
    price: float
    """The close, adjusted for splits but not for dividends."""
    time: str | None = None
    """HH:MM at the exchange, for a part of a day."""
    open: _InBars = None
    high: _InBars = None
    low: _InBars = None
    volume: _InBars = None

    @property
    def when(self) -> str:
        return f"{self.day} {self.time}" if self.time else str(self.day)

    def times(self, scale: float) -> "Point":
        """With each price multiplied."""
        prices = {"price": self.price, "open": self.open, "high": self.high, "low": self.low}
        scaled = {name: float(f"{price * scale:.12g}") for name, price in prices.items() if price}
        return self if scale == 1 else self.model_copy(update=scaled)


class Event(Value):
    day: date
    value: float
    """A dividend per share (split-adjusted, in the prices' currency), or a split's new shares per old one."""


class History(Record):
    listing: Listing
    currency: str
    points: tuple[Point, ...]
    """Oldest first, never empty, regular session only."""
    previous_close: float | None = None
    """The close before the first point. `Market` keeps it only where the span's change is measured from it."""
    previous_day: date | None = None
    """The day of that close, if the source gives it."""
    latest_price: float | None = None
    """What the same reply quotes now, if that is within days of the last point. It shows the right unit."""
    dividends: tuple[Event, ...] | None = None
    """By ex-date. None when the source does not list dividends; empty when none was paid."""
    dividends_left_out: int = 0
    """How many of the source's were impossible."""
    splits: tuple[Event, ...] | None = None


class Period(Value):
    label: str
    """`Sep 2025` for a quarter. For a fiscal year `2024`, or `Sep 2024` when its end is known."""
    end: date | None = None
    values: dict[str, float | None]
    """By the keys of `finance.measures.STATEMENTS`. Amounts spent are negative in the cash flow statement."""


class Statement(Record):
    listing: Listing
    statement: StatementName
    frequency: Frequency
    currency: str | None
    """What the company reports in, which may not be the quote's currency. None when the source does not say."""
    periods: tuple[Period, ...]
    """Newest first, never empty."""


class Article(Value):
    title: str
    link: str
    publisher: str | None = None
    published: str | None = None
    """An ISO date, or the source's own words such as `2 days ago`."""


class Headlines(Record):
    topic: str
    """Empty for the market as a whole."""
    articles: tuple[Article, ...]


class News(Record):
    listing: Listing
    articles: tuple[Article, ...]


class Board(Record):
    """Several quotes under one title, which names the market."""

    title: str
    quotes: tuple[Quote, ...]


class Matches(Record):
    listings: tuple[Listing, ...]


class Earnings(Value):
    quarter_end: date
    actual: float | None = None
    estimate: float | None = None


class Estimate(Value):
    """The mean of analysts' estimates for a quarter or a fiscal year."""

    end: date
    eps: float | None = None
    eps_low: float | None = None
    eps_high: float | None = None
    eps_currency: str | None = None
    analysts: int | None = None
    eps_30_days_ago: float | None = None
    eps_90_days_ago: float | None = None
    raised_in_30_days: int | None = None
    """How many analysts raised their estimate of EPS."""
    cut_in_30_days: int | None = None
    revenue: float | None = None
    revenue_currency: str | None = None


class Analysts(Record):
    listing: Listing
    currency: str
    """Of the price and the targets."""
    price: float | None = None
    ratings: dict[str, int] = {}
    """Analysts by `strong buy`, `buy`, `hold`, `sell` and `strong sell`."""
    target_low: float | None = None
    target_mean: float | None = None
    target_high: float | None = None
    earnings: tuple[Earnings, ...] = ()
    """Per share, newest first."""
    earnings_currency: str | None = None
    estimates: dict[str, Estimate] = {}
    """By `current quarter`, `next quarter`, `current year` and `next year`."""
    next_earnings: date | None = None


class Dates(Record):
    """The dates that a company or fund has coming, as far as they are known."""

    listing: Listing
    next_earnings: date | None = None
    earnings_is_estimate: bool = False
    ex_dividend_date: date | None = None
    """The latest that is declared, which may be past."""


class Holding(Value):
    name: str
    symbol: str | None = None
    weight_pct: float


class Fund(Record):
    listing: Listing
    holdings: tuple[Holding, ...]
    sectors_pct: dict[str, float] = {}
    assets_pct: dict[str, float] = {}
    """By `stocks`, `bonds`, `cash` and `other`."""
    expense_ratio_pct: float | None = None
    category: str | None = None
