"""Annotated parameter types. They tell a model what an argument is, and a direct answer how to fill it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Annotated, Any, Literal

from dateutil.relativedelta import relativedelta
from pydantic import BeforeValidator, Field
from pydantic.json_schema import SkipJsonSchema

from finagent.market import spans

MAX_TICKERS = 12

FillKind = Literal[
    "instrument",
    "company",
    "security",  # a company or a fund
    "fund",
    "coin",
    "name",  # an instrument as it was typed, known or not
    "currency",
    "place",
    "country",
    "region",
    "exchange",
    "amount",
    "rate",
    "duration",  # in years
    "age",  # a duration, or the time since "four years ago"
    "days",
    "day",
    "count",
    "window",
    "start",
    "end",
    "expression",
    "choice",
]


@dataclass(frozen=True, eq=False)
class Fill:
    """Which mention of a question a parameter takes. Cues are phrases separated by commas.

    A mention goes to the parameter whose cue stands next to it, or else to the first free one that is `plain`.
    A `choice` takes no mention: it takes the value whose cue is anywhere in the question.
    """

    kind: FillKind
    before: str = ""
    after: str = ""
    plain: bool = True
    never: str = ""
    """Cues before a mention which show that it is something else: a "payment of" 2,000 is not the sum borrowed."""
    never_then: str = ""
    """The same after a mention: a million "in" 20 years is not the sum at the start."""
    choices: Mapping[str, str] = field(default_factory=dict)


def _listed(value: Any) -> Any:
    return [part for part in re.split(r"\s*[,;]\s*", value.strip()) if part] if isinstance(value, str) else value


def _window(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = re.sub(r"^(\d+)[ -]?(D|M|Y)(?:AYS?|O|ONTHS?|RS?|EARS?)?$", r"\1\2", value.strip().upper())
    return {"12M": "1Y", "ALL": "MAX"}.get(text, text)


def _day(last: bool) -> BeforeValidator:
    """Let a year or a month stand for its first or last day."""

    def convert(value: Any) -> Any:
        if not (match := re.fullmatch(r"(\d{4})(?:-(\d\d))?", str(value))):
            return value if isinstance(value, date | str) else str(value)
        first = date(int(match[1]), int(match[2] or 1), 1)
        return first + relativedelta(months=1 if match[2] else 12, days=-1) if last else first

    return BeforeValidator(convert)


def _choice(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


AnyCase = BeforeValidator(_choice)
# Ollama's client drops the type of `X | None`, but keeps that of `X | Unset`.
Unset = SkipJsonSchema[None]

_Name = Annotated[str, Field(description="Name or symbol")]
Ticker = Annotated[_Name, Fill("instrument")]
Company = Annotated[_Name, Fill("company")]
Security = Annotated[_Name, Fill("security")]
FundTicker = Annotated[_Name, Fill("fund")]
Tickers = Annotated[
    list[str],
    Field(description="Names or symbols", min_length=1, max_length=MAX_TICKERS),
    BeforeValidator(_listed),
    Fill("instrument"),
]
Window = Annotated[spans.Window, BeforeValidator(_window), Fill("window")]
StartDay = Annotated[date, Field(description="YYYY-MM-DD"), _day(last=False), Fill("start")]
Start = Annotated[date | Unset, Field(description="YYYY-MM-DD"), _day(last=False), Fill("start")]
End = Annotated[date | Unset, Field(description="YYYY-MM-DD, included"), _day(last=True), Fill("end")]
