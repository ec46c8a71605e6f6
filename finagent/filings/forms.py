"""The kinds of filing, by the names that people give them."""

import re
from collections.abc import Callable
from typing import NamedTuple

from finagent.filings.records import Filing

ANNUAL_FORMS = ("10-K", "10-K405", "10-KT", "20-F", "40-F")
RESULTS_ITEM = "2.02"

_MEANINGS = {
    **dict.fromkeys(ANNUAL_FORMS, "annual report"),
    "10-Q": "quarterly report",
    "8-K": "current report",
    "6-K": "foreign company's report",
    "DEF 14A": "proxy statement",
    **dict.fromkeys(("3", "4", "5"), "insider's holdings or trades"),
    "144": "notice of an insider's sale",
    "13F-HR": "holdings of a fund manager",
    "S-1": "registration of securities",
}


class Kind(NamedTuple):
    name: str
    matches: Callable[[Filing], bool]
    """An amendment matches only if it is asked for by name. It is often no more than a signature or one part."""


ANY = Kind("filing", lambda filing: True)
ANNUAL = Kind("annual report", lambda filing: filing.form in ANNUAL_FORMS)
QUARTERLY = Kind("10-Q", lambda filing: filing.form == "10-Q")
CURRENT = Kind("8-K or 6-K", lambda filing: filing.form in ("8-K", "6-K"))
EARNINGS = Kind("earnings release", lambda filing: filing.form == "8-K" and RESULTS_ITEM in filing.items)
PROXY = Kind("proxy statement", lambda filing: filing.form in ("DEF 14A", "DEFC14A"))

_KINDS = {
    **dict.fromkeys(("10K", "20F", "40F", "ANNUAL", "ANNUALREPORT"), ANNUAL),
    **dict.fromkeys(("10Q", "QUARTERLY", "QUARTERLYREPORT"), QUARTERLY),
    **dict.fromkeys(("8K", "6K"), CURRENT),
    **dict.fromkeys(("EARNINGS", "EARNINGSRELEASE", "PRESSRELEASE", "EX99", "EX991"), EARNINGS),
    **dict.fromkeys(("DEF14A", "14A", "PROXY", "PROXYSTATEMENT"), PROXY),
}


def kind_of(form: str) -> Kind:
    """A foreign company's 20-F and 6-K serve for the 10-K and the 8-K that it does not file."""
    letters = _letters(form)
    if letters == "13F":
        letters = "13FHR"
    return _KINDS.get(letters) or Kind(f"form {form}", lambda filing: _letters(filing.form) == letters)


def original(filing: Filing) -> Filing:
    """The filing as if it were not an amendment."""
    return filing.model_copy(update={"form": filing.form.removesuffix("/A")}) if "/" in filing.form else filing


def meaning(filing: Filing) -> str:
    known = "earnings release" if RESULTS_ITEM in filing.items else _MEANINGS.get(original(filing).form, "")
    return f"amended {known or 'filing'}" if filing.form.endswith("/A") else known


def with_items(filing: Filing) -> str:
    """Its meaning, and what an 8-K reports."""
    items = f"items {', '.join(filing.items)}" if filing.items else ""
    return ", ".join(filter(None, [meaning(filing), items]))


def _letters(form: str) -> str:
    return re.sub(r"[^A-Z0-9]|^FORM", "", form.upper().replace("SCHEDULE", "SC"))
