"""Several lines of arithmetic, in which a later line can use the names of earlier ones."""

import re
from dataclasses import dataclass

from finagent.errors import InputError
from finagent.finance.expression import Calculation, evaluate

MAX_LINES = 200
MAX_CHARACTERS = 20_000

_NAMED = re.compile(r"([A-Za-z_][A-Za-z0-9_]{0,59})\s*=(?![=\s?]*$)(.*)")


@dataclass(frozen=True)
class Line:
    name: str | None
    done: Calculation


def work_out(text: str) -> list[Line]:
    """Lines end at a line break or a semicolon, and # starts a comment. A name is the same in any letter case."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The working is longer than {MAX_CHARACTERS:,} characters. Work it out in parts.")
    parts = (part.strip() for line in text.splitlines() for part in line.partition("#")[0].split(";"))
    written = [part for part in parts if part] or [""]
    if len(written) > MAX_LINES:
        raise InputError(f"The working has more than {MAX_LINES} lines. Work it out in parts.")
    lines: list[Line] = []
    known: dict[str, Calculation] = {}
    for number, line in enumerate(written, 1):
        try:
            lines.append(_work_out_line(line, known))
        except InputError as error:
            raise InputError(f"Line {number} ({line[:40]}): {error}" if len(written) > 1 else str(error)) from None
    return lines


def _work_out_line(line: str, known: dict[str, Calculation]) -> Line:
    if not (named := _NAMED.fullmatch(line)):
        return Line(None, evaluate(line, known))
    name = named[1].lower()
    # With one meaning for each name, every result can be followed back.
    if name in known:
        raise InputError(f"{name} already has a value. Give this line another name.")
    known[name] = evaluate(named[2], known)
    return Line(name, known[name])
