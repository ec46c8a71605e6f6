"""The findings and key figures that open a report, each figure with its working."""

import re
from collections.abc import Collection

from finagent.figures.figure import Figure
from finagent.language.text import one_line
from finagent.render.view import KeyFigure, View
from finagent.tools.call import Call

MOST_KEY_FIGURES = 8
# It holds a figure's place in a sentence. `named` removes it from outside text, as it does every control character.
_HELD = "\x00"


class Summary:
    def __init__(self) -> None:
        self._figures: list[Figure] = []
        self._sentences: dict[str, list[str]] = {}
        self._key_figures: dict[str, KeyFigure] = {}

    def cite(self, figure: Figure) -> str:
        """What stands for a figure in a sentence."""
        self._figures.append(figure)
        return f"{_HELD}{len(self._figures) - 1}{_HELD}"

    def say(self, topic: str, sentence: str) -> None:
        self._sentences.setdefault(topic, []).append(sentence)

    def feature(self, label: str, figure: Figure, period: str = "") -> None:
        self._key_figures.setdefault(label, KeyFigure(label, figure, one_line(period).removeprefix("the ")))

    @property
    def key_figures(self) -> list[KeyFigure]:
        return list(self._key_figures.values())[:MOST_KEY_FIGURES]

    def view(self, links: Collection[str]) -> View:
        written = "\n".join(f"- **{topic}.** {' '.join(each)}" for topic, each in self._sentences.items())
        text, figures = "", []
        for at, part in enumerate(written.split(_HELD)):
            if at % 2:
                figure = self._figures[int(part)]
                figures.append(figure.model_copy(update={"start": len(text), "end": len(text) + len(figure.text)}))
            text += figures[-1].text if at % 2 else part
        return View(text, figures=figures, links=links)


def named(text: object) -> str:
    """A name from outside, which must not become Markdown."""
    return one_line(re.sub(r"[\\`*_\[\]<>|~]", " ", str(text)))


def sourced(text: str, what: str, call: Call, link: str = "") -> Figure:
    return Figure(text=one_line(text), status="sourced", origin=f"{what}. {call.origin or call.spelt} {link}".strip())


def worked(text: str, working: str, *inputs: Figure) -> Figure:
    return Figure(text=one_line(text), status="derived", working=working, inputs=list(inputs))


def direction(change: float) -> str:
    return "down" if change < 0 else "up"
