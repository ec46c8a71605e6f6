from datetime import date

import pytest

import finagent
from finagent.errors import InputError
from finagent.market import spans
from finagent.market.spans import Span

TODAY = date(2026, 4, 10)


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    monkeypatch.setattr(spans, "today", lambda: TODAY)


@pytest.mark.parametrize(
    ("window", "start", "end", "expected"),
    [
        ("1Y", None, None, "1Y"),
        ("1M", date(2026, 4, 3), None, "2026-04-03 to 2026-04-10"),
        ("1M", date(2026, 4, 3), date(2030, 1, 1), "2026-04-03 to 2026-04-10"),
        ("1M", None, date(2024, 3, 31), "2024-02-29 to 2024-03-31"),
    ],
)
def test_missing_ends_are_filled(window, start, end, expected):
    assert str(Span.of(window, start, end)) == expected


@pytest.mark.parametrize(
    ("window", "start", "end", "words"),
    [
        ("1M", date(2026, 4, 11), None, "in the future"),
        ("1M", date(2025, 2, 1), date(2025, 1, 1), "Swap them"),
        ("YTD", None, date(2025, 1, 1), "Give a start date"),
    ],
)
def test_an_impossible_range_is_refused(window, start, end, words):
    with pytest.raises(InputError, match=words):
        Span.of(window, start, end)


def test_the_last_seven_days_count_back_from_today():
    settings = finagent.Settings(market={"providers": ["sample"]})
    answer = finagent.ask("How did AAPL do in the last 7 days?", settings=settings)
    assert answer.calls[0].arguments["start"] == "2026-04-03"
    assert "2026-04-03" in answer.answer
    assert "2026-04-10" in answer.answer
