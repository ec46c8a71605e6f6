import pandas

from finagent import Answer
from finagent.render.tables import plain_rows, rows_of
from tests.support.workbooks import call, outside


def frame(made, **options):
    return Answer(status="answered", calls=[made]).dataframes(**options)[0]


def test_a_frame_keeps_its_columns_and_gains_a_real_date():
    history = call("get_stock_price_history", ticker="KO", window="1M")
    before, now = pandas.DataFrame(rows_of(history.data)), frame(history)
    pandas.testing.assert_frame_equal(now.iloc[:, :-1], before)
    assert list(now["date"]) == [pandas.Timestamp(day) for day in before["day"]]


def test_a_comparison_has_plain_names():
    compared = call("compare_stocks", tickers=["AAPL", "MSFT"])
    full, plain = frame(compared), frame(compared, plain=True)
    assert list(full["quote.price"]) == list(full["price"]) == list(plain["price"])
    assert list(plain.columns[:2]) == ["symbol", "name"]
    assert not [name for name in plain if "." in name or name in ("yahoo", "cached")]
    assert plain["as_of"][0] == pandas.Timestamp(compared.data["stocks"][0]["quote"]["as_of"])


def test_only_a_column_that_is_all_days_becomes_dates():
    plain = frame(outside([{"a": "2024-01-31", "b": "2024-01-31"}, {"a": None, "b": "soon"}]), plain=True)
    assert (plain["a"][0].day, plain["a"].isna()[1], list(plain["b"])) == (31, True, ["2024-01-31", "soon"])


def test_values_that_differ_never_share_a_name():
    data = {"listing": {"symbol": "A", "currency": "GBX"}, "currency": "GBP", "bought": {"value": 1}, "bought_value": 2}
    [row] = plain_rows(data)
    assert row == {"symbol": "A", "listing_currency": "GBX", "currency": "GBP", "bought.value": 1, "bought_value": 2}
