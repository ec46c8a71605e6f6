"""Several answers under headings: a research report, or an exported conversation."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from rich.console import Group, RenderableType
from rich.text import Text

from finagent.language.text import one_line
from finagent.render import html, markdown, terminal
from finagent.render.view import View

_STYLE = """:root{color-scheme:light dark}body{font:16px/1.5 system-ui,sans-serif;max-width:52rem;margin:2rem auto;
padding:0 1rem}h2{margin-top:2rem}table{border-collapse:collapse;font-variant-numeric:tabular-nums}
th{border-bottom:1px solid #8886}pre{white-space:pre-wrap}"""
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


@dataclass(frozen=True)
class Document:
    title: str
    lead: str
    sections: Sequence[tuple[str, View]]

    def markdown(self) -> str:
        parts = [f"# {markdown.literal(one_line(self.title))}", markdown.literal(self.lead)]
        for heading, view in self.sections:
            parts += [f"## {markdown.literal(one_line(heading))}", markdown.answer(view)]
        return "\n\n".join(parts) + "\n"

    def html(self) -> str:
        title = escape(one_line(self.title))
        body = "\n".join(f"<h2>{escape(one_line(heading))}</h2>{html.answer(view)}" for heading, view in self.sections)
        return (
            f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><title>{title}</title>\n'
            f'<meta name="viewport" content="width=device-width">\n'
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n<style>{_STYLE}</style></head>\n'
            f"<body><h1>{title}</h1><p>{escape(self.lead)}</p>\n{body}\n</body></html>\n"
        )

    def __rich__(self) -> RenderableType:
        parts: list[RenderableType] = [Text(one_line(self.title), "bold underline"), Text(self.lead)]
        for heading, view in self.sections:
            parts += [Text(f"\n{one_line(heading)}", "bold"), terminal.answer(view)]
        return Group(*parts)
