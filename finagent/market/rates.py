"""Exchange rates and coin prices, worked out from other pairs where a source lacks the one that is asked for."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from math import prod

from finagent.errors import InputError, MarketError, NoData, ProviderDown
from finagent.market import currencies, symbols
from finagent.market.failover import most_telling
from finagent.market.records import Listing, Quote

Fetch = Callable[[Listing], Quote]
# A quote, and 1 to multiply by it or -1 to divide by it.
Leg = tuple[Quote, int]


def currency_code(text: str) -> str:
    code = currencies.normalise(text.strip()[:20])
    if currencies.major(code) not in currencies.codes():
        raise InputError(f"{code!r} is not a currency in use. Give a three-letter code, such as USD, EUR or INR.")
    return code


def rate(base: str, quote: str, fetch: Fetch) -> Quote:
    whole_base, whole_quote = currencies.major(base), currencies.major(quote)
    if (base, quote) == (whole_base, whole_quote) and base != quote:
        return _whole_rate(base, quote, fetch)
    scale = currencies.to_major(1, base) / currencies.to_major(1, quote)
    listing = Listing(
        symbol=f"{base}-{quote}", yahoo=f"{base}{quote}=X", name=f"{base}/{quote}", kind="currency", currency=quote
    )
    if whole_base != whole_quote:
        return _combine(listing, quote, [(_whole_rate(whole_base, whole_quote, fetch), 1)], scale=scale)
    now = datetime.now(UTC).replace(microsecond=0)
    return Quote(listing=listing, price=scale, currency=quote, source="definition", as_of=now, fetched_at=now)


def coin(known: Listing, currency: str, fetch: Fetch) -> Quote:
    """The price in `currency` of the coin that `known` quotes in any currency."""
    whole = currencies.major(currency)

    def priced_in(code: str) -> Listing:
        # Yahoo's spelling of a coin can differ from Google's (UNI7083-USD).
        symbol, yahoo = (f"{spelling.rpartition('-')[0]}-{code}" for spelling in (known.symbol, known.yahoo))
        name = symbol if known.name == known.symbol else known.name
        return known.model_copy(update={"symbol": symbol, "yahoo": yahoo, "name": name, "currency": code})

    try:
        direct = fetch(priced_in(whole))
    except MarketError:
        if whole == "USD":
            raise
        legs = [(fetch(priced_in("USD")), 1), (rate("USD", currency, fetch), 1)]
        note = f"Converted from the price in USD at {legs[1][0].price:.6g} {currency} per USD."
        return _combine(priced_in(currency), currency, legs, note)
    return direct if whole == currency else _combine(priced_in(currency), currency, [(direct, 1)], scale=100)


def _whole_rate(base: str, quote: str, fetch: Fetch) -> Quote:
    listing = symbols.pair(base, quote)
    errors: list[MarketError] = []
    rough: list[Quote] = []
    for one, other in ((base, quote), (quote, base)):
        try:
            found = fetch(symbols.pair(one, other))
        except MarketError as error:
            errors.append(error)
            continue
        if found.price <= 0:
            continue
        result = found if one == base else _combine(listing, quote, [(found, -1)], f"The inverse of {quote}/{base}.")
        # Sources round to four decimals, which leaves a small rate such as 0.0064 with too few digits.
        if found.price >= 0.1 or round(found.price, 4) != found.price:
            return result
        rough.append(result)
    if "USD" not in (base, quote):
        try:
            legs = [(_whole_rate("USD", base, fetch), -1), (_whole_rate("USD", quote, fetch), 1)]
            return _combine(listing, quote, legs, f"A cross rate, worked out from USD/{base} and USD/{quote}.")
        except MarketError as error:
            errors.append(error)
    if rough:
        return rough[0]
    if errors and isinstance(cause := most_telling(errors), ProviderDown):
        raise cause
    raise NoData(f"No source has a rate from {base} to {quote} just now. Try again later.")


def _combine(listing: Listing, currency: str, legs: Sequence[Leg], note: str = "", scale: float = 1) -> Quote:
    """The product of the legs. It is as old as the oldest of them."""
    quotes = [quote for quote, _ in legs]
    price = scale * prod(quote.price**power for quote, power in legs)
    before = [close**power for quote, power in legs if (close := _previous_close(quote))]
    previous = scale * prod(before) if len(before) == len(legs) else None
    return Quote(
        listing=listing,
        price=price,
        currency=currency,
        previous_close=previous,
        change=price - previous if previous else None,
        change_pct=(price / previous - 1) * 100 if previous else None,
        last_traded=min((quote.last_traded for quote in quotes if quote.last_traded), default=None),
        source="+".join(dict.fromkeys(quote.source for quote in quotes)),
        as_of=min(quote.as_of for quote in quotes),
        fetched_at=min(quote.fetched_at for quote in quotes),
        cached=all(quote.cached for quote in quotes),
        stale=any(quote.stale for quote in quotes),
        notes=tuple(dict.fromkeys(filter(None, [note, *(each for quote in quotes for each in quote.notes)]))),
    )


def _previous_close(quote: Quote) -> float | None:
    if quote.change_pct is not None and quote.change_pct > -100:
        return quote.price / (1 + quote.change_pct / 100)
    return quote.previous_close
