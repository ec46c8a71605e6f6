"""What a tool's function returns, and the two outputs that are made of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_jsonable_python

from finagent.fetching.records import Record
from finagent.language.text import one_line
from finagent.tools import formats
from finagent.tools.cards import OUT_OF_DATE, Card, as_text
from finagent.tools.sources.results import Outputs

# Every source has a sample twin, and none may give it a milder name.
_SAMPLE = {"sample": "SAMPLE DATA (made up)"}


@dataclass(frozen=True)
class Result:
    data: Any
    """The full figures: records, dataclasses, or dicts and lists of them."""
    cards: Sequence[Card]
    records: Sequence[Record] = ()
    """Where the figures came from, the main one first. Their sources, times and notes are added to the cards."""
    working: Any = None
    """What the tool's sheets need beyond `data`, such as the figures behind each ratio."""


def outputs_of(result: Result, titles: Mapping[str, str]) -> Outputs:
    """The text for a model, and the artifact. `titles` gives the name to show for a record's source."""
    records, cards = result.records, list(result.cards)
    if records:
        notes = [*cards[-1].notes, *(one_line(note) for record in records for note in record.notes)]
        cards[-1] = cards[-1].model_copy(update={"notes": list(dict.fromkeys(notes))})
        source = _source_line(records, titles)
        cards = [card.model_copy(update={"source": source}) for card in cards]
    return as_text(cards), {
        "ok": True,
        "error": None,
        "data": to_jsonable_python(result.data, inf_nan_mode="null"),
        "source": "+".join(_sources(records)) or "calculation",
        "as_of": records[0].as_of.isoformat() if records else None,
        "cached": bool(records) and all(record.cached for record in records),
        "cards": [card.model_dump(mode="json") for card in cards],
        "working": to_jsonable_python(result.working, inf_nan_mode="null"),
    }


def source_title(sources: Sequence[str], titles: Mapping[str, str]) -> str:
    return " and ".join({**titles, **_SAMPLE}.get(name, name) for name in sources)


def _sources(records: Sequence[Record]) -> list[str]:
    return list(dict.fromkeys(name for record in records for name in record.source.split("+")))


def _source_line(records: Sequence[Record], titles: Mapping[str, str]) -> str:
    named = source_title(_sources(records), titles)
    # Quotes from exchanges around the world can be many hours apart.
    times = sorted(record.as_of for record in records if type(record) is type(records[0]))
    spread = (times[-1] - times[0]).total_seconds() > 3600
    when = formats.moment(times[0]) + (f" to {formats.moment(times[-1])}" if spread else "")
    if any(record.stale for record in records):
        return f"{named}, {when}, {OUT_OF_DATE}"
    return f"{named}, {when}" + (", cached" if all(record.cached for record in records) else "")
