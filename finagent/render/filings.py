"""The filings behind an answer. A model's text does not cite them, so they are listed under it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from finagent.language.text import one_line
from finagent.tools.call import Call

_CITATION = ("form", "filed", "link")


def filings_in(calls: Iterable[Call]) -> list[str]:
    """The form, date and link of each filing that the SEC's results cite, newest first."""
    from_sec = (call for call in calls if "sec" in (call.source or "").split("+"))
    found = {each["link"]: each for call in from_sec for each in _citations(call.data)}
    newest_first = sorted(found.values(), key=lambda each: each["filed"], reverse=True)
    return [one_line(f"{_name(each)} filed {each['filed']}: {each['link']}") for each in newest_first]


def _name(citation: Mapping[str, Any]) -> str:
    form = f"Form {citation['form']}" if citation["form"].partition("/")[0].isdigit() else citation["form"]
    return " ".join(filter(None, [citation.get("symbol"), form, citation.get("exhibit")]))


def _citations(data: Any) -> Iterator[Mapping[str, Any]]:
    if isinstance(data, Mapping):
        if all(isinstance(data.get(name), str) for name in _CITATION):
            yield data
        data = list(data.values())
    for each in data if isinstance(data, list) else ():
        yield from _citations(each)
