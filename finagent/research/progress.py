"""Where a run stands. It checks each deliverable, makes the transitions, and saves itself after every change."""

import hashlib
import logging
import re
import threading
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from finagent.agent.answer import Call
from finagent.errors import InputError, SettingsError
from finagent.figures.figure import Figure
from finagent.figures.tracing import check
from finagent.files import write_whole
from finagent.language.text import printable
from finagent.research.playbook import BUILT_IN, Deliverable, Playbook, State, Task, load
from finagent.settings import Settings

log = logging.getLogger(__name__)

FORMAT = 1
_NUMBER = re.compile(r"[-+]?[$£€¥₹]?[-+]?\d[\d,]*(?:\.\d+)?(?: ?(?:%|[A-Za-z]{1,8})){0,2}")
_NUMBER_ALONE = re.compile(r"-?\d+(?:[.,]\d+)*")


class Refused(InputError):
    """A deliverable or a step that the playbook does not allow. The message is for the model."""


class Fetched(Call):
    """A call, stored with its text and cards."""

    text: str = ""
    cards: list[dict[str, Any]] = []  # noqa: RUF012
    working: Any = None
    personal: bool | None = None
    inner: "list[Fetched] | None" = None  # type: ignore[assignment]

    @classmethod
    def like(cls, call: Call) -> "Fetched":
        return cls(**dict(call) | {"inner": call.inner and [cls.like(each) for each in call.inner]})


class Entry(BaseModel):
    """What became of one deliverable."""

    call: Fetched | None = None
    text: str = ""
    missing: str | None = None


class Saved(BaseModel):
    format: int = FORMAT
    started: datetime
    entries: dict[str, Entry] = {}
    done: list[str] = []
    lookups: dict[str, list[Fetched]] = {}
    """The model's own calls, by task."""
    model: str | None = None
    playbook: Playbook | None = None
    """As it was when the run began."""


class Progress:
    def __init__(self, file: Path, subject: str, settings: Settings, *, restart: bool = False) -> None:
        self.playbook, self.subject = load(file), subject
        places = _places(file, self.playbook, subject, settings)
        self._path = next(iter(places))
        self.saved = Saved(started=datetime.now().astimezone(), playbook=self.playbook)
        self.resumed = False
        for path, playbook in places.items():
            if restart:
                with suppress(OSError):
                    path.unlink()
            elif stored := _load(path):
                self._path, self.saved, self.resumed = path, stored, True
                self.playbook = stored.playbook or playbook
                break
        self._warned: set[str] = set()
        self._has_failed_to_save = False
        self._lock = threading.RLock()

    @property
    def state(self) -> State | None:
        """The first state with a task left, or None at the end."""
        done = self.saved.done
        return next((each for each in self.playbook.states if any(t.name not in done for t in each.tasks)), None)

    @property
    def pending_tasks(self) -> list[Task]:
        return [task for task in (self.state.tasks if self.state else ()) if task.name not in self.saved.done]

    def pending(self, task: Task) -> list[Deliverable]:
        return [each for each in task.deliverables if each.name not in self.saved.entries]

    def evidence(self, task: Task) -> list[Call]:
        """The results that the task's figures must come from."""
        entries = (self.saved.entries.get(name) for name in (*task.uses, *(each.name for each in task.deliverables)))
        calls = [entry.call for entry in entries if entry and entry.call]
        return [*calls, *self.saved.lookups.get(task.name, ())]

    def record(self, name: str, entry: Entry) -> None:
        with self._lock:
            self.saved.entries[name] = entry
            self._save()

    def looked_up(self, task: Task, call: Call) -> None:
        with self._lock:
            known = self.saved.lookups.setdefault(task.name, [])
            if all(each.text != call.text for each in known):
                known.append(Fetched.like(call))
                self._save()

    def deliver(self, task: Task, name: str, value: str) -> None:
        """Take a value from the model. A text with untraced figures is refused once, and then kept with them marked."""
        wanted = next((each for each in self.pending(task) if each.name == name and each.type != "data"), None)
        if wanted is None:
            raise Refused(f"{name[:40]} is not a pending deliverable. Call get_pending_deliverables.")
        text = _of_type(wanted, printable(value).strip())
        # The numbers put into a sum prove nothing.
        shown = [
            re.sub(r"(?m)^.* = ", "", call.text) if call.tool == "calculate" else call.text
            for call in self.evidence(task)
        ]
        figures = self.traced(task, wanted, text)
        wrong = [figure for figure in figures if figure.is_doubted]
        # The check passes over a bare count.
        is_found = bool(figures) or any(text in _NUMBER_ALONE.findall(each) for each in shown)
        if wanted.type == "number" and (wrong or not is_found):
            raise Refused(f"{text} is not in the data. Copy the figure exactly, with its unit.")
        if wrong and name not in self._warned:
            self._warned.add(name)
            listed = ", ".join(figure.text for figure in wrong)
            raise Refused(
                f"These figures are not in the data: {listed}. Copy each exactly, show its working, or fetch it."
            )
        self.record(name, Entry(text=text))

    def traced(self, task: Task, wanted: Deliverable, text: str) -> list[Figure]:
        calls = self.evidence(task)
        planned = [call for call in calls if call not in self.saved.lookups.get(task.name, ())]
        # The numbers of a playbook's own sums were given by its author, as those of a question are.
        sums = " ".join(str(call.arguments.get("expression", "")) for call in planned)
        return check(text, calls, f"{self.subject} {wanted.description} {sums}", planned=planned) if text else []

    def complete(self, task: Task) -> None:
        with self._lock:
            if pending := self.pending(task):
                raise Refused(f"{task.name} still needs {', '.join(each.name for each in pending)}. Set them first.")
            if task.name not in self.saved.done:
                self.saved.done.append(task.name)
                self._save()

    def forget(self) -> None:
        with suppress(OSError):
            self._path.unlink()

    def _save(self) -> None:
        try:
            write_whole(self._path, self.saved.model_dump_json().encode(), private=True)
        except OSError as error:
            if not self._has_failed_to_save:
                log.warning(
                    "%s cannot be written (%s), so this run cannot be resumed if it stops.",
                    self._path.parent,
                    error.strerror,
                )
            self._has_failed_to_save = True


def _places(file: Path, playbook: Playbook, subject: str, settings: Settings) -> dict[Path, Playbook]:
    """Where a run may be stored, each with its playbook. A new run goes to the first.

    A user's playbook begins again once it is edited. A built-in one goes by its name, so that it outlives an upgrade.
    """
    books = {playbook.model_dump_json(): playbook}
    if file.parent == BUILT_IN:
        earlier = [load(each) for each in (BUILT_IN / "earlier").glob(file.name)]
        books = {file.stem: playbook} | {each.model_dump_json(): each for each in earlier}
    places = {}
    for name, book in books.items():
        # Sample data must never finish a run that began on real data.
        key = f"{name} {subject} {settings.providers == ('sample',)}"
        places[settings.home / "research" / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.json"] = book
    return places


def _of_type(wanted: Deliverable, text: str) -> str:
    if wanted.type == "choice":
        for choice in wanted.choices:
            if choice.lower() == text.lower().strip(" .*\"'"):
                return choice
        raise Refused(f"{wanted.name} must be exactly one of: {', '.join(wanted.choices)}.")
    if wanted.type == "number" and not _NUMBER.fullmatch(text := text.rstrip(".")):
        raise Refused(f"{wanted.name} must be one number with its unit, and nothing else.")
    if not 0 < len(text.split()) <= wanted.max_words:
        raise Refused(f"{wanted.name} must have 1 to {wanted.max_words} words. Write it again.")
    return text


def _load(path: Path) -> Saved | None:
    try:
        saved = Saved.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        return None
    if saved.format > FORMAT:
        raise SettingsError("This run was begun by a newer finagent. Upgrade finagent, or add --restart.")
    return saved
