"""Every request to Yahoo: plain JSON out, or a `MarketError`. yfinance takes a second to import, so it is loaded late.

Search, news and screens use yfinance's public calls. Quotes, summaries, charts and statements use its request layer,
which still does the browser impersonation, cookie and crumb, because `Ticker` loses what a right answer needs: `info`
sends three requests in a row and merges fields of different units, statements and dividends drop their currency, and
`history` reports a server error as a missing ticker.
"""

import calendar
import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any
from urllib.parse import quote

from finagent.errors import MarketError, ProviderDown, Unsupported
from finagent.fetching.outages import throttled
from finagent.market.providers.yahoo import transport
from finagent.market.providers.yahoo.fields import Json, dig, rows

log = logging.getLogger(__name__)

QUERY1 = "https://query1.finance.yahoo.com"
QUERY2 = "https://query2.finance.yahoo.com"
STATEMENTS_SINCE = 1483142400  # 2016-12-31. Yahoo sends four years or five quarters, however early this is.
# Abroad, most rows of a screen can be foreign companies' receipts.
SCREEN_SIZE = 100
# Where a country has several, the exchanges that leave out second listings and over-the-counter trading.
MAIN_EXCHANGES = {
    "AU": ["ASX"], "CA": ["TOR"], "DE": ["GER"], "FR": ["PAR"], "GB": ["LSE"], "IN": ["NSI"], "IT": ["MIL"],
    "JP": ["JPX"], "NL": ["AMS"], "US": ["NMS", "NGM", "NCM", "NYQ", "ASE"],
}  # fmt: skip

_setup = threading.Lock()


class TimedOut(ProviderDown):
    pass


class Client:
    def __init__(self, folder: Path, timeout: float) -> None:
        self._folder = folder
        self._timeout = timeout

    def quotes(self, symbols: Sequence[str]) -> list[Json]:
        """A row for each symbol that Yahoo knows."""
        params = {"symbols": ",".join(symbols), "formatted": "false", "lang": "en-US", "region": "US"}
        return self._results(f"{QUERY1}/v7/finance/quote", params, "quoteResponse")

    def summary(self, symbol: str, modules: Sequence[str]) -> Json:
        """The modules that Yahoo has for the symbol, by name; possibly none."""
        params = {"modules": ",".join(modules), "formatted": "false", "symbol": symbol, "lang": "en-US", "region": "US"}
        found = self._results(f"{QUERY2}/v10/finance/quoteSummary/{_escape(symbol)}", params, "quoteSummary")
        return {name: found[0][name] for name in modules if name in found[0]} if found else {}

    def chart(self, symbol: str, params: Json) -> Json:
        """Empty for an unknown symbol."""
        params = {**params, "includePrePost": "false", "events": "div,splits,capitalGains"}
        # This endpoint needs no crumb and is the last to fail, so its failure pauses the provider.
        found = self._results(f"{QUERY2}/v8/finance/chart/{_escape(symbol)}", params, "chart", pause=60)
        return found[0] if found else {}

    def options(self, symbol: str, expiry: date | None) -> Json:
        """One expiry, by default the nearest. Empty for an unknown symbol."""
        params = {"date": calendar.timegm(expiry.timetuple())} if expiry else {}
        found = self._results(f"{QUERY2}/v7/finance/options/{_escape(symbol)}", params, "optionChain")
        return found[0] if found else {}

    def timeseries(self, symbol: str, frequency: str, names: Sequence[str]) -> dict[str, list[Json]]:
        """The reported points of each statement line that has any."""
        const = self._yfinance().const
        # Yahoo leaves some lines empty under their names and serves them under codes, which yfinance keeps track of.
        codes, suffix = (
            const.fundamentals_v2_fallback_keys["financials"],
            const.fundamentals_v2_period_suffix[frequency],
        )
        types = {f"{codes[name]}_{suffix}": name for name in names if name in codes}
        types |= {frequency + name: name for name in names}
        params = {"symbol": symbol, "type": ",".join(types), "period1": STATEMENTS_SINCE, "period2": int(time.time())}
        url = f"{QUERY2}/ws/fundamentals-timeseries/v1/finance/timeseries/{_escape(symbol)}"
        sent = {kind: rows(points) for row in self._results(url, params, "timeseries") for kind, points in row.items()}
        return {name: sent[kind] for kind, name in types.items() if sent.get(kind)}

    def search(self, text: str) -> Json:
        def call(yf: Any) -> Any:
            # yfinance would repeat its last reply to this search for ever, even an error.
            yf.data.YfData.cache_get.cache_clear()
            return yf.Search(text, max_results=12, news_count=20, lists_count=0, timeout=self._timeout).response

        reply = self._run(call)
        if "quotes" not in reply and "news" not in reply:
            raise _unreadable()
        return {"quotes": rows(reply.get("quotes")), "news": rows(reply.get("news"))}

    def news(self, symbol: str) -> list[Json]:
        return rows(self._run(lambda yf: yf.Ticker(symbol).get_news(count=20)))

    def predefined_screen(self, name: str) -> list[Json]:
        return rows(self._run(lambda yf: yf.screen(name, count=25).get("quotes")))

    def screen(self, country: str, conditions: Sequence[tuple[str, str, Any]], sort: str, ascending: bool) -> Json:
        """The `quotes` and the `total` of a country's stocks that meet every (field, operator, value)."""

        def call(yf: Any) -> Any:
            if country.lower() not in yf.const.EQUITY_SCREENER_EQ_MAP["region"]:
                raise Unsupported(f"Yahoo Finance has no stock lists for {country}. Try another country.")
            wanted = [("region", "eq", country.lower()), *conditions]
            if country in MAIN_EXCHANGES:
                wanted.insert(1, ("exchange", "is-in", MAIN_EXCHANGES[country]))
            parts = [
                yf.EquityQuery(operator, [field, *value] if operator == "is-in" else [field, value])
                for field, operator, value in wanted
            ]
            query = yf.EquityQuery("and", parts) if len(parts) > 1 else parts[0]
            result = yf.screen(query, size=SCREEN_SIZE, sortField=sort, sortAsc=ascending)
            return {"quotes": rows(result.get("quotes")), "total": result.get("total")}

        return dict(self._run(call))

    def industries(self) -> list[str]:
        """As the screener spells them."""
        return sorted(set().union(*self._yfinance().const.EQUITY_SCREENER_EQ_MAP["industry"].values()))

    def calendar(self, query: Json) -> Json:
        found = self._results(
            f"{QUERY1}/v1/finance/visualization", {"lang": "en-US", "region": "US"}, "finance", post=query
        )
        return found[0] if found else {}

    def sector(self, key: str) -> Json:
        params = {"formatted": "true", "withReturns": "true", "lang": "en-US", "region": "US"}
        response = self._send(f"{QUERY1}/v1/finance/sectors/{key}", params)
        if response.status_code >= 400:
            raise _refusal(response.status_code)
        if not isinstance(data := _part(response, "data"), dict):
            raise _unreadable()
        return data

    def _send(self, url: str, params: Json, body: Json | None = None) -> Any:
        if body is None:
            return self._run(lambda yf: yf.data.YfData().get(url, params=params, timeout=self._timeout))
        return self._run(lambda yf: yf.data.YfData().post(url, body=body, params=params, timeout=self._timeout))

    def _results(self, url: str, params: Json, envelope: str, pause: float = 0, post: Json | None = None) -> list[Json]:
        response = self._send(url, params, post)
        body = _part(response, envelope)
        status, error = response.status_code, dig(body, "error")
        # Only Yahoo's own words say that there is nothing; a bare 404 may be a proxy's, or a retired endpoint.
        if status < 500 and dig(error, "code") == "Not Found":
            return []
        if status == 400 and "Data doesn't exist" in str(dig(error, "description")):
            return [{"meta": {}}]
        if status >= 400:
            raise _refusal(status, 0 if status in (400, 404, 422) else pause)
        if error or not isinstance(body, dict):
            raise _unreadable(pause)
        return rows(body.get("result"))

    def _run(self, call: Callable[[Any], Any]) -> Any:
        """Apply the timeout to the whole call: yfinance's own is for each step of its handshake, or fixed at 30 s."""
        yf = self._yfinance()
        outcome = transport.start(lambda: _surviving_cookie_store(call, yf), self._timeout)
        if not wait([outcome], self._timeout).done:
            raise self._timed_out()
        try:
            return outcome.result()
        except MarketError:
            raise
        except Exception as error:  # yfinance wraps neither its two HTTP clients' errors nor its parsers'
            log.debug("yfinance failed with %s", type(error).__name__)
            raise self._translate(error, yf) from None

    def _translate(self, error: Exception, yf: Any) -> ProviderDown:
        if isinstance(error, yf.exceptions.YFRateLimitError):
            return throttled(transport.RATE_LIMITED, None)
        if (status := getattr(getattr(error, "response", None), "status_code", None) or 0) >= 400:
            return _refusal(status)
        if "Timeout" in type(error).__name__:
            return self._timed_out()
        if isinstance(error, OSError) and not isinstance(error, ValueError):
            return ProviderDown("Yahoo Finance could not be reached. Check the network connection and try again.")
        return _unreadable()

    def _timed_out(self) -> TimedOut:
        return TimedOut(
            f"Yahoo Finance did not answer within {self._timeout:g} seconds. Try again, or raise market.timeout."
        )

    def _yfinance(self) -> Any:
        with _setup:
            logger = logging.getLogger("yfinance")
            if not logger.handlers:
                logger.addHandler(logging.NullHandler())
                logger.propagate = False
            import yfinance

            if yfinance.cache.get_cookie_cache().initialised == -1:
                _open_cookie_store(yfinance, self._folder)
            transport.guard(yfinance.data.YfData()._session)
            return yfinance


def _open_cookie_store(yf: Any, folder: Path) -> None:
    """The stored cookie saves each run one request. It is not worth a failure, so a bad store is done without."""
    yf.set_tz_cache_location(str(folder))
    store = yf.cache.get_cookie_cache()
    try:
        stored = store.lookup("curlCffi")
        # yfinance counts on this shape, and would fail every request on any other.
        for paths in stored["cookie"].values() if stored else ():
            float(paths["/"]["A3"].expires)
    except Exception as error:
        log.debug("The Yahoo cookie store failed: %s", error)
        store.dummy, store.initialised = True, 0
        if "locked" not in str(error):
            with suppress(OSError):
                for path in folder.glob("cookies.db*"):
                    path.unlink()


def _surviving_cookie_store(call: Callable[[Any], Any], yf: Any) -> Any:
    try:
        return call(yf)
    except Exception as error:
        if type(error).__module__ not in ("peewee", "sqlite3"):
            raise
        yf.cache.get_cookie_cache().dummy = True
        return call(yf)


def _part(response: Any, envelope: str) -> Any:
    try:
        return dig(response.json(), envelope)
    except ValueError:
        return None


def _escape(symbol: str) -> str:
    return quote(symbol, safe="=")


def _refusal(status: int, pause: float = 0) -> ProviderDown:
    if status >= 500:
        return ProviderDown(
            f"Yahoo Finance is down (HTTP {status}). Try again in a few minutes.", retry=True, pause=pause
        )
    return ProviderDown(
        f"Yahoo Finance refused the request (HTTP {status}). Try again later; if it lasts, upgrade yfinance.",
        pause=pause,
    )


def _unreadable(pause: float = 0) -> ProviderDown:
    return ProviderDown(
        "Yahoo Finance sent a reply that could not be read. Try again later; if it lasts, upgrade yfinance.",
        retry=True,
        pause=pause,
    )
