"""Runs a playbook: code fetches the data, and a model, if there is one, writes the rest."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from langchain_core.messages import ToolCall

from finagent.agent.graph import full_catalogue
from finagent.agent.turns import call_of
from finagent.errors import InputError, ModelError, NoData
from finagent.market.service import Market
from finagent.research.playbook import REFERENCE, Deliverable, Task, find, load
from finagent.research.progress import Entry, Fetched, Progress
from finagent.research.report import Report, report
from finagent.research.writing import NoWriter, Writer
from finagent.settings import Settings
from finagent.tools.context import Sources, using
from finagent.tools.registry import Registry
from finagent.tools.sources.running import run_tool


class Research:
    def __init__(self, playbook: str, subject: str, settings: Settings, *, restart: bool = False) -> None:
        self._settings = settings
        self._sources = Sources(settings)
        book = load(file := find(playbook, settings))
        self._tools = Registry(full_catalogue(settings))
        for task in book.tasks:
            for name in filter(None, [*task.tools, *(each.tool for each in task.deliverables)]):
                self._tools.get(name)
        self.name = self._label = subject
        """Of the subject, in short."""
        if book.about is None:
            if not subject.strip():
                raise InputError("Name a company, as in `finagent research Nvidia`, or add --playbook portfolio.")
            listing = self._sources.get(Market).resolve(subject)
            self.name, self._label, subject = listing.ticker, listing.label, listing.symbol
        self._progress = Progress(file, subject, settings, restart=restart)
        self._failure: ModelError | None = None

    def work(self, tell: Callable[[str], None]) -> Report:
        """`tell` gets a line for each step."""
        progress, total = self._progress, len(self._progress.playbook.tasks)
        if progress.resumed:
            tell(f"Going on with the run begun {progress.saved.started:%Y-%m-%d %H:%M}. --restart begins again.")
        while state := progress.state:
            task = progress.pending_tasks[0]
            tell(f"[{len(progress.saved.done) + 1}/{total}] {state.name}: {task.title}")
            self._do(task)
            progress.complete(task)
        entries = progress.saved.entries.values()
        if not any(entry.call or entry.text for entry in entries):
            progress.forget()
            raise NoData(" ".join(list(dict.fromkeys(entry.missing or "" for entry in entries))[:1]))
        return report(progress, self._label)

    def close(self) -> None:
        """Once the report is safe. Until then a rerun repeats nothing."""
        self._progress.forget()

    @cached_property
    def _writer(self) -> Writer:
        return Writer(self._progress, self._tools, self._settings, self._label)

    def _do(self, task: Task) -> None:
        progress = self._progress
        for wanted in progress.pending(task):
            if wanted.type == "data":
                progress.record(wanted.name, self._fetch(wanted))
        reason = "Its data could not be fetched."
        needs_data = task.uses or any(each.type == "data" for each in task.deliverables)
        if progress.pending(task) and (progress.evidence(task) or task.tools or not needs_data):
            try:
                # A model that has failed once would cost its timeout again for each task.
                reason = str(self._failure) if self._failure else self._writer.write(task)
            except ModelError as error:
                self._failure, reason = error, str(error)
        for wanted in progress.pending(task):
            is_left_out = wanted.optional and (isinstance(self._failure, NoWriter) or not progress.evidence(task))
            progress.record(wanted.name, Entry(missing=None if is_left_out else reason))

    def _fetch(self, wanted: Deliverable) -> Entry:
        tool = self._tools.get(wanted.tool or "")
        try:
            arguments = self._filled(wanted.arguments)
        except InputError as error:
            return Entry(missing=str(error))
        asked = ToolCall(name=tool.name, args=arguments, id=None)
        with using(self._sources):
            call = call_of(asked, run_tool(tool, asked, self._settings))
        if call.ok:
            return Entry(call=Fetched.like(call))
        return Entry(missing=None if wanted.optional else call.text.removeprefix("Error: "))

    def _filled(self, value: Any) -> Any:
        """Arguments with their references replaced. A reference to several values is spread into its list."""
        if isinstance(value, dict):
            return {name: self._filled(each) for name, each in value.items()}
        if isinstance(value, list):
            filled = map(self._filled, value)
            return [each for item in filled for each in (item if isinstance(item, list) else [item])]
        if not isinstance(value, str):
            return value
        if whole := REFERENCE.fullmatch(value):
            return self._looked_up(*whole.groups())
        return REFERENCE.sub(lambda match: str(self._looked_up(*match.groups())), value)

    def _looked_up(self, name: str, path: str) -> Any:
        if name == "subject":
            return self._progress.subject
        if (call := self._progress.saved.entries[name].call) is None:
            raise InputError(f"It needs {name}, which was not found.")
        try:
            return _follow(call.data, path.split(".")[1:])
        except (LookupError, TypeError, ValueError):
            raise InputError(f"The data of {name} has no {path[1:]}. See `finagent tools call --json`.") from None


def _follow(data: Any, path: list[str]) -> Any:
    if not path:
        return data
    step, *rest = path
    if ":" in step:
        return [_follow(each, rest) for each in data[slice(*(int(end) if end else None for end in step.split(":")))]]
    return _follow(data[int(step) if isinstance(data, list) else step], rest)
