"""What a tool shows. One card gives the model's text, a direct answer, and the terminal's and notebook's views."""

from collections.abc import Mapping, Sequence

from pydantic import BaseModel, ConfigDict, field_validator

from finagent.tools.charts import Chart, Line, Series
from finagent.tools.formats import UNKNOWN

OUT_OF_DATE = "OUT OF DATE"
"""Ends the source of a card whose data was served because no provider could be reached."""


class Table(BaseModel):
    model_config = ConfigDict(frozen=True)

    columns: Sequence[Line]
    rows: Sequence[Sequence[Line]]
    links: Sequence[Line] = ()
    """A web address for each row. The model is not shown them."""


class Bars(BaseModel):
    """Percentages to draw side by side. They repeat a column of the table, so the model is not shown them."""

    model_config = ConfigDict(frozen=True)

    title: Line
    values: dict[Line, float]

    @classmethod
    def of(cls, title: str, values: Mapping[str, float | None]) -> "Bars | None":
        known = {name: value for name, value in values.items() if value is not None}
        return cls(title=title, values=known) if len(known) > 1 else None


class Card(BaseModel):
    model_config = ConfigDict(frozen=True)

    title: Line
    headline: Line = ""
    """The answer in one line."""
    facts: dict[Line, Line] = {}
    """Text by label. Facts that are unknown are left out."""
    table: Table | None = None
    chart: Chart | None = None
    """The model is not shown it."""
    series: Sequence[float] = ()
    """Values with no dates, oldest first. With `bars`, it is what stored cards may have in place of a chart."""
    bars: Bars | None = None
    notes: Sequence[Line] = ()
    source: Line = ""
    """Source and time, filled in from the result's records."""

    @field_validator("facts")
    @classmethod
    def _known(cls, facts: dict[str, str]) -> dict[str, str]:
        return {label: text for label, text in facts.items() if text != UNKNOWN}

    @property
    def drawn(self) -> Chart | None:
        if self.bars:
            return Chart.bars(self.bars.title, "%", self.bars.values, signed=True)
        if len(self.series) > 1:
            line = Series(name=self.title, points=list(enumerate(self.series)))
            return Chart(kind="lines", title="", axis="none", series=[line])
        return self.chart

    def lines(self) -> list[str]:
        lines = [f"{self.title}: {self.headline}" if self.headline else self.title]
        lines += [f"{label}: {text}" for label, text in self.facts.items()]
        if self.table:
            lines += [" | ".join(row) for row in (self.table.columns, *self.table.rows)]
        return lines + [f"Note: {note}" for note in self.notes]


def quoted(label: str, text: str, score: float, weak: bool) -> Table:
    """A passage that a search found. Each line is marked as quoted, so that none can pass for a note or a source."""
    doubt = ", a weak match that may not be about the question" if weak else ""
    return Table(
        columns=[f"{label} (score {score:.2f}{doubt})"], rows=[[f"> {line}"] for line in text.splitlines() if line]
    )


def as_text(cards: Sequence[Card]) -> str:
    sources = dict.fromkeys(f"Source: {card.source}" for card in cards if card.source)
    return "\n".join([*(line for card in cards for line in card.lines()), *sources])
