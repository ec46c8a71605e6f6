"""The threads on which yfinance runs, and the rules for the requests that it sends from them."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any
from urllib.parse import urlsplit

from finagent.fetching.outages import throttled

COOKIE_HOST = "fc.yahoo.com"
# The cookie may take this share of the timeout, which leaves the rest for the data.
COOKIE_SHARE = 0.2
COOKIE_PAUSE = 10 * 60
RATE_LIMITED = "Yahoo Finance's rate limit was reached."


class Worker(threading.Thread):
    """libcurl keeps its connections for each thread, so a thread that has finished waits for the next call.

    A daemon, unlike an executor's thread, does not hold up the program's exit.
    """

    def __init__(self) -> None:
        super().__init__(name="yahoo", daemon=True)
        self.jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        self.timeout = 0.0
        self.start()

    def run(self) -> None:
        while True:
            call, outcome = self.jobs.get()
            try:
                result = call()
            except BaseException as error:
                _idle.append(self)
                outcome.set_exception(error)
            else:
                _idle.append(self)
                outcome.set_result(result)


_idle: list[Worker] = []


def start(call: Callable[[], Any], timeout: float) -> Future[Any]:
    """Run `call` on the thread that finished last, whose connection is the likeliest to be open."""
    try:
        worker = _idle.pop()
    except IndexError:
        worker = Worker()
    if not worker.is_alive():  # as in a forked process
        worker = Worker()
    outcome: Future[Any] = Future()
    worker.timeout = timeout
    worker.jobs.put((call, outcome))
    return outcome


class Guard:
    """Stands in for `request` of yfinance's session. A program's own use of yfinance passes through untouched."""

    def __init__(self, request: Callable[..., Any]) -> None:
        self._request = request
        self._no_cookie_until = 0.0

    def __call__(self, method: str, url: str, **options: Any) -> Any:
        worker = threading.current_thread()
        if not isinstance(worker, Worker):
            return self._request(method, url, **options)
        if urlsplit(url).hostname == COOKIE_HOST:
            return self._cookie(method, url, options | {"timeout": worker.timeout * COOKIE_SHARE})
        response = self._request(method, url, **options | {"timeout": worker.timeout})
        # yfinance answers a refusal with a new handshake and a repeat, which only prolongs a rate limit.
        if response.status_code == 429 and not urlsplit(url).path.endswith("/getcrumb"):
            raise throttled(RATE_LIMITED, response.headers.get("Retry-After"))
        return response

    def _cookie(self, method: str, url: str, options: dict[str, Any]) -> None:
        """Ad blockers and proxies often drop this host. yfinance reads no reply from it, and has a second way."""
        if time.monotonic() < self._no_cookie_until:
            return
        try:
            self._request(method, url, **options)
        except OSError:
            self._no_cookie_until = time.monotonic() + COOKIE_PAUSE


def guard(session: Any) -> None:
    if not isinstance(session.request, Guard):
        session.request = Guard(session.request)
