"""What changed in a section of a company's annual report."""

import textwrap
from typing import TYPE_CHECKING, Annotated, Literal

from finagent.filings.edgar import Edgar
from finagent.filings.reports import Reports
from finagent.language.parameters import Company, Fill
from finagent.tools.amounts import counted
from finagent.tools.cards import Card, Table
from finagent.tools.filings.parameters import SECTION_CUES, AnySpelling, ReportYear
from finagent.tools.spec import Result, tool_spec

if TYPE_CHECKING:
    from finagent.filings.comparing import Change

SHOWN = {"added": 8, "removed": 5, "reworded": 4}
LONGEST_QUOTE = 420


@tool_spec(
    group="filings",
    keywords="""new risk factors, new risks, risk factor changes, changes in risk factors, changes to risk factors,
        10-k changes, 10-k diff, 10-k redline, redline, compare filings, compare annual reports""",
    words="changed, changes, added, since last year, year over year, this year, section",
    examples=[
        "What changed in Apple's risk factors since last year?",
        "Which new risks did Nvidia add to its latest 10-K?",
        "Compare Tesla's MD&A with the year before",
        "Did Intel drop or reword anything in its business description?",
        "redline Meta's last two annual reports",
        "How has the language in Boeing's filings changed year over year?",
        "What's new or different in Microsoft's 10-K?",
    ],
)
def compare_filings(
    edgar: Edgar,
    ticker: Company,
    section: Annotated[
        Literal["risk_factors", "business", "mdna"], AnySpelling, Fill("choice", choices=SECTION_CUES)
    ] = "risk_factors",
    fiscal_year: ReportYear = None,
) -> Result:
    """What was added, removed and reworded in a section of an annual report since the year before."""
    from finagent.filings.comparing import compare

    found = compare(Reports(edgar, ticker), section, fiscal_year)
    by_kind = {kind: [each for each in found.changes if each.kind == kind] for kind in SHOWN}
    summary = Card(
        title=f"{found.filer.label} {found.section}, fiscal {found.fiscal_year} against {found.fiscal_year - 1}",
        headline=f"{counted(len(by_kind['added']), 'passage')} added, {len(by_kind['removed'])} removed, "
        f"{counted(len(by_kind['reworded']), 'sentence')} reworded, {found.unchanged:,} unchanged",
        facts={
            "Sentences with only new figures or dates": str(sum(each.kind == "figures" for each in found.changes)),
            **{f"{each.form} filed {each.filed}": each.link for each in (found.filing, found.earlier)},
        },
        notes=["Tables are not compared. A sentence that was wholly rewritten counts as removed and added."],
    )
    cards = [_card(kind, changes) for kind, changes in by_kind.items() if changes]
    return Result(found, [summary, *cards], [found])


def _card(kind: str, changes: "list[Change]") -> Card:
    shown = changes[: SHOWN[kind]]
    sides = {"added": ["after"], "removed": ["before"], "reworded": ["before", "after"]}[kind]
    rows = [[f"> {textwrap.shorten(getattr(each, side), LONGEST_QUOTE)}" for side in sides] for each in shown]
    return Card(
        title=kind.title(),
        headline=f"the {len(shown)} largest of {len(changes)}" if len(shown) < len(changes) else "",
        table=Table(columns=[side.title() for side in sides], rows=rows),
    )
