"""The tagged figures of one report, with the segments and products that company facts leave out."""

import re
from collections.abc import Iterator, Mapping
from datetime import date
from decimal import Decimal, InvalidOperation
from typing import Any, NamedTuple

from lxml import etree

_XLINK = "{http://www.w3.org/1999/xlink}"
_NIL = "{http://www.w3.org/2001/XMLSchema-instance}nil"
_SPELT = "none one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905


class Fact(NamedTuple):
    concept: str
    """Without its prefix, as is each axis."""
    start: date | None
    end: date
    members: tuple[tuple[str, str], ...]
    """Each axis that narrows the figure, with its member."""
    unit: str
    value: float


class Tagged(NamedTuple):
    facts: list[Fact]
    """In the order of the report, each once."""
    schema: str | None
    """The name of the file that defines the company's own tags."""
    cells: frozenset[str]
    """The short texts of its tables, among which are the names of its segments."""


def parse_tagged(body: bytes) -> Tagged:
    """Inline XBRL, or the separate instance file that reports had before about 2019."""
    root = _tree(body)
    contexts = {each.get("id"): context for each in root.iter("{*}context") if (context := _context(each))}
    units = {each.get("id"): _unit(each) for each in root.iter("{*}unit")}
    facts = []
    for element in root.iterfind(".//*[@unitRef]"):
        value = _value(element)
        if value is not None and element.get("contextRef") in contexts:
            concept = _local(element.get("name") or etree.QName(element).localname)
            facts.append(
                Fact(concept, *contexts[element.get("contextRef")], units.get(element.get("unitRef"), ""), value)
            )
    schema = next((each.get(f"{_XLINK}href") for each in root.iter("{*}schemaRef")), None)
    cells = (" ".join("".join(row[0].itertext()).split()) for row in root.iter("{*}tr") if len(row))
    return Tagged(list(dict.fromkeys(facts)), schema, frozenset(cell for cell in cells if len(cell) < 100))


def parse_labels(body: bytes) -> dict[str, str]:
    """By tag, as in `aapl:GreaterChinaSegmentMember`: its short label, or else its standard one."""
    root = _tree(body)
    tags = {
        each.get(f"{_XLINK}label"): each.get(f"{_XLINK}href", "").rpartition("#")[2].replace("_", ":", 1)
        for each in root.iter("{*}loc")
    }
    arcs = {each.get(f"{_XLINK}to"): each.get(f"{_XLINK}from") for each in root.iter("{*}labelArc")}
    labels = {}
    for role in ("label", "terseLabel"):
        for each in root.iter("{*}label"):
            tag = tags.get(arcs.get(each.get(f"{_XLINK}label")))
            if tag and each.text and each.get(f"{_XLINK}role", "").endswith(f"/{role}"):
                labels[tag] = each.text.replace("[Member]", "").strip()
    return labels


def _tree(body: bytes) -> Any:
    # The archive may wrap a file in tags of its own, which XML does not allow before the declaration.
    start = re.search(rb"<\?xml|<html", body[:2000])
    parser = etree.XMLParser(recover=True, huge_tree=True, resolve_entities=False, remove_comments=True)
    root = etree.fromstring(body[start.start() if start else 0 :], parser)
    return etree.Element("empty") if root is None else root


def _context(element: Any) -> tuple[date | None, date, tuple[tuple[str, str], ...]] | None:
    start = element.findtext(".//{*}startDate")
    end = element.findtext(".//{*}endDate") or element.findtext(".//{*}instant")
    if not end:
        return None
    return _day(start) if start else None, _day(end), tuple(sorted(_members(element)))


def _members(context: Any) -> Iterator[tuple[str, str]]:
    for each in context.iter("{*}explicitMember", "{*}typedMember"):
        yield _local(each.get("dimension", "")), "".join(each.itertext()).strip()


def _day(text: str) -> date:
    return date.fromisoformat(text.strip()[:10])


def _unit(element: Any) -> str:
    return "/".join(_local(each.text or "") for each in element.iter("{*}measure"))


def _value(element: Any) -> float | None:
    attributes: Mapping[str, str] = element.attrib
    if attributes.get(_NIL) in ("true", "1"):
        return None
    text = "".join(element.itertext()).strip().lower()
    style = _local(attributes.get("format", "")).replace("-", "")
    if style in ("fixedzero", "zerodash") or (style == "numwordsen" and text in ("no", "nil", "zero")):
        text = "0"
    elif style == "numwordsen":
        text = str(_SPELT.index(text)) if text in _SPELT else ""
    elif "commadecimal" in style:
        text = text.replace(".", "").replace(",", ".")
    try:
        # Decimal, so that 280.678 million is whole.
        value = Decimal(re.sub(r"[,\s]", "", text)).scaleb(int(attributes.get("scale", 0)))
    except InvalidOperation:
        return None
    return float(-value if attributes.get("sign") == "-" else value) if value.is_finite() else None


def _local(name: str) -> str:
    return name.strip().rpartition(":")[2]
