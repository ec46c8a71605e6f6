"""Brings files into the portfolio, all of them or none."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

from finagent.errors import InputError
from finagent.market import spans
from finagent.portfolio import accounts, store
from finagent.portfolio.counting import unified
from finagent.portfolio.entries import CASH, Entry, in_bulk, plain, unmatched
from finagent.portfolio.ledger import listed, replay
from finagent.portfolio.reading import dates
from finagent.portfolio.reading.reader import read_file
from finagent.portfolio.reading.report import Hints, Reading, checked_currency, with_mappings
from finagent.portfolio.store import Change
from finagent.settings import Settings

_USUAL_SPLITS = {Fraction(n) for n in (2, 3, 4, 5, 6, 7, 8, 10, 15, 20, 25, 30, 40, 50, 100, "3/2")}


@dataclass(frozen=True)
class Imported:
    file: str
    broker: str | None
    accounts: list[str]
    positions: int
    transactions: int
    already_there: int
    problems: list[str]
    """One for each row that was not understood, and was left out."""
    notes: list[str]


def hints_from(settings: Settings, mappings: Sequence[str] = (), **given: str) -> Hints:
    """Check what the user typed. A mapping is `field=column` or `action=word`."""
    usual = settings.portfolio.currency or "USD"
    hints = with_mappings(
        Hints(home=settings.market.home, usual_currency=usual, folder=settings.home / "layouts"), mappings
    )
    hints = replace(hints, **{name: " ".join(value.split()) for name, value in given.items()})  # type: ignore[arg-type]
    if hints.as_of and ((day := dates.last_in(hints.as_of, hints.dates)) is None or dates.is_future(day)):
        raise InputError(f"--as-of takes a day up to today, such as {spans.today()}.")
    return replace(hints, currency=checked_currency(hints.currency))


@in_bulk()
def import_files(
    settings: Settings,
    paths: Sequence[Path],
    hints: Hints,
    *,
    dry_run: bool = False,
    replacing: bool = False,
    read: Callable[[Path, Hints], Reading] = read_file,
) -> tuple[list[Imported], list[str]]:
    """What each file added, and what the portfolio as a whole now leaves in doubt."""
    readings = [read(path, hints) for path in paths]
    description = f"import of {', '.join(path.name for path in paths)}".encode(errors="replace").decode()
    results = []
    lists: dict[tuple[str, date | None], tuple[Path, Counter[object]]] = {}
    with store.changing(settings, description, dry_run=dry_run) as change:
        for path, reading in zip(paths, readings, strict=True):
            try:
                # Not when it is read, as a terminal asks for the currency after that.
                _check_currency(reading)
                accounts.assign(reading, hints.account, change)
            except InputError as error:
                raise InputError(f"{path}: {error}") from None
            _refuse_rival_lists(path, reading, lists)
            if replacing:
                named = {entry.account for entry in reading.entries}
                change.remove(x for x in change.entries if x.account in named and x.id < change.first_id)
            results.append(merge(str(path), reading, change))
    return results, change.notes


def _check_currency(reading: Reading) -> None:
    if reading.without_currency:
        raise InputError(
            f"Nothing was imported, as nothing tells the currency of {listed(reading.without_currency)}, and the file "
            "does not look American. Give its code with --currency. If the rows differ, add a column Currency."
        )


def merge(file: str, reading: Reading, change: Change, *, repeats: bool = False) -> Imported:
    """Add what is new. With `repeats`, a transaction counts even if one like it is there."""
    _settle_splits(reading, change.entries)
    if reading.layout.sales_name_their_purchase:
        _drop_sales_of_unknown_lots(reading, change.entries)
    earlier = _by_account(change.entries)
    positions = _newer_positions(reading, change)
    rows = [entry for entry in reading.entries if entry.action != "position"]
    known = [entry for entry in change.entries if entry.action != "position"]
    new = rows if repeats else unmatched(rows, known)
    if len(new) < len(rows) and not reading.broker:
        _note_edits(reading, rows, known)
    if reading.broker:
        _note_twins(reading, new, known)
    listed_on = {x.account: x.day for x in change.entries if x.action == "position"}
    for entry in new:
        if (
            entry.quantity
            and (day := listed_on.get(entry.account))
            and entry.day <= day
            and not (repeats and entry.day == day)
        ):
            text = (
                f"The positions of {{}} on {day} already include earlier trades, so those do not change what is held."
            )
            reading.note(text, entry.account)
    added = {id(entry) for entry in (*positions, *new)}
    change.add(entry for entry in reading.entries if id(entry) in added)
    if not repeats:
        _note_unlisted(reading, change, [*positions, *new], earlier)
    names = sorted({entry.account for entry in reading.entries} - {""})
    held = sum(bool(entry.quantity) for entry in positions)
    there = len(reading.entries) - len(added)
    return Imported(file, reading.broker or None, names, held, len(new), there, reading.problems, reading.notes)


def _by_account(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    """The positions among `entries`."""
    found: dict[str, list[Entry]] = {}
    for entry in entries:
        if entry.action == "position":
            found.setdefault(entry.account, []).append(entry)
    return found


def _content(positions: Sequence[Entry]) -> Counter[object]:
    return Counter((entry.symbol, entry.quantity, entry.amount, entry.currency) for entry in positions)


def _refuse_rival_lists(
    path: Path, reading: Reading, seen: dict[tuple[str, date | None], tuple[Path, Counter[object]]]
) -> None:
    """Of two lists of one account's positions in one import, only their dates can tell which stands."""
    for account, rows in _by_account(reading.entries).items():
        day = max(entry.day for entry in rows) if reading.dated else None
        for (other_account, other_day), (other, content) in seen.items():
            if other_account == account and (day == other_day or not (day and other_day)) and content != _content(rows):
                raise InputError(
                    f"{other} and {path} list different positions for the account {account}, so one would replace the "
                    "other. Nothing was imported. Import them one at a time, each with its own --account NAME, "
                    "or put them in one sheet."
                )
        seen[account, day] = path, _content(rows)


def _note_unlisted(reading: Reading, change: Change, added: Sequence[Entry], earlier: dict[str, list[Entry]]) -> None:
    """Name what would still be held, but for a list of positions that lacks it."""
    touched = {entry.account for entry in added if entry.quantity}
    days = {account: rows[0].day for account, rows in _by_account(change.entries).items() if account in touched}
    if not days:
        return
    replaced = [entry for account in _by_account(added) for entry in earlier.get(account, ())]
    entries = unified([*change.entries, *replaced])
    current, old = entries[: len(change.entries)], entries[len(change.entries) :]
    stated = {(x.account, x.symbol) for x in current if x.action == "position"}
    history = [x for x in current if x.action != "position" and x.account in days and x.day <= days[x.account]]
    held = replay([*history, *old]).holdings()
    for account, day in days.items():
        if gone := [x.symbol for x in held if x.account == account and (account, x.symbol) not in stated]:
            reading.note(
                f"No longer counted as held in {account}, as its positions of {day} lack them: "
                f"{listed(('cash' if x == CASH else x for x in gone), 20)}. If you still hold them, run "
                "`finagent portfolio undo` and import this file with --account NAME, or add them to the positions."
            )


def _newer_positions(reading: Reading, change: Change) -> list[Entry]:
    """A list of positions is all that an account held on its day, so it takes the place of an earlier one."""
    stored, kept = _by_account(change.entries), []
    for account, rows in _by_account(reading.entries).items():
        day, old = max(entry.day for entry in rows), stored.get(account, [])
        if len(latest := [entry for entry in rows if entry.day == day]) < len(rows):
            reading.note(f"The file has positions of several days. Only those of {day} were taken.")
        if old and _content(old) == _content(latest) and (day == old[0].day or not reading.dated):
            continue
        if old and day < old[0].day:
            reading.note(f"{account} has newer positions, of {old[0].day}, which were kept. --replace overrides that.")
            continue
        if old:
            change.remove(old)
            reading.note(
                f"These positions replace the earlier ones of {account}. If they are another account's, "
                "run `finagent portfolio undo` and import with --account."
            )
        if not reading.dated:
            reading.note("The positions have no date, and were taken as today's. Give --as-of if they are older.")
        kept += latest
    return kept


def _note_edits(reading: Reading, rows: Sequence[Entry], known: Sequence[Entry]) -> None:
    """A corrected row of a sheet looks like a new one, and its old version would stay."""
    first, last = min(entry.day for entry in rows), max(entry.day for entry in rows)
    names = {entry.account for entry in rows}
    expected = [x for x in known if x.account in names and first <= x.day <= last and not (x.broker or x.reference)]
    for entry in unmatched(expected, rows):
        reading.note(
            "Earlier imports have rows from this period that the file lacks: {}. They still count. "
            "If the file corrects them, import it with --replace.",
            f"{entry.day} {entry.action} {entry.symbol}".strip(),
        )


def _note_twins(reading: Reading, new: Sequence[Entry], known: Sequence[Entry]) -> None:
    """A file that was once imported as an own sheet goes to another account when its broker has become known."""

    def trade(entry: Entry) -> object:
        return entry.day, entry.action, entry.symbol, entry.quantity

    unnamed = {trade(entry): entry.account for entry in known if entry.quantity and not entry.broker}
    for entry in new:
        if (account := unnamed.get(trade(entry))) and account != entry.account:
            reading.note(
                "The same trades are also in the account {}, and now count twice. If they are from this file, "
                "take them out with `finagent portfolio remove --account NAME`.",
                account,
            )


def _drop_sales_of_unknown_lots(reading: Reading, known: Sequence[Entry]) -> None:
    bought = {entry.reference for entry in (*known, *reading.entries) if entry.action == "buy"}
    strays = [entry for entry in reading.entries if entry.action == "sell" and entry.reference not in bought]
    for entry in strays:
        reading.note(
            "Sales of positions whose opening is not on record were left out: {}. "
            "For their gains, import a statement from the account's start.",
            entry.symbol,
        )
    dropped = set(map(id, strays))
    reading.entries = [entry for entry in reading.entries if id(entry) not in dropped]


def _settle_splits(reading: Reading, known: Sequence[Entry]) -> None:
    """In a person's own sheet, `split, 4` may give the ratio, the shares added or the new total."""
    splits = [x for x in reading.entries if x.action == "split" and x.quantity]
    # Beside a row that takes the old shares away, the figure can only be the new ones.
    in_two_rows = {(x.account, x.symbol, x.day) for x in splits if (x.quantity or 0) < 0}
    for entry in sorted(splits, key=lambda x: x.day):
        if (entry.account, entry.symbol, entry.day) in in_two_rows:
            entry.ratio = None
            continue
        if not entry.ratio:
            if reading.layout.own:
                text = "A split's figure was read as the shares added: {}. If it is a ratio, write it as 4 for 1."
                reading.note(text, entry.place)
            continue
        same = [x for x in known if (x.account, x.symbol) == (entry.account, entry.symbol) and x.day < entry.day]
        more = [
            x for x in reading.entries if (x.account, x.symbol) == (entry.account, entry.symbol) and x.day < entry.day
        ]
        held = Fraction(sum(holding.quantity for holding in replay([*same, *unmatched(more, same)]).holdings()))
        figure, ratio = Fraction(entry.quantity or 0), entry.ratio
        if ratio == figure:
            ratios = {figure, *((1 + figure / held, figure / held) if held > 0 else ())} & _USUAL_SPLITS
            ratios |= {figure} if figure < 1 and 1 / figure in _USUAL_SPLITS and not ratios else set()
        else:
            ratios = {1 / each for each in (figure, held / figure) if each in _USUAL_SPLITS}
        if len(ratios) == 1:
            ratio = ratios.pop()
            before, after = (plain(Decimal(x.numerator) / x.denominator) for x in (held, held * ratio))
            reading.note(
                "A split's figure may be a ratio or a number of shares. {}. If that is wrong, write it as new for "
                "old, such as 6 for 5, and import with --replace.",
                f"On {entry.place}, {plain(entry.quantity)} was read as {ratio.numerator} for {ratio.denominator}, "
                f"so that {before} {entry.symbol} became {after}",
            )
            entry.ratio, entry.quantity = ratio, None
        else:
            reading.entries = [other for other in reading.entries if other is not entry]
            reading.problems.append(
                f"{entry.place[:1].upper()}{entry.place[1:]}: a split of {plain(entry.quantity)} could be its ratio "
                "or a number of shares. Write it as new for old, such as 4 for 1."
            )
