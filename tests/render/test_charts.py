import io
import random
import re
from datetime import date, datetime, timedelta

import pytest
from rich.console import Console

from finagent.render import html, markdown, terminal
from finagent.render.charts.axes import Scale, placed
from finagent.settings import Settings
from finagent.tools.builtin import builtin_specs
from finagent.tools.cards import Card
from finagent.tools.charts import Chart
from finagent.tools.context import Sources

DAY = date(2024, 1, 1)


def shown(chart, width=80, encoding="utf-8"):
    card = chart if isinstance(chart, Card) else Card(title="T", chart=chart)
    file = io.TextIOWrapper(io.BytesIO(), encoding=encoding)
    Console(file=file, width=width).print(terminal.card(card))
    file.seek(0)
    return file.read()


def daily(*values, start=DAY):
    return [(start + timedelta(days=at), value) for at, value in enumerate(values)]


def called(tool, **arguments):
    _, artifact = builtin_specs()[tool].run(arguments, Sources(Settings(market={"providers": ["sample"]})))
    return artifact["data"], Card.model_validate(artifact["cards"][-1]).chart


def test_an_axis_holds_every_value_and_each_label_is_its_mark():
    dice = random.Random(7)
    for _ in range(300):
        size = 10 ** dice.uniform(-6, 13)
        middle = dice.uniform(-3, 3) * size
        values = [middle + dice.random() * size * dice.choice([0, 0.01, 1]) for _ in range(3)]
        scale = Scale.around(values, 5)
        assert all(-1e-6 <= scale.share(value) <= 1 + 1e-6 for value in values)
        assert 2 <= len(scale.marks) <= 6
        for mark in scale.marks:
            label = scale.label(mark).replace(",", "").replace("T", "e12").replace("B", "e9").replace("M", "e6")
            assert float(label) == pytest.approx(mark, abs=scale.step / 1000)


@pytest.mark.parametrize(
    ("first", "last", "ticks"),
    [
        (date(2019, 6, 1), date(2022, 6, 1), ["2020", "2021", "2022"]),
        (date(2024, 2, 10), date(2024, 12, 20), ["Mar 2024", "May 2024", "Jul 2024", "Sep 2024", "Nov 2024"]),
        (date(2024, 6, 3), date(2024, 6, 5), ["3 Jun", "4 Jun", "5 Jun"]),
        (
            datetime.fromisoformat("2024-06-03T09:30"),
            datetime.fromisoformat("2024-06-03T12:10"),
            ["10:00", "11:00", "12:00"],
        ),
    ],
)
def test_ticks_are_round_times(first, last, ticks):
    chart = Chart.lines("Price", "USD", {"A": [(first, 1), (last, 2)]})
    assert [label for _, label in placed(chart, 5 if len(ticks) > 3 else 4)[1]] == ticks


def test_a_long_line_keeps_its_ends_and_extremes_on_their_own_days():
    values = [50.0] * 2000
    values[777], values[1203] = 99, 1
    points = dict(Chart.lines("Price", "USD", {"A": daily(*values)}).series[0].points)
    assert len(points) < 170
    assert {"2024-01-01": 50, "2026-02-16": 99, "2027-04-18": 1, "2029-06-22": 50}.items() <= points.items()


def test_lines_are_rebased_on_the_first_day_that_all_have():
    chart = Chart.rebased("Return", {"Old": daily(1, 2, 4, 5), "New": daily(10, 9, start=date(2024, 1, 3))})
    assert [list(each.points) for each in chart.series] == [
        [("2024-01-03", 100), ("2024-01-04", 125)],
        [("2024-01-03", 100), ("2024-01-04", 90)],
    ]
    screen = shown(chart)
    assert "Return, rebased to 100, 2024-01-03 to 2024-01-04" in screen
    assert "■ Old 125.00   ■ New 90.00" in screen
    assert re.search(r"\n│  90 ┤.* New │", screen)
    assert "New from 100.00 to 90.00" in markdown.card(Card(title="T", chart=chart))


def test_too_little_to_draw_is_no_chart():
    assert Chart.lines("P", "", {"A": daily(1, None, float("nan"))}) is None
    assert Chart.rebased("P", {}) is None
    assert Chart.columns("P", "", {"A": {"FY24": 1, "FY25": None}}) is None
    assert Chart.bars("P", "", {"A": 1}) is None


def test_columns_start_at_zero_and_keep_their_order_across_gaps():
    chart = Chart.columns("Results", "USD", {"Sales": {"A": 100, "C": 300}, "Profit": {"A": -100, "B": 0, "C": 50}})
    assert chart.labels == ["A", "B", "C"]
    page = html.card(Card(title="T", chart=chart))
    bars = re.findall(r'<rect x="[\d.]+%" y="([\d.]+)" width="[\d.]+%" height="([\d.]+)"', page)
    assert bars[:3] == [("95.0", "47.5"), ("0.0", "142.5"), ("142.5", "47.5")]
    assert "Results (USD)" in page


def test_cards_of_the_first_release_are_still_drawn():
    stored = Card.model_validate(
        {"title": "T", "series": [], "bars": {"title": "Return", "values": {"A": 30, "B": -10}}}
    )
    assert f"A +30.00% {' ' * 10}│{'■' * 30}" in shown(stored)
    assert f"B -10.00% {'■' * 10}│" in shown(stored)
    stored = Card.model_validate({"title": "T", "series": [10, 30, 20], "bars": None})
    assert re.findall(r"(\d+) ┤", shown(stored)) == ["30", "25", "20", "15", "10"]
    assert 'points="0.0,190.0 500.0,0.0 1000.0,95.0"' in html.card(stored)


@pytest.mark.parametrize(("width", "encoding"), [(40, "utf-8"), (80, "ascii"), (140, "utf-8")])
def test_every_kind_fits_its_terminal_and_names_stay_text(width, encoding):
    name = "<b>[red]\x1b[2J" + "long " * 12
    for chart in (
        Chart.lines(name, "USD", {f"{name}{at}": daily(5, 5 + at / 100) for at in range(14)}),
        Chart.columns(name, "%", {name: {f"Q{at}": at - 9 for at in range(60)}}),
        Chart.bars(name, "", {name: -2e9, "B": 0}),
    ):
        screen = shown(chart, width, encoding)
        assert {line[-1] for line in screen.splitlines()[1:-1]} <= {"│", "|"}
        assert "\x1b" not in screen
        assert "<b>[" not in html.card(Card(title="T", chart=chart))


def test_the_tools_charts_are_their_data():
    data, chart = called("get_stock_price_history", ticker="KO", window="5Y")
    prices = [price for _, price in chart.series[0].points]
    assert (chart.unit, prices[0], max(prices), prices[-1]) == (
        "USD",
        data["start_price"],
        data["high"],
        data["end_price"],
    )
    data, chart = called("analyze_performance", tickers=["KO", "PEP"])
    returns = [100 + each["total_return_pct"] for each in data["instruments"]]
    assert [each.points[-1][1] for each in chart.series] == pytest.approx(returns)
    data, chart = called("get_yield_curve")
    assert list(chart.series[0].points) == [(row["years"], row["yield_pct"]) for row in data["rows"]]
    data, chart = called("get_metrics", tickers=["KO"], metrics=["revenue", "gross margin"], periods=3)
    revenues = [(row["period"], row["value"]) for row in data["rows"] if row["metric"] == "revenue"]
    assert [list(each.points) for each in chart.series] == [revenues[::-1]]
    _, chart = called("calculate_option_payoff", legs=["buy call 100 at 5"])
    assert list(chart.series[0].points) == [(89.5, -500), (100, -500), (105, 0), (115.5, 1050)]
