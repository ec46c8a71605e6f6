"""Annotated parameter types. They tell a model what an argument is, and a direct answer how to fill it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Annotated, Any, Literal

from dateutil.relativedelta import relativedelta
from pydantic import BeforeValidator, Field
from pydantic.json_schema import SkipJsonSchema

from finagent.market import spans, symbols

MAX_TICKERS = 12

FillKind = Literal[
    "instrument",
    "company",
    "security",  # a company or a fund
    "fund",
    "coin",
    "contract",  # an option's symbol
    "name",  # an instrument as it was typed, known or not
    "currency",
    "place",
    "country",
    "region",
    "exchange",
    "amount",
    "quantity",  # the 40 of "40 Nike shares"
    "rate",
    "duration",  # in years
    "age",  # a duration, or the time since "four years ago"
    "days",
    "day",
    "count",
    "window",
    "start",
    "end",
    "fiscal_year",  # "FY2024", "fiscal 2024" or "in 2024"
    "first_year",  # of "since 2015" or "from 2015 to 2024", whose last year goes to the fiscal year
    "quarter",  # the 3 of "Q3 2024", whose year goes to the fiscal year
    "years",  # how many, in "the last five years"
    "quarters",  # how many, in "the last four quarters"
    "form",  # of a filing, such as "10-K"
    "measure",  # a key of the table of measures
    "expression",
    "weight",  # "60% VTI" as "VTI 60"
    "condition",  # "P/E under 10" as "pe < 10", where `choices` name the fields
    "text",  # the rest of the sentence after a `before` cue
    "choice",
    "term",  # a choice whose meaning is asked for
]


@dataclass(frozen=True, eq=False)
class Fill:
    """Which mention of a question a parameter takes. Cues are phrases separated by commas.

    A mention goes to the parameter whose cue stands next to it, or else to the first free one that is `plain`.
    A `choice` takes no mention: it takes the value whose cue is anywhere in the question. A parameter may have
    several of these.
    """

    kind: FillKind
    before: str = ""
    after: str = ""
    plain: bool = True
    never: str = ""
    """Cues before a mention which show that it is something else: a "payment of" 2,000 is not the sum borrowed."""
    never_then: str = ""
    """The same after a mention: a million "in" 20 years is not the sum at the start."""
    choices: Mapping[Any, str] = field(default_factory=dict)
    """The cues of each value. Those of `None` ask for the parameter as the unknown, so nothing may fill it."""
    beside: str = ""
    """Words that may touch the figure without showing which it is, as "invest" does. No other word may."""
    every: str = ""
    """The amount recurs: each "month" or "year", or at any frequency if this names the parameter for times a year.
    Unless it is `plain`, it needs one of its cues as well."""
    sets: Mapping[str, Any] = field(default_factory=dict)
    """Other arguments that follow from this one."""
    when: Callable[[Any], bool] | None = None
    """A test that the value must pass. That of a `condition` is given the mention of its figure."""
    needs: str = ""
    """Another parameter, without which this one is not filled in this way."""
    ahead: bool = False
    """For dates and `days`: the tool looks forward, so "this week" runs to Sunday, and "next month" can be had."""
    opens: bool = False
    """For a `start`: "in 2015" is when something began, and not that year alone."""


@dataclass(frozen=True)
class NotWith:
    """Phrases that keep a parameter from being filled, wherever they stand: the tool would not honour them."""

    phrases: str
    when: Callable[[Any], bool] = lambda value: True
    """The values that they rule out, such as an index beside "with dividends"."""


def is_a(*kinds: str) -> Callable[[str], bool]:
    """A test of whether an instrument's name may stand for a listing of one of these kinds."""
    return lambda name: any(listing.kind in kinds for listing in symbols.find(name))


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
# A bond's "yield" is its level, and a share's is its dividend.
Quoted = Annotated[Ticker, Fill("instrument", before="yield on, yield", after="yield", plain=False, when=is_a("yield"))]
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
StartDay = Annotated[date, Field(description="YYYY-MM-DD"), _day(last=False), Fill("start", opens=True, never="worth")]
StartAhead = Annotated[date | Unset, Field(description="YYYY-MM-DD"), _day(last=False), Fill("start", ahead=True)]
FirstDay = Annotated[date | Unset, Field(description="YYYY-MM-DD"), _day(last=False)]
Start = Annotated[FirstDay, Fill("start")]
End = Annotated[date | Unset, Field(description="YYYY-MM-DD, included"), _day(last=True), Fill("end")]
FiscalYear = Annotated[int | Unset, Field(description="Such as 2024"), Fill("fiscal_year")]
