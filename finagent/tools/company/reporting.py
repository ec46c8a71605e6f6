"""What the tools over a company's books share: their arguments, and how they show figures and where each came from."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from finagent.finance.measures import MEASURES, Measure, Term
from finagent.finance.measures.books import Citation, FiscalPeriod
from finagent.finance.measures.choosing import MAX_PERIODS
from finagent.finance.measures.table import term_in_words
from finagent.finance.measures.working import Working
from finagent.language.parameters import Fill, Unset
from finagent.market.spans import today
from finagent.tools import formats
from finagent.tools.amounts import counted

NOT_MEANINGFUL = "n/m"
MOST_LISTED = 4
MOST_LINKS = 5

PERIOD_CUES = {
    "quarterly": """quarterly, quarter, each quarter, by qtr, last quarter, latest quarter, by quarter, per quarter,
        last few quarters, qtrly, qtr, quarter by quarter""",
    "annual": """annual, annually, yearly, by year, per year, full year, fiscal year, financial year, last year,
        last fiscal year, last financial year, last few years, year by year, each year""",
}


def _year(value: Any) -> Any:
    return value.strip().upper().removeprefix("FY").strip() if isinstance(value, str) else value


YearNumber = Annotated[int, Field(ge=1900, le=2200), BeforeValidator(_year)]
Year = Annotated[
    YearNumber | Unset,
    Field(description="The company's own, such as 2024; the last of a range"),
    Fill("fiscal_year", when=lambda year: year <= today().year + 1),
]
Quarter = Annotated[
    Annotated[int, Field(ge=1, le=4)] | Unset, Field(description="1 to 4, of fiscal_year"), Fill("quarter")
]
Periods = Annotated[
    Annotated[int, Field(ge=1, le=MAX_PERIODS)] | Unset,
    Field(description="How many years or quarters"),
    Fill("years", sets={"period": "annual"}),
    Fill("quarters", sets={"period": "quarterly"}),
]


def shown(value: float | None, measure: Measure) -> str:
    if measure.unit == "percent":
        return formats.percent(value, signed=measure.of is not None)
    if measure.unit == "days":
        return formats.number(value, 1)
    return formats.compact(value) if measure.unit in ("money", "count") else formats.number(value)


def cell(working: Working) -> str:
    return NOT_MEANINGFUL if working.is_meaningless else shown(working.value, MEASURES[working.key])


def cited(workings: Iterable[Working]) -> list[Citation]:
    """The filings behind these figures, newest first."""
    lines = (step.reported for working in workings for step in working.steps() if step.reported)
    return sorted({each for line in lines for each in line.citations}, key=lambda each: each.filed, reverse=True)


def origin(working: Working) -> dict[str, Any]:
    """Where a figure came from, for a tool's data. What does not apply is left out."""
    line, citations = working.reported, cited([working])
    # A derived figure cites the longer period's report first.
    main = line.citations[0] if line and line.citations else next(iter(citations), None)
    found = {
        "formula": working.formula and working.formula.text,
        "tag": line and line.tag,
        "source": line and line.source,
        "derived": line and line.derived,
        "split_adjustment": line.split if line and line.split != 1 else None,
        **(main._asdict() if main else {}),
        "other_links": [each.link for each in citations if each != main],
    }
    if line and line.first_citation:
        return _given(found) | {"first_reported": line.first_reported, "first_link": line.first_citation.link}
    return _given(found)


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value}


def citation_notes(citations: Sequence[Citation]) -> list[str]:
    notes = [f"{each.form} filed {each.filed}: {each.link}" for each in citations[:MOST_LINKS]]
    if len(citations) > MOST_LINKS:
        notes.append(f"The data has the links of {counted(len(citations) - MOST_LINKS, 'earlier filing')}.")
    return notes


def source_notes(workings: Sequence[Working], who: str = "") -> list[str]:
    """Where the filings' data falls short: a tag that is not quite the line, or a line that a provider gave."""
    lines = [(step.key, step.reported) for working in workings for step in working.steps() if step.reported]
    notes = [who + line.caveat for _, line in lines if line.caveat]
    notes += [who + note for working in workings if (note := _across_restatement(working))]
    for source in sorted({line.source for _, line in lines if line.source}):
        names = (term_in_words(Term(key)) for key, line in lines if line.source == source)
        notes.append(f"{who}From {source}, as the SEC's data lacks it: {some(names)}.")
    return list(dict.fromkeys(notes))


def _across_restatement(rate: Working) -> str:
    """A warning, if a rate of growth sets a restated line against a figure from before the restatement."""
    if not (MEASURES[rate.key].of and rate.inputs):
        return ""
    steps = [(step, step.reported.basis) for step in rate.steps() if step.reported]
    for earlier, basis in steps:
        if any(step.key == earlier.key and later > basis for step, later in steps):
            return (
                f"{MEASURES[earlier.key].label} was restated after the figure for {earlier.period.label} was last "
                "filed, so growth since then may not be like for like."
            )
    return ""


def basis_notes(workings: Iterable[Working], who: str = "") -> list[str]:
    """Which figures are not simply as first filed: derived, restated, or adjusted for a split."""
    derived: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    restated, splits = [], set()
    for step in (step for working in workings for step in working.steps()):
        if (line := step.reported) is None:
            continue
        name = term_in_words(Term(step.key))
        # The title says that a figure is for twelve months, so only a doubt about the sum needs a note.
        if line.derived and (step.period.length != "ttm" or "restatement" in line.derived):
            derived[step.period.name][line.derived].append(name)
        if line.first_reported is not None and line.first_citation:
            first, filing = shown(line.first_reported, MEASURES[step.key]), line.first_citation
            restated.append(f"{name} {step.period.name} was {first} in the {filing.form} filed {filing.filed}")
        if line.split != 1:
            splits.add(line.split)
    # One note for all the periods whose figures were derived in the same way.
    alike: dict[str, list[str]] = defaultdict(list)
    for period, ways in derived.items():
        alike["; ".join(f"{some(names)} as {how}" for how, names in ways.items())].append(period)
    notes = [f"{who}Derived for {some(periods)}: {ways}." for ways, periods in alike.items()]
    if restated:
        notes.append(f"{who}Restated figures are shown. At first, {some(restated, '; ')}.")
    if splits:
        ratios = " and ".join(f"{each:g} for 1" if each > 1 else f"1 for {1 / each:.4g}" for each in sorted(splits))
        notes.append(
            f"{who}Share counts and figures per share are adjusted for splits since they were filed: {ratios}."
        )
    return notes


def some(names: Iterable[str], separator: str = ", ") -> str:
    distinct = list(dict.fromkeys(names))
    rest = f" and {len(distinct) - MOST_LISTED} more" if len(distinct) > MOST_LISTED + 1 else ""
    return separator.join(distinct[:MOST_LISTED] if rest else distinct) + rest


def heading(period: FiscalPeriod, is_filed: bool) -> str:
    """The company's own name for a period where that is known, and else the month in which it ended."""
    return period.name if is_filed else period.label
