"""Several answers under headings: a research report, or an exported conversation."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.console import Group, RenderableType
from rich.text import Text

from finagent.language.text import one_line
from finagent.render import markdown, terminal
from finagent.render.grids import facts
from finagent.render.page import page
from finagent.render.view import KeyFigure, View


@dataclass(frozen=True)
class Document:
    title: str
    lead: str
    sections: Sequence[tuple[str, View]]
    key_figures: Sequence[KeyFigure] = ()
    notices: Sequence[str] = ()

    def markdown(self) -> str:
        parts = [f"# {markdown.literal(one_line(self.title))}", markdown.literal(self.lead)]
        parts += [f"**{markdown.literal(notice)}**" for notice in self.notices]
        if self.key_figures:
            parts.append("\n".join(f"- {markdown.literal(f'{name}: {text}')}" for name, text in self._key_figures))
        for heading, view in self.sections:
            parts += [f"## {markdown.literal(one_line(heading))}", markdown.answer(view)]
        return "\n\n".join(parts) + "\n"

    def html(self) -> str:
        return page(self.title, self.lead, self.sections, self.key_figures, self.notices)

    @property
    def _key_figures(self) -> list[tuple[str, str]]:
        return [(f"{label}, {period}" if period else label, each.text) for label, each, period in self.key_figures]

    def __rich__(self) -> RenderableType:
        parts: list[RenderableType] = [Text(one_line(self.title), "bold underline"), Text(self.lead)]
        parts += [Text(notice, "yellow") for notice in self.notices]
        if self.key_figures:
            parts += [Text(), facts((name, Text(text, "bold")) for name, text in self._key_figures)]
        for heading, view in self.sections:
            parts += [Text(f"\n{one_line(heading)}", "bold"), terminal.answer(view)]
        return Group(*parts)
