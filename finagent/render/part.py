"""What a workbook is made of. It is apart from the code that writes one, which most runs need not load."""

from collections.abc import Sequence
from dataclasses import dataclass

from finagent.tools.call import Call


@dataclass(frozen=True)
class Part:
    """A question, or a section of a report."""

    heading: str
    calls: Sequence[Call]
    text: str = ""
    """What was written about the results, if it says more than they do."""
    notices: Sequence[str] = ()
