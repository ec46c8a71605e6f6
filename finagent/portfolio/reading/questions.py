"""What a file leaves open. A terminal asks it, and elsewhere the message names the option that answers it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from finagent.errors import InputError

ACTIONS = {
    "buy": "buy", "sell": "sell", "dividend": "dividend", "reinvest": "reinvest", "reward": "reward", "split": "split",
    "transfer_in": "transfer_in", "transfer_out": "transfer_out", "transfer": "move", "merger": "exchange",
    "spinoff": "spinoff", "short": "short", "cover": "cover", "expired": "expiry", "cancel": "cancel",
    "interest": "interest", "fee": "fee", "tax": "tax", "deposit": "deposit", "withdrawal": "withdrawal",
    "ignore": "ignore",
}  # fmt: skip
"""What a user may call a file's word for an action, with the reader's name for it."""
PLAIN_LAYOUT = (
    "copy the trades into a sheet with the columns date, action (buy or sell), symbol, quantity, amount and currency"
)
"""The way that works where no option does."""


@dataclass(frozen=True)
class Question:
    kind: Literal["column", "meaning", "mapping", "dates", "decimal"]
    """Which column holds the field `subject`; what the column or word `subject` means; a mapping; or that option."""
    subject: str
    text: str
    choices: Sequence[str]
    likeliest: str = ""

    def mapping(self, answer: str) -> str:
        if self.kind == "mapping":
            return answer
        return f"{self.subject}={answer}" if self.kind == "column" else f"{answer}={self.subject}"

    def option(self, answer: str) -> str:
        return f'--map "{self.mapping(answer)}"'


class Unsettled(InputError):
    def __init__(self, message: str, questions: Sequence[Question], rows: Sequence[Sequence[str]]) -> None:
        """`rows` are the header and the first rows of the table in question."""
        super().__init__(message)
        self.questions, self.rows = questions, rows


class UnknownAction(ValueError):
    """A row's action is not known, or could mean several things. The text says why."""

    def __init__(self, reason: str, word: str, choices: Sequence[str] = tuple(ACTIONS)) -> None:
        super().__init__(reason)
        self.question = Question("meaning", word, f"What does the action {word!r} mean?", choices)

    @property
    def advice(self) -> str:
        choices = self.question.choices
        cost = " Ignoring it drops its rows, with the shares and money that they move." if "ignore" in choices else ""
        if len(choices) <= 3:
            return f"Say which: {' or '.join(map(self.question.option, choices))}.{cost}"
        return f"Name it with {self.question.option('ACTION')}, where ACTION is one of: {', '.join(choices)}.{cost}"
