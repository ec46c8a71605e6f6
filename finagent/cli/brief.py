"""`finagent brief`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from finagent.cli import files, output, saving
from finagent.cli.options import AsJson, Options

if TYPE_CHECKING:
    from finagent.research.briefing.briefing import Briefing


def brief(
    options: Options,
    as_json: AsJson = False,
    alerts_only: Annotated[
        bool, typer.Option("--alerts-only", help="Print each level that is reached once, and nothing otherwise.")
    ] = False,
    file: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Also save it as .html, .md, .xlsx, .csv or .json."),
    ] = None,
) -> None:
    """Say what moved among your holdings and watchlist, what is new, and what lies ahead. It needs no model."""
    files.check_writable(file, *saving.ENDINGS)
    settings = options.settings

    from finagent.research.briefing.briefing import gather, new_alerts, record

    def tell(briefing: "Briefing") -> None:
        if file:
            _save(file, briefing)
        if as_json:
            output.write_json(briefing.as_json())
        elif alerts_only:
            output.write("\n".join(row["text"] for section in briefing.sections for row in section.rows))
        else:
            _show(briefing)

    if alerts_only:
        problems = new_alerts(settings, tell)
        for problem in problems:
            output.complain(f"Levels were not checked for {problem}")
        raise typer.Exit(1 if problems else 0)
    briefing = gather(settings)
    tell(briefing)
    record(settings, briefing)
    raise typer.Exit(0 if briefing.has_answered else 1)


def _show(briefing: "Briefing") -> None:
    from rich.text import Text

    from finagent.agent.showing import cards_of
    from finagent.render import terminal
    from finagent.render.view import View

    text = "\n\n".join([briefing.title, *(call.text for call in briefing.calls)])
    view = View(text, verbatim=True, cards=cards_of(briefing.calls), notices=briefing.notices, footer=briefing.quiet)
    if sys.stdout.isatty():
        title = [Text(briefing.title, "bold")] if view.cards else []
        output.console().print(*title, terminal.answer(view))
    else:
        output.write(view.plain())


def _save(path: Path, briefing: "Briefing") -> None:
    from finagent.agent.showing import cards_of
    from finagent.render.document import Document
    from finagent.render.part import Part
    from finagent.render.tables import as_csv
    from finagent.render.view import View

    ending = path.suffix.lower()
    if ending == ".json":
        files.save(path, json.dumps(briefing.as_json(), indent=2, ensure_ascii=False) + "\n")
    elif ending == ".xlsx":
        parts = [Part(each.title, [each.call]) for each in briefing.sections if each.call]
        files.save_workbook(path, briefing.title, [*parts, Part("Notices", [], notices=briefing.notices)])
    elif ending == ".csv":
        rows = [{"section": section.key, **row} for section in briefing.sections for row in section.rows]
        files.save(path, as_csv(rows), "utf-8-sig")
    else:
        views = [("Holdings and watchlist", View("", verbatim=True, cards=cards_of(briefing.calls)))]
        lead = " ".join([*briefing.notices, *briefing.quiet]) or "Made by finagent."
        files.save_document(path, Document(briefing.title, lead, views))
