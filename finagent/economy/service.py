"""The one door to the economy: names in, typed records out, whichever publisher answers."""

from collections.abc import Mapping
from datetime import date
from typing import ClassVar

from finagent.economy import purchasing, series, treasuries
from finagent.economy.countries import EURO_AREA, Country, find_country
from finagent.economy.publishers import TITLES, Publishers
from finagent.economy.records import Curve, Indicator, PastSum, Security, Series
from finagent.economy.sample import SamplePublishers
from finagent.economy.series import Dates
from finagent.fetching.records import noted
from finagent.settings import Settings


class Economy:
    """Cheap to build and safe to share between threads. It raises only `FinagentError`s, and never asks the market."""

    titles: ClassVar[Mapping[str, str]] = TITLES

    def __init__(self, settings: Settings) -> None:
        self._home = settings.market.home or "US"
        self._publishers = (SamplePublishers if set(settings.providers) == {"sample"} else Publishers)(settings)

    def series(
        self, indicator: Indicator, country: str | None = None, start: date | None = None, end: date | None = None
    ) -> Series:
        dates = Dates(start, end)
        place = self._country(country or ("US" if indicator == "sofr" else None))
        if indicator == "policy_rate" and place != EURO_AREA and place.currency(dates.last) == "EUR":
            found = series.find_series(self._publishers, indicator, EURO_AREA, dates)
            return noted(found, f"{place.name} uses the euro, so its policy rate is the ECB's.")
        return series.find_series(self._publishers, indicator, place, dates)

    def past_sum(self, amount: float, then: Dates, to: Dates, country: str | None = None) -> PastSum:
        """`then` and `to` are each a year or a month. With no dates, `to` is the latest month."""
        return purchasing.past_sum(self._publishers, amount, self._country(country), then, to)

    def curve(self, day: date | None = None, *, real: bool = False) -> Curve:
        return treasuries.find_curve(self._publishers, day, real)

    def security(self, cusip: str) -> Security:
        return treasuries.find_security(self._publishers, cusip)

    def _country(self, name: str | None) -> Country:
        return find_country(name or self._home)
