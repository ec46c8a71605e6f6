"""`finagent research`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from finagent.cli import files, output
from finagent.cli.options import Options


def research(
    options: Options,
    subject: Annotated[list[str], typer.Argument(help="A company's name or symbol.")],
    playbook: Annotated[str, typer.Option(help="company, peers, or a playbook of your own.")] = "company",
    file: Annotated[Path | None, typer.Option("--output", "-o", help="Save the report as .md or .html.")] = None,
    restart: Annotated[bool, typer.Option("--restart", help="Forget an interrupted run and begin again.")] = False,
) -> None:
    """Work through a playbook and write a report. An interrupted run goes on where it stopped."""
    files.check_writable(file, ".md", ".html")
    settings = options.settings

    from finagent.agent.playbooks.running import Research
    from finagent.tools.consent import asking

    run = Research(playbook, " ".join(subject), settings, restart=restart)
    with asking(output.asker()):
        report = run.work(lambda line: output.complain(line, ""))
    if file:
        files.save_document(file, report)
    elif sys.stdout.isatty():
        output.console().print(report)
    else:
        output.write(report.markdown())
    run.close()
