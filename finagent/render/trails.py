"""The way from a figure through its working to each source, in words."""

from collections.abc import Sequence

from finagent.figures.figure import Figure
from finagent.language.text import one_line


def said(figure: Figure) -> str:
    """One step of the way."""
    if figure.working:
        rests = " (rests on an assumption)" if figure.assumed else " (unverified)" if figure.is_doubted else ""
        return one_line(f"{figure.text} = {figure.working}{rests}")
    if figure.status == "unverified":
        return one_line(f"{figure.text}: {'assumed' if figure.assumed else 'unverified, as no source has it'}")
    return one_line(f"{figure.text}: {figure.origin or figure.status}")


def outline(figures: Sequence[Figure]) -> list[str]:
    """Each figure with what it rests on indented below it. A figure that the answer repeats stands once."""
    trails = ("\n".join("  " * depth + said(part) for depth, part in figure.trail()) for figure in figures)
    return list(dict.fromkeys(trails))
