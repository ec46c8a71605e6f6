"""The way of every request: the cache, one request for parallel callers, retries, and pauses after outages."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal, TypedDict
from weakref import WeakValueDictionary

from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from finagent.errors import NoData, ProviderDown
from finagent.fetching.cache import Cache, Entry
from finagent.fetching.limits import Limiter
from finagent.fetching.outages import Throttled

DataKind = Literal["quote", "history", "news", "stats", "statements", "reference"]
Mode = Literal["normal", "fresh", "stale"]

LIFETIMES: dict[DataKind, float] = {
    "quote": 60,
    "history": 15 * 60,
    "news": 15 * 60,
    "stats": 60 * 60,
    "statements": 24 * 60 * 60,
    "reference": 24 * 60 * 60,
}
# The lifetime of what never changes, such as a filed document. Only the cache's size bound removes it.
FOREVER = math.inf
# Sources send empty and partial replies for good symbols now and then, so such a reply is believed only briefly.
PARTIAL_LIFETIME = 30
# Even a fresh run shares one reply among the tools of a single question.
FRESH_LIFETIME = 5

_requests: ContextVar[list[str] | None] = ContextVar("requests", default=None)
_locks: "WeakValueDictionary[str, threading.RLock]" = WeakValueDictionary()
_locks_guard = threading.Lock()


@contextmanager
def counting_requests() -> Iterator[list[str]]:
    """Collect the source's name for each request sent in this context."""
    sent: list[str] = []
    token = _requests.set(sent)
    try:
        yield sent
    finally:
        _requests.reset(token)


class _Paused(ProviderDown):
    """An earlier failure, told again without a request."""


class TooLarge(ProviderDown):
    """The reply passed the source's size limit, and was not read to its end."""

    def __init__(self, message: str) -> None:
        super().__init__(message, pause=0)


class Provenance(TypedDict):
    source: str
    fetched_at: datetime
    cached: bool
    stale: bool


@dataclass(frozen=True)
class Reply:
    """What a source sent. Pass `**reply.provenance` to the record that is parsed from it."""

    data: Any
    provenance: Provenance
    notes: tuple[str, ...] = ()
    """Caveats for the record, such as the age of a stale reply and its cause."""

    @property
    def fetched_at(self) -> datetime:
        return self.provenance["fetched_at"]


class Fetcher:
    """One source's access to the cache and the network. In `stale` mode it only reads the cache, at any age."""

    def __init__(
        self,
        source: str,
        cache: Cache,
        *,
        scope: str = "",
        account: str = "",
        mode: Mode = "normal",
        retries: int = 2,
        limiter: Limiter | None = None,
    ) -> None:
        self.source = source
        self.mode = mode
        self._cache = cache
        # Replies, refusals and pauses belong to one server and account: a new key or URL starts clean.
        self._prefix = f"{source}/{scope}/"
        # Where all accounts get the same replies, only the pause is the account's own.
        self._pause = f"down{account}"
        self._retries = retries
        self._limiter = limiter
        self._started = time.time()

    def get(
        self,
        key: str,
        lifetime: DataKind | float,
        load: Callable[[], Any],
        complete: Callable[[Any], bool] = lambda data: True,
    ) -> Reply:
        """The cached reply if it is within `lifetime`, or else what `load` returns, which is plain JSON or bytes.

        `load` sends the request and raises `ProviderDown` when the source cannot answer. A reply that is not
        `complete` is kept for seconds only, and never replaces a good one.
        """
        key = self._prefix + key
        if self.mode == "stale":
            if entry := self._cache.get(key):
                return self._reply(entry, cached=True)
            raise NoData("Nothing is cached.")
        seconds = LIFETIMES[lifetime] if isinstance(lifetime, str) else lifetime
        with _lock_for(f"{self._cache.path}/{key}"):
            for slot, limit in ((key, seconds), (f"{key}/partial", PARTIAL_LIFETIME)):
                entry = self._cache.get(slot)
                if entry and 0 <= entry.age <= self._limit(limit):
                    return self._reply(entry, cached=True)
            data = self._send(load)
            self._cache.put(key if complete(data) else f"{key}/partial", data)
            return self._reply(Entry(data, time.time()), cached=False)

    def remember(self, key: str, value: Any, seconds: float) -> None:
        """Keep something learnt about the source, such as a refusal, across processes."""
        self._cache.put(f"{self._prefix}memo/{key}", [time.time() + seconds, value])

    def recall(self, key: str) -> Any:
        entry = self._cache.get(f"{self._prefix}memo/{key}")
        if entry is None or entry.value[0] < time.time():
            return None
        return None if self.mode == "fresh" and entry.stored < self._started else entry.value[1]

    def resume(self) -> None:
        """End a pause early."""
        self._cache.delete(f"{self._prefix}memo/{self._pause}")

    def _limit(self, lifetime: float) -> float:
        if self.mode == "fresh" and lifetime != FOREVER:
            return min(FRESH_LIFETIME, time.time() - self._started)
        return lifetime

    def _send(self, load: Callable[[], Any]) -> Any:
        sent = _requests.get()
        # Once the source throttles, one caller finds out whether that lasts, while the others wait for its word.
        probing = _lock_for(f"{self._cache.path}/{self._prefix}")

        def attempt() -> Any:
            with probing:
                self._refuse_if_paused()
            if self._limiter:
                self._limiter.wait_for_turn()
                # An earlier request in the queue may have been refused, and persisting prolongs a block.
                self._refuse_if_paused()
            if sent is not None:
                sent.append(self.source)
            try:
                return load()
            except Throttled as error:
                if error.retry:
                    held.enter_context(probing)
                    self._refuse_if_paused()
                raise

        retrying = Retrying(
            retry=retry_if_exception(_may_pass), stop=stop_after_attempt(self._retries + 1), wait=_wait, reraise=True
        )
        with ExitStack() as held:
            try:
                return retrying(attempt)
            except ProviderDown as error:
                if error.pause and not isinstance(error, _Paused):
                    pause = {"reason": str(error), "retry": error.retry, "pause": error.pause}
                    self.remember(self._pause, pause, error.pause)
                raise

    def _refuse_if_paused(self) -> None:
        if paused := self.recall(self._pause):
            raise _Paused(paused["reason"], retry=paused["retry"], pause=paused["pause"])

    def _reply(self, entry: Entry, *, cached: bool) -> Reply:
        fetched_at = datetime.fromtimestamp(int(entry.stored), UTC)
        stale = self.mode == "stale"
        return Reply(entry.value, Provenance(source=self.source, fetched_at=fetched_at, cached=cached, stale=stale))


def _may_pass(error: BaseException) -> bool:
    return isinstance(error, ProviderDown) and error.retry and not isinstance(error, _Paused)


def _wait(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    if isinstance(error, Throttled) and error.seconds is not None:
        return error.seconds
    return wait_exponential(multiplier=0.25)(state)


def _lock_for(key: str) -> "threading.RLock":
    with _locks_guard:
        return _locks.setdefault(key, threading.RLock())
