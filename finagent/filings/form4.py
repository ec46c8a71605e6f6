"""Forms 4 and 5, on which an insider reports each change in their holdings."""

import re
from datetime import date
from typing import Any, NamedTuple

from lxml import etree

from finagent.language.text import one_line
from finagent.market.ownership_records import Trade, TradeKind

_KINDS: dict[str, TradeKind] = {
    "P": "purchase",
    "S": "sale",
    "A": "award",
    **dict.fromkeys("MXCO", "exercise"),
    "F": "tax withholding",
    "G": "gift",
}
_ROLES = {"isDirector": "Director", "isTenPercentOwner": "10% owner"}
_YES = ("1", "true")


class Form4(NamedTuple):
    issuer: int
    trades: list[Trade]


def parse_form4(body: bytes) -> Form4:
    root = etree.fromstring(
        body[body.index(b"<ownershipDocument") :], etree.XMLParser(resolve_entities=False, recover=True)
    )
    owners = root.findall("reportingOwner")
    insider = "; ".join(_text(owner, "reportingOwnerId/rptOwnerName") for owner in owners)
    role = next(filter(None, (_role(owner.find("reportingOwnerRelationship")) for owner in owners)), None)
    # Forms have had a box for a plan since 2023. Before, a footnote told of it.
    box = _text(root, "aff10b5One")
    footnotes = " ".join(root.xpath("footnotes//text() | remarks//text()"))
    planned = box in _YES if box else bool(re.search(r"10b5.?1", footnotes, re.IGNORECASE)) or None
    trades = []
    # The tables also have rows that only state a holding.
    for row in root.iter("nonDerivativeTransaction", "derivativeTransaction"):
        shares = _number(row, "transactionAmounts/transactionShares/value")
        # A gift's price is zero, and other prices may be only a footnote.
        price = _number(row, "transactionAmounts/transactionPricePerShare/value") or None
        if shares:
            trade = Trade(
                day=date.fromisoformat(_text(row, "transactionDate/value")[:10]),
                insider=insider,
                role=role,
                kind=_KINDS.get(_text(row, "transactionCoding/transactionCode"), "other"),
                shares=shares,
                price=price,
                value=price and round(shares * price, 2),
                held_after=_number(row, "postTransactionAmounts/sharesOwnedFollowingTransaction/value"),
                planned=planned,
                security=_text(row, "securityTitle/value"),
                derivative=row.tag == "derivativeTransaction",
                indirect=_text(row, "ownershipNature/directOrIndirectOwnership/value") == "I",
            )
            trades.append(trade)
    return Form4(int(_text(root, "issuer/issuerCik")), trades)


def _role(relationship: Any) -> str | None:
    if relationship is None:
        return None
    flagged = (title for flag, title in _ROLES.items() if _text(relationship, flag) in _YES)
    return _text(relationship, "officerTitle") or next(flagged, None)


def _text(element: Any, path: str) -> str:
    return one_line(element.findtext(path) or "")


def _number(element: Any, path: str) -> float | None:
    return float(text) if (text := _text(element, path)) else None
