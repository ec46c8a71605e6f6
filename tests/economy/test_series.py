from datetime import date
from typing import get_args

import pytest

from finagent.economy import table
from finagent.economy.countries import find_country
from finagent.economy.records import Indicator
from finagent.economy.service import Economy
from finagent.fetching.limits import HOUR
from finagent.render.tables import rows_of
from finagent.settings import Settings

HTML = "<!DOCTYPE html><html><body>Please verify that you are human</body></html>"
FAULTS = [(500, "Oops"), (429, "Slow down"), (403, HTML), HTML]


def bls(request):
    """Each series is 100 in January 2000 and gains 1 a month to October 2026. October 2025 is missing."""
    years = range(int(request.body["startyear"]), int(request.body["endyear"]) + 1)
    assert len(years) <= 10
    months = [(year, month) for year in years for month in range(1, 14) if (year, month) <= (2026, 10)]
    marks = {(2025, 10): "-"}
    data = [
        {"year": str(y), "period": f"M{m:02}", "value": marks.get((y, m), str((y - 2000) * 12 + m + 99))}
        for y, m in reversed(months)
    ]
    series = [{"seriesID": name, "data": data} for name in request.body["seriesid"]]
    return {"status": "REQUEST_SUCCEEDED", "message": [], "Results": {"series": series}}


def sdmx(**areas):
    rows = [f"{area},{period},{value}" for area, values in areas.items() for period, value in values.items()]
    return "\n".join(["REF_AREA,TIME_PERIOD,OBS_VALUE", *rows])


def world_bank(values, pages=1):
    return [{"page": 1, "pages": pages}, [{"date": str(year), "value": value} for year, value in values.items()]]


def values(data):
    return {row["period"]: row["value"] for row in data["rows"]}


def test_months_are_paired_by_date_across_the_missing_one(world):
    world.replies["bls"] = bls
    text, data = world.indicator("inflation")
    assert (data["period"], data["value"]) == ("2026-09", pytest.approx((420 / 408 - 1) * 100))
    assert text.startswith("United States inflation: 2.94% in September 2026\nMeasure: Consumer prices (CPI-U)")
    assert "no figure between September 2025 and November 2025" in text
    assert "Source: US Bureau of Labor Statistics" in text
    jobs = values(world.indicator("jobs", start="2025-08", end="2026-01")[1])
    assert jobs == {"2025-08": 1000, "2025-09": 1000, "2025-12": 1000, "2026-01": 1000}
    assert len(world.server.requests) == 1


def test_a_month_that_was_never_published_is_not_filled_in(world):
    world.replies = {"bls": bls, "worldbank": world_bank({2025: 4.2})}
    text, data = world.indicator("unemployment", start="2025-10", end="2025-10")
    assert data is None
    assert "has no figure from 2025-10-01 to 2025-10-31" in text


def test_a_month_that_is_not_out_gives_the_latest_and_says_so(world):
    world.replies = {"oecd": sdmx(SWE={"2026-09": 1.4}), "bis": sdmx(SE={"2026-10": 1.6})}
    assert world.indicator("inflation", "Sweden", start="2026-10", end="2026-10")[1]["notes"] == []
    text, data = world.indicator("inflation", "Sweden", start="2026-11")
    assert (data["period"], data["value"]) == ("2026-10", 1.6)
    assert "No figure is out yet" in text


def test_a_long_series_joins_decades(world):
    world.replies["bls"] = bls
    text, data = world.indicator("inflation", start="2007", end="2018")
    assert len(data["rows"]) == 144
    assert values(data)["2017-01"] == pytest.approx((304 / 292 - 1) * 100)
    assert "December 2012 | 4.94%" in text


def test_the_newer_of_the_two_price_flows_is_taken(world):
    world.replies["DF_PRICES_ALL"] = sdmx(JPN={"2021-06": -0.5}, FRA={"2026-10": 1.1})
    world.replies["C2018"] = sdmx(JPN={"2026-10": 2.2, "2026-08": 2.0, "2026-Q3": 2.1, "2026-09": 2.1})
    assert values(world.indicator("inflation", "Japan")[1]) == {"2026-08": 2.0, "2026-09": 2.1, "2026-10": 2.2}
    assert world.indicator("inflation", "French")[1]["value"] == 1.1
    assert [request.headers["Accept-Language"] for request in world.server.requests] == ["en", "en"]


def test_a_discontinued_series_gives_way_or_is_called_old(world):
    world.replies = {"oecd": sdmx(DEU={"2025-12": 1.8}, ITA={"2026-03": 1.2}), "M.DE.771": sdmx(DE={"2026-10": 2.4})}
    world.replies["worldbank"] = world_bank({2025: 1.5})
    assert world.indicator("inflation", "Germany")[1]["value"] == 2.4
    text, data = world.indicator("inflation", "Italy")
    assert data["old"]
    assert "1.20% in March 2026 (an old figure)" in text


def test_growth_is_given_as_each_country_gives_it(world):
    world.replies["L.G1"] = sdmx(USA={"2026-Q3": 1.0}, GBR={"2026-Q3": 0.3}, EA={"2026-Q3": 0.2})
    world.replies["L.GY"] = sdmx(IND={"2026-Q3": 7.1})
    world.replies["USA/indicator/NY.GDP.MKTP.KD.ZG"] = world_bank({2025: 2.1, 2024: 2.8})
    for country, said in {
        "US": "4.06% in Q3 2026\nMeasure: Real GDP, change on the quarter before, annualised",
        "UK": "0.30% in Q3 2026\nMeasure: Real GDP, change on the quarter before, not annualised",
        "eurozone": "Euro area GDP growth: 0.20%",
        "India": "7.10% in Q3 2026\nMeasure: Real GDP, change on the same quarter a year before",
    }.items():
        assert said in world.indicator("gdp_growth", country)[0]
    assert values(world.indicator("gdp_growth", start="2024", end="2024")[1]) == {"2024": 2.8}


def test_a_policy_rate_has_its_last_change_and_keeps_a_true_zero(world):
    days = {"2026-11-12": 0.25, "2026-11-13": 0.25, "2026-11-14": "NaN", "2026-11-16": 0, "2026-11-17": 0}
    world.replies = {"D.CH": sdmx(CH=days), "D.XM": sdmx(XM={"2026-11-17": 2.25})}
    text, data = world.indicator("policy_rate", "Switzerland")
    assert values(data) == {"2026-11-12": 0.25, "2026-11-16": 0, "2026-11-17": 0}
    assert "Last change: down 25 basis points, in effect from 2026-11-16" in text
    assert world.indicator("policy_rate", "CH", start="2026-11-15", end="2026-11-15")[1]["value"] == 0.25
    text, data = world.indicator("policy_rate", "Spain")
    assert (data["value"], data["country"]) == (2.25, "Euro area")
    assert "Spain uses the euro" in text
    assert "deposit rate" in text


def test_the_world_bank_is_read_to_its_last_page(world):
    world.replies["'page': '2'"] = world_bank({2023: 3.6e11}, pages=2)
    world.replies["NGA"] = world_bank({2026: None, 2025: 2.9e11, 2024: 2.5e11}, pages=2)
    text, data = world.indicator("gdp", "Nigeria")
    assert values(data) == {"2023": 3.6e11, "2024": 2.5e11, "2025": 2.9e11}
    assert rows_of(data)[0].items() >= {"country": "Nigeria", "unit": "USD", "source": "worldbank"}.items()
    assert "Nigeria GDP: 290.00B USD in 2025" in text


@pytest.mark.parametrize("fault", [*FAULTS, {"status": "REQUEST_NOT_PROCESSED", "message": ["daily threshold"]}])
def test_a_failing_source_gives_way_to_the_next(world, fault):
    world.replies = {"bls": fault, "oecd": fault, "bis": sdmx(US={"2026-10": 3.1})}
    text, data = world.indicator("inflation")
    assert (data["value"], data["source"]) == (3.1, "bis")
    assert "US Bureau of Labor Statistics and OECD could not answer, so this is from Bank for" in text


@pytest.mark.parametrize("fault", FAULTS)
def test_every_source_failing_gives_one_plain_message(world, fault):
    world.replies[""] = fault
    for (text, data), first in [
        (world.indicator("inflation"), "US Bureau of Labor Statistics"),
        (world.indicator("policy_rate"), "Federal Reserve Bank of New York"),
        (world.indicator("mortgage_rate"), "Freddie Mac"),
        (world.run("adjust_for_inflation", amount=5, year=1990, country="Kenya"), "Bank for International"),
        (world.run("get_yield_curve"), "US Treasury"),
        (world.run("get_bond", cusip="912797SL2"), "US Treasury Fiscal Data"),
    ]:
        assert data is None
        assert text.startswith(f"Error: {first}")
        assert "<" not in text


def test_a_cached_month_is_dated_and_beats_a_live_year(world, later):
    world.replies["bls"] = bls
    world.indicator("unemployment")
    world.replies = {"bls": HTML, "oecd": (500, "Oops"), "worldbank": world_bank({2025: 4.2})}
    later(49 * HOUR)
    text, data = world.indicator("unemployment")
    assert (data["period"], data["stale"]) == ("2026-10", True)
    assert "last cached value, 2 days old" in text
    assert "OUT OF DATE" in text


def test_revised_figures_replace_the_cached_ones(world, later):
    world.replies["UNE"] = sdmx(CAN={"2026-08": 6.9, "2026-09": 7.0})
    world.indicator("unemployment", "Canada")
    world.replies["UNE"] = sdmx(CAN={"2026-09": 6.8, "2026-10": 6.7})
    later(25 * HOUR)
    assert values(world.indicator("unemployment", "Canada")[1]) == {"2026-09": 6.8, "2026-10": 6.7}


def test_a_day_of_use_stays_well_inside_the_limits(world, later):
    areas = ["GBR", "DEU", "FRA", "JPN", "IND", "CAN", "AUS", "BRA"]
    world.replies = {"bls": bls, "oecd": sdmx(**{area: {"2026-10": 2} for area in areas})}
    abroad = ["inflation", "core_inflation", "unemployment", "gdp_growth", "bond_yield"]
    at_home = ["inflation", "core_inflation", "monthly_inflation", "unemployment", "jobs", "wage_growth"]
    for hour in range(24):
        assert world.indicator(at_home[hour % 6])[1]["source"] == "bls"
        assert world.indicator(abroad[hour % 5], areas[hour % 8])[1]["source"] == "oecd"
        if hour % 4 == 0:
            assert world.run("adjust_for_inflation", amount=1, year=1993 + hour)[1]["source"] == "bls"
        later(HOUR - 1)
    assert len(world.requests("bls")) == 9
    assert len(world.requests("oecd")) == 8


def test_a_past_sum_uses_the_years_average_and_two_requests(world):
    world.replies["bls"] = bls
    text, data = world.run("adjust_for_inflation", amount="$100", year=2000)
    assert data["value"] == pytest.approx(100 * 421 / 105.5)
    assert "100.00 USD in 2000 is 399.05 USD in October 2026" in text
    assert len(world.server.requests) == 2
    _, data = world.run("adjust_for_inflation", amount=100, year=2000, month=1, to_year=2010)
    assert (data["from_period"], data["to_period"], data["value"]) == ("January 2000", "2010", pytest.approx(225.5))


def test_a_past_sum_takes_both_levels_from_one_source_and_warns_of_a_new_currency(world):
    world.replies = {"M.DE.628": sdmx(DE={"2026-10": 999}), "FP.CPI.TOTL": world_bank({2025: 150, 1990: 60})}
    text, data = world.run("adjust_for_inflation", amount=100, year=1990, country="Germany")
    assert (data["value"], data["to_period"]) == (250, "2025")
    assert data["annual_inflation_pct"] == pytest.approx((2.5 ** (1 / 35) - 1) * 100, abs=1e-3)
    assert "The currency was not EUR then" in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"indicator": "mortgage_rate", "country": "UK"}, "United States only"),
        ({"indicator": "inflation", "country": "Narnia"}, "No country is known as 'Narnia'"),
        ({"indicator": "inflation", "country": "Europe"}, "Name a country"),
        ({"indicator": "inflation", "start": "2027"}, "in the future"),
        ({"indicator": "inflation", "start": "2020", "end": "2019"}, "Swap them"),
        ({"indicator": "inflation", "start": "1066"}, "before 1900"),
        ({"indicator": "sofr", "start": "2024"}, "Only the latest"),
    ],
)
def test_impossible_questions_send_no_request(world, arguments, message):
    assert message in world.run("get_economic_indicator", **arguments)[0]
    assert not world.server.requests


def test_countries_are_found_as_people_name_them():
    names = ["uk", "Germany", "DEU", "Côte d'Ivoire", "Turkey", "ecb", "EUR", "INR", "EU", "South Korea", "Myanmar"]
    codes = ["GBR", "DEU", "DEU", "CIV", "TUR", "EMU", "EMU", "IND", "EUU", "KOR", "MMR"]
    assert [find_country(name).long_code for name in names] == codes


@pytest.mark.parametrize("indicator", get_args(Indicator))
def test_the_sample_twin_has_every_indicator(indicator):
    series = Economy(Settings(market={"providers": ["sample"]})).series(indicator)
    assert (series.source, series.old) == ("sample", False)
    assert {row.indicator for row in table.rows()} == {*get_args(Indicator), "price_index"}


def test_recorded_prices(world, recorded, set_today):
    world.replies = {"bls": recorded("bls_CUUR0000SA0.json"), "DF_PRICES_ALL": recorded("oecd_inflation.csv")}
    text, data = world.indicator("inflation", "UK")
    assert (data["period"], data["value"], values(data)["2026-08"]) == ("2026-09", 3.6, 3.3)
    assert "CPIH" in text
    assert values(world.indicator("inflation", "New Zealand")[1]) == {"2026-Q2": 4.058193}
    assert world.indicator("inflation")[1]["value"] == 3.737685
    set_today(date(2023, 5, 20))
    _, data = world.run("adjust_for_inflation", amount=296.311, year=2022, month=6)
    assert (data["value"], data["to_period"]) == (pytest.approx(303.363), "April 2023")
    assert "4.93% in April 2023" in world.indicator("inflation")[0]


def test_recorded_unemployment(world, recorded):
    world.replies["UNE"] = recorded("oecd_unemployment_USA_labelled.csv")
    world.replies["IND/indicator"] = recorded("worldbank_unemployment_IND.json")
    months = values(world.indicator("unemployment")[1])
    assert (months["2026-01"], "2025-10" in months) == (4.6, False)
    text, data = world.indicator("unemployment", "India")
    assert (data["value"], values(data)["2020"]) == (4.173, 7.859)
    assert "modelled estimate" in text


def test_recorded_rates(world, recorded, set_today):
    world.replies = {"effr": recorded("nyfed_effr.json"), "sofr": recorded("nyfed_sofr.json")}
    world.replies["pmms"] = recorded("freddiemac_pmms.csv")
    set_today(date(2026, 8, 6))
    text, _ = world.indicator("policy_rate")
    assert "3.50% to 3.75% on 2026-08-05" in text
    assert "Effective federal funds rate: 3.63%" in text
    assert world.indicator("sofr")[1]["value"] == 3.64
    _, data = world.indicator("mortgage_rate")
    assert (data["period"], data["value"], data["fifteen_year"], data["old"]) == ("2024-05-16", 7.02, 6.28, True)
    assert "18.63% in the week to 1981-10-09" in world.indicator("mortgage_rate", start="1971")[0]

    set_today(date(2026, 10, 23))
    world.replies["WS_CBPOL"] = recorded("bis_policy-rates_daily.csv")
    assert "3.75% to 4.00% on 2026-10-20" in world.indicator("policy_rate")[0]
    assert "2.50% on 2026-10-20" in world.indicator("policy_rate", "euro area")[0]
    assert "4.60% on 2026-10-15" in world.indicator("policy_rate", "Australia")[0]
