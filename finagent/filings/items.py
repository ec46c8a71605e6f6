"""The items of the SEC's periodic reports, in the order of their forms."""

from typing import Literal, NamedTuple

SectionName = Literal[
    "business",
    "risk_factors",
    "cybersecurity",
    "properties",
    "legal_proceedings",
    "mdna",
    "market_risk",
    "financial_statements",
    "controls",
]


class Item(NamedTuple):
    number: str
    title: str
    cue: str
    """Letters that every company's wording of the title has."""
    name: SectionName | None = None
    part: str = ""
    """Given where the form's parts each number their items from 1."""

    @property
    def label(self) -> str:
        return f"{f'Part {self.part}, ' if self.part else ''}Item {self.number}. {self.title}"


_MDNA = "Management's Discussion and Analysis"
_MARKET_RISK = "Quantitative and Qualitative Disclosures About Market Risk"

ITEMS: dict[str, tuple[Item, ...]] = {
    "10-K": (
        Item("1", "Business", "business", "business"),
        Item("1A", "Risk Factors", "risk", "risk_factors"),
        Item("1B", "Unresolved Staff Comments", "unresolved"),
        Item("1C", "Cybersecurity", "cyber", "cybersecurity"),
        Item("2", "Properties", "propert", "properties"),
        Item("3", "Legal Proceedings", "legal", "legal_proceedings"),
        Item("4", "Mine Safety Disclosures", ""),  # it had other titles before 2011
        Item("5", "Market for the Common Equity", "market"),
        Item("6", "Selected Financial Data", ""),  # "[Reserved]" since 2021
        Item("7", _MDNA, "discussion", "mdna"),
        Item("7A", _MARKET_RISK, "qualitative", "market_risk"),
        Item("8", "Financial Statements and Supplementary Data", "statements", "financial_statements"),
        Item("9", "Changes in and Disagreements with Accountants", "disagreement"),
        Item("9A", "Controls and Procedures", "controls", "controls"),
        Item("9B", "Other Information", "other"),
        Item("9C", "Foreign Jurisdictions that Prevent Inspections", "jurisdiction"),
        Item("10", "Directors, Executive Officers and Corporate Governance", "officers"),
        Item("11", "Executive Compensation", "compensation"),
        Item("12", "Security Ownership", "ownership"),
        Item("13", "Certain Relationships and Related Transactions", "relat"),
        Item("14", "Principal Accountant Fees and Services", "account"),
        Item("15", "Exhibits and Financial Statement Schedules", "exhibit"),
        Item("16", "Form 10-K Summary", "summary"),
    ),
    "10-Q": (
        Item("1", "Financial Statements", "statements", "financial_statements", "I"),
        Item("2", _MDNA, "discussion", "mdna", "I"),
        Item("3", _MARKET_RISK, "qualitative", "market_risk", "I"),
        Item("4", "Controls and Procedures", "controls", "controls", "I"),
        Item("1", "Legal Proceedings", "legal", "legal_proceedings", "II"),
        Item("1A", "Risk Factors", "risk", "risk_factors", "II"),
        Item("2", "Unregistered Sales of Equity Securities", "securities", part="II"),
        Item("3", "Defaults Upon Senior Securities", "default", part="II"),
        Item("4", "Mine Safety Disclosures", "mine", part="II"),
        Item("5", "Other Information", "other", part="II"),
        Item("6", "Exhibits", "exhibit", part="II"),
    ),
    "20-F": (
        Item("1", "Identity of Directors", "identity"),
        Item("2", "Offer Statistics", "offer"),
        Item("3", "Key Information", "key", "risk_factors"),
        Item("4", "Information on the Company", "information", "business"),
        Item("4A", "Unresolved Staff Comments", "unresolved"),
        Item("5", "Operating and Financial Review", "operating", "mdna"),
        Item("6", "Directors, Senior Management and Employees", "directors"),
        Item("7", "Major Shareholders", "holders"),
        Item("8", "Financial Information", "financial", "legal_proceedings"),
        Item("9", "The Offer and Listing", "listing"),
        Item("10", "Additional Information", "additional"),
        Item("11", _MARKET_RISK, "qualitative", "market_risk"),
        Item("12", "Securities Other Than Equity", "securities"),
        Item("13", "Defaults, Dividend Arrearages and Delinquencies", "default"),
        Item("14", "Material Modifications", "modification"),
        Item("15", "Controls and Procedures", "controls", "controls"),
        Item("16A", "Audit Committee and Governance", "audit"),
        Item("16K", "Cybersecurity", "cyber", "cybersecurity"),
        Item("17", "Financial Statements", "statements"),
        Item("18", "Financial Statements", "statements", "financial_statements"),
        Item("19", "Exhibits", "exhibit"),
    ),
}

TITLES: dict[SectionName, str] = {item.name: item.title for item in ITEMS["10-K"] if item.name}
