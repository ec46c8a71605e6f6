"""Which addresses may become links.

A link hides its address, and a model that was led astray can put the user's data in one. So only an address that a
tool returned is a link. Any other is shown in full, as text.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

_ADDRESS = re.compile(r"https?://[^\s<>\"\\()\[\]]+")
# Every link of Markdown has one of these two: `[text](address)`, or `[name]: address` for a reference.
_TARGET = re.compile(rf"\](?:\(({_ADDRESS.pattern})\)|(?=[(:]))")


def in_fields(data: Any) -> Iterator[str]:
    """The addresses that are the whole value of a field, such as an article's `url`, and a figure's `other_links`."""
    if isinstance(data, Mapping):
        others = data.get("other_links")
        values = [*data.values(), *(others if isinstance(others, list) else ())]
        yield from (value for value in values if isinstance(value, str) and _ADDRESS.fullmatch(value))
        data = list(data.values())
    for each in data if isinstance(data, list) else ():
        yield from in_fields(each)


def in_text(text: str) -> list[str]:
    return [address.rstrip(".,;'") for address in _ADDRESS.findall(text)]


def only_to(addresses: Collection[str], markdown: str) -> str:
    """`markdown` with every other link turned into text."""
    return _TARGET.sub(lambda found: found[0] if found[1] in addresses else f"]\\{found[0][1:]}", markdown)
