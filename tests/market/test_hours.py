from datetime import UTC, datetime

import pytest

from finagent.errors import InputError, NoData
from finagent.market.hours import status


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def clock(moment):
    return moment.strftime("%Y-%m-%d %H:%M")


@pytest.mark.parametrize(
    ("market", "utc", "reason", "opens", "closes"),
    [
        ("NYSE", "2025-11-26 14:29", "before the open", "2025-11-26 09:30", "2025-11-26 16:00"),
        ("NYSE", "2025-11-26 14:30", None, "2025-11-28 09:30", "2025-11-26 16:00"),
        ("NYSE", "2025-11-26 21:00", "after the close", "2025-11-28 09:30", "2025-11-28 13:00"),
        ("NYSE", "2025-11-27 15:00", "holiday", "2025-11-28 09:30", "2025-11-28 13:00"),
        ("NYSE", "2025-11-29 15:00", "weekend", "2025-12-01 09:30", "2025-12-01 16:00"),
        ("NYSE", "2025-03-10 13:45", None, "2025-03-11 09:30", "2025-03-10 16:00"),
        ("London", "2025-06-02 07:00", None, "2025-06-03 08:00", "2025-06-02 16:30"),
        ("Tokyo", "2025-06-02 03:00", "lunch break", "2025-06-02 12:30", "2025-06-02 15:30"),
        ("Tokyo", "2025-06-02 04:00", None, "2025-06-03 09:00", "2025-06-02 15:30"),
        ("Sydney", "2025-11-30 23:30", None, "2025-12-02 10:00", "2025-12-01 16:00"),
        ("India", "2025-08-15 05:00", "holiday", "2025-08-18 09:15", "2025-08-18 15:30"),
        ("Saudi Arabia", "2025-11-28 09:00", "weekend", "2025-11-30 10:00", "2025-11-30 15:00"),
        ("gold", "2025-06-02 21:30", "after the close", "2025-06-02 17:00", "2025-06-03 16:00"),
        ("futures", "2025-06-01 23:00", None, "2025-06-02 17:00", "2025-06-02 16:00"),
        ("forex", "2025-06-06 20:59", None, "2025-06-08 17:00", "2025-06-06 17:00"),
        ("EUR/USD", "2025-06-06 21:00", "weekend", "2025-06-08 17:00", "2025-06-13 17:00"),
    ],
)
def test_state_and_next_times_are_in_the_exchanges_own_zone(market, utc, reason, opens, closes):
    found = status(market, at(utc))
    assert (found.is_open, found.reason) == (reason is None, reason)
    assert (clock(found.next_open), clock(found.next_close)) == (opens, closes)
    assert found.local_time == at(utc)


def test_a_holiday_is_named():
    found = status("nasdaq", at("2025-11-27 15:00"))
    assert (found.exchange, found.timezone, found.source) == ("Nasdaq", "America/New_York", "exchange-calendars")
    assert "Thanksgiving" in found.holiday


@pytest.mark.parametrize(
    ("market", "home", "exchange"),
    [
        ("", None, "New York Stock Exchange"),
        (" ", "IN", "National Stock Exchange of India"),
        ("the stock market", "GB", "London Stock Exchange"),
        ("Wall Street", "GB", "New York Stock Exchange"),
        ("lse", None, "London Stock Exchange"),
        ("the Bombay Stock Exchange", None, "Bombay Stock Exchange"),
        ("Japan's stock market", None, "Tokyo Stock Exchange"),
        ("AAPL", "IN", "Nasdaq"),
        ("Toyota", None, "Tokyo Stock Exchange"),
        ("OCDO.L", None, "London Stock Exchange"),
        ("Nifty", None, "National Stock Exchange of India"),
        ("COMEX", None, "CME Globex"),
    ],
)
def test_a_market_is_found_by_any_name(market, home, exchange):
    assert status(market, at("2025-06-02 12:00"), home=home).exchange == exchange


@pytest.mark.parametrize("market", ["crypto", "Bitcoin", "ETH-EUR"])
def test_crypto_never_closes(market):
    found = status(market, at("2025-12-25 03:00"))
    assert (found.is_open, found.next_open, found.next_close) == (True, None, None)


def test_past_the_listed_holidays_the_answer_says_so():
    found = status("NSE", at("2045-06-05 05:00"))
    assert found.is_open
    assert "not known yet" in found.notes[0]
    assert status("NSE", at("2025-06-02 05:00")).notes == ()


@pytest.mark.parametrize(
    ("market", "error", "words"),
    [
        ("Narnia", InputError, "No market is known for Narnia"),
        ("Europe", InputError, "Xetra, London Stock Exchange"),
        ("x" * 500, InputError, "at most 200"),
        ("bonds", NoData, "no calendar"),
        ("wheat", NoData, "no calendar"),
    ],
)
def test_what_has_no_single_calendar_is_declined(market, error, words):
    with pytest.raises(error, match=words):
        status(market)
