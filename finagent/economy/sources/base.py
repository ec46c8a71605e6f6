"""What every source of series has."""

import csv
import io
from collections.abc import Callable
from dataclasses import dataclass

from finagent.economy.table import Query
from finagent.fetching.fetcher import Reply
from finagent.fetching.web import Service, Web


@dataclass(frozen=True)
class Source:
    service: Service
    read: Callable[[Web, Query], Reply]
    """The reply's data is a list of `Observation`s in any order, and may be empty."""


def csv_rows(body: bytes, *needed: str) -> list[dict[str, str]]:
    """Raises ValueError unless the `needed` columns are there, so that an error page is never read as no data."""
    try:
        reader = csv.DictReader(io.StringIO(body.decode("utf-8-sig"), newline=""), restval="")
        # SDMX may write a label after each heading: "REF_AREA: Reference area".
        reader.fieldnames = [name.partition(":")[0].strip() for name in reader.fieldnames or ()]
        if not set(needed) <= set(reader.fieldnames):
            raise ValueError("A column is missing.")
        return list(reader)
    except csv.Error as error:
        raise ValueError("Not CSV.") from error
