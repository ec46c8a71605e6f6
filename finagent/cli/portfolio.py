"""`finagent portfolio`, with the commands that record and list."""

import sys
from collections.abc import Iterable
from dataclasses import asdict
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from finagent.cli import files, output, portfolio_analysis
from finagent.cli.options import AsJson, Options, command
from finagent.cli.portfolio_analysis import EMPTY
from finagent.errors import FinagentError, InputError
from finagent.files import write_whole

if TYPE_CHECKING:
    from finagent.portfolio.importing import Imported

app = typer.Typer(help="Import, value and analyse what you own.", rich_markup_mode=None)
app.add_typer(portfolio_analysis.app)

Account = Annotated[str, typer.Option(help="The account's name.", show_default=False)]
Currency = Annotated[str, typer.Option(help="The currency, where none is written. GBX is pence.", show_default=False)]
Symbol = Annotated[str, typer.Argument(show_default=False)]


@app.command("import")
@command
def import_(
    options: Options,
    files: Annotated[list[Path], typer.Argument(help="CSV, .xlsx, OFX or QFX files of positions or transactions.")],
    account: Account = "",
    currency: Currency = "",
    dates: Annotated[Literal["dmy", "mdy", "ymd"] | None, typer.Option(help="The order of a date's parts.")] = None,
    decimal: Annotated[Literal["point", "comma"] | None, typer.Option(help="The decimal mark.")] = None,
    mappings: Annotated[
        list[str] | None,
        typer.Option("--map", help='Name a column ("quantity=Lots") or an action ("buy=Kupno"), or "ignore=" either.'),
    ] = None,
    sheet: Annotated[str, typer.Option(help="Read only this sheet of a workbook.", show_default=False)] = "",
    as_of: Annotated[str, typer.Option(help="The day on which the positions held.", show_default=False)] = "",
    replace: Annotated[bool, typer.Option("--replace", help="Drop what the files' accounts had before.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and change nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Import a broker's files or your own sheets."""
    from finagent.cli.interview import Interview
    from finagent.portfolio.importing import hints_from, import_files
    from finagent.portfolio.reading.reader import read_file
    from finagent.portfolio.reading.remembered import MARKS

    mark = MARKS[decimal or ""]
    given = {"account": account, "currency": currency, "dates": dates or "", "decimal": mark, "sheet": sheet}
    hints = hints_from(options.settings, mappings or (), as_of=as_of, **given)
    interview = Interview(mappings or ())
    read = interview.read if output.asker() and not as_json else read_file
    results, notes = import_files(options.settings, files, hints, dry_run=dry_run, replacing=replace, read=read)
    for result in results:
        if not as_json:
            output.write(_summary(result, dry_run))
        _warn(f"{Path(result.file).name}: {text}" for text in (*result.problems, *result.notes))
    _warn(notes)
    if not dry_run:
        interview.remember()
    if as_json:
        output.write_json([asdict(result) for result in results])


@app.command()
@command
def holdings(options: Options, as_json: AsJson = False) -> None:
    """List what you hold and what it cost, as recorded. Needs no network."""
    from finagent.portfolio import store
    from finagent.portfolio.entries import plain
    from finagent.portfolio.ledger import replay

    entries = store.load(options.settings)
    ledger = replay(entries)
    held = ledger.holdings()
    if as_json:
        names = ("account", "symbol", "quantity", "cost", "currency")
        output.write_json([{name: _number(getattr(each, name)) for name in names} for each in held])
    elif held:
        rows = [
            [x.account, x.symbol, plain(x.quantity), "unknown" if x.cost is None else f"{x.cost:,.2f}", x.currency]
            for x in held
        ]
        output.write_table(["Account", "Symbol", "Quantity", "Cost", "Currency"], rows)
    else:
        output.write("Nothing is held." if entries else EMPTY)
    _warn(ledger.notes)


@app.command()
@command
def transactions(options: Options, symbol: Symbol = "", account: Account = "") -> None:
    """List what was recorded, with the ids that `remove` takes."""
    from finagent.portfolio import store
    from finagent.portfolio.editing import select
    from finagent.portfolio.entries import plain

    rows = [
        [str(x.id), str(x.day), x.account, x.action, x.symbol, plain(x.quantity), plain(x.amount), x.currency]
        for x in sorted(select(store.load(options.settings), symbol, account), key=lambda entry: entry.day)
    ]
    output.write_table(["Id", "Date", "Account", "Action", "Symbol", "Quantity", "Amount", "Currency"], rows)


@app.command()
@command
def add(
    options: Options,
    action: Annotated[str, typer.Argument(help="buy, sell, dividend, split, fee, tax, interest, deposit, withdrawal.")],
    symbol: Symbol = "",
    quantity: Annotated[str, typer.Argument(help="Shares, or a split's ratio such as 10:1.", show_default=False)] = "",
    price: Annotated[str, typer.Argument(help="For one share.", show_default=False)] = "",
    date: Annotated[str, typer.Option(help="Default: today.", show_default=False)] = "",
    fees: Annotated[str, typer.Option(help="Commission and charges.", show_default=False)] = "",
    amount: Annotated[str, typer.Option(help="The total, in place of a price.", show_default=False)] = "",
    currency: Currency = "",
    account: Account = "",
) -> None:
    """Record one transaction."""
    from finagent.portfolio import editing
    from finagent.portfolio.entries import plain

    cells = {"date": date, "action": action, "symbol": symbol, "quantity": quantity, "price": price, "fees": fees}
    entry, notes = editing.add(options.settings, cells | {"amount": amount, "currency": currency}, account)
    money = "" if entry.amount is None else f"for {abs(entry.amount):,.2f} {entry.currency}"
    ratio = f"{entry.ratio.numerator}:{entry.ratio.denominator}" if entry.ratio else ""
    what = " ".join(filter(None, [entry.action, plain(entry.quantity), entry.symbol, ratio, money]))
    output.write(f"Added to {entry.account}: {what} on {entry.day}.")
    _warn(notes)


@app.command()
@command
def remove(
    options: Options,
    symbol: Symbol = "",
    account: Account = "",
    ids: Annotated[list[int] | None, typer.Option("--id", help="One entry, as `transactions` numbers it.")] = None,
) -> None:
    """Remove a symbol, an account or single entries."""
    from finagent.portfolio import editing

    count = editing.remove(options.settings, symbol, account, ids or ())
    output.write(f"Removed {_counted(count, 'row')}. `finagent portfolio undo` takes that back.")


@app.command()
@command
def rename(options: Options, old: str, new: str) -> None:
    """Give a holding the symbol under which it can be priced."""
    from finagent.portfolio import editing

    output.write("{} is now {}.".format(*editing.rename(options.settings, old, new)))


@app.command()
@command
def undo(options: Options) -> None:
    """Take back the latest import or edit."""
    from finagent.portfolio import store

    output.write(f"Undid the {store.undo(options.settings)}.")


@app.command()
@command
def export(
    options: Options,
    file: Annotated[Path | None, typer.Argument(help="Default: standard output.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite the file.")] = False,
) -> None:
    """Write everything as CSV, which `import` reads back."""
    from finagent.portfolio import store
    from finagent.portfolio.exporting import as_csv

    if not (entries := store.load(options.settings)):
        raise FinagentError(EMPTY)
    if file is None:
        sys.stdout.flush()
        sys.stdout.buffer.write(as_csv(entries).encode())
        return
    if file.suffix.lower() in (".xlsx", ".xls", ".db"):
        raise InputError(f"An export is CSV. Name the file {file.with_suffix('.csv')}.")
    if file.is_file() and not force:
        raise InputError(f"{file} exists. Give --force to overwrite it.")
    with files.writing(file):
        # Without the byte order mark, Excel garbles accents.
        write_whole(file, as_csv(entries).encode("utf-8-sig"))
    output.write(f"Wrote {_counted(len(entries), 'row')} to {file}.")


def _summary(result: "Imported", dry_run: bool) -> str:
    counts = ((result.positions, "position"), (result.transactions, "transaction"))
    added = " and ".join(_counted(*count) for count in counts if count[0]) or "nothing"
    parts = [f"{'would add' if dry_run else 'added'} {added} to {', '.join(result.accounts) or 'the portfolio'}"]
    parts += [f"{result.already_there:,} already there"] if result.already_there else []
    parts += [f"{_counted(len(result.problems), 'row')} NOT understood and left out"] if result.problems else []
    return f"{Path(result.file).name} ({result.broker or 'own sheet'}): {'; '.join(parts)}."


def _warn(notes: Iterable[str]) -> None:
    for note in notes:
        output.complain(note, "Warning")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _number(value: object) -> object:
    return float(value) if isinstance(value, Decimal) else value
