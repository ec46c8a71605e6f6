"""Made-up daily prices: a trend, and a seeded random walk that keeps returning to it.

Each day's price depends only on the symbol and on earlier days, so the past stays the same as days pass.
"""

import hashlib
import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from finagent.market.providers.sample_levels import COINS, LEVELS, STABLECOINS, TRACKS
from finagent.market.records import Listing
from finagent.market.rough_rates import PEGGED, per_dollar

Floats = NDArray[np.float64]

FIRST_DAY = date(2000, 1, 3)
FIRST_COIN_DAY = date(2015, 1, 1)
# Trends pass through their level on this day, and grow no faster than LATER_GROWTH after it.
ANCHOR = date(2026, 1, 1)
LATER_GROWTH = 0.06
NO_DIVIDEND = re.compile(r"gold|silver|oil fund|bitcoin|ether|commodit|\bacc", re.IGNORECASE)
BONDS = re.compile(r"bond|treasury|t-bill|t-note|gilt|money market", re.IGNORECASE)


class Shape(NamedTuple):
    level: float
    growth: float
    """Of the logarithm, a year."""
    beta: float
    volatility: float
    """The instrument's own, a year."""
    memory: int = 500
    """Days until a shock has faded."""


class Series(NamedTuple):
    days: NDArray[np.datetime64]
    prices: Floats


def draw(symbol: str, trait: str, low: float, high: float) -> float:
    """A number between `low` and `high` that is the same in every process."""
    return low + (high - low) * _seed(f"{symbol} {trait}") / 2**64


def shape(listing: Listing) -> Shape:
    key = TRACKS.get(listing.yahoo, listing.yahoo)
    level = LEVELS.get(listing.yahoo)
    if listing.kind == "yield":
        return Shape(level or draw(key, "level", 2.5, 4.5), 0, 0, 0.15, 300)
    if "VIX" in key:
        return Shape(level or 17, 0, -3, 0.6, 40)
    if listing.kind == "index":
        return _broad(key, level or draw(key, "level", 1500, 15000))
    level = level or draw(listing.symbol, "level", 5, 18) ** 2 * (per_dollar(listing.currency or "USD") or 1) ** 0.8
    if key.startswith("^"):
        return _broad(key, level)
    if listing.kind != "stock" and BONDS.search(listing.name):
        return Shape(level, 0.002, 0.05, 0.05)
    if key.endswith("=F"):
        return Shape(level, 0.09 if key in ("GC=F", "SI=F") else 0.025, 0.1, draw(key, "risk", 0.15, 0.25), 200)
    if listing.kind != "stock":
        return _broad(key, level)
    return Shape(level, draw(key, "growth", 0.02, 0.15), draw(key, "beta", 0.6, 1.5), draw(key, "risk", 0.14, 0.3))


def trend(form: Shape, day: date) -> float:
    return float(_trend(form, np.array([(day - ANCHOR).days], dtype=np.float64))[0])


@lru_cache(maxsize=128)
def series(listing: Listing, last: date) -> Series:
    """Every close up to `last`. Coins trade daily, all else on weekdays."""
    days = np.arange(np.datetime64(FIRST_DAY), np.datetime64(last) + 1)
    if listing.kind in ("currency", "crypto"):
        base, _, quote = listing.symbol.rpartition("-")
        # Currencies are closed at the weekend, so a coin is then converted at Friday's rate.
        last_weekday = (np.busday_offset(days, 0, roll="backward") - days[0]).astype(int)
        rates = _in_dollars(quote, len(days))[last_weekday]
        prices = _in_dollars(base, len(days), coin=listing.kind == "crypto") / rates
    else:
        prices = _path(TRACKS.get(listing.yahoo, listing.yahoo), shape(listing), len(days))
    open_days = days >= np.datetime64(FIRST_COIN_DAY) if listing.kind == "crypto" else np.is_busday(days)
    return Series(days[open_days], rounded(listing, prices[open_days]))


def intraday(listing: Listing, day: date, previous: float, close: float) -> list[tuple[str, float]]:
    """The time and price of each quarter of an hour, from near the previous close to the day's own."""
    minutes = range(0, 24 * 60, 15) if listing.kind in ("currency", "crypto") else range(9 * 60 + 30, 16 * 60 + 1, 15)
    along = np.arange(1, len(minutes) + 1) / len(minutes)
    walk = np.cumsum(_shocks(f"{listing.symbol} {day}", len(minutes))) / len(minutes) ** 0.5
    move = np.log(close / previous)
    prices = rounded(listing, previous * np.exp(move * along + (walk - walk[-1] * along) * abs(move) * 0.8))
    prices[-1] = close
    return [(f"{at // 60:02}:{at % 60:02}", price) for at, price in zip(minutes, prices.tolist(), strict=True)]


def rounded(listing: Listing, prices: Floats) -> Floats:
    """To cents, but with enough digits for rates and small prices."""
    digits = 6 if listing.kind in ("currency", "crypto") else 4
    scale = 10.0 ** np.maximum(2, digits - 1 - np.floor(np.log10(prices)))
    return np.asarray(np.round(prices * scale) / scale, dtype=np.float64)


def _broad(key: str, level: float) -> Shape:
    return Shape(level, draw(key, "growth", 0.055, 0.075), draw(key, "beta", 0.95, 1.1), 0.05)


def _in_dollars(code: str, count: int, *, coin: bool = False) -> Floats:
    if code in STABLECOINS:
        return _path(code, Shape(1, 0, 0, 0.003, 5), count)
    if coin:
        return _path(code, Shape(COINS.get(code) or draw(code, "level", 0.2, 20), 0.45, 1, 0.5, 150), count)
    return _path(code, Shape(1 / (per_dollar(code) or 1), 0, 0, 0 if code in PEGGED else 0.06, 90), count)


def _path(key: str, form: Shape, count: int) -> Floats:
    market = form.beta * 0.14 * _wander("market", form.memory, count)
    since_anchor = np.arange(count, dtype=np.float64) - (ANCHOR - FIRST_DAY).days
    return _trend(form, since_anchor) * np.exp(market + form.volatility * _wander(key, form.memory, count))


def _trend(form: Shape, since_anchor: Floats) -> Floats:
    growth = np.where(since_anchor < 0, form.growth, min(form.growth, LATER_GROWTH))
    return np.asarray(form.level * np.exp(growth * since_anchor / 365.25), dtype=np.float64)


@lru_cache(maxsize=16)
def _wander(key: str, memory: int, count: int) -> Floats:
    """A walk of yearly volatility 1, less its own average over the last `memory` days."""
    walk = np.cumsum(_shocks(key, count + memory)) / 365.25**0.5
    total = np.cumsum(walk)
    return np.asarray(walk[memory:] - (total[memory:] - total[:-memory]) / memory, dtype=np.float64)


def _shocks(key: str, count: int) -> Floats:
    # Unlike default_rng, RandomState promises the same stream in every NumPy release.
    return np.random.RandomState(_seed(key) % 2**32).standard_normal(count)


def _seed(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])
