import json
import math
from datetime import UTC, date, datetime

import pytest

from finagent.finance.options import Option, at_volatility
from finagent.settings import Settings
from finagent.tools.builtin import builtin_specs
from finagent.tools.context import Sources
from tests.support.yahoo import default, fake_yahoo, instrument, serving

NOW = datetime(2025, 6, 13, 20, tzinfo=UTC)
NEAR, FAR = date(2025, 6, 20), date(2025, 7, 18)
RATE = 5.0
OTHERS = serving({"^IRX": instrument("13 WEEK TREASURY BILL", RATE, RATE, kind="INDEX", exchange="CGI")})


def midnight(day):
    return int(datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp())


def contract(kind, strike, expiry):
    """Quoted at 30% volatility with the share at 200, beside Yahoo's filler."""
    price = at_volatility(Option(kind, 200, strike, (expiry - NOW.date()).days, RATE), 30).price
    return {
        "contractSymbol": f"AAPL{expiry:%y%m%d}{kind[0].upper()}{strike * 1000:08}",
        "strike": strike,
        "bid": price * 0.99,
        "ask": price * 1.01,
        "lastPrice": price,
        "lastTradeDate": NOW.timestamp() - 60,
        "volume": 10 if kind == "call" else 5,
        "openInterest": 100,
        "impliedVolatility": 0.00001,
        "contractSize": "REGULAR",
    }


def chain(spot=200, change=lambda row: row, others=OTHERS):
    def answer(request):
        if "/options/" not in request.path:
            return others(request)
        asked = int(request.query.get("date", midnight(NEAR)))
        expiry = datetime.fromtimestamp(asked, UTC).date()
        strikes = range(170, 235, 5) if asked in map(midnight, (NEAR, FAR)) else ()
        sides = {f"{kind}s": [change(contract(kind, k, expiry)) for k in strikes] for kind in ("call", "put")}
        result = {
            "expirationDates": [midnight(NEAR), midnight(FAR)],
            "quote": instrument("Apple Inc.", spot, spot),
            "options": [{"expirationDate": asked, **sides}],
        }
        return {"optionChain": {"result": [result], "error": None}}

    return answer


def ask(ticker="AAPL", provider="yahoo", **arguments):
    sources = Sources(Settings(market={"providers": [provider], "retries": 0}))
    text, artifact = builtin_specs()["get_option_chain"].run({"ticker": ticker, **arguments}, sources)
    return text, artifact["data"]


def volatilities(data):
    return {(row["kind"], row["strike"]): row["implied_volatility_pct"] for row in data["rows"]}


@pytest.mark.parametrize("spot", [200, 201.5])
def test_volatility_is_our_own_even_when_the_share_has_moved_since_the_quotes(spot):
    with fake_yahoo(chain(spot)):
        text, data = ask(expiry="2025-07-18", within_pct=3)
    assert list(volatilities(data).values()) == pytest.approx([30] * len(data["rows"]))
    assert (data["days"], data["rate_pct"], data["put_call_volume"]) == (35, RATE, 0.5)
    assert data["implied_move"] == pytest.approx(200 * 0.3 * math.sqrt(35 / 365 * 2 / math.pi), rel=0.005)
    assert "Expiries: 2025-06-20, 2025-07-18" in text


def test_quotes_that_cannot_bear_a_volatility_get_none():
    spoilt = {
        185: {"bid": 14.0, "ask": 14.5},
        190: {"bid": 8.0, "ask": 16.0},
        195: {"contractSize": "MINI"},
        205: {"bid": 3.0, "ask": 2.0},
        210: {"bid": 0, "ask": 0},
        215: {"bid": 0, "ask": 0.05},
    }
    with fake_yahoo(chain(change=lambda row: row | spoilt.get(row["strike"], {}))):
        text, data = ask(kind="call")
    assert [row["strike"] for row in data["rows"] if row["delta"] is not None] == [200]
    assert [(row["bid"], row["ask"]) for row in data["rows"][-2:]] == [(None, None), (0, 0.05)]
    assert "left blank" in text


def test_quotes_far_from_the_share_price_imply_nothing():
    with fake_yahoo(chain(change=lambda row: row | {"bid": 20, "ask": 20.2} if "C0" in row["contractSymbol"] else row)):
        text, data = ask()
    assert set(volatilities(data).values()) == {None}
    assert data["implied_move"] is None
    assert "do not agree with the underlying's price" in text


def test_a_contract_by_its_symbol_and_an_expiry_by_days():
    with fake_yahoo(chain(others=default)):
        text, data = ask("aapl250718p00195000")
        assert ask(days=30)[1]["expiry"] == "2025-07-18"
    assert text.startswith("Apple Inc. (AAPL:NASDAQ) 195 put expiring 2025-07-18: bid 4.")
    expected = at_volatility(Option("put", 200, 195, 35, RATE), 30)
    assert data["rows"][0]["delta"] == pytest.approx(expected.delta, abs=0.001)
    assert "4.00% (assumed)" in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"expiry": "2025-06-19"}, "The nearest expiries: 2025-06-20, 2025-07-18."),
        ({"ticker": "AAPL250620C00999000"}, "AAPL250620C00999000 is not listed"),
        ({"ticker": "AAPL251320C00200000"}, "should be YYMMDD"),
        ({"strike": 202}, "The nearest are 195, 200, 205, 210."),
    ],
)
def test_what_is_not_listed_is_never_swapped_for_what_is(arguments, message):
    with fake_yahoo(chain()):
        text, data = ask(**arguments)
    assert data is None
    assert message in text


@pytest.mark.parametrize("fault", [(500, "Oops"), (429, "Too Many Requests"), "<html>Will be right back</html>"])
def test_an_outage_gives_a_dated_chain_or_a_plain_message(fault, later):
    with fake_yahoo(chain()) as yahoo:
        ask()
        yahoo.handler = lambda request: fault
        later(600)
        assert "last cached value, 10 minutes old" in ask()[0]
        assert ask(expiry="2025-07-18")[0].startswith("Error: Yahoo Finance")


def test_the_sample_twin_lists_contracts_that_can_be_asked_for(one_moment):
    text, data = ask("Microsoft", "sample", kind="put")
    assert "SAMPLE DATA" in text
    row = data["rows"][2]
    assert 15 < row["implied_volatility_pct"] < 50
    assert ask(row["symbol"], "sample")[1]["rows"] == [row]
    assert "Only US options" in ask("TSCO.L", "sample")[0]


@pytest.fixture
def replay(recordings):
    def run(name, **arguments):
        body = json.loads((recordings / "yahoo-more" / f"options_{name}.json").read_text())
        with fake_yahoo(lambda request: body if "/options/" in request.path else OTHERS(request)):
            return ask(**arguments)

    return run


def test_recorded_chain_after_the_close(replay):
    _, data = replay("AAPL_after-close", within_pct=100)
    assert (data["spot"], data["expiry"], len(data["rows"])) == (232.14, "2025-09-05", 53 + 44)
    call, put = (row for row in data["rows"] if row["strike"] == 232.5)
    assert (call["bid"], call["ask"], call["open_interest"], put["bid"], put["ask"]) == (2.86, 2.93, 7939, 2.92, 2.99)
    assert data["implied_move"] == pytest.approx(5.85)
    assert data["implied_volatility_pct"] == pytest.approx(22.8, abs=0.1)


def test_recorded_chain_in_trading_hours_has_no_filler(replay):
    _, data = replay("AAPL_market-open", within_pct=100)
    found = {key: pct for key, pct in volatilities(data).items() if pct is not None}
    assert (data["spot"], len(data["rows"])) == (256.56, 57 + 54)
    assert min(found.values()) > 20
    assert found["call", 255] == pytest.approx(found["put", 255], abs=2)


def test_recorded_chain_before_the_open_has_last_trades_only(replay):
    text, data = replay("AAPL_pre-market")
    assert (data["spot"], data["put_call_open_interest"], data["implied_move"]) == (245.55, None, None)
    assert set(volatilities(data).values()) == {None}
    assert "Kind | Strike | Last | Volume | Last traded" in text
    assert "call | 245 | 3.45 |" in text
    assert "before the market opens" in text


def test_recorded_replies_without_contracts(replay):
    assert "has no options expiring 2022-03-01" in replay("AAPL_unknown-expiry", expiry="2022-03-01")[0]
    assert "No listed options were found for Ocado" in replay("OCDO.L_none", ticker="OCDO.L")[0]
