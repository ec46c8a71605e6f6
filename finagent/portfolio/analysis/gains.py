"""Each lot that is held or was sold, with its gain and how long it was held. First in, first out, in each account."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from dateutil.relativedelta import relativedelta

from finagent.market import spans
from finagent.portfolio.book import Book
from finagent.portfolio.entries import Key
from finagent.portfolio.ledger import listed
from finagent.portfolio.lots import Lot, total_quantity
from finagent.portfolio.valuation import valued

METHOD = (
    "First in, first out within each account, with fees in the cost. Long term is over a year. This is not a tax "
    "return: wash sales, pooling and tax-free accounts are not allowed for."
)


@dataclass
class LotGain:
    status: str
    """`held` or `sold`."""
    account: str
    symbol: str
    quantity: float
    acquired: date | None
    sold: date | None
    days_held: int | None
    term: str
    """`short`, `long` or `unknown`."""
    long_term_from: date | None
    """For a lot that is held and is not yet long term."""
    cost: float | None
    value: float | None
    """Today's, or the proceeds of its sale."""
    gain: float | None
    gain_pct: float | None


@dataclass
class Totals:
    gain: float
    short_term: float
    long_term: float
    unknown_term: float


@dataclass
class Gains:
    currency: str
    method: str
    start: date | None
    end: date | None
    unrealised: Totals | None
    """None when a period was asked for, or no lot has both a cost and a price."""
    realised: Totals | None
    """None when the files have no trades, or no sale has a known cost."""
    realised_by_year: dict[int, Totals]
    rows: list[LotGain]
    notes: list[str]


class Appraiser:
    def __init__(self, book: Book) -> None:
        self._prices = book.prices
        arrivals = ("transfer", "spinoff", "exchange", "split")
        self._arrived = {(x.symbol, x.day) for x in book.entries if x.action in arrivals and (x.quantity or 0) > 0}

    def gain(self, key: Key, lot: Lot, value: Decimal | None, sold: date | None) -> LotGain:
        """`value` is in the portfolio's currency."""
        cost = None if lot.cost is None else self._prices.convert(lot.cost, lot.currency, lot.day)
        if lot.cost and lot.day is None and lot.currency != self._prices.base:
            self._prices.at_todays_rate.add(lot.currency)
        gain = None if cost is None or value is None else float(value - cost)
        until = sold or spans.today()
        long_from = lot.day + relativedelta(years=1, days=1) if lot.day else None
        # Shares that came from elsewhere were bought before they arrived, and no file says when.
        acquired = None if (key[1], lot.day) in self._arrived else lot.day
        if lot.quantity < 0:
            term, long_from = "short", None
        elif long_from and until >= long_from:
            term = "long"
        else:
            term = "short" if acquired else "unknown"
        return LotGain(
            status="sold" if sold else "held",
            account=key[0],
            symbol=key[1],
            quantity=float(lot.quantity),
            acquired=acquired,
            sold=sold,
            days_held=(until - acquired).days if acquired else None,
            term=term,
            long_term_from=long_from if term == "short" and not sold else None,
            cost=None if cost is None else float(cost),
            value=None if value is None else float(value),
            gain=gain,
            gain_pct=gain / abs(float(cost)) * 100 if gain is not None and cost else None,
        )


def gains(book: Book, start: date | None, end: date | None) -> Gains:
    """With a period, only the sales in it."""
    appraiser, held, sold = Appraiser(book), [], []
    for holding in book.held if start is None and end is None else ():
        worth = valued(holding, book.prices).value
        for lot in holding.lots:
            value = None if worth is None else worth * lot.quantity / holding.quantity
            held.append(appraiser.gain((holding.account, holding.symbol), lot, value, None))
    for sale in book.ledger.sales:
        if book.only(sale.key) and (start or date.min) <= sale.day <= (end or date.max):
            proceeds, count = book.prices.convert(sale.proceeds, sale.currency, sale.day), total_quantity(sale.lots)
            for lot in sale.lots:
                value = None if proceeds is None else proceeds * lot.quantity / count
                sold.append(appraiser.gain(sale.key, lot, value, sale.day))

    notes = []
    for rows, kind in ((held, "unrealised"), (sold, "realised")):
        if names := [row.symbol for row in rows if row.gain is None]:
            notes.append(f"The {kind} gain leaves out lots of {listed(names)}, whose cost, price or rate is unknown.")
    if names := [row.symbol for row in held + sold if row.term == "unknown"]:
        notes.append(f"No file says when some shares of {listed(names)} were bought, so their term is unknown.")
    realised = totals(sold) if sold else Totals(0, 0, 0, 0)
    if uncovered := book.why_not_covered(start, end):
        realised = realised if sold else None
        notes.append(uncovered)
    years = sorted({row.sold.year for row in sold if row.sold})
    by_year = {year: totals(row for row in sold if row.sold and row.sold.year == year) for year in years}
    known = {year: each for year, each in by_year.items() if each}
    return Gains(book.prices.base, METHOD, start, end, totals(held), realised, known, held + sold, notes)


def totals(rows: Iterable[LotGain]) -> Totals | None:
    """None when no gain is known."""
    known = [(row.term, row.gain) for row in rows if row.gain is not None]
    by_term = [sum(gain for term, gain in known if term == wanted) for wanted in ("short", "long", "unknown")]
    return Totals(sum(by_term), *by_term) if known else None
