import pytest

from finagent.finance.measures import MEASURES, Formula, Term, filing_words, find, in_words, names
from finagent.finance.measures.formula import LENGTHS, NotPositive


def test_each_name_means_one_measure():
    assert [(name, each.key) for each in MEASURES.values() for name in names(each) if find(name) is not each] == []


def test_each_formula_is_over_known_measures_and_only_sources_may_lack_one():
    for measure in MEASURES.values():
        assert {term.key for term in Formula(measure.formula).terms} <= {*MEASURES, *LENGTHS}, measure.key
        assert measure.formula or measure.statement or measure.kind == "market", measure.key


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("EV/EBITDA", "ev_to_ebitda"),
        ("ev_ebitda", "ev_to_ebitda"),
        ("R&D", "research_and_development"),
        ("r_and_d", "research_and_development"),
        ("Gross_Margin", "gross_margin_pct"),
        ("fcf yield", "free_cash_flow_yield_pct"),
        ("sales CAGR", "revenue_cagr_pct"),
        ("capex growth", "capital_expenditure_growth_pct"),
    ],
)
def test_a_measure_is_found_however_it_is_spelt(name, key):
    assert find(name).key == key


def test_a_near_name_is_no_measure():
    assert [find(name) for name in ("adjusted ebitda", "margin", "iphone revenue", "")] == [None] * 4


def test_a_search_is_given_the_lines_behind_a_ratio():
    assert {"accounts receivable, net", "total current liabilities"} <= set(filing_words("quick_ratio"))
    assert "purchases of property, plant and equipment" in filing_words("free_cash_flow_yield_pct")
    assert "revenue" not in filing_words("inventory_turnover")


def test_one_formula_gives_a_value_words_and_cells():
    formula = Formula(MEASURES["revenue_cagr_pct"].formula)
    values = {Term("revenue"): 121, Term("revenue", "first"): 100, Term("years"): 2}
    cells = dict(zip(values, ("D2", "B2", "B9"), strict=True))
    assert formula.value(values.get) == pytest.approx(10)
    assert formula.written(cells.get) == "((D2 / B2) ^ (1 / B9) - 1) * 100"
    assert in_words(Formula(MEASURES["inventory_turnover"].formula)) == "cost of revenue / average inventory"


def test_the_first_known_alternative_is_chosen():
    formula = Formula("2 * (operating_income or pretax_income + interest_expense)")
    assert formula.chosen(lambda term: True).text == "2 * operating_income"
    assert formula.chosen(lambda term: term.key != "operating_income").text == "2 * (pretax_income + interest_expense)"


def test_a_divisor_of_zero_or_less_is_named():
    with pytest.raises(NotPositive) as raised:
        Formula("ebit / (total_assets - current_liabilities)").value(lambda term: 5)
    assert in_words(raised.value.part) == "total assets - current liabilities"
