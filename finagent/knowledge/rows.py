"""The rows of a table in text: between bars as from HTML and Markdown, or a label and its figures as from a PDF."""

import re
from itertools import takewhile

LONGEST_HEADINGS = 600
LONGEST_CAPTION = 300
LONGEST_LABEL = 130
CAPTION_LINES = 5

_YEAR = re.compile(r"(?:19|20)\d\d")
_NUMBER = re.compile(r"[-+(]*[$€£¥₹]?\(?\d[\d,.]*\)?%?\)?|[$€£¥₹]?[—–]")
_FILLING = ("|", "$", "€", "£", "%", ")")


def split_row(line: str) -> tuple[str, list[str]]:
    """A line's label, and the numbers that end it."""
    words = [word for word in line.split() if word not in _FILLING]
    numbers = list(takewhile(_NUMBER.fullmatch, reversed(words)))[::-1]
    return " ".join(words[: len(words) - len(numbers)]), numbers


def has_figures(line: str) -> bool:
    """Whether it is a row of figures. Years are headings, and a sentence may end in one number."""
    label, numbers = split_row(line)
    figures = [number for number in numbers if not _YEAR.fullmatch(number) and not number.endswith((",", "."))]
    return len(figures) > ("|" not in line) and len(label) < 2 * LONGEST_LABEL


def header_above(above: str, passage: str) -> str:
    """What a passage that starts inside a table lacks of it: its title, its unit and its column headings."""
    own = [line for line in passage.split("\n") if line][:3]
    lines = above.split("\n")[:-1]
    if own and "|" in own[0]:
        top = len(lines) - len(list(takewhile(lambda line: "|" in line, reversed(lines))))
        if top == len(lines) and not any(map(has_figures, own)):
            return ""
        headings = _heading_rows(lines[top:])
    elif any(map(has_figures, own)) and not _is_years(own[0]):
        table = list(takewhile(lambda at: not _is_sentence(lines[at]), reversed(range(len(lines)))))
        if (years := next((at for at in table if _is_years(lines[at])), None)) is None:
            return ""
        top, headings = years, [lines[years]]
    else:
        return ""
    return "".join(f"{line}\n" for line in (*_caption(lines[:top]), *headings))


def _heading_rows(rows: list[str]) -> list[str]:
    """The first row, and those below it that still head columns."""
    found = rows[:1]
    for row in rows[1:]:
        cells = [cell.strip() for cell in row.strip().removeprefix("|").split("|")]
        is_heading = not has_figures(row) and (not cells[0] or _YEAR.search(" ".join(cells[1:])))
        if not is_heading or sum(map(len, found)) + len(row) > LONGEST_HEADINGS:
            break
        found.append(row)
    return [row for row in found if len(row) <= LONGEST_HEADINGS]


def _caption(above: list[str]) -> list[str]:
    """The titles over a table, or else the sentence that leads into it."""
    filled = [line for line in above[-3 * CAPTION_LINES :] if line][::-1][:CAPTION_LINES]
    titles = list(takewhile(lambda line: not (_is_sentence(line) or has_figures(line)), filled))
    lead_in = filled[len(titles) : len(titles) + 1]
    if lead_in and lead_in[0].endswith(":"):
        titles.append(lead_in[0].rpartition(". ")[2])
    while sum(map(len, titles)) > LONGEST_CAPTION:
        titles.pop()
    return titles[::-1]


def _is_years(line: str) -> bool:
    return len(_YEAR.findall(line)) > 1 and not has_figures(line) and bool(_YEAR.search(line[-8:])) and line[-1] != "."


def _is_sentence(line: str) -> bool:
    return len(line.split()) > 8 and line.endswith((".", ":")) and not has_figures(line)
