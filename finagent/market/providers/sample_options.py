"""Made-up option chains, priced by Black-Scholes with a skew."""

import math
from datetime import date, timedelta

from finagent.finance.options import Option, OptionKind, at_volatility
from finagent.market.options.contracts import unlisted
from finagent.market.options.pricing import ASSUMED_RATE_PCT, days_left
from finagent.market.options.records import Chain, Contract
from finagent.market.providers.sample_prices import draw
from finagent.market.records import Quote
from finagent.market.spans import today

STRIKES_EACH_SIDE = 20
_KINDS: tuple[OptionKind, ...] = ("call", "put")


def sample_chain(quote: Quote, expiry: date | None) -> Chain:
    listing = quote.listing
    has_options = listing.country in ("US", None) and listing.kind in ("stock", "etf", "index")
    expiries = _expiries() if has_options else []
    if not expiries or expiry not in (None, *expiries):
        raise unlisted(listing, expiry, expiries)
    expiry = expiry or expiries[0]
    scale = 10 ** math.floor(math.log10(quote.price / 40))
    step = max(size * scale for size in (1, 2.5, 5) if size * scale <= quote.price / 40)
    middle = round(quote.price / step)
    strikes = [round((middle + count) * step, 3) for count in range(-STRIKES_EACH_SIDE, STRIKES_EACH_SIDE + 1)]
    return Chain(
        listing=listing,
        currency=quote.currency,
        spot=quote.price,
        expiry=expiry,
        expiries=tuple(expiries),
        contracts=tuple(_contract(quote, expiry, kind, strike) for kind in _KINDS for strike in strikes),
        source=quote.source,
        as_of=quote.as_of,
        fetched_at=quote.fetched_at,
    )


def _expiries() -> list[date]:
    """The next six Fridays, then the third Friday of each month for a year."""
    days = (today() + timedelta(days=count) for count in range(1, 400))
    fridays = [day for day in days if day.weekday() == 4]
    return fridays[:6] + [day for day in fridays[6:] if 15 <= day.day <= 21]


def _contract(quote: Quote, expiry: date, kind: OptionKind, strike: float) -> Contract:
    root = "".join(filter(str.isalpha, quote.listing.ticker))
    symbol = f"{root}{expiry:%y%m%d}{kind[0].upper()}{round(strike * 1000):08}"
    distance = math.log(strike / quote.price)
    volatility = draw(quote.listing.symbol, "implied volatility", 20, 45) * (1 - 0.4 * distance + distance**2)
    option = Option(kind, quote.price, strike, days_left(expiry, quote.as_of), ASSUMED_RATE_PCT)
    price = max(at_volatility(option, volatility).price, option.intrinsic_value)
    half_spread, activity = max(price * 0.01, 0.01), math.exp(-12 * abs(distance))
    return Contract(
        symbol=symbol,
        kind=kind,
        strike=strike,
        bid=round(max(price - half_spread, 0), 2),
        ask=round(price + half_spread, 2),
        last=max(round(price, 2), 0.01),
        last_traded=quote.as_of,
        volume=round(draw(symbol, "volume", 500, 6000) * activity),
        open_interest=round(draw(symbol, "open interest", 4000, 20000) * activity),
    )
