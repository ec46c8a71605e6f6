import pytest

from finagent.render.tables import rows_of

PERIOD = {"start": "2025-03-01", "end": "2025-03-31"}


def form(*rows, issuer=4, owner="Lee Ann", ownership="D"):
    """Each row is a day of March, a code, the shares, the price and the holding after it."""
    lines = "".join(
        f"""<nonDerivativeTransaction><transactionDate><value>2025-03-{day:02}</value></transactionDate>
        <transactionCoding><transactionCode>{code}</transactionCode></transactionCoding><transactionAmounts>
        <transactionShares><value>{shares}</value></transactionShares>
        <transactionPricePerShare><value>{price}</value></transactionPricePerShare></transactionAmounts>
        <postTransactionAmounts><sharesOwnedFollowingTransaction><value>{after}</value></sharesOwnedFollowingTransaction>
        </postTransactionAmounts><ownershipNature><directOrIndirectOwnership><value>{ownership}</value>
        </directOrIndirectOwnership></ownershipNature></nonDerivativeTransaction>"""
        for day, code, shares, price, after in rows
    )
    who = f"<reportingOwner><reportingOwnerId><rptOwnerName>{owner}</rptOwnerName></reportingOwnerId></reportingOwner>"
    return f"<ownershipDocument><issuer><issuerCik>{issuer}</issuerCik></issuer>{who}{lines}</ownershipDocument>"


@pytest.fixture
def file(sec):
    sec.company("VLDN", 4, "Veldane")
    return lambda filed, body, kind="4": sec.file(
        4, kind, filed, body, period="2025-03-03", name="xslF345X05/form4.xml"
    )


def test_pay_tax_and_gifts_are_not_trading(file, call):
    file(
        "2025-03-05",
        form((3, "M", 900, "", 900), (3, "F", 400, 10, 500), (4, "S", 100, 10, 400), (4, "S", 300, 12, 100)),
    )
    file("2025-06-30", form((3, "P", 50, 9, 50), (4, "G", 20, 0, 30), owner="Park Bo"))
    reply = call("get_insider_trades", "VLDN", **PERIOD)
    assert "1 insider bought 50 shares for 450 USD; 1 insider sold 400 shares for 4,600 USD" in reply.text
    assert "2025-03-04 | Lee Ann | sale | 400 | 11.50 USD" in reply.text
    assert "Not trading, tax withholding: 400 shares" in reply.text
    assert len(rows_of(reply.data)) == 6


def test_an_amendment_restates_only_its_own_rows(file, call):
    file("2025-03-05", form((3, "S", 100, 10, 900), (3, "S", 200, 11, 700)))
    file("2025-03-09", form((3, "S", 250, 11, 650), (7, "S", 5, 12, 645)), "4/A")
    assert sorted(each["shares"] for each in call("get_insider_trades", "VLDN", **PERIOD).data["trades"]) == [
        5,
        100,
        250,
    ]


def test_no_trade_counts_twice_and_none_in_another_company(file, call):
    for owner in ("Fund LP", "Partner Cy"):
        file("2025-03-05", form((3, "S", 100, 10, 900), owner=owner, ownership="I"))
    file("2025-03-06", form((3, "P", 7_000, 50, 7_000), issuer=99))
    data = call("get_insider_trades", "VLDN", **PERIOD).data
    assert (data["sold"]["shares"], data["bought"]["shares"], data["complete"]) == (100, 0, True)


def test_totals_of_part_of_a_period_say_so(file, call, monkeypatch):
    monkeypatch.setattr("finagent.filings.insiders.MAX_FORMS", 1)
    for day in (3, 4):
        file(f"2025-03-0{day + 2}", form((day, "S", 100, "", 900 - day)))
    reply = call("get_insider_trades", "VLDN", **PERIOD)
    assert "in part of the period, none bought; 1 insider sold 100 shares\n" in reply.text
    assert "Only the last 1 of 2 forms" in reply.text
