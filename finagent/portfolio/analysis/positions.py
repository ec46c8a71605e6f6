"""What is held now, with each instrument's accounts taken together."""

from dataclasses import dataclass, field

from finagent.errors import NoData
from finagent.market.records import Listing
from finagent.portfolio.book import Book, left_out_notes
from finagent.portfolio.entries import CASH
from finagent.portfolio.ledger import Holding
from finagent.portfolio.valuation import valued


@dataclass(eq=False)
class Position:
    symbol: str
    """For cash, such as `CASH USD`."""
    listing: Listing | None
    """None for cash."""
    currency: str
    """Of its price."""
    quantity: float = 0
    value: float = 0
    """In the portfolio's currency."""
    holdings: list[Holding] = field(default_factory=list)


def positions(book: Book) -> tuple[list[Position], dict[str, str]]:
    """Those with a price, largest first, and the reason for each that has none."""
    found: dict[str, Position] = {}
    left_out = {}
    for holding in book.held:
        row = valued(holding, book.prices)
        symbol = f"{CASH} {holding.currency}" if holding.symbol == CASH else holding.symbol
        if row.value is None or row.price_currency is None:
            left_out[symbol] = "no exchange rate" if row.price else "no price"
            continue
        listing = None if holding.symbol == CASH else book.prices.quotes[symbol].listing
        position = found.setdefault(symbol, Position(symbol, listing, row.price_currency))
        position.quantity += float(holding.quantity)
        position.value += float(row.value)
        position.holdings.append(holding)
    return sorted((each for each in found.values() if each.value), key=lambda each: -each.value), left_out


def net_value(held: list[Position], left_out: dict[str, str]) -> float:
    """The sum that weights are parts of."""
    total = sum(each.value for each in held)
    if total <= 0:
        why = "Short positions and debt outweigh the rest." if held else "Nothing with a price is held."
        raise NoData(" ".join([f"The portfolio has no weights. {why}", *left_out_notes(left_out)]))
    return total
