"""`finagent doctor`."""

import tempfile
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import typer

from finagent.cli import output
from finagent.cli.options import AsJson, Options
from finagent.errors import FinagentError, SettingsError

if TYPE_CHECKING:
    from finagent.settings import Settings


class Check(NamedTuple):
    check: str
    ok: bool
    detail: str


def doctor(options: Options, as_json: AsJson = False) -> None:
    """Check the model, the embeddings and the data sources."""
    checks = list(_checks(options.settings))
    if as_json:
        output.write_json([check._asdict() for check in checks])
    else:
        output.write_table(["Check", "State", "Detail"], [[a, "ok" if ok else "PROBLEM", b] for a, ok, b in checks])
    raise typer.Exit(0 if all(check.ok for check in checks) else 1)


def _checks(settings: "Settings") -> Iterator[Check]:
    from finagent.filings import edgar
    from finagent.language import embeddings
    from finagent.market.service import Market
    from finagent.models.health import check_model

    yield _tried("State folder", lambda: _writable(settings))
    yield from (Check("Settings", False, fault) for fault in settings.faults)
    if settings.model == "none":
        yield Check("Model", True, "none, as set: only plain look-ups and calculations are answered")
    else:
        yield _tried("Model", lambda: check_model(settings))
    yield _tried("Embeddings", lambda: embeddings.check(settings))
    yield from (Check(*state) for state in Market(settings).health())
    yield _tried(edgar.TITLE, edgar.Edgar(settings).check)


def _tried(name: str, check: Callable[[], str]) -> Check:
    try:
        return Check(name, True, check())
    except FinagentError as error:
        return Check(name, False, str(error))


def _writable(settings: "Settings") -> str:
    try:
        settings.home.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=settings.home).close()
    except OSError as error:
        raise SettingsError(
            f"{settings.home} cannot be written ({error.strerror}). Set FINAGENT_HOME to a folder that can."
        ) from None
    return str(settings.home)
