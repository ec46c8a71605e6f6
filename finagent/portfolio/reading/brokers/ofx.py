"""OFX and QFX statements, which most US brokers offer for Quicken. They become tables, and are read like any other."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from finagent.errors import InputError
from finagent.portfolio.reading.layouts import Layout

if TYPE_CHECKING:
    from bs4 import Tag

_SECURITY = ["Account", "Symbol", "ISIN", "Name", "Quantity", "Currency"]
_TRANSACTIONS = ["Date", "Action", *_SECURITY, "Price", "Commission", "Fees", "Amount", "Ratio", "FITID"]
_POSITIONS = ["As of", *_SECURITY, "Last price", "Market value", "POSTYPE"]
# By a record's type where that says more, and else by its name.
_ACTIONS = {
    "sellshort": "sell short", "selltoopen": "sell to open", "selltoclose": "sell to close", "buytocover": "cover",
    "buytoclose": "cover", "income": "dividend", "retofcap": "dividend", "interest": "interest", "int": "interest",
    "margininterest": "interest", "div": "dividend", "invexpense": "fee", "fee": "fee", "srvchg": "fee",
    "closureopt": "expired", "in": "transfer in", "out": "transfer out", "invbanktran": "transfer",
    "jrnlsec": "sweep", "jrnlfund": "sweep",
}  # fmt: skip
_TYPES = ("buytype", "selltype", "optbuytype", "optselltype", "incometype", "tferaction", "trntype")

LAYOUTS = [
    Layout(
        "OFX",
        ["fitid, action", "postype, as of"],
        decimal=".",
        kind="security",
        market_priced_transfers=True,
        columns={"reference": "fitid"},
    )
]


def is_ofx(text: str) -> bool:
    return bool(re.search(r"OFXHEADER|<OFX>", text[:2000], re.IGNORECASE))


def tables_in(text: str) -> dict[str, list[list[str]]]:
    """The rows of each table, its header first."""
    from bs4 import BeautifulSoup

    body = re.search(r"<OFX>.*</OFX>", text, re.IGNORECASE | re.DOTALL)
    if body is None:
        raise InputError("It is an OFX file that is cut short. Download it again, or export CSV instead.")
    document = BeautifulSoup(body[0], "html.parser")
    securities = {_text(each, "uniqueid"): each for each in document.find_all("secinfo")}
    transactions, positions = [_TRANSACTIONS], [_POSITIONS]
    for statement in document.find_all("invstmtrs"):
        transactions += _transactions(statement, securities)
        positions += _positions(statement, securities)
    tables = {name: rows for name, rows in (("Transactions", transactions), ("Positions", positions)) if rows[1:]}
    if not tables:
        raise InputError("It is an OFX file with no investments. Download a brokerage account's, or export CSV.")
    return tables


def _transactions(statement: "Tag", securities: dict[str, "Tag"]) -> Iterator[list[str]]:
    for details in statement.find_all(["invtran", "stmttrn"]):
        record = next(x for x in details.parents if x.name not in ("invbuy", "invsell"))
        types = (_text(record, name).lower() for name in _TYPES)
        side = re.match("buy|sell", record.name)
        action = next((_ACTIONS[x] for x in (*types, record.name) if x in _ACTIONS), side[0] if side else record.name)
        if action == "transfer" and "INTEREST" in _text(record, "name").upper():
            action = "interest"
        day = _day(_text(record, "dttrade") or _text(record, "dtposted"))
        security, total = (
            _security(record, statement, securities),
            _number(record, "total") or _number(record, "trnamt"),
        )
        ratio = f"{_number(record, 'numerator')} for {_number(record, 'denominator')}" if action == "split" else ""
        figures, reference = [_number(record, x) for x in ("unitprice", "commission", "fees")], _text(record, "fitid")
        if record.name == "reinvest":
            # One record is both the income and the purchase.
            total = total.lstrip("+-")
            yield [day, "interest" if action == "interest" else "dividend", *security, "", "", "", total, "", reference]
            action, total = "buy", f"-{total}"
        yield [day, action, *security, *figures, total, re.sub(r"\.0+\b", "", ratio), reference]


def _positions(statement: "Tag", securities: dict[str, "Tag"]) -> Iterator[list[str]]:
    day, held = _day(_text(statement, "dtasof")), statement.find_all("invpos")
    for position in held:
        *names, quantity, currency = _security(position, statement, securities)
        side = _text(position, "postype")
        quantity = f"-{quantity.lstrip('+-')}" if side.upper() == "SHORT" else quantity
        yield [day, *names, quantity, currency, _number(position, "unitprice"), _number(position, "mktval"), side]
    # Some brokers list their money market fund, and give it again as cash.
    cash = _number(statement, "availcash")
    if held and cash and cash.strip("+0.") not in (_number(position, "mktval").strip("+0.") for position in held):
        yield [day, _text(statement, "acctid"), "Cash", "", "", "", _text(statement, "curdef"), "", cash, ""]


def _security(record: "Tag", statement: "Tag", securities: dict[str, "Tag"]) -> list[str]:
    number = _text(record, "uniqueid")
    about = securities.get(number, record)
    isin = number if _text(record, "uniqueidtype").upper() == "ISIN" else ""
    # Amounts are in the statement's currency under ORIGCURRENCY, and in the one named under CURRENCY.
    foreign = record.find("currency")
    currency = _text(foreign, "cursym") if foreign else _text(statement, "curdef")
    names = [_text(statement, "acctid"), _text(about, "ticker") or number, isin, _text(about, "secname")]
    return [*names, _number(record, "units"), currency]


def _text(within: "Tag", name: str) -> str:
    """Version 1 closes no field, so that each holds its value and then all the later fields."""
    field = within.find(name)
    return field.contents[0].strip() if field and field.contents and isinstance(field.contents[0], str) else ""


def _number(within: "Tag", name: str) -> str:
    # The standard has no thousands separator, and allows a decimal comma.
    text = _text(within, name)
    return text.replace(",", "" if "." in text else ".")


def _day(text: str) -> str:
    return f"{text[:4]}-{text[4:6]}-{text[6:8]}"
