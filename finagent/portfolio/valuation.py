"""What the portfolio is worth and has earned, in one currency. What is unknown is left out, and named."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from finagent.finance.cashflows import money_weighted_pct
from finagent.market import spans, symbols
from finagent.market.records import Record
from finagent.market.service import Market
from finagent.portfolio.book import open_book
from finagent.portfolio.entries import CASH, ZERO, Entry, Key
from finagent.portfolio.ledger import Holding, Ledger, listed
from finagent.portfolio.lots import Lot
from finagent.portfolio.prices import Prices, unit_price

# Over a shorter time, a yearly rate mostly magnifies noise.
SHORTEST_RETURN_DAYS = 30


@dataclass
class Valued:
    """Money is in the portfolio's currency, except the price."""

    account: str
    symbol: str
    name: str
    quantity: Decimal
    kind: str = ""
    price: Decimal | None = None
    price_currency: str | None = None
    value: Decimal | None = None
    day_change: Decimal | None = None
    cost: Decimal | None = None
    unrealised_gain: Decimal | None = None
    unrealised_gain_pct: float | None = None
    weight_pct: float | None = None
    unpriced: str | None = None
    """Why it has no value."""


@dataclass
class Valuation:
    currency: str
    value: Decimal | None
    day_change: Decimal | None
    day_change_pct: float | None
    cost: Decimal | None
    """Of the holdings that have an unrealised gain."""
    unrealised_gain: Decimal | None
    unrealised_gain_pct: float | None
    realised_gain: Decimal | None = None
    dividends: Decimal | None = None
    interest: Decimal | None = None
    taxes: Decimal | None = None
    fees: Decimal | None = None
    """Those that are not part of a trade."""
    money_weighted_return_pct: float | None = None
    day_change_on: date | None = None
    """The day of the change, when nothing that is held has traded for days."""
    allocation_pct: dict[str, dict[str, float]] = field(default_factory=dict)
    holdings: list[Valued] = field(default_factory=list)
    unpriced: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def value(entries: Sequence[Entry], market: Market, only: Callable[[Key], bool]) -> tuple[Valuation, list[Record]]:
    """The valuation of the instruments that `only` accepts, and the records that it rests on."""
    book = open_book(entries, market, only)
    ledger, held, prices, notes = book.ledger, book.held, book.prices, book.notes
    rows = sorted((valued(holding, prices) for holding in held), key=lambda row: -(row.value or ZERO))
    result = _totals(rows, prices.base)
    result.day_change_on = prices.last_session
    _add_income(result, ledger, prices, only, notes)
    result.money_weighted_return_pct = _yearly_return(rows, ledger, prices, only, notes)
    result.notes = [*book.doubts(), *_gaps(rows), *book.market_gaps(), *ledger.notes, *dict.fromkeys(notes)]
    return result, book.records


def valued(holding: Holding, prices: Prices) -> Valued:
    row = Valued(holding.account, holding.symbol, holding.name, holding.quantity)
    if holding.symbol == CASH:
        row.kind, row.price, row.price_currency = "cash", Decimal(1), holding.currency
    elif quote := prices.quotes.get(holding.symbol):
        row.kind, row.name = quote.listing.kind, quote.listing.name
        row.price, row.price_currency = unit_price(quote, quote.price)
        before = quote.previous_close or (None if quote.change is None else quote.price - quote.change)
        if quote.last_traded != prices.last_session:
            row.day_change = ZERO
        elif before is not None:
            move = (row.price - unit_price(quote, before)[0]) * holding.quantity
            row.day_change = prices.convert(move, row.price_currency)
    elif ":" in holding.symbol:
        row.name = row.name or symbols.from_google(holding.symbol).name
    if holding.symbol != CASH:
        row.cost = _cost(holding.lots, prices)
    if row.price is None or row.price_currency is None:
        row.unpriced = prices.failures[holding.symbol]
        return row
    row.value = prices.convert(row.price * holding.quantity, row.price_currency)
    if row.value is None:
        row.unpriced, row.day_change = f"There is no exchange rate from {row.price_currency} to {prices.base}.", None
    elif row.cost is not None:
        row.unrealised_gain = row.value - row.cost
        row.unrealised_gain_pct = _pct(row.unrealised_gain, abs(row.cost))
        if holding.currency != prices.base and any(lot.day is None for lot in holding.lots):
            prices.at_todays_rate.add(holding.currency)
    return row


def _cost(lots: Iterable[Lot], prices: Prices) -> Decimal | None:
    costs = [None if lot.cost is None else prices.convert(lot.cost, lot.currency, lot.day) for lot in lots]
    return None if None in costs else _total(costs) or ZERO


def _totals(rows: list[Valued], base: str) -> Valuation:
    worth = _total(row.value for row in rows) if rows else ZERO
    change = _total(row.day_change for row in rows)
    moved = _total(row.value for row in rows if row.day_change is not None or row.symbol == CASH)
    cost = _total(row.cost for row in rows if row.unrealised_gain is not None)
    gain = _total(row.unrealised_gain for row in rows)
    result = Valuation(
        base, worth, change, _pct(change, (moved or ZERO) - (change or ZERO)), cost, gain, _pct(gain, cost)
    )
    result.holdings, result.unpriced = rows, list(dict.fromkeys(row.symbol for row in rows if row.unpriced))
    for row in rows:
        row.weight_pct = _pct(row.value, worth)
    for name, attribute in (("kind", "kind"), ("currency", "price_currency"), ("account", "account")):
        shares: defaultdict[str, float] = defaultdict(float)
        for row in rows:
            if row.weight_pct is not None:
                shares[getattr(row, attribute)] += row.weight_pct
        result.allocation_pct[name] = dict(sorted(shares.items(), key=lambda share: -share[1]))
    return result


def _add_income(
    result: Valuation, ledger: Ledger, prices: Prices, only: Callable[[Key], bool], notes: list[str]
) -> None:
    gains, unknown = [], []
    for sale in (sale for sale in ledger.sales if only(sale.key)):
        proceeds, cost = prices.convert(sale.proceeds, sale.currency, sale.day), _cost(sale.lots, prices)
        if proceeds is None or cost is None:
            unknown.append(sale.key[1])
        else:
            gains.append(proceeds - cost)
    if unknown:
        notes.append(
            f"The realised gain leaves out sales of {listed(unknown)}, whose cost or exchange rate is unknown."
        )
    flows = [entry for entry in ledger.flows if only((entry.account, entry.symbol))]
    if not flows:
        # A list of positions says nothing of what was earned before it.
        return

    def total(action: str) -> Decimal:
        amounts = (prices.convert(x.amount or ZERO, x.currency, x.day) for x in flows if x.action == action)
        return _total(amounts) or ZERO

    result.realised_gain = _total(gains) or ZERO
    result.dividends, result.interest = total("dividend"), total("interest")
    result.taxes, result.fees = -total("tax"), -total("fee")
    if lacks_dividends(flows, prices):
        notes.append(
            "Your files have no dividend rows, so any dividends are missing from the income and from the return. "
            "Import the dividend history, or use `finagent portfolio add dividend`."
        )
    if lacking := {entry.currency for entry in flows if entry.amount} - {prices.base, *prices.rates}:
        notes.append(f"Amounts in {listed(sorted(lacking))} are left out, as there is no rate to {prices.base}.")


def lacks_dividends(flows: Sequence[Entry], prices: Prices) -> bool:
    """None is on record, though the history is over a year long or the source lists one since a purchase."""
    if any(entry.action == "dividend" for entry in flows):
        return False
    for entry in flows:
        if entry.action == "buy" and not entry.symbol.endswith("-USD"):
            history = prices.histories.get(entry.symbol)
            paid = history.dividends if history else None
            if (spans.today() - entry.day).days > 365 or (paid and paid[-1].day > entry.day):
                return True
    return False


def _yearly_return(
    rows: Sequence[Valued], ledger: Ledger, prices: Prices, only: Callable[[Key], bool], notes: list[str]
) -> float | None:
    """The rate that makes all money paid for instruments, and got from them, grow to their value. Cash is left out."""
    paid = [x for x in ledger.flows if x.symbol and x.amount and x.action not in ("deposit", "withdrawal")]
    paid = [entry for entry in paid if only((entry.account, entry.symbol))]
    amounts = [prices.convert(entry.amount or ZERO, entry.currency, entry.day) for entry in paid]
    traded = {(entry.account, entry.symbol) for entry in paid if entry.quantity}
    held = {(row.account, row.symbol) for row in rows if row.symbol != CASH}
    unknown = {(row.account, row.symbol) for row in rows if row.value is None}
    unknown |= {(x.account, x.symbol) for x, amount in zip(paid, amounts, strict=True) if amount is None}
    left_out = ledger.untraceable(unknown, only)
    included = (traded | held) - left_out
    flows = [
        (x.day, float(amount or 0))
        for x, amount in zip(paid, amounts, strict=True)
        if (x.account, x.symbol) in included
    ]
    if not flows:
        return None
    if still := [row.value or ZERO for row in rows if (row.account, row.symbol) in included]:
        flows.append((spans.today(), float(sum(still))))
    days = [day for day, _ in flows]
    span = (max(days) - min(days)).days
    rate = money_weighted_pct([amount for _, amount in flows], days) if span >= SHORTEST_RETURN_DAYS else None
    if rate is not None and rate * sum(amount for _, amount in flows) < 0:
        # Money that came in before any went out was borrowed, and the rate is then what the loan cost.
        notes.append("There is no money-weighted return, as short sales brought in more than was invested.")
        return None
    elsewhere = {symbol for _, symbol in included}
    missing = sorted(f"{x} in {account}" if x in elsewhere else x for account, x in left_out & (traded | held))
    if rate is not None and missing:
        notes.append(f"The money-weighted return leaves out {listed(missing)}, for lack of a full history or a price.")
    if rate is not None and span < 365:
        notes.append(f"The money-weighted return stretches {span} days to a year.")
    return rate


def _gaps(rows: Sequence[Valued]) -> Iterable[str]:
    reasons: defaultdict[str, list[str]] = defaultdict(list)
    for row in rows:
        if row.unpriced:
            reasons[row.unpriced].append(row.symbol)
    for reason, names in list(reasons.items())[:3]:
        yield f"{listed(names)}: not priced. {reason}"
    if names := [row.symbol for row in rows if row.value is not None and row.cost is None and row.symbol != CASH]:
        yield f"The unrealised gain leaves out {listed(names)}, whose cost is unknown."
    if names := [row.symbol for row in rows if row.value is not None and row.day_change is None and row.symbol != CASH]:
        yield f"The day's change leaves out {listed(names)}."


def _total(amounts: Iterable[Decimal | None]) -> Decimal | None:
    known = [amount for amount in amounts if amount is not None]
    return sum(known, ZERO) if known else None


def _pct(part: Decimal | None, whole: Decimal | None) -> float | None:
    return float(part / whole * 100) if part is not None and whole and whole > 0 else None
