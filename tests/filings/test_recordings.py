"""Known values in real filings, through the real client."""

import pytest

from finagent.filings.edgar import Edgar
from finagent.filings.form4 import parse_form4
from finagent.filings.sections import find_sections
from finagent.filings.text import parse_text
from finagent.filings.xbrl import parse_labels, parse_tagged

APPLE_10K = "AAPL/0000320193-25-000079/aapl-20250927.htm"
APPLE_10Q = "AAPL/0000320193-25-000057/aapl-20250329"
ALPHABET = "GOOGL/0001652044-25-000014/goog-20241231.htm"
TESLA = "TSLA/0001628280-25-003063/tsla-20241231.htm"
RIOT = "RIOT/0001558370-24-001550/riot-20231231x10k.htm"
CARBO = "CRR/0001564590-18-004771/crr-10k_20171231.htm"
SANDSTON = "SDON/0001410578-22-000504/sdon-20211231x10k.htm"
IBM = "IBM/0000051143-24-000012/ibm-20231231.htm"
INTEL = "INTC/0000050863-24-000010/intc-20231230.htm"
ORACLE = "ORCL/0000950170-23-047713/primary-document.htm"
MARATHON = "MARA/0001493152-23-027174/primary-document.htm"


@pytest.fixture(autouse=True)
def replayed(sec, recordings):
    sec.replay(recordings)


@pytest.fixture
def fetched(sec):
    """A recorded document as the client reads it. Not all have a known address, so each gets a made-up one."""

    def fetch(name, parse):
        sec.routes[f"www.sec.gov/{name}"] = sec.recorded(f"filings/{name}.gz")
        return Edgar(sec.settings()).document(f"https://www.sec.gov/{name}", parse).data

    return fetch


def listing(sec, ticker, cik, name, form, filed, period, **more):
    """List a recorded document for a company whose own list was not recorded."""
    _, accession, document = name.split("/")
    sec.company(ticker, cik, ticker, year_end=more.pop("year_end", "1231"))
    sec.file(cik, form, filed, period=period, accession=accession, name=document, **more)


@pytest.mark.parametrize(
    ("name", "thousands"),
    [
        (APPLE_10K, (16, 68, 18)),
        (ALPHABET, (31, 83, 58)),
        (TESLA, (50, 80, 49)),
        (RIOT, (52, 74, 66)),
        (CARBO, (40, 29, 47)),
        (SANDSTON, (3, 31, 4)),
        (IBM, (10, 35, 0.2)),
    ],
)
def test_the_lengths_of_items(fetched, name, thousands):
    text = fetched(name, parse_text)
    sizes = {each.name: sum(map(text.size, each.spans)) / 1000 for each in find_sections(text, "10-K")}
    assert [sizes[item] for item in ("business", "risk_factors", "mdna")] == pytest.approx(thousands, rel=0.05, abs=0.5)


@pytest.mark.parametrize(
    ("name", "item", "pages"), [(INTEL, "risk_factors", ("48", "62")), (CARBO, "financial_statements", ("F-3", "F-25"))]
)
def test_an_index_or_a_pointer_is_followed_to_its_pages(fetched, name, item, pages):
    text = fetched(name, parse_text)
    [[span]] = [each.spans for each in find_sections(text, "10-K") if each.name == item]
    assert tuple(text.numbers[text.sheets[at]] for at in (span[0], span[-1])) == pages


def test_a_pointer_to_an_exhibit_that_is_not_there_is_said(sec, call):
    listing(sec, "IBM", 51143, IBM, "10-K", "2024-02-26", "2023-12-31")
    assert (
        "only refers to the annual report to shareholders"
        in call("search_filings", "IBM", query="cloud", section="mdna").error
    )


@pytest.mark.parametrize(
    ("name", "end", "days", "values"),
    [
        (f"{APPLE_10Q}.htm", "2025-03-29", 90, (95_359e6, 24_780e6, 1.65)),
        (f"{APPLE_10Q}.htm", "2025-03-29", 181, (219_659e6, 61_110e6, 4.05)),
        ("AAPL/0000320193-25-000073/aapl-20250628.htm", "2025-06-28", 90, (94_036e6, 23_434e6, 1.57)),
        (APPLE_10K, "2023-09-30", 370, (383_285e6, 96_995e6, 6.13)),
        (INTEL, "2023-12-30", 363, (54_228e6, 1_689e6, 0.40)),
        (TESLA, "2024-12-31", 365, (97_690e6, 7_091e6, 2.04)),
        (RIOT, "2023-12-31", 364, (280_678e3, -49_472e3, -0.28)),
        (SANDSTON, "2021-12-31", 364, (-27_368,)),
        (ORACLE, "2023-08-31", 91, (12_453e6, 2_420e6, 0.86)),
        (MARATHON, "2023-06-30", 90, (81_759e3, -19_133e3, -0.13)),
    ],
)
def test_tagged_figures(fetched, name, end, days, values):
    facts = [each for each in fetched(name, parse_tagged).facts if each.start and not each.members]
    own = [each for each in facts if str(each.end) == end and (each.end - each.start).days == days]
    wanted = ("Revenue", "NetIncomeLoss", "ProfitLoss", "EarningsPerShareDiluted")
    assert set(values) <= {each.value for each in own if each.concept.startswith(wanted)}


def test_inline_figures_are_those_that_the_sec_extracted(fetched):
    extracted = fetched(f"{APPLE_10Q}_htm.xml", parse_tagged).facts
    assert len(extracted) == 612
    assert set(fetched(f"{APPLE_10Q}.htm", parse_tagged).facts) == set(extracted)
    assert fetched(f"{APPLE_10Q}_lab.xml", parse_labels)["aapl:GreaterChinaSegmentMember"] == "Greater China"


def test_a_cover_counts_shares_by_class(fetched):
    facts = fetched(ALPHABET, parse_tagged).facts
    assert [each.value for each in facts if each.concept == "EntityCommonStockSharesOutstanding"] == [
        5_833e6,
        860e6,
        5_497e6,
    ]


def millions(reply, breakdown):
    return {row["name"]: row["revenue"] / 1e6 for row in reply.data["rows"] if row["breakdown"] == breakdown}


def test_apples_segments(call):
    reply = call("get_segments", "Apple")
    assert (reply.data["fiscal_year"], reply.data["revenue"]) == (2025, 416_161e6)
    assert millions(reply, "business") == {
        "Americas": 178_353,
        "Europe": 111_032,
        "Greater China": 64_377,
        "Japan": 28_703,
        "Rest of Asia Pacific": 33_696,
    }
    assert millions(reply, "product")["iPhone"] == 209_586
    assert [row["revenue"] for row in reply.data["rows"] if row["subtotal"]] == [307_003e6]
    assert "add up" not in reply.text
    assert millions(call("get_segments", "AAPL", fiscal_year=2024), "business")["Greater China"] == 66_952


def test_segments_need_not_make_the_total(sec, call):
    listing(sec, "GOOGL", 1652044, ALPHABET, "10-K", "2025-02-05", "2024-12-31")
    reply = call("get_segments", "Alphabet")
    assert (list(millions(reply, "business").values()), reply.data["revenue"]) == ([304_930, 43_229, 1_648], 350_018e6)
    assert "less than total revenue" in reply.text


def test_the_original_is_read_and_its_amendment_named(call):
    reply = call("search_filings", "Tesla", query="Elon Musk", fiscal_year=2024, section="Item 1A")
    assert {each["accession"] for each in reply.data["passages"]} == {"0001628280-25-003063"}
    assert "A 10-K/A followed on 2025-04-30" in reply.text
    amendment = call("search_filings", "Tesla", query="revenue", form="10-K/A", section="financial_statements")
    assert amendment.error.startswith("No section Financial Statements")


def test_a_quarterly_report_numbers_its_items_twice(call):
    reply = call("search_filings", "Apple", query="net sales", form="10-Q", fiscal_year=2025, section="mdna")
    assert {each["section"] for each in reply.data["passages"]} == {
        "Part I, Item 2. Management's Discussion and Analysis"
    }
    assert "Not searched: 10-Q filed 2025-01-31" in reply.text


def test_a_release_is_an_exhibit_and_keeps_its_headings(sec, call):
    [best] = call(
        "search_filings", "Apple", query="net sales, net income", form="earnings", fiscal_year=2024, top_k=1
    ).data["passages"]
    assert (best["filed"], best["exhibit"]) == ("2024-02-01", "EX-99.1")
    assert all(text in best["text"] for text in ("December 30, 2023", "119,575", "33,916"))
    assert "2.18" in call("search_filings", "Apple", query="diluted EPS", form="8-K", fiscal_year=2024).text
    listing(
        sec,
        "ORCL",
        1341439,
        "ORCL/0001564590-22-023099/orcl-8k_20220613.htm",
        "8-K",
        "2022-06-13",
        "",
        items="2.02",
        year_end="0531",
    )
    passages = call(
        "search_filings", "Oracle", query="reconciliation to non-GAAP net income", form="earnings", top_k=10
    ).data["passages"]
    table = next(each["text"] for each in passages if "| NET INCOME | $3,189 | $1,046 | $4,235 |" in each["text"])
    assert "| | 2022 GAAP | Adj. | 2022 Non-GAAP |" in table
    assert "in millions" in table
    assert "11,840" in call("search_filings", "Oracle", query="total revenues", form="earnings").text


def test_a_company_without_a_ticker_or_inline_tags(call):
    assert (
        "Item 1A. Risk Factors"
        in call("search_filings", "CIK 1009672", query="proppant", fiscal_year=2017, section="risks").text
    )
    assert "tags no revenue" in call("get_segments", "CIK 1009672", fiscal_year=2017).error


def test_a_foreign_companys_annual_report(call):
    assert {each["form"] for each in call("list_filings", "TSMC", form="10-K").data["filings"]} <= {"20-F", "20-F/A"}
    assert "6-K" in call("search_filings", "TSMC", query="revenue", form="10-Q").error


def test_a_year_of_risk_factors(call):
    reply = call("compare_filings", "Apple")
    added = " ".join(each["after"] for each in reply.data["changes"] if each["kind"] == "added")
    assert "Section 232" in added
    assert "Form 10-K |" not in str(reply.data["changes"])
    assert reply.data["unchanged"] > 100


def test_only_sales_count_as_selling(call):
    reply = call("get_insider_trades", "Apple", start="2024-10-01", end="2024-12-31")
    cook = [
        each for each in reply.data["trades"] if each["insider"].upper().startswith("COOK") and not each["derivative"]
    ]
    by_kind = {
        kind: [each for each in cook if each["kind"] == kind] for kind in ("exercise", "tax withholding", "sale")
    }
    assert [sum(each["shares"] for each in rows) for rows in by_kind.values()] == [477_301, 253_315, 223_986]
    assert (by_kind["exercise"][0]["price"], by_kind["tax withholding"][0]["price"]) == (None, 226.21)
    assert (len(by_kind["sale"]), by_kind["sale"][-1]["held_after"], by_kind["sale"][0]["planned"]) == (
        4,
        3_280_180,
        True,
    )
    [gift] = [each for each in reply.data["trades"] if each["kind"] == "gift"]
    assert (gift["shares"], gift["price"], gift["held_after"]) == (8_000, None, 179_043)
    [kondo] = [each for each in reply.data["trades"] if each["shares"] == 4_130]
    assert (kondo["price"], kondo["planned"]) == (228.87, False)
    assert (reply.data["sold"]["shares"], reply.data["bought"]["shares"]) == (223_986 + 4_130 + 100_000, 0)
    assert not reply.data["complete"]
    assert "forms could not be read" in reply.text


def test_a_plan_that_only_a_footnote_names(call):
    data = call("get_insider_trades", "Apple", start="2022-05-01", end="2022-05-06").data
    assert (data["sold"]["shares"], {each["planned"] for each in data["trades"]}) == (25_000, {True})


def test_options_and_warrants_are_not_trading(sec):
    trades = parse_form4(sec.recorded("ownership/snow-form4-option-exercise.xml")).trades
    assert [(each.shares, each.price) for each in trades if each.kind == "exercise" and not each.derivative] == [
        (200_000, 8.88)
    ]
    assert sum(each.shares for each in trades if each.is_trading) == 200_000
    warrants = parse_form4(sec.recorded("filings/PMN/0001104659-25-095035/tm2523607-3_4seq1.xml")).trades
    assert "purchase" in {each.kind for each in warrants}
    assert not any(each.is_trading for each in warrants)


def test_a_filing_is_dated_by_its_day_in_new_york(call):
    [release] = call("list_filings", "Apple", form="earnings", start="2024-02-01", end="2024-02-01").data["filings"]
    assert (release["filed"], release["items"]) == ("2024-02-01", ["2.02", "9.01"])


@pytest.mark.parametrize(("page", "message"), [("undeclared-tool", "did not accept"), ("rate-exceeded", "10 minutes")])
def test_the_secs_own_refusals(sec, call, page, message):
    sec.refusal = (403, sec.recorded(f"errors/{page}.html"))
    assert message in call("list_filings", "Apple").error
