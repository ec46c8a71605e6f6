"""The trades that would bring the holdings to target weights, and the gains that they would realise."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from finagent.errors import InputError, NoData
from finagent.finance import allocation
from finagent.market import spans
from finagent.market.currencies import major, to_major
from finagent.market.records import Listing
from finagent.market.service import Market
from finagent.portfolio.analysis.gains import METHOD, Appraiser, LotGain, Totals, totals
from finagent.portfolio.analysis.makeup import makeups
from finagent.portfolio.analysis.positions import Position, positions
from finagent.portfolio.book import Book, left_out_notes
from finagent.portfolio.editing import select
from finagent.portfolio.ledger import listed
from finagent.portfolio.lots import Lots

REST = "rest"
"""The target of everything that is not named."""
NOT_NAMED = "not named"
# A stock fund keeps a little cash. One with less than this in its main class cannot stand for that class.
_MOSTLY = 0.85
_CENT = 0.005


@dataclass
class Target:
    value: float
    weight_pct: float | None
    target_pct: float
    after_pct: float


@dataclass
class Trade:
    action: str
    """`buy` or `sell`."""
    symbol: str | None
    """None where nothing of the target's class is held, and the user must choose."""
    target: str
    account: str | None
    quantity: float | None
    amount: float
    """Like the price and the gain, in the portfolio's currency."""
    price: float | None
    gain: float | None = None


@dataclass
class Plan:
    currency: str
    value: float
    cash: float
    reaches_targets: bool
    cash_to_reach_targets: float | None
    """When nothing may be sold: the new money that would be enough."""
    between_accounts: float
    """What must move from one account to another, for each to pay for its purchases."""
    realised: Totals | None
    targets: dict[str, Target]
    rows: list[Trade]
    left_out: dict[str, str]
    notes: list[str]


def plan(
    book: Book, market: Market, targets: Mapping[str, float], classes: Collection[str], cash: float, *, sell: bool
) -> Plan:
    """`targets` are fractions by holding, by one of `classes`, or for the `REST`."""
    held, left_out = positions(book)
    left_out |= {each.symbol: "a short position or a debt" for each in held if each.value < 0}
    held = [each for each in held if each.value > 0]
    groups, wanted = _groups(book, market, held, targets, classes, left_out)
    values = {name: sum(each.value for each in members) for name, members in groups.items()}
    total = sum(values.values())
    if total + cash <= 0:
        why = f"The holdings are worth {total:,.2f} {book.prices.base}, so nothing would be left to divide."
        raise NoData(" ".join([why, *left_out_notes(left_out)]))
    changes = (allocation.trades_to if sell else allocation.purchases_towards)(values, wanted, cash)

    appraiser, rows, lots = Appraiser(book), list[Trade](), list[LotGain]()
    for name, change in changes.items():
        for trade, sold in _trades(name, groups[name], change, book, appraiser):
            rows.append(trade)
            lots += sold
    after = {name: (values[name] + changes[name]) / (total + cash) for name in values}
    is_reached = all(abs(after[name] - wanted[name]) < 1e-6 for name in values)
    notes = left_out_notes(left_out)
    if unnamed := [each.symbol for each in groups.get(NOT_NAMED, ())]:
        notes.append(f"No target was given for {listed(unnamed)}, so it is 0%. A target such as 'rest 20' keeps them.")
    if unknown := [lot.symbol for lot in lots if lot.gain is None]:
        notes.append(f"The gain leaves out sales of {listed(unknown)}, whose cost is unknown.")
    spare = _spare_by_account(held, rows)
    moved = max(-sum(amount for amount in spare.values() if amount < 0) - max(cash, 0), 0)
    moved = moved if moved > _CENT and len(spare) > 1 else 0
    notes += _account_notes(spare, moved, rows, book.prices.base) if len(spare) > 1 else []
    notes += [METHOD] if lots else []
    notes.append("At the latest prices, in fractions of shares and before fees. Nothing was changed or ordered.")
    return Plan(
        currency=book.prices.base,
        value=total,
        cash=cash,
        reaches_targets=is_reached,
        cash_to_reach_targets=None if is_reached else allocation.cash_to_reach(values, wanted),
        between_accounts=moved,
        realised=totals(lots),
        targets={
            name: Target(value, value / total * 100 if total else None, wanted[name] * 100, after[name] * 100)
            for name, value in values.items()
        },
        rows=sorted(rows, key=lambda row: (row.action == "buy", -row.amount)),
        left_out=left_out,
        notes=notes,
    )


def _spare_by_account(held: Sequence[Position], rows: Sequence[Trade]) -> dict[str, float]:
    """Each account's cash and sales, less its purchases."""
    spare: defaultdict[str, float] = defaultdict(float)
    for position in held:
        for holding in position.holdings:
            is_cash = position.listing is None
            spare[holding.account] += position.value * float(holding.quantity) / position.quantity if is_cash else 0
    for row in rows:
        if row.account:
            spare[row.account] += row.amount if row.action == "sell" else -row.amount
    return spare


def _account_notes(spare: Mapping[str, float], moved: float, rows: Sequence[Trade], currency: str) -> Iterator[str]:
    lacking = [f"{name} lacks {-amount:,.2f} {currency}" for name, amount in spare.items() if amount < -_CENT]
    left = [f"{name} ({amount:,.2f} {currency})" for name, amount in spare.items() if amount > _CENT]
    if moved:
        yield (
            f"Purchases in one account are paid for from another: {listed(lacking)}, and money is left over in "
            f"{listed(left)}. A retirement or tax-free account may limit or tax such a move. To avoid it, buy where "
            "the money is, or plan for one account at a time."
        )
    elif lacking:
        yield f"The new money must go where the purchases are: {listed(lacking)}."
    if left and not moved and any(row.account is None for row in rows):
        yield f"What is not held yet has no account. Before it is bought, money is left over in {listed(left)}."


def _groups(
    book: Book,
    market: Market,
    held: Sequence[Position],
    targets: Mapping[str, float],
    classes: Collection[str],
    left_out: dict[str, str],
) -> tuple[dict[str, list[Position]], dict[str, float]]:
    """The holdings under each target, and its weight. A holding that is named is not also in its class."""
    groups: dict[str, list[Position]] = {}
    wanted: defaultdict[str, float] = defaultdict(float)
    for name, weight in targets.items():
        name = REST if name.lower() == REST else name
        members = [] if name == REST or name in classes else [_position(name, book, market, held, left_out)]
        label = members[0].symbol if members else name
        if label in groups:
            raise InputError(f"{label} is given twice. Give it one weight.")
        groups[label], wanted[label] = members, weight
    others = [each for each in held if each.symbol not in groups]
    by_class = any(name in classes and name != "cash" for name in targets)
    made = makeups(others, book.prices, of_companies=False) if by_class else {}
    for position in others:
        parts = made[position.symbol].classes if by_class else {} if position.listing else {"cash": 1}
        main = next((name for name, part in parts.items() if part >= _MOSTLY), None)
        if by_class and main is None and REST not in groups:
            left_out[position.symbol] = "of a mixed or unknown class, so give it a target of its own"
        else:
            name = main if main and main in groups else REST if REST in groups else NOT_NAMED
            groups.setdefault(name, []).append(position)
    if REST in groups and wanted[REST] and not groups[REST]:
        raise InputError("Every holding has a target of its own, so there is no rest. Name what to buy instead.")
    return groups, wanted


def _position(name: str, book: Book, market: Market, held: Sequence[Position], left_out: Mapping[str, str]) -> Position:
    """The holding that a name stands for, or else an empty one at the market's price."""
    try:
        symbol = select(book.entries, name, "")[0].symbol
    except InputError:
        symbol = ""
    if symbol in left_out:
        raise NoData(f"{symbol} cannot be given a target: {left_out[symbol]}. Leave it out of the targets.")
    if own := next((each for each in held if each.symbol == symbol), None):
        return own
    listing = market.resolve(symbol or name)
    if own := next((each for each in held if each.listing and each.listing.yahoo == listing.yahoo), None):
        return own
    return _not_yet_held(listing, book)


def _not_yet_held(listing: Listing, book: Book) -> Position:
    prices = book.prices
    quote = prices.ask(lambda market: market.quote(listing))
    if quote.currency in ("points", "%") or quote.price <= 0:
        raise InputError(f"{listing.label} cannot be bought. Name a fund that tracks it.")
    prices.quotes[listing.symbol] = quote
    return Position(listing.symbol, quote.listing, major(quote.currency))


def _trades(
    target: str, members: Sequence[Position], change: float, book: Book, appraiser: Appraiser
) -> Iterator[tuple[Trade, list[LotGain]]]:
    """Each with the lots that it sells. The members share the change by their values, and cash needs no trade."""
    if abs(change) < _CENT or target == "cash":
        return
    action, total = "buy" if change > 0 else "sell", sum(each.value for each in members)
    if not members:
        yield Trade(action, None, target, None, None, change, None), []
    for position in (each for each in members if each.listing):
        quote = book.prices.quotes[position.symbol]
        price = to_major(quote.price, quote.currency) * book.prices.rate_today(position.currency)
        if not position.holdings:
            yield Trade(action, position.symbol, target, None, change / price, change, price), []
        for holding in position.holdings:
            quantity = holding.quantity * Decimal(abs(change) / total)
            trade = Trade(
                action, position.symbol, target, holding.account, float(quantity), float(quantity) * price, price
            )
            # Taking from lots changes them, so it is done to copies.
            taken = Lots(map(replace, holding.lots)).take(quantity) if change < 0 else []
            key = (holding.account, holding.symbol)
            sold = [appraiser.gain(key, lot, lot.quantity * Decimal(price), spans.today()) for lot in taken]
            if sold and all(lot.gain is not None for lot in sold):
                trade.gain = sum(lot.gain or 0 for lot in sold)
            yield trade, sold
