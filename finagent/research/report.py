"""A run's results as a document."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from finagent.agent.showing import cards_of, links_of
from finagent.figures.figure import Figure
from finagent.render.document import Document
from finagent.render.part import Part
from finagent.render.view import View
from finagent.research.cells import cells_of, with_formulas
from finagent.research.findings import FINDINGS
from finagent.research.findings.summary import Summary
from finagent.research.playbook import Deliverable, Task
from finagent.research.progress import Progress
from finagent.tools.call import Call
from finagent.tools.cards import OUT_OF_DATE, Card, Table

SAMPLE = "Sample data: the market figures in this report are made up."
STALE = f"A source could not be reached, so some data is old. It is marked {OUT_OF_DATE}."

# A tool's advice on what to ask next means nothing to the reader of a report.
_CHAT_ADVICE = re.compile(r"(?<=\.) (Ask for|Name a) [^.]*\.$")


@dataclass(frozen=True)
class Report:
    document: Document
    parts: Sequence[Part]
    """Each section's calls, for a workbook."""

    @property
    def opening(self) -> Document:
        """Its first screen."""
        whole = self.document
        return Document(whole.title, whole.lead, whole.sections[:1], whole.key_figures, whole.notices)


class _Caveats:
    """Each view of a portfolio repeats the caveats on its data. A report gives them once, and then points to them."""

    def __init__(self) -> None:
        self._sections: dict[str, str] = {}

    def once(self, section: str, call: Call, card: Card) -> Card:
        caveats = call.data.get("notes") or () if isinstance(call.data, dict) else ()
        notes = []
        for note in card.notes:
            first = self._sections.setdefault(note, section) if note in caveats else section
            notes.append(note if first == section else f"The notes under {first} bear on this too.")
        return card.model_copy(update={"notes": list(dict.fromkeys(notes))})


def report(progress: Progress, label: str) -> Report:
    tasks = sorted(progress.playbook.tasks, key=lambda task: not task.opens)
    calls = [call for task in progress.playbook.tasks for call in _calls(task, progress)]
    summary, noted = _summary(progress), _Caveats()
    views = [(task, _section(task, progress, noted)) for task in tasks]
    findings = summary.view(links_of(calls))
    sections = [("Findings", findings), *((task.title, view) for task, view in views)]
    sections = [(title, view) for title, view in sections if view.text or view.cards or view.notices]
    sections.append(("Sources", _sources(progress)))
    title = progress.playbook.title.replace("{subject}", label)
    if progress.playbook.about == "portfolio" and label:
        title += f": {label}"
    parts = [Part(task.title, _calls(task, progress), view.marked, view.warnings) for task, view in views]
    parts.insert(0, Part("Findings", [], findings.text.replace("**", "")))
    document = Document(title, _lead(progress), sections, summary.key_figures, _notices(calls))
    return Report(document, [part for part in parts if part.calls or part.text or part.notices])


def _lead(progress: Progress) -> str:
    lead = f"Made by finagent on {progress.saved.started:%Y-%m-%d}. It states facts, and is not advice."
    if any(entry.text for entry in progress.saved.entries.values()):
        lead = f"Made by finagent on {progress.saved.started:%Y-%m-%d}. It is not advice."
        lead += f" The prose is by {progress.saved.model}, and its figures are checked against the data."
    return lead


def _notices(calls: Sequence[Call]) -> list[str]:
    notices = [SAMPLE] if any("sample" in (call.source or "").split("+") for call in calls) else []
    return [*notices, STALE] if any(call.origin.endswith(OUT_OF_DATE) for call in calls) else notices


def _sources(progress: Progress) -> View:
    rows = [
        [task.title, ". ".join(filter(None, [call.origin, _in_full(call)]))]
        for task in progress.playbook.tasks
        for made in _calls(task, progress)
        for call in made.inner or [made]
    ]
    return View(
        "",
        cards=[
            Card(title="The data behind each section", table=Table(columns=["Section", "Source and call"], rows=rows))
        ]
        if rows
        else [],
    )


def _in_full(call: Call) -> str:
    """Enough to repeat it."""
    values = {
        name: " ".join(map(str, each)) if isinstance(each, list) else each for name, each in call.arguments.items()
    }
    return ": ".join(
        filter(None, [call.tool, "; ".join(f"{name} {each}" for name, each in values.items() if each != "")])
    )


def _summary(progress: Progress) -> Summary:
    summary = Summary()
    for wanted in (each for task in progress.playbook.tasks for each in task.deliverables):
        if wanted.finding and (call := progress.saved.entries[wanted.name].call):
            FINDINGS[wanted.finding][1](summary, call)
    return summary


def _calls(task: Task, progress: Progress) -> list[Call]:
    entries = (progress.saved.entries[wanted.name] for wanted in task.deliverables)
    return [*(entry.call for entry in entries if entry.call), *progress.saved.lookups.get(task.name, [])]


def _section(task: Task, progress: Progress, noted: _Caveats) -> View:
    text = ""
    shown: list[tuple[Call, Card]] = []
    figures: list[Figure] = []
    missing: dict[str, list[str]] = {}
    for wanted in task.deliverables:
        entry = progress.saved.entries[wanted.name]
        name = wanted.title or wanted.name.replace("_", " ").capitalize()
        if entry.missing:
            missing.setdefault(_CHAT_ADVICE.sub("", entry.missing), []).append(name)
        if entry.call and not wanted.hidden:
            shown += [(entry.call, card) for card in _titled(cards_of([entry.call]), wanted)]
        # A user's own tool has text and no card.
        if body := entry.call.text if entry.call and not (entry.call.cards or wanted.hidden) else entry.text:
            is_labelled = wanted.type != "text" or sum(each.type == "text" for each in task.deliverables) > 1
            text += f"**{name}:** " if is_labelled else ""
            for figure in progress.traced(task, wanted, entry.text):
                figures.append(
                    figure.model_copy(update={"start": len(text) + figure.start, "end": len(text) + figure.end})
                )
            text += f"{body}\n\n"
    lookups = progress.saved.lookups.get(task.name, [])
    shown += [(next(call for call in lookups if card in cards_of([call])), card) for card in cards_of(lookups)]
    cards = [with_formulas(call, noted.once(task.title, call, card)) for call, card in shown]
    is_empty = not (text or cards) and len(missing) == 1
    notices = [f"{'Not available' if is_empty else ', '.join(names)}: {reason}" for reason, names in missing.items()]
    cells, links = [cells_of(call, card) for call, card in shown], links_of(progress.evidence(task))
    return View(text.rstrip(), figures=figures, cards=cards, cells=cells, notices=notices, links=links)


def _titled(cards: Sequence[Card], wanted: Deliverable) -> list[Card]:
    if not (wanted.title and cards):
        return list(cards)
    return [cards[0].model_copy(update={"title": wanted.title}), *cards[1:]]
