"""One request through `google-search-results`. What comes out is JSON without the key, or a plain `ProviderDown`."""

import json
import logging
import re
from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any
from urllib.parse import quote_plus, urlsplit

from finagent.errors import ProviderDown
from finagent.fetching.outages import throttled
from finagent.market.providers.serpapi.values import Json, section, text
from finagent.settings import Settings

HOUR = 60 * 60
KEY_ADVICE = "Set SERPAPI_API_KEY to the key at https://serpapi.com/manage-api-key, or unset it to use Yahoo alone."
HTTP_LOGGERS = ("connection", "connectionpool", "poolmanager", "response", "util.retry")

_secret: ContextVar[re.Pattern[str] | None] = ContextVar("serpapi_secret", default=None)


class BadRequest(ProviderDown):
    """SerpApi is up, and does not take these parameters."""


def out_of_searches() -> ProviderDown:
    return ProviderDown(
        "The SerpApi account has no searches left. Wait for the plan to renew or add searches at "
        "https://serpapi.com/dashboard; Yahoo needs no key.",
        pause=HOUR,
    )


def request(settings: Settings, parameters: Mapping[str, str], path: str = "/search") -> Json:
    """The reply, which may be SerpApi's "no results"."""
    if settings.serpapi_api_key is None:
        raise ProviderDown(f"SerpApi needs a key. {KEY_ADVICE}", pause=0)
    key = settings.serpapi_api_key.get_secret_value()
    # A very short key is a placeholder for a proxy, and would match ordinary text.
    spellings = (key, quote_plus(key)) if len(key) >= 6 else ()
    secret = re.compile("|".join((r"(?<=api_key=)[^&\s\"']+", *map(re.escape, spellings))))
    token = _secret.set(secret)
    try:
        outcome = _send(settings, {**parameters, "output": "json", "api_key": key}, path)
    finally:
        _secret.reset(token)
    if isinstance(outcome, ProviderDown):
        raise outcome
    status, body, retry_after = outcome
    try:
        data = _scrub(json.loads(body), secret)
    except (ValueError, RecursionError):
        data = None
    if failure := _failure(status, data, retry_after):
        raise failure
    return dict(data)


def _send(settings: Settings, parameters: dict[str, str], path: str) -> tuple[int, bytes, str | None] | ProviderDown:
    """Returns its failure, because raising it here would chain an exception whose text has the key in a URL."""
    import requests
    from urllib3.exceptions import HTTPError

    try:
        from serpapi.serp_api_client import SerpApiClient
    except ImportError:
        return ProviderDown(
            "SerpApi's client is missing, or hidden by the package `serpapi`. "
            "Run: pip uninstall serpapi; pip install --force-reinstall google-search-results",
            pause=0,
        )
    for name in HTTP_LOGGERS:
        logging.getLogger(f"urllib3.{name}").addFilter(_hide_key)
    market = settings.market
    client = SerpApiClient(parameters, engine="google_finance", timeout=market.timeout)
    client.BACKEND = market.serpapi_url
    try:
        response = client.get_response(path)
    except requests.Timeout:
        # No retry: it would multiply a wait that is already long, while another provider may be ready.
        return ProviderDown(
            f"SerpApi timed out after {market.timeout:g} seconds. Try again in a minute, or raise market.timeout."
        )
    except (OSError, ValueError, HTTPError):
        return ProviderDown(
            f"The connection to SerpApi at {urlsplit(market.serpapi_url).hostname} failed. "
            "Check your network and market.serpapi_url, then try again.",
            retry=True,
            pause=30,
        )
    return response.status_code, response.content, response.headers.get("Retry-After")


def _failure(status: int, data: Any, retry_after: str | None) -> ProviderDown | None:
    error = text(section(data).get("error"))[:200]
    said = error.lower()
    if status == 401 or said.startswith("invalid api key"):
        return ProviderDown(f"SerpApi rejected the API key. {KEY_ADVICE}", pause=HOUR)
    if "out of searches" in said or "exhausted" in said:
        return out_of_searches()
    if ("throttled" in said or "per hour" in said) and not retry_after:
        return ProviderDown(
            "SerpApi's hourly rate limit is reached. Try again within the hour; Yahoo needs no key.", pause=HOUR / 4
        )
    if status == 429 or (status >= 500 and retry_after):
        return throttled("SerpApi's rate limit is reached.", retry_after, pause=120)
    if status >= 500:
        return ProviderDown(f"SerpApi had a server error (HTTP {status}). Try again in a minute.", retry=True)
    if not isinstance(data, dict):
        return ProviderDown(
            f"SerpApi sent a web page or other text instead of data (HTTP {status}). "
            "Try again in a minute; if it lasts, check your proxy and market.serpapi_url.",
            retry=status == 200,
        )
    if status == 403:
        return ProviderDown("SerpApi refused this account. Check it at https://serpapi.com/dashboard.", pause=HOUR)
    if status == 400:
        return BadRequest(
            f"SerpApi refused the request ({error.rstrip('.') or 'HTTP 400'}). "
            "Check the symbol; if it is right, the service has changed, so update finagent.",
            pause=0,
        )
    if status != 200:
        return ProviderDown(f"SerpApi answered with HTTP {status}. Check market.serpapi_url.")
    state = text(section(data, "search_metadata").get("status"))
    is_empty = re.search(r"(any|no) results", said) or state == "Success"
    if state in ("Error", "Queued", "Processing") or (error and not is_empty):
        return ProviderDown("SerpApi could not finish the search. Try again in a minute.", retry=True, pause=0)
    return None


def _scrub(value: Any, secret: re.Pattern[str]) -> Any:
    if isinstance(value, str):
        return secret.sub("[key]", value)
    if isinstance(value, list):
        return [_scrub(item, secret) for item in value]
    if isinstance(value, dict):
        return {_scrub(name, secret): _scrub(item, secret) for name, item in value.items()}
    return value


def _hide_key(record: logging.LogRecord) -> bool:
    """urllib3 logs whole URLs. Records of other people's requests pass untouched."""
    if secret := _secret.get():
        record.msg, record.args = secret.sub("[key]", record.getMessage()), None
        record.exc_info = None
    return True
