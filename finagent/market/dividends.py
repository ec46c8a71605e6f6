"""Which of a share's dividends make up one year."""

from collections.abc import Sequence
from datetime import date

from dateutil.relativedelta import relativedelta

from finagent.market.records import Event


def last_year(dividends: Sequence[Event], day: date) -> list[Event]:
    recent = [event for event in dividends if day >= event.day > day - relativedelta(years=1)]
    # Ex-dates drift by a few days, so twelve months can hold both this year's payment and the one it repeats.
    if 1 < len(recent) <= 13 and (recent[-1].day - recent[0].day).days > 350:
        return recent[1:]
    return recent
