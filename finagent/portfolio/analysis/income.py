"""The income that the files record, and what today's holdings would pay in a year at their latest dividends."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from statistics import median

from finagent.market import spans
from finagent.market.currencies import major, to_major
from finagent.market.dividends import last_year
from finagent.portfolio.analysis.positions import Position, positions
from finagent.portfolio.book import Book, left_out_notes
from finagent.portfolio.entries import Entry
from finagent.portfolio.ledger import listed
from finagent.portfolio.valuation import lacks_dividends

ON_CASH = "(cash)"
# A payment this many times the usual one may be a special dividend.
_UNUSUAL = 3
_TIME_TO_PAY = timedelta(days=60)


@dataclass
class Received:
    dividends: float = 0
    interest: float = 0
    tax: float = 0
    """Withheld, where it has a row of its own."""
    net: float = 0

    def add(self, action: str, amount: float) -> None:
        self.net += amount
        if action == "dividend":
            self.dividends += amount
        elif action == "interest":
            self.interest += amount
        else:
            self.tax -= amount


@dataclass
class Payer:
    symbol: str
    received: float | None = None
    """After tax."""
    expected: float | None = None
    yield_pct: float | None = None
    payments_a_year: int | None = None


@dataclass
class Income:
    currency: str
    start: date | None
    end: date | None
    received: Received | None
    """None when the files do not say."""
    received_by_year: dict[int, Received]
    expected: float | None
    """Over the next twelve months, before tax."""
    expected_yield_pct: float | None
    expected_by_month: dict[int, float]
    """By the month of the ex-date, 1 to 12."""
    rows: list[Payer]
    left_out: dict[str, str]
    notes: list[str]


def income(book: Book, start: date | None, end: date | None) -> Income:
    result = Income(book.prices.base, start, end, None, {}, None, None, {}, [], {}, [])
    payers: dict[str, Payer] = {}
    _add_received(result, book, payers)
    _add_expected(result, book, payers)
    paying = [row for row in payers.values() if row.received or row.expected]
    result.rows = sorted(paying, key=lambda row: (-(row.expected or 0), -(row.received or 0)))
    return result


def _add_received(result: Income, book: Book, payers: dict[str, Payer]) -> None:
    flows = [entry for entry in book.ledger.flows if book.only((entry.account, entry.symbol))]
    total, no_rate = Received(), set()
    for entry in flows:
        is_inside = (result.start or date.min) <= entry.day <= (result.end or date.max)
        if entry.action not in ("dividend", "interest", "tax") or not entry.amount or not is_inside:
            continue
        if (amount := book.prices.convert(entry.amount, entry.currency, entry.day)) is None:
            no_rate.add(entry.currency)
            continue
        for sums in (total, result.received_by_year.setdefault(entry.day.year, Received())):
            sums.add(entry.action, float(amount))
        payer = payers.setdefault(entry.symbol or ON_CASH, Payer(entry.symbol or ON_CASH))
        payer.received = (payer.received or 0) + float(amount)
    gaps = [book.why_not_covered(result.start, result.end)]
    if lacks_dividends(flows, book.prices):
        gaps.append("Your files have no dividend rows, so dividends received are missing. Import the dividend history.")
    elif names := _never_paid(book, flows, result.end or date.max):
        gaps.append(f"Your files have no dividends from {listed(names)}, though the source lists some.")
    if no_rate:
        gaps.append(f"Amounts in {listed(sorted(no_rate))} are left out, as there is no rate to {result.currency}.")
    result.notes += filter(None, gaps)
    result.received = total if result.received_by_year or not any(gaps) else None


def _never_paid(book: Book, flows: Sequence[Entry], end: date) -> list[str]:
    paid = {entry.symbol for entry in flows if entry.action == "dividend"}
    due_by = min(end, spans.today() - _TIME_TO_PAY)
    names = []
    for holding in book.held:
        history = book.prices.histories.get(holding.symbol)
        since = min((lot.day for lot in holding.lots if lot.day), default=date.max)
        if history and holding.symbol not in paid and any(since < x.day <= due_by for x in history.dividends or ()):
            names.append(holding.symbol)
    return names


def _add_expected(result: Income, book: Book, payers: dict[str, Payer]) -> None:
    held, result.left_out = positions(book)
    by_month: defaultdict[int, float] = defaultdict(float)
    known: list[Position] = []
    unusual = []
    for position in (each for each in held if each.listing):
        history = book.prices.histories.get(position.symbol)
        rate = book.prices.convert(Decimal(1), major(history.currency)) if history else None
        if history is None or history.dividends is None or history.dividends_left_out or rate is None:
            result.left_out[position.symbol] = "no reliable record of dividends, so none is expected"
            continue
        known.append(position)
        recent = last_year(history.dividends, history.points[-1].day)
        amounts = [to_major(each.value, history.currency) * float(rate) * position.quantity for each in recent]
        for event, amount in zip(recent, amounts, strict=True):
            by_month[event.day.month] += amount
        payer = payers.setdefault(position.symbol, Payer(position.symbol))
        payer.expected, payer.payments_a_year = sum(amounts), len(amounts)
        payer.yield_pct = sum(amounts) / position.value * 100
        if amounts and max(map(abs, amounts)) > _UNUSUAL * abs(median(amounts)):
            unusual.append(position.symbol)
    result.notes += left_out_notes(result.left_out)
    if not known:
        return
    value = sum(each.value for each in known)
    result.expected, result.expected_by_month = sum(by_month.values()), dict(sorted(by_month.items()))
    result.expected_yield_pct = result.expected / value * 100 if value > 0 else None
    if unusual:
        result.notes.append(f"One payment of {listed(unusual)} was far above the others, and may not be repeated.")
    result.notes.append(
        "Expected income is today's shares times the last twelve months' dividends, before tax and without interest. "
        "Dividends can be cut or raised."
    )
