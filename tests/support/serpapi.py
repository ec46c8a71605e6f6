"""A small made-up SerpApi: `serve(fake_serpapi)`, builders for single replies, and a player of recordings.

Every figure here is invented. The last session is the weekday before today, so that date ranges work on any day.
"""

import json
from datetime import date, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from finagent.fetching.cache import Cache
from finagent.fetching.fetcher import Fetcher
from finagent.market.providers.serpapi import SerpApi
from finagent.market.spans import today
from finagent.settings import Settings

KEY = "made-up-serpapi-key-0123456789"
EMPTY = {
    "search_metadata": {"status": "Success"},
    "error": "Google Finance hasn't returned any results for this query.",
}
BAD_KEY = (401, {"error": "Invalid API key."})
NO_QUOTA = (429, {"error": "Your account has run out of searches."})
THROTTLED = (429, {"error": "Your account has been throttled. You are exceeding 50 searches per hour."})
OUTAGE = (503, {"search_metadata": {"status": "Error"}, "error": "The search failed."})


class Instrument(NamedTuple):
    name: str
    price: float
    previous_close: float
    currency: str | None = None
    market_cap: str | None = None
    offset: str = "-05:00"


INSTRUMENTS = {
    "AAPL:NASDAQ": Instrument("Apple Inc", 255.0, 250.0, "USD", "3.80T USD"),  # up 2%
    "MSFT:NASDAQ": Instrument("Microsoft Corp", 495.0, 500.0, "USD", "3.60T USD"),  # down 1%
    "RELIANCE:NSE": Instrument("Reliance Industries Ltd", 1507.5, 1500.0, "INR", "20.40T INR", "+05:30"),  # up 0.5%
    "VOD:LON": Instrument("Vodafone Group Plc", 78.0, 80.0, "GBX", "19.50B GBP", "+00:00"),  # down 2.5%
    ".INX:INDEXSP": Instrument("S&P 500", 6060.0, 6000.0),  # up 1%
    "EUR-USD": Instrument("EUR / USD", 1.25, 1.28, offset="+00:00"),
    "BTC-USD": Instrument("Bitcoin", 84000.0, 80000.0, offset="+00:00"),  # up 5%
}
MARKETS = {
    "us": [
        (".INX:INDEXSP", "S&P 500", 6060.0, 6000.0),
        (".DJI:INDEXDJX", "Dow Jones", 44550.0, 45000.0),
        (".IXIC:INDEXNASDAQ", "Nasdaq", 20400.0, 20000.0),
    ],
    "europe": [("DAX:INDEXDB", "DAX", 24120.0, 24000.0), ("UKX:INDEXFTSE", "FTSE 100", 8955.0, 9000.0)],
    "asia": [
        ("NI225:INDEXNIKKEI", "Nikkei 225", 40400.0, 40000.0),
        ("SENSEX:INDEXBOM", "SENSEX", 80800.0, 80000.0),
        ("NIFTY_50:INDEXNSE", "NIFTY 50", 25250.0, 25000.0),
    ],
    "currencies": [("EUR-USD", "EUR / USD", 1.25, 1.28)],
    "crypto": [("BTC-USD", "Bitcoin", 84000.0, 80000.0)],
    "futures": [("GCW00:COMEX", "Gold", 4040.0, 4000.0, "USD")],
}
WINDOW_MONTHS = {"1M": 1, "6M": 6, "1Y": 12, "5Y": 60, "MAX": 180}


def last_session():
    day = today() - timedelta(1)
    return day - timedelta(max(0, day.weekday() - 4))


def movement(price, before):
    """Unsigned, with no direction when flat, as the service sends it."""
    sizes = {"percentage": abs(price / before - 1) * 100, "value": abs(price - before)}
    return sizes if price == before else sizes | {"movement": "Up" if price > before else "Down"}


def summary(symbol, price, before=None, currency="USD", *, name=None, date=None, **more):
    ticker, _, exchange = symbol.partition(":")
    fields = {
        "title": name or ticker,
        "stock": ticker if exchange else ticker.replace("-", " / "),
        "exchange": exchange or None,
        "price": f"{currency or ''}{price}",
        "extracted_price": price,
        "currency": currency,
        "price_movement": before and movement(price, before),
        "date": date,
    }
    return {name: value for name, value in fields.items() if value is not None} | more


def point(day, price, time="04:00 PM", offset="-05:00", **more):
    return {"price": price, "date": f"{day:%b %d %Y}, {time} UTC{offset}"} | more


def row(symbol, name, price, before, currency=None):
    """An item of `markets`, `market_trends` or `suggestions`."""
    fields = {"stock": symbol, "name": name, "price": price, "price_movement": movement(price, before)}
    return fields | ({"currency": currency} if currency else {})


def suggestions(*symbols):
    return {"suggestions": [row(symbol, f"{symbol.partition(':')[0]} Corp", 10.0, 8.0) for symbol in symbols]}


def key_stats(stats, about=None):
    def pairs(values):
        return [{"label": label, "value": value} for label, value in values.items()]

    return {"key_stats": {"stats": pairs(stats)}, "about": [{"info": pairs(about or {})}]}


def statement(title, periods):
    """`periods` maps `Sep 2025` or `2024` to its rows."""
    results = [
        {
            "date": label,
            "period_type": "Annual" if label.isdigit() else "Quarterly",
            "table": [{"title": name, "value": str(value)} for name, value in rows.items()],
        }
        for label, rows in periods.items()
    ]
    return {"title": title, "results": results}


def article(headline, number=1):
    return {"snippet": headline, "link": f"https://news.example/{number}", "source": "The Wire", "date": "2 hours ago"}


def markets():
    regions = {region: [row(*item) for item in items] for region, items in MARKETS.items()}
    return {"markets": regions | {"top_news": article("Markets drift")}}


def page(symbol, window=None):
    """The reply for one of `INSTRUMENTS`. As at the service, a window drops all but the summary and the graph."""
    known, day = INSTRUMENTS[symbol], last_session()
    if window in (None, "1D"):
        prices = {"09:30 AM": known.previous_close, "12:00 PM": known.price * 1.01, "04:00 PM": known.price}
        graph = [point(day, price, time, known.offset) for time, price in prices.items()]
    else:
        graph = [point(each, _close(known, each), offset=known.offset) for each in _days(window, day)]
    stamp = f"{day:%b %d %Y}, 04:00:00 PM UTC{known.offset}"
    top = summary(symbol, known.price, graph[0]["price"], known.currency, name=known.name, date=stamp)
    reply = {"search_metadata": {"status": "Success"}, "summary": top, "graph": graph}
    return reply if window else reply | _details(known)


def fake_serpapi(request):
    """Takes any key. Bare tickers get suggestions, other symbols the empty answer, and movers a refusal."""
    query = request.query
    if not query.get("api_key"):
        return BAD_KEY
    if request.path == "/account.json":
        account = {"api_key": query["api_key"], "account_email": "owner@mail.example"}
        return account | {"plan_name": "Free Plan", "searches_per_month": 250, "total_searches_left": 240}
    if query.get("engine") == "google_finance_markets":
        return markets() if query.get("trend") == "indexes" else (400, {"error": "Unsupported `trend` parameter."})
    if query.get("window") not in (None, "1D", "5D", "YTD", *WINDOW_MONTHS):
        return 400, {"error": "Unsupported `window` parameter."}
    asked = query.get("q", "").upper()
    if asked in INSTRUMENTS:
        return page(asked, query.get("window"))
    near = [
        row(symbol, known.name, known.price, known.previous_close, known.currency)
        for symbol, known in INSTRUMENTS.items()
        if asked.partition(":")[0] in (symbol.partition(":")[0], known.name.split()[0].upper())
    ]
    return {"suggestions": near} if near else EMPTY


def replaying(folder):
    """A handler over recorded replies: the newest for each symbol and window. `folder` is theirs or its parent."""
    folder = folder / "serpapi" if (folder / "serpapi").is_dir() else folder

    def newest(pattern):
        return json.loads(max(folder.glob(pattern)).read_text(encoding="utf-8"))

    pages = {}
    for path in sorted(folder.glob("finance_*.json")):
        reply = json.loads(path.read_text(encoding="utf-8"))
        pages[reply["search_parameters"]["q"], reply["search_parameters"].get("window")] = reply

    def handler(request):
        query = request.query
        if request.path == "/account.json":
            return newest("account_*.json")
        if query.get("engine") == "google_finance_markets":
            return {"markets": newest("fragment_markets-section_*.json")}
        if query.get("q", "").startswith("MSFTR"):
            return newest("fragment_suggestions_*.json")
        return pages.get((query.get("q"), query.get("window")), EMPTY)

    return handler


def in_turn(*replies):
    """A handler that gives these replies in order, and then keeps to the last."""
    waiting = list(replies)
    return lambda request: waiting.pop(0) if len(waiting) > 1 else waiting[0]


def provider_at(server, *, mode="normal", key=KEY, retries=0, **market):
    settings = Settings(serpapi_api_key=key, market={"serpapi_url": server.url, **market})
    return SerpApi(settings, Fetcher("serpapi", Cache(settings.cache_folder, 10**7), mode=mode, retries=retries))


def _days(window, last):
    if window == "5D":
        first = last - timedelta(6)
    elif window == "YTD":
        first = date(last.year, 1, 1)
    else:
        first = last - relativedelta(months=WINDOW_MONTHS[window])
    step = 7 if window in ("5Y", "MAX") else 1
    days = (last - timedelta(back) for back in range(0, (last - first).days + 1, step))
    return sorted(day for day in days if day.weekday() < 5)


def _close(known, day):
    """Prices grow by 10% a year up to the previous close."""
    back = (last_session() - day).days
    return round(known.previous_close / 1.1 ** (back / 365), 4) if back else known.price


def _details(known):
    unit = known.currency or ""
    stats = {
        "Previous close": f"{unit}{known.previous_close:,.2f}",
        "Day range": f"{unit}{known.price * 0.97:,.2f} - {unit}{known.price * 1.03:,.2f}",
        "Year range": f"{unit}{known.price * 0.8:,.2f} - {unit}{known.price * 1.2:,.2f}",
    }
    news = [{"title": "Top news", "items": [article(f"{known.name} draws buyers")]}, article("A quiet week ahead", 2)]
    if not known.market_cap:
        return {"knowledge_graph": key_stats(stats), "news_results": news}
    stats |= {"Market cap": known.market_cap, "Avg Volume": "40.00M", "P/E ratio": "30.00", "Dividend yield": "0.50%"}
    # In billions.
    sizes = {"Sep 2025": 100, "Jun 2025": 90, "Mar 2025": 95, "Dec 2024": 120, "Sep 2024": 80, "2024": 400, "2023": 320}

    def periods(shares, **fixed):
        return {
            label: {name: round(size * 1e9 * share) for name, share in shares.items()} | fixed
            for label, size in sizes.items()
        }

    income = periods({"Revenue": 1, "Net income": 0.25}, **{"Net profit margin": "25.00", "Earnings per share": 1.5})
    return {
        "knowledge_graph": key_stats(stats, {"CEO": "Alex Example", "Employees": "150,000"}),
        "news_results": news,
        "financials": [
            statement("Income statement", income),
            statement("Balance sheet", periods({"Total assets": 3, "Total liabilities": 2, "Total equity": 1})),
            statement("Cash flow", periods({"Cash from operations": 0.3, "Cash from investing": -0.1})),
        ],
    }
