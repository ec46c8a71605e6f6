"""What the tools on the portfolio share: the part that is asked about, and amounts as text."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from finagent.errors import InputError
from finagent.tools import formats

if TYPE_CHECKING:
    from finagent.portfolio.book import Book
    from finagent.portfolio.entries import Entry

Only = Annotated[str, Field(description="One account or symbol. Default: the whole portfolio.")]

_EVERYTHING = ("", "all", "portfolio", "my portfolio", "everything", "total")


def part(entries: Sequence["Entry"], only: str) -> tuple[str, Callable[[tuple[str, str]], bool]]:
    """What a title says of the part, such as `, account ISA`, and whether an account's symbol is in it."""
    from finagent.portfolio.editing import select

    only = only.strip()
    with suppress(InputError):
        if only:
            account = select(entries, "", only)[0].account
            return f", account {account}", lambda key: key[0] == account
    if only.lower() in _EVERYTHING:
        return "", lambda key: True
    symbol = select(entries, only, "")[0].symbol
    return f", {symbol} only", lambda key: key[1] == symbol


def all_notes(book: "Book", own: Sequence[str]) -> list[str]:
    """Doubts about what is held come first, as they put every figure in doubt."""
    return list(dict.fromkeys([*book.doubts(), *own, *book.market_gaps(), *book.ledger.notes, *book.notes]))


def money(amount: float | None, currency: str = "", *, signed: bool = False, digits: int = 2) -> str:
    if amount is None:
        return formats.UNKNOWN
    sign = "+" if signed and round(amount, digits) > 0 else ""
    return f"{sign}{formats.number(amount, digits)} {currency}".rstrip()


def leaving_out(names: Collection[str]) -> str:
    """For the end of a headline, which must not pass for the whole portfolio's."""
    if not names:
        return ""
    return f", leaving out {' and '.join(names) if len(names) <= 2 else f'{len(names)} holdings'}"
