"""A document as sections, each with its page or heading."""

import io
import logging
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from finagent.errors import InputError
from finagent.files import decode
from finagent.knowledge.tidying import plain_lines, tidy
from finagent.language.text import one_line

KINDS = {
    **dict.fromkeys((".md", ".markdown", ".mdown"), "Markdown"),
    **dict.fromkeys((".txt", ".text"), "text"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "HTML"),
    ".pdf": "PDF",
}
MAX_MEGABYTES = {"Markdown": 5, "text": 5, "HTML": 25, "PDF": 100}
MAX_PAGES = 2_000
MAX_CHARACTERS = 5_000_000
# A scanned page often has its number or a stamp as real text.
_FEWEST_ON_SCAN = 40
_LONGEST_HEADING = 120

# pypdf logs each flaw that it works round. With no handler, Python would print them all.
logging.getLogger("pypdf").addHandler(logging.NullHandler())

Tick = Callable[[int, int], None]


class Section(NamedTuple):
    text: str
    heading: str | None = None
    page: int | None = None


class Document(NamedTuple):
    sections: list[Section]
    caveat: str = ""


def load(path: Path) -> bytes:
    """The bytes of a file of a known kind and size. Here and in `parse`, an error's text follows the file's name."""
    kind = KINDS.get(path.suffix.lower())
    if kind is None:
        raise InputError("only Markdown (.md), text (.txt), HTML and PDF files are read. Save it as one of those")
    try:
        if not path.is_file():
            raise InputError("it is not an ordinary file. Check the path")
        if path.stat().st_size > MAX_MEGABYTES[kind] * 1_000_000:
            raise InputError(f"it is over the limit of {MAX_MEGABYTES[kind]} MB for {kind} files. Split it")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"it cannot be read ({error.strerror}). Check its permissions") from None


def parse(path: Path, raw: bytes, tick: Tick) -> Document:
    """`tick` is told the pages done and their total."""
    kind = KINDS[path.suffix.lower()]
    if raw.startswith(b"%PDF-") or (kind == "PDF" and raw):
        return _pdf(raw, tick)
    if raw.startswith(b"{\\rtf"):
        raise InputError("it is rich text (RTF). Save it as plain text")
    declared = re.search(rb"(?:charset|encoding)=[\"']?([\w-]+)", raw[:4096], re.IGNORECASE) if kind == "HTML" else None
    if (decoded := decode(raw, declared[1].decode() if declared else None)) is None:
        raise InputError("it is not text. Save it as UTF-8 text")
    text, guess = decoded
    found = _html(text) if kind == "HTML" else _markdown(text) if kind == "Markdown" else [Section(text)]
    sections = _checked(found)
    if not sections:
        raise InputError("it has no text" + (". If scripts fill the page, save it as PDF" if kind == "HTML" else ""))
    return Document(sections, f"read as {guess}. If letters or signs look wrong, save it as UTF-8" if guess else "")


def _checked(sections: Iterable[Section]) -> list[Section]:
    kept, size = [], 0
    for section in sections:
        if (size := size + len(text := tidy(section.text))) > MAX_CHARACTERS:
            raise InputError(f"its text is over the limit of {MAX_CHARACTERS:,} characters. Split it")
        if any(map(str.isalnum, text)):
            kept.append(section._replace(text=text))
    return kept


def _markdown(text: str) -> Iterator[Section]:
    from markdown_it import MarkdownIt

    # A pasted picture is thousands of characters that mean nothing.
    lines = plain_lines(re.sub(r"data:[\w/+.-]{1,60};base64,[\w+/=]+", "", text))
    # The line that closes front matter would make a heading of it.
    front = lines.index("---", 1) + 1 if lines[:1] == ["---"] and "---" in lines[1:60] else 0
    # So would a rule under a paragraph or a table, which is why a heading must fit on one line.
    tokens = MarkdownIt().disable("inline").parse("\n" * front + "\n".join(lines[front:]))
    headings = {
        token.map[0]: (int(token.tag[1]), tokens[index + 1].content.strip("*_"))
        for index, token in enumerate(tokens)
        if token.type == "heading_open" and token.map and "\n" not in tokens[index + 1].content
    }
    return _under_headings(lines, headings)


def _html(source: str) -> Iterator[Section]:
    from finagent.knowledge.html import HEADING, PAGE_BREAK, page_text

    lines = page_text(source).replace(PAGE_BREAK, "").split("\n")
    headings = {
        number: (line.count(HEADING), line.lstrip(HEADING)) for number, line in enumerate(lines) if HEADING in line
    }
    return _under_headings([line.lstrip(HEADING) for line in lines], headings)


def _under_headings(lines: list[str], headings: dict[int, tuple[int, str]]) -> Iterator[Section]:
    """`headings` has the level and the title of each heading, by line number."""
    trail: dict[int, str] = {}
    start, has_body = 0, False

    def section(end: int) -> Section:
        titles = one_line(tidy(" > ".join(filter(None, trail.values()))))
        shown = titles if len(titles) <= _LONGEST_HEADING else "…" + titles[-_LONGEST_HEADING:]
        return Section("\n".join(lines[start:end]), shown or None)

    for number, line in enumerate(lines):
        if number not in headings:
            has_body = has_body or any(map(str.isalnum, line))
            continue
        level, title = headings[number]
        # A heading with nothing under it but a lower one opens that one's section.
        if has_body or level <= max(trail, default=0):
            yield section(number)
            start, has_body = number, False
        trail = {above: text for above, text in trail.items() if above < level} | {level: title}
    yield section(len(lines))


def _pdf(raw: bytes, tick: Tick) -> Document:
    from pypdf import PdfReader
    from pypdf.errors import DependencyError, FileNotDecryptedError

    try:
        pages = list(PdfReader(io.BytesIO(raw)).pages)
    except FileNotDecryptedError:
        raise InputError("it needs a password. Save a copy without one") from None
    except DependencyError:
        raise InputError("it is encrypted. Save a copy that is not, or install the cryptography package") from None
    except Exception:  # pypdf raises errors of every kind on a damaged file
        raise InputError("it is damaged, or not a PDF. Download or export it again") from None
    if len(pages) > MAX_PAGES:
        raise InputError(f"it has {len(pages):,} pages, over the limit of {MAX_PAGES:,}. Split it")
    unread: list[int] = []

    def sections() -> Iterator[Section]:
        for number, page in enumerate(pages, 1):
            tick(number - 1, len(pages))
            try:
                text = page.extract_text()
                legible = sum(map(str.isalnum, text))
                # A font that does not say which letters it draws gives control characters or names such as /g42.
                garbled = len("".join(re.findall(r"[\x00-\x08\x0e-\x1f\ufffd]|/[a-zA-Z]\d+", text))) * 2 > len(text)
                usable = not garbled and (legible >= _FEWEST_ON_SCAN or not page.images.keys())
            except Exception:
                usable = False
            if usable:
                yield Section(text, page=number)
            else:
                unread.append(number)

    found = _checked(sections())
    remedy = "Run OCR on it, for example with ocrmypdf"
    if not found:
        raise InputError(f"it has no text that can be read, as with a scanned file. {remedy}")
    listed = ", ".join(map(str, unread[:8])) + (f" and {len(unread) - 8} more" if len(unread) > 8 else "")
    caveat = f"left out {'pages' if unread[1:] else 'page'} {listed}, scanned or unreadable. {remedy}"
    return Document(found, caveat if unread else "")
