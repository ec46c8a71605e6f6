import json
import math
import statistics
from datetime import date
from itertools import pairwise

import pytest
from pytest import approx  # noqa: PT013

from finagent.planning.planner import Planner
from finagent.render.tables import rows_of
from finagent.settings import Settings
from finagent.tools.builtin import builtin_specs
from finagent.tools.context import Sources
from tests.portfolio.analysis.conftest import DAYS, LONDON

HEADER = "Date,Action,Symbol,Quantity,Price,Amount,Currency\n"
POSITIONS = "Symbol,Quantity,Cost basis,Currency\n"
START = date(2023, 1, 1)


def said(result, text):
    return any(text in note for note in result["notes"])


def fund(holdings=(), sectors=(), **assets):
    top = {
        "holdings": [{"symbol": name, "holdingName": name, "holdingPercent": part} for name, part in holdings],
        "sectorWeightings": [{name: part} for name, part in sectors],
    }
    return {"kind": "ETF", "summary": {"topHoldings": top | assets}}


@pytest.fixture
def funds(exchange):
    exchange.list("VTI", 100.0, **fund([("AAPL", 0.1), ("MSFT", 0.05)], [("technology", 0.3), ("energy", 0.7)]))
    exchange.list("VT", 100.0, **fund([("AAPL", 0.04), ("NVDA", 0.03)], [("technology", 1)], stockPosition=1))
    exchange.list("AOR", 100.0, **fund([], [("energy", 1)], stockPosition=0.6, bondPosition=0.4))
    exchange.list("BND", 50.0, **fund(bondPosition=1))
    exchange.list("AAPL", 200.0, summary={"assetProfile": {"sector": "Technology", "country": "United States"}})


def test_exposure_looks_through_funds_and_says_what_is_unknown(portfolio, funds, run):
    portfolio.load(
        POSITIONS + "VTI,40,1,USD\nVT,20,1,USD\nAOR,10,1,USD\nAAPL,10,1,USD\nCASH,1000,,USD\nZZZZQ,5,1,USD\n"
    )
    result = run("exposure")

    def weights(by):
        return {row["name"]: row["weight_pct"] for row in rows_of(result) if row["by"] == by}

    assert weights("class") == approx({"stocks": 86, "bonds": 4, "cash": 10})
    assert weights("sector") == approx({"Technology": 52, "Energy": 34, "(bonds)": 4, "(cash)": 10})
    assert weights("country") == approx({"United States": 60, "(bonds)": 4, "(cash)": 10, "unknown": 26})
    assert weights("company")["AAPL"] == approx(20 + 4 + 0.8)
    assert list(result["overlap_pct"].values()) == approx([4])
    assert result["concentration"]["effective_holdings"] == approx(81 / (16 + 4 + 1 + 4))
    assert result["left_out"] == {"ZZZZQ": "no price"}


def test_risk_is_that_of_today_s_weights(portfolio, exchange, run):
    moves = [0.01 * math.sin(n * 1.7) for n in range(len(DAYS))]

    def prices(beta):
        return {day: 100 * math.prod(1 + beta * move for move in moves[: n + 1]) for n, day in enumerate(DAYS)}.get

    exchange.list("^GSPC", prices(1), kind="INDEX", exchange="SNP")
    exchange.list("KO", prices(2))
    exchange.list("PEP", prices(-1))
    exchange.list("ABNB", 100.0, days=DAYS[-30:])
    ko, pep = (worth / exchange.closes[name][DAYS[-1]] for name, worth in (("KO", 6000), ("PEP", 2000)))
    portfolio.load(POSITIONS + f"KO,{ko:.9f},1,USD\nPEP,{pep:.9f},1,USD\nABNB,100,1,USD\nCASH,2000,,USD\n")
    result = run("risk", "--start", "2025")
    index = [exchange.closes["^GSPC"][day] for day in DAYS if day >= date(2024, 12, 31)]
    volatility = statistics.stdev(b / a - 1 for a, b in pairwise(index)) * math.sqrt(252) * 100
    assert (result["beta"], result["volatility_pct"], result["covered_pct"]) == approx((1, volatility, 50), rel=1e-4)
    assert [row["risk_share_pct"] for row in result["rows"]] == approx([120, 0, -20], abs=1e-2)
    assert [list(row.values()) for row in result["correlations"].values()] == [approx([-1])]
    assert "40 daily closes are needed" in portfolio("risk", "--start", "2025-06").err


def test_lots_and_their_terms(portfolio, exchange, run):
    exchange.list("KO", 70.0)
    exchange.list("PEP", 90.0)
    portfolio.load(
        HEADER + "2024-01-08,Buy,KO,10,50,,USD\n2024-01-09,Buy,KO,10,55,,USD\n2024-09-02,Buy,KO,10,60,,USD\n"
        "2024-12-02,Sell,KO,2,65,,USD\n2025-01-09,Sell,KO,12,80,,USD\n2025-03-03,Transfer in,KO,5,40,,USD\n"
        "2024-01-08,Sell short,PEP,10,100,,USD\n"
    )
    result = run("lots")
    assert result["realised_by_year"] == {
        "2024": {"gain": 30, "short_term": 30, "long_term": 0, "unknown_term": 0},
        # A year to the day is not yet over a year.
        "2025": {"gain": 340, "short_term": 100, "long_term": 240, "unknown_term": 0},
    }
    assert result["unrealised"] == approx({"gain": 440, "short_term": 200, "long_term": 90, "unknown_term": 150})
    assert [row["long_term_from"] for row in result["rows"] if row["long_term_from"]] == ["2025-09-03"]
    year = run("lots", "--start", "2025", "--end", "2025")
    assert (year["realised"]["gain"], [row["quantity"] for row in year["rows"]]) == (340, [8, 4])
    assert "not a tax return" in portfolio("lots").out


def test_positions_alone_do_not_say_that_nothing_was_realised_or_received(portfolio, exchange, run):
    exchange.list("KO", 70.0)
    portfolio.load(POSITIONS + "KO,10,400,USD\n")
    lots = run("lots")
    assert (lots["realised"], lots["unrealised"]["unknown_term"], run("income")["received"]) == (None, 300, None)


def test_income_received_and_expected(portfolio, exchange, run):
    paid = {date(2024, 6, 17): 5.0, date(2024, 12, 16): 6.0, date(2025, 6, 9): 7.0}
    exchange.list("BP.L", 400.0, "GBp", dividends=paid, **LONDON)
    exchange.list("KO", 50.0, dividends={date(2025, 3, 14): 0.5})
    exchange.rate("GBP", {START: 1.25, date(2025, 1, 2): 1.5})
    portfolio.load(
        HEADER
        + "2024-01-08,Buy,BP.L,1000,4,,GBP\n2024-07-01,Dividend,BP.L,,,50,GBP\n2025-01-06,Dividend,BP.L,,,60,GBP\n"
        "2025-01-06,Tax,BP.L,,,-6,GBP\n2025-02-03,Interest,,,,4,USD\n2024-01-08,Buy,KO,10,50,,USD\n"
    )
    result = run("income")
    assert result["received_by_year"] == {
        "2024": approx({"dividends": 62.5, "interest": 0, "tax": 0, "net": 62.5}),
        "2025": approx({"dividends": 90, "interest": 4, "tax": 9, "net": 85}),
    }
    assert result["expected"] == approx(1000 * 0.13 * 1.5 + 5)
    assert said(result, "no dividends from KO")
    assert run("income", "--start", "2024", "--end", "2024")["received"]["net"] == approx(62.5)


def trades(plan):
    return {(row["symbol"] or row["target"]).partition(":")[0]: (row["action"], row["amount"]) for row in plan["rows"]}


def test_a_plan_by_class_sells_the_oldest_lots_and_changes_nothing(portfolio, funds, run):
    portfolio.load(
        HEADER + "2024-01-08,Buy,VTI,10,60,,USD\n2025-01-08,Buy,VTI,70,90,,USD\n2024-01-08,Buy,BND,40,50,,USD\n"
        "2024-01-08,Buy,AOR,10,100,,USD\n"
    )
    before = portfolio.rows()
    plan = run("rebalance", "stocks=60", "bonds=40")
    assert trades(plan) == {"VTI": ("sell", approx(2000)), "BND": ("buy", approx(2000))}
    assert plan["realised"] == approx({"gain": 500, "short_term": 100, "long_term": 400, "unknown_term": 0})
    assert [name.partition(":")[0] for name in plan["left_out"]] == ["AOR"]
    assert portfolio.rows() == before


def test_new_cash_only_buys(portfolio, funds, run):
    portfolio.load(POSITIONS + "VTI,80,8000,USD\nBND,40,2000,USD\n")
    plan = run("rebalance", "VTI=60", "BND=40", "--cash", "1000")
    assert trades(plan) == {"BND": ("buy", approx(1000))}
    assert (plan["reaches_targets"], plan["cash_to_reach_targets"]) == (False, approx(8000 / 0.6 - 10_000))
    assert trades(run("rebalance", "VTI=60", "BND=40", "--cash", "1000", "--sell"))["VTI"] == ("sell", approx(1400))


def test_targets_that_are_not_held_and_holdings_without_a_target(portfolio, funds, run):
    portfolio.load(POSITIONS + "VTI,80,8000,USD\nAAPL,10,2000,USD\n")
    plan = run("rebalance", "VTI=50", "BND=50")
    assert trades(plan) == {"VTI": ("sell", approx(3000)), "AAPL": ("sell", 2000), "BND": ("buy", 5000)}
    assert said(plan, "No target was given for AAPL")
    assert trades(run("rebalance", "Apple=10", "rest=90")) == {"AAPL": ("sell", 1000), "VTI": ("buy", 1000)}
    assert trades(run("rebalance", "stocks=90", "bonds=10"))["bonds"] == ("buy", 1000)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("rebalance VTI=60 BND=30", "add up to 90%"),
        ("rebalance VTI=0.6 BND=0.4", "in percent"),
        ("rebalance VTI BND", "is not a weight"),
        ("rebalance VTI=120 BND=-20", "is negative"),
        ("rebalance VTI=100 --cash -9000", "nothing would be left"),
        ("backtest stocks=60 bonds=40", "Name a fund"),
        ("backtest VTI=50 ZZZZQ=50", "ZZZZQ"),
        ("performance --start soon", "start is not valid"),
        ("performance --start 2025 --end 2024", "Swap them"),
        ("lots Nobody", "has no Nobody"),
    ],
)
def test_wrong_input_gets_advice(portfolio, funds, arguments, advice):
    portfolio.load(POSITIONS + "VTI,80,8000,USD\n")
    done = portfolio(*arguments.split())
    assert (done.status > 0, done.out) == (True, "")
    assert advice in done.err


def test_a_backtest_rebalances_at_the_year_s_last_close(exchange, run):
    exchange.list("VTI", {START: 100, date(2024, 7, 1): 200, date(2025, 3, 3): 100})
    exchange.list("BND", 50.0, dividends={date(2025, 4, 1): 1.0})
    result = run("backtest", "VTI=50", "BND=50", "--start", "2024-01-08")
    assert result["final_value"] == approx(7500 / 2 + 7500 * 1.02)
    assert (result["rebalancings"], result["drawdown"]["depth_pct"]) == (1, approx(-25))
    assert sum(row["gain"] for row in result["rows"]) == approx(result["gain"])
    held = run("backtest", "VTI=50", "BND=50", "--start", "2024-01-08", "--rebalance", "never")
    assert held["final_value"] == approx(10_100)


def test_a_backtest_of_one_holding_agrees_with_that_of_an_investment(exchange):
    exchange.list("KO", lambda day: 50 + day.toordinal() % 17, dividends={date(2024, 3, 14): 1.0})
    specs, sources = builtin_specs(), Sources(Settings())
    plan = {"start": "2023-12-01", "amount": 1000, "monthly_amount": 100}
    one = specs["backtest_investment"].run({"ticker": "KO", **plan}, sources)[1]["data"]
    mix = specs["backtest_portfolio"].run({"weights": ["100% KO"], **plan}, sources)[1]
    assert (mix["data"]["invested"], mix["data"]["final_value"]) == approx((one["invested"], one["final_value"]))
    assert mix["data"]["money_weighted_annual_pct"] == approx(one["annual_return_pct"])
    assert not mix["personal"]


def test_a_backtest_starts_with_its_youngest_holding_in_one_currency(exchange, run):
    exchange.list("VTI", 100.0)
    exchange.list("BP.L", 400.0, "GBp", days=[day for day in DAYS if day >= date(2025, 1, 6)], **LONDON)
    exchange.rate("GBP", {START: 1.25, date(2025, 3, 3): 1.5})
    result = run("backtest", "VTI=50", "BP.L=50", "--start", "2024")
    assert (result["start"], result["final_value"]) == ("2025-01-06", approx(11_000))
    assert said(result, "starts on 2025-01-06")


def test_the_tools_that_read_holdings_are_guarded(portfolio, funds):
    portfolio.load(POSITIONS + "VTI,80,8000,USD\n")
    for name, arguments in (("analyze_portfolio", {"view": "lots"}), ("plan_rebalance", {"targets": {"VTI": 100}})):
        result = builtin_specs()[name].run(arguments, Sources(Settings()))[1]
        assert (result["ok"], result["personal"]) == (True, True)


@pytest.mark.parametrize(
    ("question", "tool", "arguments"),
    [
        ("have I beaten the S&P this year?", "analyze_portfolio", {"start": "2025-01-01", "benchmark": "S&P"}),
        ("how concentrated is my portfolio", "analyze_portfolio", {"view": "exposure"}),
        (
            "my realised gains in 2024",
            "analyze_portfolio",
            {"view": "lots", "start": "2024-01-01", "end": "2024-12-31"},
        ),
        ("what income will I get next year", "analyze_portfolio", {"view": "income"}),
        (
            "backtest 60% VTI 40% BND since 2015",
            "backtest_portfolio",
            {"weights": ["VTI 60", "BND 40"], "start": "2015-01-01"},
        ),
        ("rebalance to 60% stocks 40% bonds", "plan_rebalance", {"targets": ["stocks 60", "bonds 40"]}),
        ("my portfolio's return next year", None, None),
        ("my dividends from Apple", None, None),
        ("how concentrated was my portfolio in 2022", None, None),
        ("should I rebalance to 60% stocks 40% bonds", None, None),
        ("what if I had invested $10,000 in 50% AAPL and 50% MSFT in 2015", None, None),
    ],
)
def test_plain_questions_need_no_model(exchange, question, tool, arguments):
    calls = Planner(builtin_specs().values()).plan(question)
    plain = [(name, {k: str(v) if isinstance(v, date) else v for k, v in given.items()}) for name, given in calls]
    assert plain == ([(tool, arguments)] if tool else [])


ACCOUNTS = "Account,Symbol,Quantity,Cost basis,Currency\nTaxable,VTI,80,4000,USD\nIRA,BND,40,2000,USD\n"


@pytest.mark.parametrize(
    ("more", "options", "moved"),
    [
        ("", ["VTI=60", "BND=40"], 2000),
        ("", ["VTI=60", "BND=40", "--cash", "1000", "--sell"], 1400),
        ("", ["VTI=60", "BND=40", "--cash", "1000"], 0),
        ("IRA,Cash,2000,,USD\n", ["VTI=50", "BND=50"], 2000),
        ("Taxable,Cash,2500,,USD\n", ["VTI=64", "BND=36"], 2500),
        ("IRA,Cash,2500,,USD\n", ["VTI=64", "BND=36"], 0),
    ],
)
def test_a_plan_says_what_must_move_between_accounts(portfolio, funds, run, more, options, moved):
    portfolio.load(ACCOUNTS + more)
    assert run("rebalance", *options)["between_accounts"] == approx(moved)
    text = portfolio("rebalance", *options).out
    assert (f"{moved:,}.00 USD must move between accounts" in text) == bool(moved)
    assert (f"IRA lacks {moved:,}.00 USD" in text) == (bool(moved) and "--cash" not in options)


def test_a_holding_that_is_new_is_bought_where_the_money_is(portfolio, funds, run):
    portfolio.load(ACCOUNTS)
    plan = run("rebalance", "VTI=60", "BND=20", "AAPL=20")
    assert plan["between_accounts"] == 0
    assert any("money is left over in Taxable" in note for note in plan["notes"])
    assert "(Taxable)" in portfolio("rebalance", "VTI=60", "BND=20", "AAPL=20").out


def test_lots_show_their_account_and_value(portfolio, funds):
    portfolio.load(ACCOUNTS)
    [line] = [line for line in portfolio("lots").out.splitlines() if "(Taxable)" in line and "VTI" in line]
    assert "8,000.00" in line
    assert "+4,000.00" in line


def test_the_sample_market_has_sectors_and_bond_funds(portfolio):
    portfolio.load(POSITIONS + "KO,10,400,USD\nAAPL,10,400,USD\nBND,40,2000,USD\n")
    rows = json.loads(portfolio("exposure", "--demo", "--json").out)["rows"]
    assert {row["name"] for row in rows if row["by"] == "sector"} == {"Consumer defensive", "Technology", "(bonds)"}
    assert {row["name"] for row in rows if row["by"] == "company"} == {"KO", "AAPL"}
