"""The made-up reports of the sample archive, in the markup of real ones."""

from collections.abc import Iterator, Sequence
from datetime import date
from html import escape

from finagent.finance.measures import MEASURES
from finagent.market.records import Period, Statement

_TITLES = {
    "income_statement": "Consolidated Statements of Income",
    "balance_sheet": "Consolidated Balance Sheets",
    "cash_flow": "Consolidated Statements of Cash Flows",
}
_SHARES_OF_REVENUE = {
    "us-gaap:StatementBusinessSegmentsAxis": {"Consumer": 0.55, "Enterprise": 0.30, "Ventures": 0.15},
    "srt:ProductOrServiceAxis": {"Products": 0.7, "Services": 0.3},
    "srt:StatementGeographicalAxis": {"Americas": 0.52, "Europe": 0.29, "Asia": 0.19},
}
# Each year's report has all of these but one, so that two years differ.
_RISKS = (
    "The Company depends on a few suppliers in Asia, and a break in its supply chain would delay its products.",
    "New tariffs and export controls, above all on trade with China, could raise costs and close markets.",
    "A cyberattack could expose the data of customers and halt operations for weeks.",
    "Competitors that adopt artificial intelligence faster could take market share.",
    "Higher interest rates would make the Company's debt dearer to refinance.",
)
_NAMESPACES = 'xmlns:ix="http://www.xbrl.org/2013/inlineXBRL" xmlns:xbrli="http://www.xbrl.org/2003/instance"'


def report(form: str, end: date, statements: Sequence[Statement]) -> str:
    periods = [each for each in statements[0].periods if each.end and each.end <= end][:2]
    revenue = (periods[0].values["revenue"] or 0) / 1e6
    name = escape(statements[0].listing.name)
    results = _paragraphs(
        f"Revenue was ${revenue:,.0f} million in the period to {end}. Demand for services and higher prices drove "
        "it, and currency movements held it back.",
        "The Company believes that its cash and its cash flow will meet its needs for the next twelve months.",
    )
    tables = "".join(_statement(each, end) for each in statements)
    risks = _paragraphs(
        *(risk for number, risk in enumerate(_RISKS) if number != end.year % len(_RISKS)),
        f"The Company is party to {'several' if end.year % 2 else 'many costly'} lawsuits, any of which it may lose.",
    )
    business = _paragraphs(
        f"{name} sells products and services to consumers and enterprises in the Americas, Europe and Asia.",
        f"The Company had about {round(revenue * 2, -2):,.0f} employees at the end of {end.year}.",
    )
    outlook = f"The Company's guidance is for revenue of about ${revenue * 1.03:,.0f} million in the next quarter."
    parts = {
        "10-K": {
            "Item 1. Business": business,
            "Item 1A. Risk Factors": risks,
            "Item 7. Management's Discussion and Analysis": results,
            "Item 8. Financial Statements": tables + _segments(periods) if form == "10-K" else "",
        },
        "10-Q": {
            "Item 1. Financial Statements": tables,
            "Item 2. Management's Discussion and Analysis": results,
            "Item 1A. Risk Factors": risks,
        },
        "8-K": {"Results of the Quarter": results + _statement(statements[0], end), "Outlook": _paragraphs(outlook)},
        "DEF_14A": {
            "Executive Compensation": _paragraphs("The chief executive's pay was $12 million, most in shares.")
        },
    }[form]
    body = "".join(f"<p>{title}</p>{content}" for title, content in parts.items())
    return f"<html {_NAMESPACES}><body><p>A made-up report on {name}. Nothing in it is true.</p>{body}</body></html>"


def _paragraphs(*texts: str) -> str:
    return "".join(f"<p>{text}</p>" for text in texts)


def _row(*cells: str) -> str:
    return f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"


def _statement(statement: Statement, end: date) -> str:
    periods = [each for each in statement.periods if each.end and each.end <= end][:2]
    rows = [_row("", *(f"{each.end:%B %d, %Y}" for each in periods))]
    for key in periods[0].values:
        values = [each.values.get(key) for each in periods]
        if MEASURES[key].unit == "money" and None not in values:
            rows.append(_row(escape(MEASURES[key].label), *(f"{(value or 0) / 1e6:,.0f}" for value in values)))
    return f"{_paragraphs(_TITLES[statement.statement], '(In millions)')}<table>{''.join(rows)}</table>"


def _segments(years: Sequence[Period]) -> str:
    contexts, rows = [], [_row("", *(f"{year.end:%Y}" for year in years))]
    for label, member, share in _breakdowns():
        cells = []
        for year in years:
            name = f"{label}{year.end}"
            contexts.append(
                f'<xbrli:context id="{name}">{member}<xbrli:startDate>{year.end:%Y}-01-01</xbrli:startDate>'
                f"<xbrli:endDate>{year.end}</xbrli:endDate></xbrli:context>"
            )
            cells.append(
                f'<ix:nonFraction name="us-gaap:Revenues" contextRef="{name}" unitRef="usd" scale="6">'
                f"{(year.values['revenue'] or 0) * share / 1e6:,.0f}</ix:nonFraction>"
            )
        rows.append(_row(label, *cells))
    unit = '<xbrli:unit id="usd"><xbrli:measure>iso4217:USD</xbrli:measure></xbrli:unit>'
    title = _paragraphs("Revenue by Segment, Product and Region", "(In millions)")
    return f"<ix:header>{unit}{''.join(contexts)}</ix:header>{title}<table>{''.join(rows)}</table>"


def _breakdowns() -> Iterator[tuple[str, str, float]]:
    for axis, shares in _SHARES_OF_REVENUE.items():
        for label, share in shares.items():
            yield label, f'<explicitMember dimension="{axis}">sample:{label}Member</explicitMember>', share
    yield "Total", "", 1
