"""The arguments that the tools on filings share."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from finagent.filings.items import ITEMS, SectionName
from finagent.language.parameters import Fill, Unset

# The SEC's archive begins here.
FIRST_YEAR = 1993

SECTION_CUES: dict[SectionName, str] = {
    "risk_factors": "risk factors, risks",
    "business": "business section, business description",
    "mdna": "md&a, mda, management discussion and analysis, management's discussion and analysis",
}


def _letters(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", text.lower())


_SECTIONS = {
    **{_letters(cue): name for name, cues in SECTION_CUES.items() for cue in cues.split(",")},
    **{
        _letters(spelling): item.name
        for item in ITEMS["10-K"]
        if item.name
        for spelling in (item.name, item.title, item.label, item.number, f"item {item.number}")
    },
}


def _section(value: Any) -> Any:
    return _SECTIONS.get(_letters(value), value) if isinstance(value, str) else value


AnySpelling = BeforeValidator(_section)
Form = Annotated[
    Annotated[str, Field(min_length=1, max_length=30)] | Unset,
    BeforeValidator(lambda value: str(value) if isinstance(value, int) else value),
    Field(description="Such as 10-K, 10-Q, 8-K, 20-F, proxy, or earnings for earnings releases"),
    Fill("form"),
    Fill(
        "choice",
        choices={
            "10-K": "annual report",
            "10-Q": "quarterly report",
            "proxy": "proxy, proxy statement",
            "earnings": "earnings release, earnings press release",
        },
    ),
]
ReportYear = Annotated[
    Annotated[int, Field(ge=FIRST_YEAR, le=2100)] | Unset,
    Field(description="Such as 2024. Default: the latest"),
    Fill("fiscal_year"),
]
