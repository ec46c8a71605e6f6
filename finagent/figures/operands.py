"""Where else the operands of a step may stand: in the figure's own table, or in the lines that its words name."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations, product

from finagent.figures.dating import order
from finagent.figures.deriving import Operand, Step, between, in_prose, summaries
from finagent.figures.naming import measure_in, tags, widened
from finagent.figures.numbers import PERCENT, Keys, Number
from finagent.figures.sources import Names
from finagent.finance.measures import MEASURES, Formula
from finagent.language.numbers import number_of

_OUTSIDE = 4  # How many figures beside a table, or in the question, its cells may be worked from.
_MOST_NAMED = 40  # Words that fit more facts than these name none of them.
_FEW = r"(two|three|four|five|ten|\d\d?)"
_TOP = re.compile(rf"(?i)\btop[ -]{_FEW}\b|\b{_FEW} (?:largest|biggest)\b")


def summarising(claim: Number, cited: Sequence[Operand]) -> Iterator[Step]:
    """A total, mean or median of the cells above it or to its left."""
    row, column = _row_and_column(claim, cited)
    for line in (column, row):
        parts = [each for each in line if each.number.start < claim.start and each.number.units == claim.units]
        plain = [each for each in parts if not tags(each.number.label) & {"total", "average", "median"}]
        for chosen in (plain, plain[1:]) if tags(claim.label) & tags("peers others") else (plain,):
            if len(chosen) > 1:
                yield from summaries(claim, chosen)


def in_table(claim: Number, cited: Sequence[Operand], given: Sequence[Operand]) -> Iterator[Step]:
    row, column = _row_and_column(claim, cited)
    table = [each for each in cited if each.number.cell.table == claim.cell.table]
    outside = sorted(
        (each for each in cited if each not in table), key=lambda each: abs(each.number.start - claim.start)
    )
    beside = [*outside[:_OUTSIDE], *given[-_OUTSIDE:]]
    yield from between(claim, permutations(row, 2))
    # In a table with a column for each company or year, a row is worked from other rows.
    unlike = [each for each in column if each.number.units != claim.units or claim.digits >= 3]
    yield from between(claim, permutations(unlike, 2))
    for own in row:
        yield from _down_the_column(claim, own, table)
    for own in column if claim.units == PERCENT else ():
        if own.units != PERCENT:
            neighbours = [each for each in _row_and_column(own.number, table)[0] if _are_adjacent(own, each)]
            yield from between(claim, ((own, each) for each in neighbours))
    for own, other in product([*row, *(unlike if claim.digits >= 3 else ())], beside):
        yield from between(claim, [(own, other), (other, own)])
    if all(each.number.cell.column == claim.cell.column for each in table):
        yield from in_prose(claim, cited, given)
    if claim.digits >= 3:
        yield from between(claim, permutations(beside, 2))
        yield from _remainders(claim, column, beside)


def in_source_row(claim: Number, cited: Sequence[Operand], facts: Sequence[Operand]) -> Iterator[Step]:
    """A cell of the claim's row with one that stood beside it in its source, and that the answer leaves out."""
    for own in _row_and_column(claim, cited)[0] if claim.digits > 1 else ():
        source = [each for each in facts if each.fact.call == own.fact.call and own.fact.cell]
        mates = [each for each in _row_and_column(own.fact, source)[0] if each.fact is not own.fact]
        yield from between(claim, ((own, mate) for mate in mates if mate.units == own.units != PERCENT))


def in_named_rows(claim: Number, facts: Sequence[Operand]) -> Iterator[Step]:
    """Two amounts of a fetched row that the claim names: "iPhone added $8.4B"."""
    rows = defaultdict(list)
    for each in facts if claim.digits > 1 else ():
        cell = each.fact.cell
        if cell and each.units != PERCENT and (head := tags(cell.head)) and head <= claim.context:
            rows[each.fact.call, cell.row].append(each)
    for row in rows.values():
        # The periods of one line are paired by the times that the claim states.
        pairs = ((a, b) for a, b in permutations(row, 2) if a.fact.name != b.fact.name)
        yield from (step for step in between(claim, pairs) if "+" not in step.formula)


def over_owners(claim: Number, facts: Sequence[Operand], names: Names) -> Iterator[Step]:
    """The total of a fetched column for the companies that the sentence lists, or for its top few."""
    listed = list(dict.fromkeys(keys for _, _, keys in names.find(claim.sentence)))
    top = _TOP.search(claim.sentence)
    columns = defaultdict(list)
    for each in facts:
        if each.fact.cell and each.fact.owners and each.units & claim.units:
            columns[each.fact.call, each.fact.cell.table, each.fact.cell.column].append(each)
    for column in columns.values():
        parts = [each for each in column if any(each.fact.owners & keys for keys in listed)]
        if len(parts) == len(listed) > 1:
            yield from summaries(claim, parts)
        if top and 1 < (count := int(number_of(top[1] or top[2]))) <= len(column):
            yield from summaries(claim, sorted(column, key=lambda each: -each.exact)[:count])


def from_named(claim: Number, facts: Sequence[Operand], owners: Keys) -> Iterator[Step]:
    """Steps between facts that the answer names and does not show: "margin is up 40 bps since 2023"."""
    said = widened(tags(f"{claim.label} {'' if claim.cell else claim.sentence}"))
    # "EBITDA margin" and "Net debt / EBITDA" are worked from the lines that the table of measures gives.
    measure = measure_in(claim.label if claim.has_own_name or claim.cell else claim.lead)
    terms = Formula(measure.formula).terms if measure and measure.formula else ()
    said = said.union(*(tags(MEASURES[term.key].label) for term in terms if term.key in MEASURES))
    named = [each for each in facts if _is_named(each.fact, said, owners)]
    if len(named) > _MOST_NAMED:
        return
    pairs = []
    for first, second in permutations(named, 2):
        a, b = first.fact, second.fact
        differences = [a.name != b.name, not a.owners & b.owners and a.owners != b.owners, a.when != b.when]
        if (
            sum(differences) == 1
            and _is_meant(claim, a, named)
            and (a.when == b.when or _is_its_base(claim, a, b, named))
        ):
            pairs.append((first, second))
    for step in between(claim, pairs):
        # Values of one line are compared, never added.
        if "+" not in step.formula or step.operands[0].fact.name != step.operands[1].fact.name:
            yield step


def _is_named(fact: Number, said: Keys, owners: Keys) -> bool:
    name = fact.name - {"total", "change", "flow"}
    return (
        bool(name)
        and name <= said
        and not fact.in_series
        and (not owners or not fact.owners or bool(owners & fact.owners))
    )


def _line_of(fact: Number, named: Sequence[Operand]) -> list[Number]:
    """The values of its line, newest first."""
    line = (each.fact for each in named if (each.fact.name, each.fact.call) == (fact.name, fact.call))
    return sorted(
        (each for each in line if each.owners == fact.owners), key=lambda each: order(each.when), reverse=True
    )


def _is_stated(claim: Number, fact: Number) -> bool:
    return any(unit == "year" for unit, _ in fact.when & (claim.when or claim.times_near))


def _is_meant(claim: Number, fact: Number, named: Sequence[Operand]) -> bool:
    is_latest = fact.when == _line_of(fact, named)[0].when
    return _is_stated(claim, fact) or (is_latest and not (claim.when and fact.when))


def _is_its_base(claim: Number, fact: Number, base: Number, named: Sequence[Operand]) -> bool:
    """A change runs from a stated time, from the period or the year before, or from the first."""
    older = [each for each in _line_of(fact, named) if order(each.when) < order(fact.when)]
    return base in older and (_is_stated(claim, base) or base in (older[0], older[-1], *older[3:4]))


def _row_and_column(number: Number, cited: Sequence[Operand]) -> tuple[list[Operand], list[Operand]]:
    cell, row, column = number.cell, [], []
    for each in sorted(cited, key=lambda each: each.number.start):
        other = each.number.cell
        if other.table == cell.table and other.row == cell.row:
            row.append(each)
        elif other.table == cell.table and other.column == cell.column:
            column.append(each)
    return row, column


def _are_adjacent(first: Operand, second: Operand) -> bool:
    return abs(first.number.cell.column - second.number.cell.column) == 1


def _down_the_column(claim: Number, own: Operand, table: Sequence[Operand]) -> Iterator[Step]:
    """A cell of the claim's row against the row beside it, the first or the last, or as a share of its column."""
    others = _row_and_column(own.number, table)[1]
    before = [each for each in others if each.number.start < own.number.start]
    after = others[len(before) :]
    yield from between(claim, ((own, other) for other in (*before[-1:], *after[:1], *before[:1], *after[-1:])))
    whole = [*before, own, *after]
    if others and own.units != PERCENT and (total := sum(each.exact for each in whole)):
        places = " + ".join(f"{{{at}}}" for at in range(len(whole)))
        yield Step(f"{{{len(before)}}} / ({places}) × 100", whole, own.exact / total * 100, PERCENT)


def _remainders(claim: Number, column: Sequence[Operand], totals: Sequence[Operand]) -> Iterator[Step]:
    """What is left of a total after the column's other cells."""
    formula = " - ".join(f"{{{at}}}" for at in range(len(column) + 1))
    for total in totals:
        if len(column) > 1 and all(each.units & total.units for each in column):
            yield Step(formula, [total, *column], total.exact - sum(each.exact for each in column), total.units)
