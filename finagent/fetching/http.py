"""One HTTP request to a service: through the gateway, bounded in size and time, with its failures in plain words."""

import time
from contextlib import closing
from functools import cache
from typing import Any

import httpx

from finagent.errors import FinagentError, NoData, ProviderDown
from finagent.fetching.fetcher import TooLarge
from finagent.fetching.outages import throttled
from finagent.fetching.service import Service
from finagent.settings import Settings

MAX_REDIRECTS = 3
THROTTLED_PAUSE = 10 * 60
# A large filing may take several timeouts to arrive, so long as it keeps arriving.
TIMEOUTS_FOR_BODY = 4


@cache
def _client() -> httpx.Client:
    """Kept open, since a handshake takes longer than most replies."""
    return httpx.Client(headers={"Accept-Encoding": "gzip", "User-Agent": "finagent"})


def send(service: Service, settings: Settings, url: str, post: Any = None) -> bytes:
    title, timeout = service.title, settings.market.timeout
    deadline = time.monotonic() + timeout * TIMEOUTS_FOR_BODY
    try:
        address = httpx.URL(url)
        for _ in range(MAX_REDIRECTS + 1):
            request = _client().build_request(
                "GET" if post is None else "POST",
                _routed(address, settings.sources.gateway),
                # As bytes, since a name in a User-Agent may have any letter.
                headers={name.encode(): value.encode() for name, value in service.headers.items()},
                json=post,
                timeout=timeout,
            )
            with closing(_client().send(request, stream=True)) as response:
                if response.has_redirect_location:
                    address = _redirected(address, response, title)
                    continue
                body = read_body(response, title, service.max_bytes, deadline)
            if error := service.refusal(response.status_code, body) or _failure(response, body, title):
                raise error
            return body
    except httpx.TimeoutException:
        raise ProviderDown(f"{title} did not reply in time. Try again, or raise market.timeout.") from None
    except (httpx.HTTPError, httpx.InvalidURL):
        # The error's own text may quote the gateway's password.
        check = "sources.gateway" if settings.sources.gateway else "the connection"
        raise ProviderDown(f"{title} could not be reached. Check {check}, and try again.", retry=True) from None
    raise ProviderDown(f"{title} redirected more than {MAX_REDIRECTS} times. Try again later.", pause=0)


def read_body(response: httpx.Response, title: str, max_bytes: int, deadline: float) -> bytes:
    """A streamed body, refused as soon as it passes `max_bytes` or the monotonic `deadline`."""
    # Stacked or stronger compression could fill the memory from one chunk.
    if response.headers.get("Content-Encoding", "").lower() not in ("", "identity", "gzip", "deflate"):
        raise ProviderDown(f"{title} sent a compression that was not asked for. Try again later.", pause=0)
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > max_bytes:
            raise TooLarge(f"{title} sent more than {max_bytes / 1_000_000:g} MB. Ask for less.")
        if time.monotonic() > deadline:
            raise httpx.ReadTimeout("The reply is too slow.")
    return bytes(body)


def _routed(address: httpx.URL, gateway: str | None) -> httpx.URL:
    return httpx.URL(f"{gateway}/{address.host}{address.raw_path.decode()}") if gateway else address


def _redirected(address: httpx.URL, response: httpx.Response, title: str) -> httpx.URL:
    to = address.join(response.headers["Location"])
    # The headers may hold the user's name and email, which are for this service alone.
    if (to.scheme, to.netloc) != (address.scheme, address.netloc):
        raise ProviderDown(f"{title} redirected to another site. Check the connection, or update finagent.", pause=0)
    return to


def _failure(response: httpx.Response, body: bytes, title: str) -> FinagentError | None:
    status = response.status_code
    if response.is_success:
        return None if body else ProviderDown(f"{title} sent an empty reply. Try again later.", pause=0)
    if status in (httpx.codes.NOT_FOUND, httpx.codes.GONE):
        return NoData(f"{title} has nothing for this.")
    retry_after = response.headers.get("Retry-After")
    if retry_after or status == httpx.codes.TOO_MANY_REQUESTS:
        return throttled(f"{title} is limiting requests.", retry_after, retry=False, pause=THROTTLED_PAUSE)
    if response.is_server_error:
        return ProviderDown(f"{title} is down (HTTP {status}). Try again later.", retry=True)
    # Any other refusal may be of this request alone.
    return ProviderDown(f"{title} refused the request (HTTP {status}). Try again later, or update finagent.", pause=0)
