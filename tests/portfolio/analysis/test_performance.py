import math
from datetime import date

import pytest
from pytest import approx  # noqa: PT013

from finagent.settings import Settings
from finagent.tools.builtin import builtin_specs
from finagent.tools.context import Sources
from tests.portfolio.analysis.conftest import DAYS, LONDON, TODAY

HEADER = "Date,Action,Symbol,Quantity,Price,Amount,Currency\n"
POSITIONS = "Symbol,Quantity,Cost basis,Currency\n"
START, SPLIT = date(2023, 1, 1), date(2024, 6, 10)


def said(result, text):
    return any(text in note for note in result["notes"])


def wave(level, drift, period):
    return lambda day: round(level * (1 + drift * (n := (day - DAYS[0]).days) + 0.05 * math.sin(n / period)), 4)


def rate_of(flows):
    """The yearly rate, by bisection."""
    low, high = -0.9, 9
    for _ in range(80):
        rate = (low + high) / 2
        worth = sum(amount / (1 + rate) ** ((day - flows[0][0]).days / 365) for day, amount in flows)
        low, high = (rate, high) if worth > 0 else (low, rate)
    return rate * 100


@pytest.mark.parametrize("split_row", ["", "2024-06-10,Split,NVDA,90,,,USD\n"])
def test_returns_agree_with_a_fund_s_unit_price(portfolio, exchange, run, split_row):
    """The history is kept as a fund would keep it: in real shares and prices, issuing units for new money."""
    nvidia, sap, euro, spy = wave(60, 0.002, 11), wave(150, 0.0005, 17), wave(1.1, -0.0001, 29), wave(500, 0.0004, 13)
    exchange.list("NVDA", nvidia, splits={SPLIT: (10, 1)})
    exchange.list("SAP.DE", sap, "EUR", exchange="GER", zone="Europe/Berlin")
    exchange.list("SPY", spy, kind="ETF", dividends={date(2024, 9, 20): 2.0})
    exchange.rate("EUR", euro)
    own = {"NVDA": lambda day: nvidia(day) * (10 if day < SPLIT else 1), "SAP.DE": sap}
    to_dollars = {"NVDA": lambda day: 1, "SAP.DE": euro}
    trades = {
        date(2024, 1, 8): ("NVDA", 10),
        date(2024, 3, 4): ("SAP.DE", 40),
        date(2024, 9, 3): ("NVDA", 50),
        date(2025, 2, 3): ("NVDA", -30),
    }
    dividends = {date(2024, 5, 21): ("SAP.DE", 88), date(2024, 12, 27): ("NVDA", 15)}
    currency = {"NVDA": "USD", "SAP.DE": "EUR"}
    text = HEADER + "2024-01-02,Deposit,,,,20000,USD\n2024-08-01,Deposit,,,,5000,USD\n" + split_row
    for day, (symbol, count) in trades.items():
        text += (
            f"{day},{'Buy' if count > 0 else 'Sell'},{symbol},{abs(count)},{own[symbol](day):.4f},,{currency[symbol]}\n"
        )
    for day, (symbol, amount) in dividends.items():
        text += f"{day},Dividend,{symbol},,,{amount},{currency[symbol]}\n"
    portfolio.load(text)

    shares, units, unit_price, flows, spy_shares = dict.fromkeys(own, 0), 0, 1, [], 0
    for day in DAYS:
        shares["NVDA"] *= 10 if day == SPLIT else 1
        spy_shares *= 1 + 2 / spy(day) if day == date(2024, 9, 20) else 1
        worth = sum(count * own[symbol](day) * to_dollars[symbol](day) for symbol, count in shares.items())
        paid_out = dividends[day][1] * to_dollars[dividends[day][0]](day) if day in dividends else 0
        unit_price = (worth + paid_out) / units if units else 1
        paid_in = -paid_out
        if day in trades:
            symbol, count = trades[day]
            shares[symbol] += count
            paid_in += count * own[symbol](day) * to_dollars[symbol](day)
        units, spy_shares = units + paid_in / unit_price, spy_shares + paid_in / spy(day)
        flows += [(day, -paid_in)] if paid_in else []
    flows.append((TODAY, worth))

    result = run("performance", "--benchmark", "SPY")
    mine, theirs = result["with_income"], result["benchmark"]["with_income"]
    assert (result["start"], result["end"], result["left_out"]) == ("2024-01-08", "2025-06-13", {})
    assert mine["time_weighted_pct"] == approx((unit_price - 1) * 100, abs=1e-8)
    assert mine["money_weighted_annual_pct"] == approx(rate_of(flows), abs=1e-5)
    assert mine["gain"] == approx(sum(amount for _, amount in flows))
    assert mine["gain"] - result["without_income"]["gain"] == approx(88 * euro(date(2024, 5, 21)) + 15)
    assert theirs["end_value"] == approx(spy_shares * spy(TODAY))
    spy_pct = (spy(TODAY) * (1 + 2 / spy(date(2024, 9, 20))) / spy(date(2024, 1, 8)) - 1) * 100
    assert result["benchmark"]["excess_pct"] == approx((unit_price - 1) * 100 - spy_pct)
    assert sorted(exchange.charts) == ["EURUSD=X", "NVDA", "SAP.DE", "SPY"]


def test_a_named_period_runs_from_the_close_before_it(portfolio, exchange, run):
    exchange.list("KO", {START: 50, date(2024, 12, 31): 60, date(2025, 1, 1): 63, date(2025, 1, 16): 66})
    portfolio.load(HEADER + "2024-01-08,Buy,KO,10,50,,USD\n")
    year = run("performance", "--start", "2025")
    assert (year["start"], year["start_value"]) == ("2024-12-31", 600)
    assert year["with_income"]["time_weighted_pct"] == approx(10)
    assert year["with_income"]["time_weighted_annual_pct"] is None
    assert run("performance", "--start", "2025-01-15")["start_value"] == 630
    assert run("performance")["by_year_pct"] == approx({"2024": 20, "2025": 10})
    assert said(run("performance", "--start", "2020"), "known only from 2024-01-08")


def test_an_index_is_compared_without_income(portfolio, exchange, run):
    exchange.list("KO", 50.0)
    exchange.list("^GSPC", {START: 5000, date(2025, 1, 2): 5050}, kind="INDEX", exchange="SNP")
    portfolio.load(HEADER + "2024-01-08,Buy,KO,10,50,,USD\n2024-04-01,Dividend,KO,,,10,USD\n")
    result = run("performance")
    assert result["with_income"]["time_weighted_pct"] == approx(2)
    assert (result["benchmark"]["basis"], result["benchmark"]["excess_pct"]) == ("without income", approx(-1))
    assert "1.00 points behind" in portfolio("performance").out


def test_dividends_that_were_not_recorded_are_not_held_against_the_portfolio(portfolio, exchange, run):
    for symbol in ("KO", "SPY"):
        exchange.list(symbol, 50.0, dividends={date(2024, 3, 14): 1.0})
    portfolio.load(HEADER + "2024-01-08,Buy,KO,10,50,,USD\n")
    result = run("performance", "--benchmark", "SPY")
    assert (result["benchmark"]["basis"], result["benchmark"]["excess_pct"]) == ("without income", 0)
    assert said(result, "lacks about 10 USD")


def test_pence_and_the_pound_s_move(portfolio, exchange, run):
    exchange.list("BP.L", {START: 400, date(2025, 1, 2): 440}, "GBp", **LONDON)
    exchange.rate("GBP", {START: 1.25, date(2024, 6, 3): 1.5})
    portfolio.load(HEADER + "2024-01-08,Buy,BP.L,100,4,,GBP\n")
    result = run("performance")["with_income"]
    assert (result["time_weighted_pct"], result["gain"]) == approx((32, 160))


def test_shares_moved_in_count_at_their_market_value_and_not_their_old_cost(portfolio, exchange, run):
    exchange.list("KO", {START: 50, date(2025, 1, 2): 55})
    portfolio.load(HEADER + "2024-01-08,Buy,KO,10,50,,USD\n2024-06-03,Transfer in,KO,90,10,,USD\n")
    result = run("performance")["with_income"]
    assert (result["time_weighted_pct"], result["gain"]) == approx((10, 500))


def test_a_split_that_the_broker_books_late_makes_no_swing(portfolio, exchange, run):
    exchange.list("NVDA", 60.0, splits={SPLIT: (10, 1)})
    portfolio.load(HEADER + "2024-01-08,Buy,NVDA,10,600,,USD\n2024-06-14,Split,NVDA,90,,,USD\n")
    assert run("performance", "--end", "2024-06-12")["with_income"]["end_value"] == approx(6000)


def test_a_spin_off_is_no_loss(portfolio, exchange, run):
    exchange.list("GE", 100.0, splits={SPLIT: (1253, 1000)})
    portfolio.load(HEADER + "2024-01-08,Buy,GE,10,125.30,,USD\n")
    result = run("performance")
    assert (result["with_income"]["time_weighted_pct"], result["sold"]) == approx((0, 253), abs=1e-6)


def test_a_dividend_after_the_sale_is_a_return_on_the_shares_that_earned_it(portfolio, exchange, run):
    exchange.list("KO", 50.0)
    rows = "2024-01-08,Buy,KO,1000,50,,USD\n2024-03-18,Sell,KO,999,50,,USD\n2024-04-01,Dividend,KO,,,500,USD\n"
    portfolio.load(HEADER + rows)
    assert run("performance")["with_income"]["time_weighted_pct"] == approx(1)


def test_a_large_purchase_s_fee_is_not_charged_to_the_little_that_was_there(portfolio, exchange, run):
    exchange.list("KO", 50.0)
    portfolio.load(HEADER + "2024-01-08,Buy,KO,1,50,,USD\n2024-03-18,Buy,KO,999,,-50000,USD\n")
    assert run("performance")["with_income"]["time_weighted_pct"] == approx((50000 / 50050 - 1) * 100)


def test_positions_alone_give_no_past_return(portfolio, exchange):
    exchange.list("KO", {START: 50, date(2025, 1, 2): 55})
    portfolio.load(POSITIONS + "KO,10,400,USD\n")
    done = portfolio("performance", "--start", "2025")
    assert (done.status, done.out) == (1, "")
    assert "Import the transactions" in done.err


def test_positions_are_worked_back_through_a_partial_history(portfolio, exchange, run):
    exchange.list("KO", {START: 50, date(2025, 2, 3): 55})
    exchange.list("PEP", {START: 100, date(2025, 2, 3): 130})
    portfolio.load(HEADER + "2024-11-01,Dividend,KO,,,40,USD\n2025-05-01,Sell,KO,20,55,,USD\n", name="history.csv")
    portfolio.load(POSITIONS + "KO,80,3000,USD\nPEP,50,4000,USD\n")
    result = run("performance", "--start", "2025")
    assert (result["start_value"], result["with_income"]["time_weighted_pct"]) == approx((10_000, 20))
    assert said(result, "taken as held since the account's first transaction")


@pytest.mark.parametrize(
    ("rows", "name", "reason"),
    [
        ("2024-02-01,Sell short,PEP,10,100,,USD\n", "PEP:NASDAQ", "sold short"),
        ("2024-02-01,Buy,PEP,1,100,,USD\n2024-03-01,Sell,PEP,10,100,,USD\n", "PEP:NASDAQ", "do not show where"),
        ("2024-02-01,Dividend,PEP,,,900,USD\n", "PEP:NASDAQ", "no prices|do not show where"),
        ("2024-02-01,Buy,PEP,10,1,,USD\n", "PEP:NASDAQ", "twice or half"),
        ("2024-02-01,Buy,ZZZZQ,10,100,,USD\n", "ZZZZQ", "no prices"),
        ("2024-02-01,Buy,ABNB,10,100,,USD\n", "ABNB:NASDAQ", "no prices"),
        ("2024-02-01,Buy,PEP,10,90,,CHF\n", "PEP:NASDAQ", "no past exchange rates"),
    ],
)
def test_what_cannot_be_measured_is_left_out_in_the_headline(portfolio, exchange, run, rows, name, reason):
    exchange.list("KO", {START: 50, date(2025, 1, 2): 55})
    exchange.list("PEP", {START: 100, date(2025, 1, 2): 80})
    exchange.list("ABNB", 100.0, days=DAYS[-100:])
    portfolio.load(HEADER + "2024-01-08,Buy,KO,10,50,,USD\n" + rows)
    result = run("performance")
    assert result["with_income"]["time_weighted_pct"] == approx(10)
    [(left, why)] = result["left_out"].items()
    assert left.partition(":")[0] == name.partition(":")[0]
    assert any(each in why for each in reason.split("|"))
    assert f"leaving out {left}" in portfolio("performance").out.splitlines()[0]


def test_an_account_with_positions_alone_is_left_out_beside_one_with_a_history(portfolio, exchange, run):
    exchange.list("KO", {START: 50, date(2025, 1, 2): 55})
    exchange.list("PEP", 100.0)
    portfolio.load(HEADER + "2024-01-08,Buy,KO,10,50,,USD\n", "--account", "old")
    portfolio.load(POSITIONS + "PEP,50,4000,USD\n", "--account", "new")
    for result in (run("performance"), run("performance", "--start", "2024", "--end", "2024")):
        assert list(result["left_out"]) == ["PEP:NASDAQ"]


def test_a_written_option_is_left_out_only_while_it_lasted(portfolio, exchange, run):
    exchange.list("KO", 50.0)
    option = "KO 3/15/2024 Call $60.00"
    rows = f"2024-02-01,Sell to open,{option},1,,50,USD\n2024-03-15,Expired,{option},1,,,USD\n"
    portfolio.load(HEADER + "2024-01-08,Buy,KO,100,50,,USD\n" + rows)
    assert len(run("performance")["left_out"]) == 1
    assert run("performance", "--start", "2025")["left_out"] == {}


def test_a_sliver_of_a_coin_sold_with_no_purchase_is_not_rounding(portfolio, exchange, run):
    exchange.list("KO", 50.0)
    exchange.list("BTC-USD", 100_000.0, kind="CRYPTOCURRENCY", exchange="CCC", zone="UTC")
    rows = "2024-02-01,Buy,BTC-USD,0.0002,100000,,USD\n2024-03-01,Sell,BTC-USD,0.0009,100000,,USD\n"
    portfolio.load(HEADER + "2024-01-08,Buy,KO,100,50,,USD\n" + rows)
    assert "do not show where" in run("performance")["left_out"]["BTC-USD"]


def test_a_split_s_fraction_that_was_paid_in_cash(portfolio, exchange, run):
    exchange.list("KO", 40.0, splits={SPLIT: (3, 2)})
    portfolio.load(
        "Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount\n"
        "06/10/2024,Stock Split,KO,COCA COLA,37,,,\n01/08/2024,Buy,KO,COCA COLA,75,$60.00,,-$4500.00\n"
    )
    result = run("performance")["with_income"]
    assert (result["end_value"], result["gain"]) == approx((4480, 0), abs=1e-9)


@pytest.mark.parametrize("benchmark", ["^GSPC", "KO"])
def test_the_chart_ends_at_the_returns_in_the_headline(portfolio, exchange, benchmark):
    exchange.list("KO", {START: 55, date(2025, 1, 6): 66}, dividends={date(2024, 6, 3): 5.5})
    # Bought below that day's close, which is a gain too.
    portfolio.load(HEADER + "2024-01-08,Buy,KO,10,50,,USD\n2024-06-03,Dividend,KO,,,55,USD\n")
    _, result = builtin_specs()["analyze_portfolio"].run({"benchmark": benchmark}, Sources(Settings()))
    ends = [series["points"][-1][1] - 100 for series in result["cards"][0]["chart"]["series"]]
    assert result["data"]["with_income"]["time_weighted_pct"] == approx(45.2)
    assert ends == approx([45.2, 32, 0] if benchmark == "^GSPC" else [45.2, 32])
