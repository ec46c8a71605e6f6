"""What every source's figures carry: where they came from, and when."""

from typing import TypeVar

from pydantic import AwareDatetime, BaseModel, ConfigDict


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Record(Value):
    """Figures with their source and time."""

    source: str
    as_of: AwareDatetime
    """When the source says the figures held, or else when they were fetched."""
    fetched_at: AwareDatetime
    cached: bool = False
    stale: bool = False
    """True when the source failed and this is the last cached value."""
    notes: tuple[str, ...] = ()
    """Caveats that must be shown with the figures."""


R = TypeVar("R", bound=Record)


def noted(record: R, *notes: str) -> R:
    return record.model_copy(update={"notes": tuple(dict.fromkeys(record.notes + notes))}) if notes else record
