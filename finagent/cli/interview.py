"""In a terminal, an unknown layout is shown and asked about, and the answers are kept for its next file."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from finagent.cli import output
from finagent.errors import InputError
from finagent.language.text import printable
from finagent.portfolio.entries import plain
from finagent.portfolio.ledger import listed
from finagent.portfolio.reading.questions import Question, Unsettled
from finagent.portfolio.reading.reader import read_file
from finagent.portfolio.reading.remembered import FORMAT, MARKS, Saved, remember
from finagent.portfolio.reading.report import Hints, Reading, checked_currency, with_mappings
from finagent.render.grids import Grid

_STOPPED = "Nothing was imported."
_SHOWN = 6


class Interview:
    def __init__(self, mappings: Sequence[str]) -> None:
        """`mappings` were given as options, and are remembered with the answers."""
        self._given = list(mappings)
        self._learnt: list[tuple[Path, Saved, Path | None]] = []

    def read(self, path: Path, hints: Hints) -> Reading:
        answers: dict[str, Any] = {"map": list(self._given)}
        reading, hints, asked = _settled(path, hints, answers)
        is_new = reading.layout.own and not (reading.broker or reading.documented)
        if not (asked or (is_new and reading.unread)):
            return reading
        if is_new and reading.assumed_currency and (currency := _currency()):
            answers["currency"] = currency
            reading = read_file(path, hints := replace(hints, currency=currency))
        _show_reading(path, reading)
        if _typed("Is that right? [Y/n]").lower() not in ("", "y", "yes"):
            raise InputError(f'{_STOPPED} Name a column that was misread with --map, as in --map "price=ITS NAME".')
        name = reading.broker
        if is_new and (
            name := _typed("A name to remember this layout by, such as the broker's (Enter for none):")[:80]
        ):
            # It names the account too, as it will for the next file.
            reading = read_file(path, replace(hints, layout=replace(hints.layout, name=name)))
        if name and hints.folder:
            saved = Saved(format=FORMAT, name=name, header=list(filter(None, reading.preview[0])), **answers)
            self._learnt.append((hints.folder, saved, reading.saved_in))
        return reading

    def remember(self) -> None:
        for folder, saved, earlier in self._learnt:
            output.complain(f"The layout is remembered in {remember(folder, saved, earlier)}.", "")


def _settled(path: Path, hints: Hints, answers: dict[str, Any]) -> tuple[Reading, Hints, bool]:
    """Ask until the file can be read. Returns it with the hints that it took, and whether anything was asked."""
    asked: set[tuple[str, str]] = set()
    while True:
        try:
            return read_file(path, hints), hints, bool(asked)
        except Unsettled as unsettled:
            questions = [each for each in unsettled.questions if (each.kind, each.subject) not in asked]
            if not questions:
                raise
            if not asked:
                _show_file(path, unsettled.rows)
        for question in questions:
            asked.add((question.kind, question.subject))
            answer = _choice(question)
            if question.kind == "dates":
                hints, answers["dates"] = replace(hints, dates=answer), answer
            elif question.kind == "decimal":
                hints, answers["decimal"] = replace(hints, decimal=MARKS[answer]), answer
            elif answer:
                hints = with_mappings(hints, [question.mapping(answer)])
                answers["map"].append(question.mapping(answer))


def _show_file(path: Path, rows: Sequence[Sequence[str]]) -> None:
    """A column to a line, as a broker's file is wider than a terminal."""
    header, *first = rows
    output.complain(f"{path.name} leaves some things open. Its columns begin:", "")
    lines = ([name, ", ".join(x[at][:24] for x in first if at < len(x) and x[at])] for at, name in enumerate(header))
    output.console(stderr=True).print(Grid(["Column", "Values"], [line for line in lines if any(line)]))


def _show_reading(path: Path, reading: Reading) -> None:
    entries = sorted(reading.entries, key=lambda entry: not entry.quantity)
    rows = [[str(x.day), x.action, x.symbol, plain(x.quantity), plain(x.amount), x.currency] for x in entries[:_SHOWN]]
    output.complain(f"\n{path.name} reads like this ({len(rows)} of {len(entries):,} rows):", "")
    output.console(stderr=True).print(Grid(["Date", "Action", "Symbol", "Quantity", "Amount", "Currency"], rows))
    if reading.unread:
        output.complain(f"Columns not used: {listed(reading.unread, 20)}.", "")
    if reading.problems:
        output.complain(f"Rows not understood: {len(reading.problems):,}. {reading.problems[0]}", "")


def _choice(question: Question) -> str:
    """One of the choices, by its number or its name. Empty when the file has no such column."""
    choices = {str(number): choice for number, choice in enumerate(question.choices, 1)}
    menu = "  ".join(f"{number}){choice}" for number, choice in choices.items())
    if question.kind == "column":
        choices["0"], menu = "", f"{menu}  0)none"
    choices |= {choice.casefold(): choice for choice in question.choices}
    if question.likeliest:
        choices[""] = question.likeliest
    output.complain(f"\n{question.text}\n{menu}", "")
    prompt = f"Number [{question.likeliest}]:" if question.likeliest else "Number:"
    while (answer := choices.get(_typed(prompt).casefold())) is None:
        output.complain("Type one of the numbers, or press Ctrl-C to stop.", "")
    return answer


def _currency() -> str:
    while True:
        typed = _typed("\nThe file names no currency. Which is it in? (Enter for each listing's own):")
        try:
            return checked_currency(typed)
        except InputError as error:
            output.complain(str(error), "")


def _typed(prompt: str) -> str:
    sys.stderr.write(f"{printable(prompt)} ")
    sys.stderr.flush()
    if not (line := sys.stdin.readline()):
        raise InputError(_STOPPED)
    return " ".join(line.split())
