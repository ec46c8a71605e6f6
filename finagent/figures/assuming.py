"""Whether an answer states a figure as an assumption, and whether it is the kind of thing that may be assumed."""

import re
from collections.abc import Sequence

from finagent.figures.inputs import Input, scale_between
from finagent.figures.naming import MEASURES, measure_in, tags
from finagent.figures.numbers import CURRENCIES, Number

_SAYS_SO = re.compile(
    r"(?i)\b(?:assum\w+|suppos\w+|hypothetical\w*|illustrati\w+|placeholder|rule of thumb"
    r"|my (?:own )?(?:estimate|guess|judge?ment|input|choice)s?)\b"
)
_OPENS = re.compile(
    rf"{_SAYS_SO.pattern}|\b(?:if|unless|say)\b"
    r"|\b(?:I|we)(?:'ve| have)? (?:used?|took|take|appl\w+|chose|model+ed|pencil\w*)\b"
)
_SAID_AFTER = re.compile(
    r"(?i) rule\b|[^,;.(]{0,40}?(?:\(|, |\b(?:is|are|as) )(?:(?:only|just|an?|my|our|own) )*"
    r"(?:assum(?:ed|ptions?)|hypothetical|illustrative|placeholder|(?<=my )(?:estimate|guess))\b"
)
# These lead to what follows from an assumption, which must be traced like any other figure.
_CONCLUDES = re.compile(
    r"(?i)[=≈→]|\b(?:so|then|giv\w+|gave|gets?|impl(?:y|ies|ying)|means?|leav\w+|c[oa]mes?|puts?|makes?|would|will"
    r"|worth|yields|produces?|results?|lifts?|cuts?|adds?|costs|needs?)\b|'d\b|'ll\b"
)
_VERB = re.compile(r"(?i)\b(?:is|are|was|were|has|have|it|you|your|that|this|which|\w+ed|falls?|rises?|drops?)\b|'s\b")
_CLAUSE_END = re.compile(r"[,;] |: | - |—")
_NAME_END = re.compile(r"[,;:(—]|\b(?:and|vs|versus|against|than|from|on|to|above|below)\b")
_UNIT_AMOUNT = re.compile(r"(?i)\b(?:per|every|each) +$")
_MOVES = re.compile(
    r"(?i)\b(?:grow(?:s|ing)?|r(?:ise|each)(?:e?s|ing)?|rising|(?:fall|drop|climb|slip|recover|return|revert|hit|expand"
    r"|stay|hold|end|move|compress|re-?rate|double|halve|gain|lose|sell|exit|finish)(?:e?s|ing)?|rall(?:y|ies)|goes)\b"
)
_AHEAD = re.compile(
    r"(?i)\b(?:next|future|terminal|exit|target|long.(?:run|term)|perpetu\w+|expir\w+|by 20\d\d|for \w+ years)\b"
)
_HAS_HAPPENED = re.compile(
    r"(?i)\b(?:was|had|grew|rose|fell|returned|earned|closed|ended|finished|stood|came in|reported|trailing|TTM|latest"
    r"|last (?:year|quarter)\S*|current(?:ly)?|now|today(?!'s (?:money|dollars))|year.to.date|YTD|so far)\b"
)
_STATES_A_FACT = re.compile(r"(?i)\b(?:is|are|has|its|trad\w+|yields|pays|stands|sits)\b|(?<!let)'s\b")
_AT = re.compile(r"\bat(?: (?:about|around|roughly|approximately|nearly))?$")
# The word that assumes may come between a figure and its name: "revenue, which I assume to be", "of an assumed".
_AFTER_ITS_NAME = re.compile(
    r"(?i)(?:\b(?:is|are) |, (?:which )?)?(?:\b(?:I|we)(?: am| are|'m|'re)? )?\b(?:assum(?:ed?|ing)|supposed|taken) "
    r"(?:to be|is|are|at)\b|(?:(?<= of )|, which (?:I|we) \w+ at )an? (?:assumed|hypothetical|illustrative) +$"
)
# Or its name may follow the word, after the figure: "$260B (assumed market cap)".
_BEFORE_ITS_NAME = re.compile(r"(?i)^(?: \(|, )assumed(?: as| to be)?")
_QUOTED = re.compile(
    r"(?i)\b(?:trad\w+|quot\w+|pric\w+|stock|shares?|spot|apiece|clos\w+|exchange|dividends?|target)\b"
)


def is_assumption(claim: Number, put_in: Sequence[Input]) -> bool:
    """`put_in` has the numbers that went into calculators."""
    if claim.units & CURRENCIES and _UNIT_AMOUNT.search(claim.lead) and claim.digits == 1:
        return True
    # A round number that went into a calculator and is shown sets a case: "at 7% a year", "$10,000 invested".
    is_put_in = any(scale_between(each, claim, may_be_rounded=False) == 1 and each.value != 1 for each in put_in)
    return (
        _is_stated(claim) or (is_put_in and claim.digits <= 2 and not _STATES_A_FACT.search(_clause(claim)))
    ) and _may_be_assumed(claim)


def _is_stated(claim: Number) -> bool:
    if claim.cell:
        return bool(_SAYS_SO.search(f"{claim.sentence} {claim.label}")) or _opens_an_assumption(claim.cell.text)
    if _SAID_AFTER.match(claim.after):
        return True
    is_listed = bool(_SAYS_SO.search(claim.heading)) and not _CONCLUDES.search(claim.lead)
    return is_listed or _opens_an_assumption(claim.lead)


def _opens_an_assumption(lead: str) -> bool:
    """An assumption runs from its opening word through a list, up to the clause that says what follows from it."""
    *opened, rest = _OPENS.split(lead)
    first, *later = _CLAUSE_END.split(rest)
    is_concluded = _CONCLUDES.search(rest) or any(map(_is_a_statement, later))
    is_aside = bool(re.search(r"\d.*\($|\)", first)) and "(" not in first.rstrip("(") and not later
    return bool(opened) and not is_concluded and not is_aside


def _is_a_statement(clause: str) -> bool:
    """In "if growth is 9%, revenue reaches $81B" the second move is the result, unless "and" adds it to the first."""
    return bool(_VERB.search(clause) or (_MOVES.search(clause) and not clause.startswith(("and ", "or "))))


def _may_be_assumed(claim: Number) -> bool:
    """A price or a reported figure is looked up. Only what it may become can be assumed."""
    clause = _clause(claim)
    after = _NAME_END.split(_BEFORE_ITS_NAME.sub("", claim.after))[0]
    words = clause if claim.cell else f"{clause} # {after}"
    if _HAS_HAPPENED.search(words):
        return False
    if _MOVES.search(clause) or _AHEAD.search(words):
        return True
    measure = measure_in(words)
    if claim.units & {"%", "x", "points"}:
        if measure is None or measure.key == "tax_rate_pct":
            return not (claim.direction and claim.owners and _STATES_A_FACT.search(clause))
        return measure.key not in ("dividend_yield_pct", "beta") and not _STATES_A_FACT.search(clause)
    # Millions under the name of a line are a company's, whether or not the table of measures knows that wording.
    if claim.scale >= 1e6 and tags(words) & {*MEASURES, "profit"}:
        return False
    is_the_users = claim.units & CURRENCIES and claim.digits <= 3 and not _STATES_A_FACT.search(clause)
    return bool(is_the_users) and measure is None and not _QUOTED.search(words) and not _AT.search(claim.label)


def _clause(claim: Number) -> str:
    """The words that lead up to it. In "revenue is assumed to be" they begin before the word that assumes."""
    before = _AFTER_ITS_NAME.sub("", claim.before)
    return claim.label if claim.cell else _OPENS.split(re.split(r"[,;] ", before)[-1])[-1]
