"""Checks of quotes and key statistics."""

from finagent.fetching.records import noted
from finagent.market import currencies
from finagent.market.checks.moves import factor, figure, is_wild, unit_step
from finagent.market.records import Board, KeyStats, Quote

# From the Thursday before Easter to the Tuesday after it.
LONGEST_WEEKEND_DAYS = 5
# The P/E may be a day older than the price, and rest on basic or on diluted earnings.
PE_TOLERANCE = 1.5
DOUBTFUL_YIELD_PCT = 30
MOST_NAMED = 3
WRONG_UNIT = "may be in the wrong unit"


def check_quote(quote: Quote) -> Quote:
    quote = _dated(_check_spread(_check_change(quote)))
    if not quote.last_traded:
        return quote
    return noted(
        quote,
        f"{quote.listing.ticker} has not traded since {quote.last_traded:%B %Y} by this source: its price is that of "
        f"{quote.last_traded}, and it has no change for today.",
    )


def check_board(board: Board) -> Board:
    """As for each quote, with one note for all the old ones."""
    quotes = tuple(_dated(_check_spread(_check_change(quote))) for quote in board.quotes)
    board = board.model_copy(update={"quotes": quotes})
    old = [quote.listing.ticker for quote in quotes if quote.last_traded]
    if not old:
        return board
    names = ", ".join(old[:MOST_NAMED]) + (f" and {len(old) - MOST_NAMED} more" if len(old) > MOST_NAMED else "")
    return noted(board, f"{names} last traded over {LONGEST_WEEKEND_DAYS} days ago, so the change is not today's.")


def _dated(quote: Quote) -> Quote:
    # Against the time of the reply and not the clock: a cached value has its own warning.
    idle = quote.fetched_at.astimezone(quote.as_of.tzinfo).date() - quote.as_of.date()
    return quote.model_copy(update={"last_traded": quote.as_of.date()}) if idle.days > LONGEST_WEEKEND_DAYS else quote


def _check_change(quote: Quote) -> Quote:
    before, name = quote.previous_close, quote.listing.ticker
    if not before or min(before, quote.price) <= 0 or not is_wild(quote.listing, before, quote.price):
        return quote
    prices = f"{figure(quote.price)} after a close of {figure(before)}"
    if unit_step(before, quote.price):
        return noted(
            quote.model_copy(update={"change": None, "change_pct": None, "previous_close": None}),
            f"The change of {name} is withheld, and its price is doubtful: the source has {prices}, "
            f"so one of them {WRONG_UNIT}.",
        )
    return noted(quote, f"The change of {name} is doubtful: {prices} may be a split, and not a real move.")


def _check_spread(quote: Quote) -> Quote:
    """Outside the session sources keep orders that are crossed, or far from any trade."""
    bid, ask = quote.bid, quote.ask
    if bid and ask and bid <= ask and quote.price > 0 and max(factor(bid, quote.price), factor(ask, quote.price)) < 2:
        return quote
    return quote.model_copy(update={"bid": None, "ask": None})


def check_stats(stats: KeyStats) -> KeyStats:
    return _check_range(_check_yield(_check_pe(stats)))


def _check_pe(stats: KeyStats) -> KeyStats:
    name = stats.listing.ticker
    if stats.eps is None:
        return stats
    if stats.eps < 0:
        note = f"The P/E of {name} is not meaningful: it made a loss of {figure(-stats.eps)} a share."
        return noted(stats.model_copy(update={"pe_ratio": None}), note)
    price = currencies.to_major(stats.day_high or 0, stats.currency)
    if price <= 0 or not (stats.eps and stats.pe_ratio) or stats.eps_currency != currencies.major(stats.currency):
        return stats
    if factor(price / stats.eps, stats.pe_ratio) <= PE_TOLERANCE:
        return stats
    return noted(stats, f"The P/E or the EPS of {name} is doubtful: price over EPS is about {price / stats.eps:,.0f}.")


def _check_yield(stats: KeyStats) -> KeyStats:
    name, given = stats.listing.ticker, stats.dividend_yield_pct or 0
    if given >= 100:
        note = f"The dividend yield of {name} is withheld: the source's figure is more than the whole price."
        return noted(stats.model_copy(update={"dividend_yield_pct": None}), note)
    if given >= DOUBTFUL_YIELD_PCT:
        return noted(
            stats, f"The dividend yield of {name} is doubtful: it may rest on a one-off or a cancelled payment."
        )
    return stats


def _check_range(stats: KeyStats) -> KeyStats:
    """Of a share in pence, the year's low is often one stray price in pounds."""
    low, high = stats.year_low, stats.year_high
    if stats.currency not in currencies.MINOR_UNITS or not (low and high) or high / low < 50:
        return stats
    return noted(stats, f"The 52-week range of {stats.listing.ticker} is doubtful: one end may be in the wrong unit.")
