"""Borrowings under US GAAP, whose tags overlap: one company's total is another's part."""

from finagent.filings.facts.rules import (
    Found,
    Tags,
    agree,
    all_of,
    any_of,
    each_of,
    first,
    largest,
    less,
    read,
    unless_below,
    with_larger,
)

_DUE_LATER = first(
    "LongTermDebtNoncurrent",
    "LongTermDebtAndCapitalLeaseObligations",
    "LongTermNotesAndLoans",
    any_of(
        first("LongTermNotesPayable", "SeniorLongTermNotes", "UnsecuredLongTermDebt"),
        first("ConvertibleDebtNoncurrent", "ConvertibleLongTermNotesPayable"),
        first("SecuredLongTermDebt", "LongTermLoansPayable"),
        "LongTermLineOfCredit",
        "OtherLongTermDebtNoncurrent",
    ),
)
_FALLING_DUE = first(
    "LongTermDebtCurrent",
    "LongTermDebtAndCapitalLeaseObligationsCurrent",
    any_of(
        first("NotesPayableCurrent", "SeniorNotesCurrent", "UnsecuredDebtCurrent"),
        first("ConvertibleDebtCurrent", "ConvertibleNotesPayableCurrent"),
        first("SecuredDebtCurrent", "LoansPayableCurrent"),
    ),
)
_PAPER_AND_LOANS = any_of(
    "CommercialPaper", first("OtherShortTermBorrowings", "ShortTermBankLoansAndNotesPayable", "LinesOfCreditCurrent")
)
_SHORT_TERM = first(with_larger("ShortTermBorrowings", "CommercialPaper"), _PAPER_AND_LOANS)
_NEXT_YEAR = "LongTermDebtMaturitiesRepaymentsOfPrincipalInNextTwelveMonths"
_MATURITIES = any_of(
    *(
        f"LongTermDebtMaturitiesRepaymentsOfPrincipal{when}"
        for when in ("InNextTwelveMonths", "InYearTwo", "InYearThree", "InYearFour", "InYearFive", "AfterYearFive")
    )
)
# A landlord's or an insurer's balance sheet lists debt by kind, and some kinds have the company's own tags.
_KINDS = (
    any_of("SecuredDebt", largest("UnsecuredDebt", "SeniorNotes")),
    "NotesPayable",
    "LoansPayable",
    "LineOfCredit",
    "ConvertibleDebt",
    "SubordinatedDebt",
)
# The notes give debt at face value, a little over the balance sheet's. Far over it, a part has been missed.
_WHOLE_SHARE = 0.75
_DISCOUNT = 0.015


def _due_within_a_year(tags: Tags) -> Found | None:
    # Short-term borrowings may be the total of commercial paper and the long-term debt that is falling due.
    is_total = agree(read("ShortTermBorrowings", tags), read(all_of(_FALLING_DUE, plus=_PAPER_AND_LOANS), tags), 0.05)
    parts = "ShortTermBorrowings" if is_total else any_of(_SHORT_TERM, _FALLING_DUE)
    return read(with_larger(first(with_larger("DebtCurrent", _FALLING_DUE), parts), "NotesPayableCurrent"), tags)


def _by_kind(tags: Tags) -> Found | None:
    """Long-term debt and short-term debt. The tag of the first may or may not include what is falling due.

    The notes' total tells which, where they give one. Otherwise the tag is taken at its word, and includes it.
    """
    long_term = first("LongTermDebtAndCapitalLeaseObligationsIncludingCurrentMaturities", "LongTermDebt")
    face = read(largest(_MATURITIES, "DebtInstrumentCarryingAmount"), tags)
    includes_it = agree(read(long_term, tags), face, 2 * _DISCOUNT)
    if not includes_it and agree(read(all_of(long_term, _FALLING_DUE), tags), face, _DISCOUNT):
        return read(all_of(long_term, _due_within_a_year), tags)
    falling_due = first(_FALLING_DUE, _NEXT_YEAR) if includes_it and "DebtCurrent" in tags else _FALLING_DUE
    current = with_larger(_due_within_a_year, falling_due)
    if agree(read(current, tags), read(falling_due, tags), _DISCOUNT):
        return read(long_term, tags)
    return read(all_of(long_term, plus=first(less(current, falling_due), _SHORT_TERM, "DebtCurrent")), tags)


def _as_tagged(tags: Tags) -> Found | None:
    """Current debt alone is no total: the rest may have the company's own tag."""
    stated = first("DebtLongtermAndShorttermCombinedAmount", "DebtAndCapitalLeaseObligations")
    by_term = read(all_of(_DUE_LATER, plus=_due_within_a_year), tags)
    whole = read(largest(stated, _by_kind), tags)
    return by_term if by_term and (whole is None or by_term.value > whole.value * _WHOLE_SHARE) else whole


TOTAL_DEBT = unless_below(_as_tagged, _MATURITIES, "DebtInstrumentCarryingAmount", *_KINDS, share=_WHOLE_SHARE)
"""Without operating leases."""


def long_term_debt(tags: Tags) -> Found | None:
    """Unknown if, with what is due within a year, it falls far short of the total."""
    candidates = (_DUE_LATER, less("LongTermDebt", _FALLING_DUE))
    total, current = read(TOTAL_DEBT, tags), read(_due_within_a_year, tags)
    if total is None:
        return None
    least = total.value * _WHOLE_SHARE - (current.value if current else 0)
    return next((each for each in each_of(candidates, tags) if each.value >= least), None)
