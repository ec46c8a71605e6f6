"""Every measure by its key and by its names, with the growth rates that each amount has."""

import re
from collections.abc import Iterator
from functools import cache

from finagent.finance.measures.derived import DERIVED
from finagent.finance.measures.formula import LENGTHS, Formula, Term
from finagent.finance.measures.lines import LINES
from finagent.finance.measures.measure import Measure, StatementName

_GROWTH_WORDS = ("growth", "growth rate")
_CAGR_WORDS = ("cagr", "compound annual growth", "compound annual growth rate")
_IN_WORDS = {
    "": "{}",
    "ttm": "{}",
    "prior": "{} a year earlier",
    "opening": "opening {}",
    "average": "average {}",
    "first": "first {}",
}


def names(measure: Measure) -> list[str]:
    """What people call it, in lower case: its label, its aliases and its key as words."""
    spelt = [measure.label, *measure.aliases.split(","), measure.key.removesuffix("_pct").replace("_", " ")]
    return list(dict.fromkeys(name.strip().lower() for name in spelt if name.strip()))


def _growth_rates(base: Measure) -> Iterator[Measure]:
    key = base.key
    for ending, label, words, formula in (
        ("growth", "growth", _GROWTH_WORDS, f"({key} - prior({key})) / prior({key}) * 100"),
        ("cagr", "CAGR", _CAGR_WORDS, f"(({key} / first({key})) ** (1 / years) - 1) * 100"),
    ):
        aliases = ", ".join(f"{name} {word}" for name in names(base) for word in words)
        yield Measure(f"{key}_{ending}_pct", f"{base.label} {label}", aliases, formula, "percent", of=key)


_AMOUNTS = [each for each in (*LINES, *DERIVED) if each.kind in ("flow", "average", "balance")]
MEASURES = {each.key: each for each in (*LINES, *DERIVED, *(rate for base in _AMOUNTS for rate in _growth_rates(base)))}

STATEMENTS: dict[StatementName, dict[str, Measure]] = {
    name: {line.key: line for line in LINES if line.statement == name}
    for name in ("income_statement", "balance_sheet", "cash_flow")
}


@cache
def aliases() -> dict[str, Measure]:
    """Every name of every measure, in lower case."""
    return {name: measure for measure in MEASURES.values() for name in names(measure)}


def find(name: str) -> Measure | None:
    """The measure with this key or name, whatever its case and punctuation."""
    return MEASURES.get(name) or _by_letters().get(_letters(name))


@cache
def _by_letters() -> dict[str, Measure]:
    return {_letters(name): measure for name, measure in aliases().items()}


def _letters(name: str) -> str:
    """`EV/EBITDA`, `ev_to_ebitda` and `ev-ebitda` are one name, and so are `R&D` and `r_and_d`."""
    return "".join(word for word in re.findall(r"[a-z0-9]+", name.lower()) if word not in ("to", "and", "pct"))


def lines_behind(key: str) -> list[Measure]:
    """The statement lines that a measure is or rests on, nearest first."""
    found = [key]
    for each in found:
        measure = MEASURES[each]
        # A line that filings print is where the search ends. Free cash flow and EBITDA are not printed.
        if not measure.printed:
            found += [t.key for t in Formula(measure.formula).terms if t.key not in found and t.key not in LENGTHS]
    return [MEASURES[each] for each in found if MEASURES[each].statement]


def filing_words(key: str) -> list[str]:
    """The phrases under which a filing prints the lines behind a measure."""
    phrases = (phrase for line in lines_behind(key) for phrase in (line.label, *line.printed.split(";")))
    return list(dict.fromkeys(phrase.strip().lower() for phrase in phrases if phrase.strip()))


def in_words(formula: Formula) -> str:
    """`cost of revenue / average inventory`"""
    return formula.written(term_in_words).replace("*", "×")


def term_in_words(term: Term) -> str:
    if term.key in LENGTHS:
        return term.key
    label = MEASURES[term.key].label
    is_abbreviation = not label[1].islower()
    return _IN_WORDS[term.at].format(label if is_abbreviation else label[0].lower() + label[1:])
