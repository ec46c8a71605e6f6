"""A company's insider trades over a period, from the forms that the insiders filed."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

from finagent.errors import FinagentError, NoData
from finagent.fetching.fetcher import Reply
from finagent.fetching.parallel import in_parallel
from finagent.filings.form4 import parse_form4
from finagent.filings.records import Filing
from finagent.filings.reports import Reports
from finagent.market.ownership_records import Trade, Trades

FORMS = ("4", "4/A", "5", "5/A")
# Each is a request, so this many take 20 seconds.
MAX_FORMS = 100
# A form is due in two days, but some come months late.
LATEST_FILING = timedelta(days=400)
# Of a trade's day, kind, shares, price and the holding after it, an amended row keeps at least this many.
FIELDS_KEPT = 3


class NoInsiderForms(NoData):
    """As with most foreign companies, whose insiders report at home."""


def insider_trades(reports: Reports, start: date, end: date) -> Trades:
    latest = next((each for each in reports.listed.filings if each.form in FORMS), None)
    if latest is None:
        raise NoInsiderForms(f"The insiders of {reports.filer.label} report no trades to the SEC.")
    listed = reports.edgar.submissions(
        reports.filer, start, min(end, date.max - LATEST_FILING) + LATEST_FILING, lambda filings: False
    )
    reports.notes += listed.notes
    # A form's date is that of its first trade. Form 5 gives the end of the year that it looks back on.
    due = [
        each for each in listed.filings if each.form in FORMS and ((each.period or start) <= end or each.form[0] == "5")
    ]
    chosen = due[:MAX_FORMS]
    if not due:
        reports.notes.append(f"No form was filed for this period. The latest is of {latest.filed}.")
    if len(due) > MAX_FORMS:
        reports.notes.append(
            f"Only the last {MAX_FORMS} of {len(due)} forms were read, back to {chosen[-1].filed}. "
            "Ask for a shorter period."
        )
    replies = in_parallel(lambda filing: _read(reports, filing), chosen)
    read = [(filing, reply) for filing, reply in zip(chosen, replies, strict=True) if isinstance(reply, Reply)]
    failures = [reply for reply in replies if isinstance(reply, FinagentError)]
    if failures and not read:
        raise failures[0]
    if failures:
        reports.notes.append(f"{len(failures)} of {len(chosen)} forms could not be read. {failures[0]}")
    # A company's list also has the forms on which it reports its own trades in other companies.
    own = [(filing, reply.data.trades) for filing, reply in reversed(read) if reply.data.issuer == reports.filer.cik]
    if any("/A" in filing.form for filing, _ in own):
        reports.notes.append("An amended form's rows replace those that they resemble, and the rest are added.")
    trades = [each for each in _merged(own) if start <= each.day <= end]
    return Trades(
        company=reports.filer.label,
        trades=tuple(sorted(trades, key=lambda each: each.day, reverse=True)),
        complete=len(read) == len(due) and not listed.notes,
        **reports.stamp([reply.provenance for _, reply in read]),
    )


def _read(reports: Reports, filing: Filing) -> Reply:
    # With this folder in its address, the SEC sends the form as a web page.
    return reports.edgar.document(re.sub(r"/xsl\w+/", "/", filing.link), parse_form4)


def _merged(forms: Sequence[tuple[Filing, Sequence[Trade]]]) -> list[Trade]:
    """The rows of these forms, oldest form first, with no trade twice."""
    merged: list[Trade] = []
    for filing, rows in forms:
        for row in rows:
            # An amendment may restate only some rows of its original.
            own = [each for each in merged if filing.form.endswith("/A") and each.insider == row.insider]
            nearest = max(own, key=lambda each: _alike(each, row), default=None)
            if nearest and _alike(nearest, row) >= FIELDS_KEPT:
                merged.remove(nearest)
        # A fund and its partners may each report the same trade.
        reported = {_fields(each) for each in merged if each.indirect}
        fresh = [row for row in rows if not (row.indirect and _fields(row) in reported)]
        cited = {"form": filing.form, "filed": filing.filed, "link": filing.link}
        merged += [row.model_copy(update=cited) for row in fresh]
    return merged


def _fields(trade: Trade) -> tuple[object, ...]:
    return trade.day, (trade.kind, trade.derivative), trade.shares, trade.price, trade.held_after


def _alike(one: Trade, other: Trade) -> int:
    return sum(a == b for a, b in zip(_fields(one), _fields(other), strict=True))
