"""A run's results as a document."""

from finagent.agent.playbooks.playbook import Task
from finagent.agent.playbooks.progress import Progress
from finagent.agent.showing import cards_of, links_of, sources_of
from finagent.figures.figure import Figure
from finagent.render.document import Document
from finagent.render.view import View

SAMPLE = "Sample data: the market figures in this report are made up."


def report(progress: Progress, label: str) -> Document:
    saved, tasks = progress.saved, progress.playbook.tasks
    sections = [(task.title, view) for task in tasks if (view := _section(task, progress)).text or view.cards]
    missing: dict[str, list[str]] = {}
    for task in tasks:
        for wanted in task.deliverables:
            if reason := saved.entries[wanted.name].missing:
                missing.setdefault(reason, []).append(f"{task.title} ({wanted.name})")
    if missing:
        lines = (f"{', '.join(names)}: {reason}" for reason, names in missing.items())
        sections.append(("Not found", View("\n\n".join(lines), verbatim=True)))
    calls = [call for task in tasks for call in progress.evidence(task)]
    sections.append(("Sources", View("\n\n".join(dict.fromkeys(sources_of(calls))), verbatim=True)))
    lead = [f"Made by finagent on {saved.started:%Y-%m-%d}."]
    if any(entry.text for entry in saved.entries.values()):
        lead.append(f"The prose is by {saved.model}, and its figures are checked against the data.")
    lead += [SAMPLE] if any("sample" in (call.source or "").split("+") for call in calls) else []
    return Document(progress.playbook.title.replace("{subject}", label), " ".join(lead), sections)


def _section(task: Task, progress: Progress) -> View:
    entries = [(wanted, progress.saved.entries[wanted.name]) for wanted in task.deliverables]
    text, doubted = "", []
    for wanted, entry in entries:
        # A user's own tool has text and no card.
        body = entry.call.text if entry.call and not entry.call.cards else entry.text
        if body:
            is_labelled = wanted.type != "text" or sum(each.type == "text" for each, _ in entries) > 1
            text += f"**{wanted.name.replace('_', ' ').capitalize()}:** " if is_labelled else ""
            doubted += [len(text) + end for end in entry.unverified]
            text += f"{body}\n\n"
    calls = [entry.call for _, entry in entries if entry.call] + progress.saved.lookups.get(task.name, [])
    figures = [Figure(text="", status="unverified", start=end, end=end) for end in doubted]
    return View(text.rstrip(), figures=figures, cards=cards_of(calls), links=links_of(progress.evidence(task)))
