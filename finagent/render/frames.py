"""A tool's data as a DataFrame."""

from datetime import datetime
from typing import Any

import pandas

from finagent.render.tables import plain_rows, rows_of, time_in


def plain_frame(data: Any) -> pandas.DataFrame:
    """Plain names, and days as dates. Moments are in UTC, as the rows may be from several exchanges."""
    frame = pandas.DataFrame(plain_rows(data))
    for name in frame:
        times = [time_in(value) for value in frame[name].dropna()]
        if times and all(times):
            has_zone = any(isinstance(time, datetime) and time.tzinfo for time in times)
            frame[name] = pandas.to_datetime(frame[name], format="ISO8601", utc=has_zone, errors="coerce")
    return frame


def full_frame(data: Any) -> pandas.DataFrame:
    """The columns as JSON has them, then the plain names that they lack, and the first column of days as `date`."""
    frame, plain = pandas.DataFrame(rows_of(data)), plain_frame(data)
    if days := list(plain.select_dtypes("datetime")):
        plain["date"] = plain.get("date", plain[days[0]])
    return pandas.concat([frame, plain.drop(columns=frame.columns, errors="ignore")], axis="columns")
