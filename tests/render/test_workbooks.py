import io
from datetime import datetime

import pytest
from openpyxl import load_workbook

from finagent.render.book import as_workbook
from finagent.render.part import Part
from finagent.tools.call import Call
from finagent.tools.context import Sources
from tests.support.facts import Facts, income, market_down, year
from tests.support.workbooks import beside, call, outside, row, under, workbook


def texts(sheet):
    return [cell.value for cells in sheet.iter_rows() for cell in cells if isinstance(cell.value, str)]


def test_a_comparison_has_words_for_headings_and_numbers_with_formats():
    compared = call("compare_stocks", tickers=["AAPL", "MSFT"])
    sheet, (apple, microsoft) = workbook(compared).active, compared.data["stocks"]
    assert [cell.value for cell in row(sheet, "Price")] == [apple["quote"]["price"], microsoft["quote"]["price"]]
    change, pe = beside(sheet, "Change (%)"), beside(sheet, "P/E")
    assert (change.value, change.number_format) == (pytest.approx(apple["quote"]["change_pct"] / 100), "0.00%")
    assert (pe.value, pe.number_format) == (apple["stats"]["pe_ratio"], '#,##0.00"x"')
    assert beside(sheet, "Short date").value == datetime.fromisoformat(apple["stats"]["short_date"])
    headings = [cell.value for cell in sheet["A"][3:]]
    assert len(set(headings)) == len(headings)
    assert not [each for each in headings if {".", "_"} & set(each) or "yahoo" in each.lower()]
    assert sheet.column_dimensions["B"].width > len(f"{apple['stats']['market_cap']:,.0f}")


def test_a_history_is_a_list_to_filter_and_its_other_figures_are_kept():
    history = call("get_stock_price_history", ticker="KO", window="1Y")
    days, summary, sources = workbook(history)
    assert [cell.value for cell in under(days, "Price")] == [point["price"] for point in history.data["points"]]
    assert under(days, "Day")[0].value == datetime.fromisoformat(history.data["points"][0]["day"])
    assert days.auto_filter.ref.endswith(str(days.max_row))
    assert "Currency: USD" in texts(days)
    assert beside(summary, "High").value == history.data["high"]
    assert under(summary, "Value")[0].value == history.data["dividends"][0]["value"]
    assert all(any("SAMPLE DATA" in text for text in texts(sheet)) for sheet in (days, summary, sources))


def test_a_statement_has_lines_down_and_periods_across():
    fetched = call("get_company_financials", ticker="KO", period="annual", periods=3)
    periods = fetched.data["statements"][0]["periods"][::-1]
    assert [cell.value for cell in row(workbook(fetched).active, "Revenue")] == [
        p["values"]["revenue"] for p in periods
    ]


def test_a_filed_figure_leads_to_its_filing(sec):
    facts = Facts().report("10-K", "2024-02-01", 2023, {year(2023): income(200, 50), year(2022): income(160)})
    sec.company("VLDN", 4, "Veldane", facts=facts.table)
    with market_down():
        sources = Sources(sec.settings(market={"providers": ["yahoo"], "retries": 0}))
        ratios = call("get_financial_ratios", sources, ticker="VLDN", fiscal_year=2023)
    asked, figures, listed = workbook(ratios, formulas=True)
    before, revenue = row(figures, "Revenue")[:2]
    assert (before.value, revenue.value, revenue.comment.text) == (160e6, 200e6, "Revenues. 10-K filed 2024-02-01")
    assert f"'{figures.title}'!{before.coordinate}" in beside(asked, "Revenue growth").value
    assert beside(workbook(ratios).active, "Revenue growth").value == 0.25
    [link] = [each["link"] for each in ratios.data["periods"][0]["filings"]]
    for sheet in (figures, listed):
        assert [cell.hyperlink.target for cells in sheet.iter_rows() for cell in cells if cell.hyperlink] == [link]


def test_a_result_stored_without_its_working_gives_its_values():
    ratios = call("get_financial_ratios", ticker="KO", periods=2).model_copy(update={"working": None})
    wanted = ratios.data["periods"][0]["values"]["current_ratio"]
    assert beside(workbook(ratios).active, "Current ratio").value == pytest.approx(wanted)


def test_assumptions_look_like_inputs_and_formulas_do_not():
    sheet = workbook(call("calculate_dcf", free_cash_flow=750), formulas=True).active
    given, worked = beside(sheet, "Discount rate"), beside(sheet, "Equity value")
    assert (given.value, given.font.color.rgb, given.fill.fgColor.rgb) == (0.1, "FF0000FF", "FFFFF9DB")
    assert (worked.data_type, worked.fill.fill_type) == ("f", None)


@pytest.mark.parametrize("text", ["=1+1", "{=SUM(1)}", "+1", "@A1", "#N/A", "00123", "<r>a & b</r>", "1850-01-01"])
def test_outside_text_stays_text(text):
    data = [{text: text, "n": -1.5}, {text: f"{text}\x07\uffff", "n": None}]
    part = Part(text, [outside(data, tool=text), Call(tool="t", arguments={}, ok=False, error=text)], text, [text])
    book = load_workbook(io.BytesIO(as_workbook(text, [part])))
    assert {cell.data_type for sheet in book for cells in sheet.iter_rows() for cell in cells} == {"s", "n"}
    assert [each.strip() for each in texts(book.worksheets[1])][-2:] == [text, text]


def test_only_a_web_address_is_a_link():
    sheet = workbook(outside({"a": "https://example.com/a", "b": "file:///etc/hosts", "c": "external:c.xlsx"})).active
    assert [cell.hyperlink.target for cell in sheet["B"] if cell.hyperlink] == ["https://example.com/a"]


@pytest.mark.parametrize(
    ("data", "wanted"),
    [
        ("some text", ["some text"]),
        ([1.5, 2], [1.5, 2]),
        ([[1, "a"], [2, None]], [1, "a", 2]),
        ({"id": 10**30, "ok": True}, [str(10**30), "Yes"]),
        ({"columns": ["n", "n"], "rows": [[1, 2]]}, [1, 2]),
        ([{"name": "a", "lots": [{"size": 3}, {"size": 4}]}, {"name": "b", "lots": [{"size": 5}]}], [3, 4, 5]),
        ({"by_year": {"2023": {"total": 7}, "2024": {"total": 8}}}, ["2023", 7, "2024", 8]),
        ({"at": "2024-02-29T09:30:00-05:00"}, [datetime.fromisoformat("2024-02-29T09:30")]),
    ],
)
def test_data_of_any_shape_keeps_its_values(data, wanted):
    found = [value for sheet in workbook(outside(data)).worksheets[:-1] for values in sheet.values for value in values]
    assert [each for each in wanted if each not in found] == []


def test_sheets_have_names_that_a_spreadsheet_allows():
    names = ["history", "sources", "a/b:c?", "x" * 40, "x" * 41]
    book = workbook(*(outside({"n": 1}, name) for name in names))
    assert book.sheetnames == ["History 2", "Sources 2", "A b c", "X" + "x" * 30, "X" + "x" * 28 + " 2", "Sources"]


@pytest.mark.parametrize(
    ("number", "question", "wanted"),
    [
        ("391035000000", "", "='Own tool'!B3"),
        ("391.035", "", "='Own tool'!B3/1000000000"),
        ("391.04B", "", None),
        ("93.74B", "", "=ROUND('Own tool'!B4,-7)"),
        ("93.74", "", None),
        ("182.25", "", "='Own tool'!B5"),
        ("182.25", "I paid 182.25", None),
        ("12.5", "", None),
        ("77.77", "", None),
    ],
)
def test_a_copied_number_points_at_its_cell_only_where_that_is_certain(number, question, wanted):
    data = {"sales": 391035e6, "profit": 93736e6, "price": 182.25, "pe": 12.5, "low": 77.77, "open": 77.77}
    data["revenue"] = data["sales"]
    worked = call("calculate", expression=f"copied = {number}")
    sheet = workbook(outside(data), worked, question=question, formulas=True)["Calculation"]
    assert beside(sheet, "Copied").value == (wanted or worked.data["result"])
