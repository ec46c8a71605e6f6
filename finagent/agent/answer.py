"""What a question comes back as. This module is light: it imports no LangChain."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from finagent.agent.outcome import FIND_TOOLS, Offer, Outcome, Status, Usage
from finagent.figures.figure import Figure
from finagent.tools.call import Call

if TYPE_CHECKING:
    import pandas

__all__ = ["FIND_TOOLS", "Answer", "Call", "Figure", "Offer", "Status", "Usage", "doubting"]


class Answer(Outcome):
    """`model_dump(mode="json")` is the object that `finagent ask --json` prints.

    `answer` is `text` followed by the `notices`, so show either it or those two. It is empty when nothing could be
    answered, and holds the data in hand when the model failed after the data came.
    """

    def dataframes(self, *, plain: bool = False) -> "list[pandas.DataFrame]":
        """The rows of each call that succeeded, such as the days of a history.

        Each frame has the fields as JSON has them, followed by plain names for the nested ones and a real `date`.
        With `plain` it has the plain names alone, and every day and time is a real one.
        """
        from finagent.render.frames import full_frame, plain_frame

        return [plain_frame(call.data) if plain else full_frame(call.data) for call in self.calls if call.ok]

    def _repr_html_(self) -> str:
        from finagent.agent.showing import view_of
        from finagent.render import html

        return html.answer(view_of(self, with_error=True))

    def __str__(self) -> str:
        return "\n\n".join(filter(None, [self.answer, doubting(self.figures), self.error]))


def doubting(figures: Sequence[Figure]) -> str:
    """For where only text is shown, which must not pass an untraced figure or an assumption off as a fact."""
    doubted = ", ".join(dict.fromkeys(figure.text for figure in figures if figure.is_doubted))
    assumed = ", ".join(dict.fromkeys(figure.text for figure in figures if figure.assumed))
    lines = [
        doubted and f"Unverified, as no source has them: {doubted}.",
        assumed and f"Assumed, or resting on an assumption: {assumed}.",
    ]
    return "\n".join(filter(None, lines))
