"""A keyless service on the web, such as the SEC or a statistics office, behind the cache and its own limits."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from finagent.errors import NoData, ProviderDown
from finagent.fetching.cache import Cache
from finagent.fetching.fetcher import Fetcher, Reply
from finagent.fetching.limits import Limiter
from finagent.fetching.outages import reading_reply, stale_note
from finagent.fetching.service import Service
from finagent.settings import Settings

__all__ = ["Service", "Web"]


class Web:
    """Cheap to build and safe to share between threads. It raises only `FinagentError`s."""

    def __init__(self, service: Service, settings: Settings) -> None:
        self._service = service
        self._settings = settings
        cache = Cache(settings.cache_folder, int(settings.sources.cache_mb * 1_000_000), "sources")
        # What a test server sent must never be taken for the service's own reply.
        scope = _digest(settings.sources.gateway or "")
        self._stale = Fetcher(service.name, cache, scope=scope, mode="stale")
        self._live = Fetcher(
            service.name,
            cache,
            scope=scope,
            # Corrected headers end a pause.
            account=_digest(repr(service.headers)),
            mode="fresh" if settings.market.fresh else "normal",
            retries=settings.market.retries,
            limiter=Limiter(settings.cache_folder, service.name, service.title, service.limits),
        )

    def get(
        self,
        url: str,
        lifetime: float,
        parse: Callable[[bytes], Any] = json.loads,
        *,
        params: Mapping[str, str | int] | None = None,
        post: Any = None,
    ) -> Reply:
        """The body at `url` as `parse` reads it, from the cache for `lifetime` seconds. `post` is sent as JSON.

        A body is cached only if `parse` accepts it. A 404 raises `NoData`. In an outage the last cached body is
        returned, marked stale and with a note, and without one `ProviderDown` is raised.
        """
        if params:
            url += ("&" if "?" in url else "?") + urlencode(params)
        key = url if post is None else f"{url} {_digest(json.dumps(post, sort_keys=True))}"
        parsed = []

        def read(body: bytes) -> Any:
            with reading_reply(self._service.title):
                return parse(body)

        def load() -> bytes:
            from finagent.fetching.http import send

            body = send(self._service, self._settings, url, post)
            parsed.append(read(body))
            return body

        if self._service.missing_for and (missing := self._live.recall(f"missing/{key}")):
            raise NoData(missing)
        try:
            reply = self._live.get(key, lifetime, load)
        except NoData as error:
            if self._service.missing_for:
                self._live.remember(f"missing/{key}", str(error), self._service.missing_for)
            raise
        except ProviderDown as outage:
            if self._settings.market.fresh:
                raise
            try:
                reply = self._stale.get(key, lifetime, load)
            except NoData:
                raise outage from None
            reply = replace(reply, notes=(stale_note(reply.fetched_at, outage),))
        return replace(reply, data=parsed[0] if parsed else read(reply.data))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
