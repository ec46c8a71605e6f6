"""`finagent research`, and the reports that are asked for in words."""

import re
import shlex
import sys
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from finagent.cli import files, output
from finagent.cli.options import Options

if TYPE_CHECKING:
    from finagent.language.requests import ReportRequest
    from finagent.render.document import Document
    from finagent.research.report import Report
    from finagent.research.running import Research
    from finagent.settings import Settings

ENDINGS = (".md", ".html", ".xlsx")
LONGEST_REQUEST = 200


def research(
    options: Options,
    subject: Annotated[
        list[str] | None,
        typer.Argument(
            help="A company's name or symbol. For the portfolio, nothing or an account.", show_default=False
        ),
    ] = None,
    playbook: Annotated[str, typer.Option(help="company, peers, earnings, portfolio, or one of your own.")] = "company",
    file: Annotated[Path | None, typer.Option("--output", "-o", help="Save the report as .html, .md or .xlsx.")] = None,
    restart: Annotated[bool, typer.Option("--restart", help="Forget an interrupted run and begin again.")] = False,
) -> None:
    """Work through a playbook and write a report. An interrupted run goes on where it stopped."""
    files.check_writable(file, *ENDINGS)
    settings = options.settings

    from finagent.research.running import Research

    run = Research(playbook, " ".join(subject or ()), settings, restart=restart)
    report = _work(run)
    if file:
        _save(file, report)
    else:
        _show(report.document)
    run.close()


def requested(question: str) -> "ReportRequest | None":
    """No tool writes the user's files, so the commands serve a request for a report themselves."""
    from finagent.language.reader import read
    from finagent.language.requests import report_request

    request = report_request(read(question)) if len(question) <= LONGEST_REQUEST else None
    return request._replace(subject="") if request and request.playbook == "portfolio" else request


def command_for(playbook: str, subject: str) -> str:
    named = [] if playbook == "company" else ["--playbook", playbook]
    return shlex.join(filter(None, ["finagent", "research", subject, *named]))


def write_report(playbook: str, subject: str, settings: "Settings", file: Path | None = None) -> None:
    """Show a report's first screen, and save all of it. With no `file`, it gets a free name in the current folder."""
    from finagent.research.running import Research

    run = Research(playbook, subject, settings)
    report = _work(run)
    stem = "-".join(re.findall(r"\w+", f"finagent {run.name} {Path(playbook).stem}"))
    names = (Path(f"{stem}{f'-{number}' if number > 1 else ''}.html") for number in count(1))
    _show(report.opening)
    _save(file or next(name for name in names if not name.exists()), report)
    run.close()


def _save(file: Path, report: "Report") -> None:
    if file.suffix.lower() == ".xlsx":
        files.save_workbook(file, report.document.title, report.parts)
    else:
        files.save_document(file, report.document)


def _work(run: "Research") -> "Report":
    from finagent.tools.consent import asking

    with asking(output.asker()):
        return run.work(lambda line: output.complain(line, ""))


def _show(document: "Document") -> None:
    if sys.stdout.isatty():
        output.console().print(document)
    else:
        output.write(document.markdown())
