"""What changed in a section of a company's annual report."""

import textwrap
from difflib import SequenceMatcher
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
LONGEST_QUOTE = 500
# The words kept on each side of a change.
CONTEXT = 4


@tool_spec(
    group="filings",
    keywords="changed, change, new, added, redline, diff",
    words="since last year, from last year, year over year, this year, section",
    accepts=lambda arguments: "section" in arguments,
    examples=[
        "What changed in Apple's risk factors since last year?",
        "Which new risks did Nvidia add to its latest 10-K?",
        "Compare Tesla's MD&A with the year before",
        "Did Intel drop or reword anything in its business description?",
        "redline Meta's last two annual reports",
        "How has the language in Boeing's filings changed year over year?",
        "What's new or different in Microsoft's 10-K?",
        "Which disclosures disappeared from Netflix's annual report?",
        "diff of Pfizer's 2023 and 2022 10-K text",
        "Has management's tone or wording shifted from one filing to the next at Nike?",
        "Did Alphabet rewrite how it describes competition and AI?",
        "What did Ford add to or delete from Item 1A?",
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
    column = "Text, with [-removed-] and [+added+] words" if kind == "reworded" else "Text"
    return Card(
        title=kind.title(),
        headline=f"the {len(shown)} largest of {len(changes)}" if len(shown) < len(changes) else "",
        table=Table(columns=[column], rows=[[f"> {textwrap.shorten(_text(each), LONGEST_QUOTE)}"] for each in shown]),
    )


def _text(change: "Change") -> str:
    if not (change.before and change.after):
        return change.before or change.after or ""
    old, new = change.before.split(), change.after.split()
    parts = []
    for action, old_start, old_end, start, end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        removed, words = old[old_start:old_end], new[start:end]
        if action == "equal":
            parts += [*words[:CONTEXT], "…", *words[-CONTEXT:]] if len(words) > 3 * CONTEXT else words
            continue
        if removed:
            parts.append(f"[-{' '.join(removed)}-]")
        if words:
            parts.append(f"[+{' '.join(words)}+]")
    return " ".join(parts)
