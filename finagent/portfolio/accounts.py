"""Which account a file's rows belong to. One broker's files name an account in several ways, or not at all."""

import re

from finagent.errors import InputError
from finagent.portfolio.ledger import listed
from finagent.portfolio.reading.report import Reading
from finagent.portfolio.store import Change

DEFAULT = "default"
_MASKED = re.compile(r"(?:\.\.\.|X{2,}-?|\*{2,})\d*(\d{3})$")


def assign(reading: Reading, chosen: str, change: Change) -> None:
    named = list(dict.fromkeys(entry.account for entry in reading.entries if entry.account))
    if chosen and len(named) > 1:
        raise InputError(f"It has several accounts ({listed(named)}), so --account cannot name it. Leave that out.")
    known = {entry.account.casefold(): entry.account for entry in change.entries}
    broker = reading.broker
    theirs = list(dict.fromkeys(x.account for x in change.entries if broker and x.broker == broker and x.account))
    accounts = {}
    for name in dict.fromkeys(entry.account for entry in reading.entries):
        if chosen or name:
            account = chosen or next((other for other in theirs if _is_same(name, other)), name)
        elif len(theirs) > 1 and broker not in theirs:
            raise InputError(f"It does not say which {broker} account it is from. Give --account: {listed(theirs)}.")
        else:
            account = theirs[0] if len(theirs) == 1 else broker or DEFAULT
        accounts[name] = known.setdefault(account.casefold(), account)
    for entry in reading.entries:
        entry.account = "" if entry.action == "rename" else accounts[entry.account]
    if theirs == [broker] and len(named) == 1 and not chosen and named != theirs:
        change.rename_account(broker, accounts[named[0]])
        reading.note(f"Earlier {broker} files named no account, and were taken to be from {accounts[named[0]]} too.")


def _is_same(one: str, other: str) -> bool:
    """A masked number keeps only its last digits: `Individual ...123` is `XXXX-4123`, and `U***4123` is `U1234123`."""
    masked = [match[1] for name in (one, other) if (match := _MASKED.search(name))]
    return bool(masked) and one.endswith(masked[0]) and other.endswith(masked[0])
