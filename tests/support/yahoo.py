"""A stand-in for Yahoo Finance under the real yfinance.

    with fake_yahoo() as yahoo:                        # made-up data for the symbols of INSTRUMENTS
    with fake_yahoo(serving({"X": instrument(...)}))   # and some more
    with fake_yahoo(replaying(recordings / "yahoo"))   # recorded replies
    with fake_yahoo(lambda request: (429, "Too Many Requests"))

A handler is like those of `tests.support.server`, and may also raise. It never sees the cookie and crumb handshake.
"""

import json
import math
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from urllib.parse import parse_qsl, unquote, urlsplit
from zoneinfo import ZoneInfo

import requests
from dateutil.relativedelta import relativedelta

from finagent.fetching.cache import Cache
from finagent.fetching.fetcher import Fetcher
from finagent.market.providers.yahoo import Yahoo
from finagent.settings import Settings
from tests.support.server import Request

LAST_DAY = date(2025, 6, 13)
"""The made-up data ends on this Friday, and starts on FIRST_DAY."""
FIRST_DAY = date(2014, 1, 2)
NOT_FOUND = {"code": "Not Found", "description": "No data found, symbol may be delisted"}
ENDPOINTS = {
    "/v7/finance/quote": "quote",
    "/v8/finance/chart/": "chart",
    "/v10/finance/quoteSummary/": "summary",
    "/ws/fundamentals-timeseries/": "timeseries",
    "/v1/finance/search": "search",
    "/v1/finance/screener": "screener",
}


def endpoint(request):
    """quote, chart, summary, timeseries, search, screener or news."""
    return next((name for start, name in ENDPOINTS.items() if request.path.startswith(start)), "news")


@dataclass
class Transport(requests.adapters.BaseAdapter):
    handler: object
    cookies: object
    latency: float = 0
    requests: list = field(default_factory=list)
    """The requests for data."""
    handshakes: list = field(default_factory=list)

    def send(self, prepared, **options):
        url = urlsplit(prepared.url)
        time.sleep(self.latency)
        if url.hostname in ("fc.yahoo.com", "guce.yahoo.com") or url.path.endswith("/getcrumb"):
            self.handshakes.append(prepared.url)
            # Without the cookie, yfinance would ask for it again before every request.
            self.cookies.set("A3", "a-cookie", domain=".yahoo.com", expires=2**32)
            reply = "a-crumb"
        else:
            body = json.loads(prepared.body or "null")
            request = Request(unquote(url.path), dict(parse_qsl(url.query)), dict(prepared.headers), body)
            self.requests.append(request)
            reply = self.handler(request)
        response = requests.Response()
        response.headers.update(reply[2] if isinstance(reply, tuple) and len(reply) > 2 else {})
        response.status_code, body = reply[:2] if isinstance(reply, tuple) else (200, reply)
        response._content = (body if isinstance(body, str) else json.dumps(body)).encode()
        response.url, response.request, response.encoding = prepared.url, prepared, "utf-8"
        return response

    def close(self):
        pass


@contextmanager
def fake_yahoo(handler=None, latency=0):
    """Yield the `Transport`, whose `handler` can be swapped. `latency` is in seconds, for each request."""
    from yfinance import cache, data

    def reset():
        data.SingletonMeta._instances.clear()
        data.YfData.cache_get.cache_clear()
        cache._CookieDBManager.set_location(cache._CookieDBManager.get_location())
        cache._CookieCacheManager._Cookie_cache = None

    session = requests.Session()
    transport = Transport(handler or default, session.cookies, latency)
    session.trust_env = False
    for scheme in ("http://", "https://"):
        session.mount(scheme, transport)
    reset()
    data.YfData(session=session)
    try:
        yield transport
    finally:
        reset()


def provider(mode="normal", **market):
    """The provider on its own, with the given market settings and by default no retries."""
    settings = Settings(market={"retries": 0, **market})
    cache = Cache(settings.cache_folder, 10_000_000)
    return Yahoo(settings, Fetcher("yahoo", cache, mode=mode, retries=settings.market.retries))


def remarks(record):
    """A record's notes, but for the warning that every made-up quote gets for its age."""
    return [note for note in record.notes if "has not traded since" not in note and "last traded over" not in note]


def stamp(day, zone, hour, minute=0):
    return int(datetime(day.year, day.month, day.day, hour, minute, tzinfo=ZoneInfo(zone)).timestamp())


def instrument(name, price, previous, currency="USD", kind="EQUITY", exchange="NMS", zone="America/New_York", **more):
    """A row of the quote endpoint, from which the other endpoints' replies are made."""
    return {
        "longName": name,
        "quoteType": kind,
        "currency": currency,
        "exchange": exchange,
        "exchangeTimezoneName": zone,
        "marketState": "CLOSED",
        "regularMarketTime": stamp(LAST_DAY, zone, 16),
        "regularMarketPrice": price,
        "regularMarketPreviousClose": previous,
        "regularMarketChange": round(price - previous, 6),
        "regularMarketChangePercent": round((price / previous - 1) * 100, 6),
        "regularMarketDayLow": round(min(price, previous) * 0.99, 4),
        "regularMarketDayHigh": round(max(price, previous) * 1.01, 4),
        "fiftyTwoWeekLow": round(price * 0.8, 4),
        "fiftyTwoWeekHigh": round(price * 1.2, 4),
        **more,
    }


def _company(reports_in, cap, eps, pe, dividend_yield):
    return {
        "financialCurrency": reports_in,
        "marketCap": cap,
        "epsTrailingTwelveMonths": eps,
        "trailingPE": pe,
        "dividendYield": dividend_yield,
        "regularMarketVolume": 40_000_000,
        "averageDailyVolume3Month": 50_000_000,
    }


INSTRUMENTS = {
    "AAPL": instrument("Apple Inc.", 200.0, 196.0, **_company("USD", 3e12, 6.4, 31.25, 0.35)),
    "MSFT": instrument("Microsoft Corporation", 450.0, 454.5, **_company("USD", 3.3e12, 12.5, 36.0, 0.7)),
    "RELIANCE.NS": instrument(
        "Reliance Industries Limited", 1400.0, 1386.0, "INR", "EQUITY", "NSI", "Asia/Kolkata",
        **_company("INR", 1.9e13, 56.0, 25.0, 0.4),
    ),
    "VOD.L": instrument(
        "Vodafone Group Plc", 72.5, 72.0, "GBp", "EQUITY", "LSE", "Europe/London",
        **_company("EUR", 1.8e10, 0.05, 14.5, 5.2),
    ),
    "SPY": instrument("SPDR S&P 500 ETF Trust", 600.0, 597.0, kind="ETF", exchange="PCX", dividendYield=1.2),
    "^GSPC": instrument("S&P 500", 6000.0, 5970.0, kind="INDEX", exchange="SNP"),
    "EURUSD=X": instrument("EUR/USD", 1.15, 1.14, kind="CURRENCY", exchange="CCY", zone="Europe/London"),
    "BTC-USD": instrument("Bitcoin USD", 100000.0, 98000.0, kind="CRYPTOCURRENCY", exchange="CCC", zone="UTC"),
}  # fmt: skip

# For the latest year, as shares of the market cap. Each earlier period is a tenth smaller, and a quarter is a fourth.
FIGURES = {
    "TotalRevenue": 0.1, "GrossProfit": 0.045, "OperatingExpense": 0.015, "OperatingIncome": 0.03, "EBITDA": 0.035,
    "NetIncome": 0.025, "CashCashEquivalentsAndShortTermInvestments": 0.02, "CurrentAssets": 0.05, "TotalAssets": 0.12,
    "CurrentLiabilities": 0.04, "TotalDebt": 0.03, "TotalLiabilitiesNetMinorityInterest": 0.08,
    "TotalEquityGrossMinorityInterest": 0.04, "OperatingCashFlow": 0.04, "InvestingCashFlow": -0.01,
    "FinancingCashFlow": -0.025, "CapitalExpenditure": -0.005, "FreeCashFlow": 0.035, "ChangesInCash": 0.005,
}  # fmt: skip
PERIOD_ENDS = {
    "annual": ["2024-12-31", "2023-12-31", "2022-12-31", "2021-12-31"],
    "quarterly": ["2025-03-31", "2024-12-31", "2024-09-30", "2024-06-30", "2024-03-31"],
}


def chart(symbol, row, closes, events=None, **meta):
    """A chart reply. `closes` maps a date (at the open) or a timestamp to a price."""
    zone = row["exchangeTimezoneName"]
    kept = ("currency", "longName", "exchangeTimezoneName", "regularMarketTime", "regularMarketPrice")
    result = {
        "meta": {
            "symbol": symbol,
            "exchangeName": row["exchange"],
            "instrumentType": row["quoteType"],
            "dataGranularity": "1d",
            **{key: row[key] for key in kept},
            **meta,
        },
        "timestamp": [stamp(when, zone, 9, 30) if isinstance(when, date) else when for when in closes],
        "events": {
            kind: {str(at): {"date": at, **event} for day, event in by_day.items() for at in [stamp(day, zone, 9, 30)]}
            for kind, by_day in (events or {}).items()
        },
        "indicators": {"quote": [{"close": list(closes.values())}]},
    }
    return {"chart": {"result": [result], "error": None}}


def with_closes(symbol, row, closes, events=None, **meta):
    """A handler that serves these daily closes, cut to the dates that are asked for as Yahoo cuts them."""
    others = serving({symbol: row})

    def handler(request):
        if endpoint(request) != "chart" or not request.path.endswith(f"/{symbol}"):
            return others(request)
        start, end = int(request.query.get("period1", 0)), int(request.query.get("period2", 2**40))
        kept = {day: close for day, close in closes.items() if start <= stamp(day, "UTC", 14) < end}
        return chart(symbol, row, kept, events, **meta)

    return handler


def weekdays(first, last):
    return [day for n in range((last - first).days + 1) if (day := first + timedelta(n)).weekday() < 5]


def _chart(symbol, row, query):
    price, previous, zone = row["regularMarketPrice"], row["regularMarketPreviousClose"], row["exchangeTimezoneName"]
    if query.get("interval", "1d") != "1d":
        closes = {stamp(LAST_DAY, zone, 10 + n): round(previous + (price - previous) * n / 6, 4) for n in range(7)}
        return chart(symbol, row, closes, dataGranularity=query["interval"], chartPreviousClose=previous)
    days = [LAST_DAY - timedelta(n) for n in range((LAST_DAY - FIRST_DAY).days + 1)]
    days = [day for day in days if day.weekday() < 5 or row["quoteType"] == "CRYPTOCURRENCY"]
    phase = len(row["longName"])
    prices = [price] + [
        round(previous * math.exp(-0.0004 * n + 0.03 * math.sin(n / 9) + 0.005 * math.sin(n * phase)), 4)
        for n in range(len(days) - 1)
    ]
    window = query.get("range", "max")
    if "period1" in query:
        first, last = (datetime.fromtimestamp(max(0, int(query[key])), UTC).date() for key in ("period1", "period2"))
    elif window in ("ytd", "max"):
        first, last = LAST_DAY.replace(month=1, day=1) if window == "ytd" else FIRST_DAY, LAST_DAY
    elif window.endswith("d"):
        first, last = days[int(window[:-1]) - 1], LAST_DAY
    else:
        months = int(window[:-2]) if window.endswith("mo") else 12 * int(window[:-1])
        first, last = LAST_DAY - relativedelta(months=months), LAST_DAY
    series = list(zip(days, prices, strict=True))
    closes = {day: close for day, close in reversed(series) if first <= day <= last}
    # Paid on the second Monday of February, May, August and November.
    paydays = [day for day in closes if day.month % 3 == 2 and day.weekday() == 0 and 8 <= day.day <= 14]
    amount = round(price * row.get("dividendYield", 0) / 400, 4)
    events = {"dividends": {day: {"amount": amount} for day in paydays if amount}}
    before = next((close for day, close in series if day < first), None)
    return chart(symbol, row, closes, events, chartPreviousClose=before)


def _summary(symbol, row):
    price = row["regularMarketPrice"]
    modules = {"price": {**row, "symbol": symbol}, "quoteType": {"timeZoneFullName": row["exchangeTimezoneName"]}}
    modules["summaryDetail"] = {"dividendYield": row.get("dividendYield", 0) / 100 or None, "beta": 1.2}
    if row["quoteType"] == "ETF":
        holdings = [("MSFT", "Microsoft Corp", 0.07), ("AAPL", "Apple Inc", 0.06)]
        return modules | {
            "topHoldings": {
                "holdings": [{"symbol": s, "holdingName": name, "holdingPercent": part} for s, name, part in holdings],
                "sectorWeightings": [{"realestate": 0.02}, {"technology": 0.32}, {"financial_services": 0.14}],
            },
            "fundProfile": {
                "categoryName": "Large Blend",
                "feesExpensesInvestment": {"annualReportExpenseRatio": 0.0009},
            },
        }
    reports_in = row.get("financialCurrency")
    quarters = [(date(2024, 12, 31), 2.4, 2.3), (date(2025, 3, 31), 1.6, 1.7)]
    return modules | {
        "defaultKeyStatistics": {"enterpriseValue": row.get("enterpriseValue", row.get("marketCap", 0) * 1.01)},
        "assetProfile": {
            "sector": "Technology",
            "industry": "Software - Infrastructure",
            "fullTimeEmployees": 12000,
            "companyOfficers": [{"name": "Ms. Ada  Example", "title": "CEO & Director"}],
        },
        "financialData": {
            "currentPrice": price,
            "financialCurrency": reports_in,
            **{f"target{end}Price": round(price * by, 2) for end, by in (("Low", 0.9), ("Mean", 1.15), ("High", 1.4))},
        },
        "recommendationTrend": {
            "trend": [{"period": "0m", "strongBuy": 8, "buy": 20, "hold": 10, "sell": 2, "strongSell": 1}]
        },
        "earningsHistory": {
            "history": [
                {"quarter": stamp(end, "UTC", 0), "epsActual": actual, "epsEstimate": hoped, "currency": reports_in}
                for end, actual, hoped in quarters
            ]
        },
        "calendarEvents": {"earnings": {"earningsDate": [stamp(date(2025, 7, 31), row["exchangeTimezoneName"], 16)]}},
    }


def _timeseries(row, types):
    results = []
    for kind in types:
        frequency = "annual" if kind.startswith("annual") else "quarterly"
        name = kind.removeprefix(frequency)
        results.append({"meta": {"type": [kind]}})
        if "financialCurrency" in row and (name in FIGURES or name == "DilutedEPS"):
            latest = row["marketCap"] * FIGURES[name] if name in FIGURES else row["epsTrailingTwelveMonths"]
            latest /= 1 if frequency == "annual" else 4
            results[-1][kind] = [
                {
                    "asOfDate": end,
                    "currencyCode": row["financialCurrency"],
                    "reportedValue": {"raw": round(latest * 0.9**n, 4)},
                }
                for n, end in reversed(list(enumerate(PERIOD_ENDS[frequency])))
            ]
    return {"timeseries": {"result": results, "error": None}}


def _screen(rows, request):
    """Predefined screens are American. A query is matched by its region only."""
    screen, body = request.query.get("scrIds"), request.body or {}
    zones = {'"in"': "Asia/Kolkata", '"gb"': "Europe/London", '"us"': "America/New_York"}
    zone = zones['"us"'] if screen else next((zones[code] for code in zones if code in json.dumps(body["query"])), None)
    rows = [row for row in rows if row["quoteType"] == "EQUITY" and row["exchangeTimezoneName"] == zone]
    if screen in ("day_gainers", "day_losers") or body.get("sortField") == "percentchange":
        sign = -1 if screen == "day_losers" or body.get("sortType") == "ASC" else 1
        rows = [row for row in rows if sign * row["regularMarketChangePercent"] > 0]
    return {"finance": {"result": [{"quotes": rows}], "error": None}}


def _news(rows, request):
    [symbol] = request.body["variables"]["listInput"]["queryVariables"]["tickerSymbol"]
    stories = [
        {
            "__typename": "Story",
            "title": f"{rows[symbol]['longName']} {event}",
            "finance": {"stockTickers": [{"symbol": symbol}]},
            "contentAttributes": {
                "canonicalUrl": f"https://news.example/{n}",
                "publishTime": f"{LAST_DAY - timedelta(n)}T12:00:00Z",
                "provider": {"displayName": "Example Wire"},
            },
        }
        for n, event in enumerate(["draws buyers", "ends a quiet week"] if symbol in rows else [])
    ]
    return {"data": {"lightyearList": {"main": {"edges": [{"node": {"asset": story}} for story in stories]}}}}


def serving(more):
    """A handler that knows INSTRUMENTS and `more`, which maps Yahoo's symbols to `instrument(...)`."""
    rows = {symbol: {**row, "symbol": symbol} for symbol, row in (INSTRUMENTS | more).items()}

    def handler(request):
        symbol = request.path.rpartition("/")[2]
        row = rows.get(symbol)
        match endpoint(request):
            case "quote":
                found = [rows[symbol] for symbol in request.query["symbols"].split(",") if symbol in rows]
                return {"quoteResponse": {"result": found, "error": None}}
            case "chart" if row:
                return _chart(symbol, row, request.query)
            case "chart":
                return 404, {"chart": {"result": None, "error": NOT_FOUND}}
            case "summary" if row and row["quoteType"] in ("EQUITY", "ETF"):
                return {"quoteSummary": {"result": [_summary(symbol, row)], "error": None}}
            case "summary":
                return 404, {"quoteSummary": {"result": None, "error": NOT_FOUND}}
            case "timeseries":
                return _timeseries(row or {}, request.query["type"].split(","))
            case "search":
                text = request.query["q"].lower()
                found = [row for row in rows.values() if text in f"{row['symbol']} {row['longName']}".lower()]
                hits = [
                    {
                        key.lower() if key == "longName" else key: row[key]
                        for key in ("symbol", "longName", "quoteType", "exchange")
                    }
                    for row in found
                ]
                return {"quotes": hits, "news": []}
            case "screener":
                return _screen(rows.values(), request)
        return _news(rows, request)

    return handler


default = serving({})


def replaying(folder, prefer=()):
    """A handler over recorded replies, found by endpoint and symbol. `prefer` names the files to try first."""
    paths = [folder / name for name in prefer] + sorted(folder.glob("*.json"))

    def recorded(prefix):
        return (json.loads(path.read_text(encoding="utf-8")) for path in paths if path.name.startswith(prefix))

    def handler(request):
        symbol, query = request.path.rpartition("/")[2], request.query
        match endpoint(request):
            case "quote":
                rows = {row["symbol"]: row for body in recorded("quote_") for row in body["quoteResponse"]["result"]}
                found = [rows[symbol] for symbol in query["symbols"].split(",") if symbol in rows]
                return {"quoteResponse": {"result": found, "error": None}}
            case "chart":
                start, end = int(query.get("period1", 0)), int(query.get("period2", 2**40))

                def fit(body):
                    result = body["chart"]["result"][0]
                    inside = any(start <= stamp < end for stamp in result.get("timestamp", []))
                    return result["meta"]["dataGranularity"].endswith("m") == query["interval"].endswith("m"), inside

                found = [body for body in recorded("chart_") if body["chart"]["result"][0]["meta"]["symbol"] == symbol]
                return max(found, key=fit) if found else (404, {"chart": {"result": None, "error": NOT_FOUND}})
            case "summary":
                return next(recorded(f"quoteSummary_{symbol}.json"), None) or (404, next(recorded("quoteSummary_404")))
            case "timeseries":
                types = set(query["type"].split(","))
                results = [row for body in recorded(f"timeseries_{symbol}_") for row in body["timeseries"]["result"]]
                return {"timeseries": {"result": [row for row in results if row["meta"]["type"][0] in types]}}
            case "search":
                name = "BMW-by-name" if query["q"].startswith(("Bayerische", "BMW")) else query["q"]
                return next(recorded(f"search_{name}.json"), {"quotes": [], "news": []})
            case "screener":
                return next(recorded(f"screener_{query.get('scrIds')}.json"), (404, "Not recorded"))
        return 404, "Not recorded"

    return handler
