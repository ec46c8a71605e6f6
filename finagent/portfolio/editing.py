"""Changes made by hand. Like an import, each can be undone."""

import re
from collections.abc import Sequence
from contextlib import suppress

from finagent.errors import InputError
from finagent.market import spans
from finagent.portfolio import accounts, store
from finagent.portfolio.counting import unified
from finagent.portfolio.entries import BY_HAND, CASH, Entry
from finagent.portfolio.importing import hints_from, merge
from finagent.portfolio.instruments import identify, is_quotable
from finagent.portfolio.ledger import listed
from finagent.portfolio.reading.files import Row, Sheet
from finagent.portfolio.reading.reader import read
from finagent.settings import Settings


def add(settings: Settings, cells: dict[str, str], account: str) -> tuple[Entry, list[str]]:
    """Record one transaction, given as the cells of a row. Returns it with any doubts."""
    cells = {name: " ".join(text.split()) for name, text in cells.items()} | {
        "date": cells["date"] or str(spans.today())
    }
    # A bare ticker means the listing that is already held.
    with suppress(InputError):
        if cells["symbol"] and not cells["currency"]:
            cells["symbol"] = select(store.load(settings), cells["symbol"], account)[0].symbol
    sheet = Sheet("", [Row(0, list(cells)), Row(1, list(cells.values()))])
    try:
        reading = read([sheet], hints_from(settings, decimal="." if "," not in "".join(cells.values()) else ""))
    except InputError as error:
        raise _not_added(str(error)) from None
    # A reinvestment is a dividend and then a purchase.
    entry = next((each for each in reading.entries if each.quantity), reading.entries[0])
    with store.changing(settings, f"addition of {entry.action} {entry.symbol}".strip()) as change:
        holders = sorted({x.account for x in unified(change.entries) if x.symbol == entry.symbol and x.account})
        if not account and entry.symbol and entry.action != "buy" and len(holders) > 1:
            raise InputError(f"{entry.symbol} is in several accounts. Give --account: {listed(holders)}.")
        for each in reading.entries:
            each.account = holders[0] if entry.symbol and len(holders) == 1 else ""
            each.reference = BY_HAND
        accounts.assign(reading, account, change)
        if problems := (result := merge("", reading, change, repeats=True)).problems:
            raise _not_added(problems[0])
    return entry, result.notes + change.notes


def remove(settings: Settings, symbol: str, account: str, ids: Sequence[int]) -> int:
    """Remove the entries that fit everything given, and count them."""
    if not (symbol or account or ids):
        raise InputError("Say what to remove: a symbol, --account or --id.")
    what = " ".join(filter(None, [symbol, account, *(f"#{each}" for each in ids)]))
    with store.changing(settings, f"removal of {what}") as change:
        found = select(change.entries, symbol, account)
        if absent := set(ids) - {entry.id for entry in found}:
            raise InputError(f"There is no entry {min(absent)} to remove. See `finagent portfolio transactions`.")
        change.remove(found := [entry for entry in found if not ids or entry.id in ids])
    return len(found)


def rename(settings: Settings, old: str, new: str) -> tuple[str, str]:
    """Keep an instrument under another symbol, in earlier and later imports alike."""
    symbol = identify(new.strip(), "", "", "", "", settings.market.home).symbol
    if not is_quotable(symbol) or symbol == CASH:
        raise InputError(f"{new[:40]!r} is not a symbol. Give one such as VT, VWRL:AMS or VWRL.AS.")
    with store.changing(settings, f"renaming of {old}") as change:
        old = select(change.entries, old or "?", "")[0].symbol
        change.add([Entry(spans.today(), "rename", symbol=old, name=symbol)])
    return old, symbol


def select(entries: Sequence[Entry], symbol: str, account: str) -> list[Entry]:
    """The entries of a symbol, an account or both. A name that fits none, or several, is an error."""
    found = unified(entries)
    if account and not (found := [entry for entry in found if entry.account.casefold() == account.casefold()]):
        names = listed(sorted({entry.account for entry in entries} - {""}), 20)
        raise InputError(f"There is no account named {account[:60]}. Accounts: {names or 'none'}.")
    if not symbol:
        return found
    found = [entry for entry in found if entry.action != "rename"]
    text, known = symbol.upper(), {entry.symbol for entry in found}
    fits = {text} & known or {entry.symbol for entry in found if text in (entry.symbol.partition(":")[0], entry.isin)}
    fits = fits or {identify(symbol, "", "", "", "", None).symbol} & known
    if len(fits) > 1:
        raise InputError(f"{symbol} could be {listed(sorted(fits))}. Give the one you mean.")
    if not fits:
        raise InputError(f"The portfolio has no {symbol[:60]}. See `finagent portfolio holdings`.")
    return [entry for entry in found if entry.symbol in fits]


def _not_added(reason: str) -> InputError:
    """The reader's message, without its talk of lines and of the options of an import."""
    reason = re.sub(r"^(No row could be read\. )?(Line 1: )?| (Name it with|Say which:) .*", "", reason)
    reason = re.sub(
        r", and the other (dates|numbers) do not settle it.*", ". Write it as 2024-03-25 or 1500.5.", reason
    )
    return InputError(f"Nothing was added: {reason} Example: finagent portfolio add buy KO 10 62.50 --date 2024-03-25")
