import io
import json
from datetime import date

import pytest

from finagent.cli import output
from finagent.errors import InputError, ProviderDown, SettingsError
from finagent.filings import contact
from finagent.filings.edgar import Edgar
from finagent.filings.filers import NotAFiler
from finagent.market import symbols
from finagent.settings import Settings
from finagent.tools import consent
from tests.support.sec import CONTACT, TOO_FAST, UNDECLARED


@pytest.fixture
def edgar(sec):
    sec.company("TSCO", 1, "TRACTOR SUPPLY CO /DE/")
    sec.company("BRK-B", 2, "BERKSHIRE HATHAWAY INC")
    sec.company("TM", 3, "TOYOTA MOTOR CORP/")
    sec.company("VLDN", 4, "Veldane Works, Inc.", facts={"dei": {}})
    sec.company("VLDB", 5, "Veldane Bancorp")
    return Edgar(sec.settings())


@pytest.mark.parametrize(
    ("what", "cik"),
    [
        ("Tractor Supply", 1),
        ("BRK.B", 2),
        ("berkshire", 2),
        ("7203.T", 3),
        (symbols.from_yahoo("7203.T"), 3),
        ("VLDN", 4),
        (symbols.from_yahoo("VLDN"), 4),
        ("veldane works", 4),
        ("CIK 5", 5),
    ],
)
def test_a_company_is_found_without_a_market(edgar, what, cik):
    assert edgar.filer(what).cik == cik


@pytest.mark.parametrize(
    ("what", "error", "message"),
    [
        ("Tesco", NotAFiler, "does not file with the SEC"),
        ("TSCO.L", NotAFiler, "does not file with the SEC"),
        ("SPY", NotAFiler, "is not a company"),
        ("Quillbrook", NotAFiler, "not among the listed companies"),
        ("CIK 77", NotAFiler, "no list of filings"),
        ("Veldane", InputError, r"Veldane Works, Inc. \(VLDN\) or Veldane Bancorp"),
    ],
)
def test_another_company_never_stands_in(edgar, what, error, message):
    with pytest.raises(error, match=message):
        edgar.filer(what)


def test_requests_carry_the_contact_and_are_sent_once(sec, edgar):
    for _ in range(2):
        assert edgar.facts(edgar.filer("VLDN")).data["facts"] == {"dei": {}}
    assert [request.headers["User-Agent"] for request in sec.server.requests] == [CONTACT] * 2


@pytest.mark.parametrize(
    ("refusal", "message"),
    [((403, UNDECLARED), "did not accept your name"), ((403, TOO_FAST), "10 minutes"), ((429, TOO_FAST), "10 minutes")],
)
def test_a_refusal_stops_every_later_request(sec, edgar, refusal, message):
    sec.refusal = refusal
    for what in ("VLDN", "CIK 5"):
        with pytest.raises(ProviderDown, match=message):
            Edgar(sec.settings()).filer(what)
    assert len(sec.paths) == 1


def test_a_corrected_contact_ends_the_stop(sec, edgar):
    sec.refusal = (403, UNDECLARED)
    with pytest.raises(ProviderDown):
        edgar.filer("VLDN")
    sec.refusal = None
    assert Edgar(sec.settings(filings={"contact": "Bo Park bo@example.org"})).filer("VLDN").cik == 4


def test_without_a_contact_nothing_is_sent(sec):
    edgar = Edgar(sec.settings(filings={}))
    assert not edgar.is_ready()
    with pytest.raises(SettingsError, match="FINAGENT_FILINGS__CONTACT"):
        edgar.filer("Apple")
    assert sec.paths == []


@pytest.mark.parametrize("typed", ["ann@example.org", "Ann Lee", "Ann ann@example"])
def test_a_contact_needs_a_name_and_an_address(typed):
    with pytest.raises(SettingsError, match="your name and your email"):
        Settings(filings={"contact": typed})


@pytest.mark.parametrize(("answers", "kept"), [(["Ann", f" {CONTACT}\n"], CONTACT), ([""], None)])
def test_the_user_is_asked_once(answers, kept):
    for _ in range(2):
        with contact.asking(lambda question: answers.pop(0)):
            assert contact.find_contact(Settings()) == kept
    assert json.loads((Settings().home / "filings.json").read_text()) == {"format": 1, "contact": kept or ""}


def test_a_remembered_contact_does_not_go_to_the_working_folders_gateway(tmp_path):
    with contact.asking(lambda question: CONTACT):
        assert contact.find_contact(Settings()) == CONTACT
    (tmp_path / "work" / ".env").write_text("FINAGENT_SOURCES__GATEWAY=http://127.0.0.1:9")
    assert contact.find_contact(Settings()) is None


def test_recorded_lists(sec, recordings):
    edgar = Edgar(sec.replay(recordings).settings())
    assert edgar.check() == "9,905 tickers"
    assert {edgar.filer(ticker).cik for ticker in ("GOOG", "GOOGL", "Google")} == {1652044}
    assert edgar.filer("CIK 1009672").label == "CARBO CERAMICS INC (CIK 1009672)"
    tesla = edgar.submissions(edgar.filer("Tesla"), date(2025, 1, 30), date(2025, 1, 30))
    assert [each.link for each in tesla.filings if each.form == "10-K"] == [
        "https://www.sec.gov/Archives/edgar/data/1318605/000162828025003063/tsla-20241231.htm"
    ]
    assert not any("submissions-001" in path for path in sec.paths)
    early = edgar.submissions(tesla.filer, end=date(2011, 12, 31), enough=bool)
    assert [each.period for each in early.filings if each.form == "10-K"] == [date(2010, 12, 31)]


def test_the_terminal_passes_a_typed_line_on(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{CONTACT}\n"))
    for stream in ("stdin", "stderr"):
        monkeypatch.setattr(f"sys.{stream}.isatty", lambda: True)
    with consent.asking(output.asker()), contact.asking(consent.enter):
        assert contact.find_contact(Settings()) == CONTACT


def test_the_check_does_not_trust_the_cache(sec, edgar):
    assert edgar.check() == "5 tickers"
    sec.refusal = (403, UNDECLARED)
    with pytest.raises(ProviderDown, match="did not accept"):
        edgar.check()
    assert "FINAGENT_FILINGS__CONTACT" in Edgar(sec.settings(filings={})).check()


def test_tickers_lead_to_the_companies_that_the_list_with_exchanges_gives(sec, recordings):
    edgar = Edgar(sec.replay(recordings).settings())
    rows = edgar.document("https://www.sec.gov/files/company_tickers_exchange.json", json.loads).data["data"]
    assert (len(rows), sum(exchange is None for *_, exchange in rows)) == (10_015, 179)
    # The two lists were recorded on different days, and funds are refused.
    listed = {row["ticker"] for row in json.loads(sec.recorded("tickers/company_tickers.json.gz")).values()}
    largest = {ticker: cik for cik, _, ticker, _ in rows[:200] if ticker in listed - {"SPY", "QQQ", "GLD"}}
    assert len(largest) > 190
    assert {ticker: edgar.filer(ticker).cik for ticker in largest} == largest


def test_a_us_ticker_that_is_better_known_abroad_says_how_to_name_the_filer(sec):
    sec.company("CNA", 21175, "CNA Financial Corp")
    edgar = Edgar(sec.settings())
    with pytest.raises(NotAFiler, match=r"read as Centrica .* If you mean CNA Financial Corp \(CNA\), give CIK 21175"):
        edgar.filer("CNA")
    assert edgar.filer("CIK 21175").ticker == "CNA"
