"""The one door to the economy: names in, typed records out, whichever publisher answers.

Every start of finagent imports this module, so the work behind each method is imported when it is first called.
"""

from collections.abc import Mapping
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from finagent.economy.records import PUBLISHERS, Curve, Estimate, Indicator, PastSum, Security, Series
from finagent.settings import Settings

if TYPE_CHECKING:
    from finagent.economy.publishers import Publishers


class Economy:
    """Cheap to build and safe to share between threads. It raises only `FinagentError`s, and never asks the market."""

    titles: ClassVar[Mapping[str, str]] = PUBLISHERS

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._home = settings.market.home or "US"

    def series(
        self, indicator: Indicator, country: str | None = None, start: date | None = None, end: date | None = None
    ) -> Series:
        from finagent.economy.series import Dates, find_series

        usual = "US" if indicator == "sofr" else self._home
        return find_series(self._publishers, indicator, country or usual, Dates(start, end))

    def past_sum(
        self, amount: float, year: int, month: int | None, to_year: int | None, country: str | None = None
    ) -> PastSum:
        """With no `to_year`, in the money of the latest month."""
        from finagent.economy.purchasing import past_sum

        return past_sum(self._publishers, amount, country or self._home, year, month, to_year)

    def curve(self, day: date | None = None, *, real: bool = False) -> Curve:
        from finagent.economy.treasuries import find_curve

        return find_curve(self._publishers, day, real)

    def security(self, cusip: str) -> Security:
        from finagent.economy.treasuries import find_security

        return find_security(self._publishers, cusip)

    def estimate(self, security: Security) -> Estimate:
        from finagent.economy.treasuries import estimate

        return estimate(self._publishers, security)

    @cached_property
    def _publishers(self) -> "Publishers":
        from finagent.economy.publishers import Publishers
        from finagent.economy.sample import SamplePublishers

        return (SamplePublishers if set(self._settings.providers) == {"sample"} else Publishers)(self._settings)
