"""The turns of one conversation that the next question is asked with."""

import logging
from collections import deque

from langchain_core.messages import AnyMessage

from finagent.agent.personal import personal_turns
from finagent.agent.thread_stores import StoreError
from finagent.agent.threads import State, Threads
from finagent.agent.turns import Turn, facts
from finagent.settings import Settings

log = logging.getLogger(__name__)

# More than a local model's window holds. A thread keeps every turn; this only bounds what each question costs.
REMEMBERED_TURNS = 30


class Memory:
    """With a `thread` the turns are also stored, and those that another process has added are picked up."""

    def __init__(self, settings: Settings, thread: str | None) -> None:
        self.thread = thread
        self._store = Threads(settings)
        self._turns: deque[State] = deque(maxlen=REMEMBERED_TURNS)
        self._stored = 0

    def messages(self) -> list[AnyMessage]:
        try:
            if self.thread is not None and (stored := self._store.count(self.thread)) != self._stored:
                self._turns = deque(self._recall(self.thread, stored), REMEMBERED_TURNS)
                self._stored = stored
        except StoreError as error:
            self._go_on_unstored(error)
        return [message for turn in self._turns for message in turn["messages"]]

    def add(self, turn: State) -> None:
        self._turns.append(turn)
        try:
            if self.thread is not None:
                self._store.add(self.thread, turn)
                self._stored += 1
        except StoreError as error:
            self._go_on_unstored(error)

    def _recall(self, thread: str, stored: int) -> list[State]:
        turns = self._store.turns(thread, REMEMBERED_TURNS)
        if all("personal" in facts(turn["messages"][-1]) for turn in turns):
            return turns
        # An earlier version did not mark personal turns, and the one that fetched the data may be out of reach.
        if stored > REMEMBERED_TURNS:
            turns = self._store.turns(thread)
        for personal in personal_turns([Turn(turn["messages"]) for turn in turns]):
            personal.messages[-1].response_metadata["finagent"]["personal"] = True
        return turns

    def _go_on_unstored(self, error: StoreError) -> None:
        log.warning("This conversation is not being stored. %s", error)
        self.thread = None
