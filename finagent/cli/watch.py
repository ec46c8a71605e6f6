"""`finagent watch`."""

from typing import Annotated

import typer

from finagent.cli import output
from finagent.cli.options import AsJson, Options, command

app = typer.Typer(help="Keep the symbols and price levels that `brief` reports on.", rich_markup_mode=None)

Symbol = Annotated[str, typer.Argument(help="A symbol or a name.")]


@app.command()
@command
def add(
    options: Options,
    symbol: Symbol,
    above: Annotated[float | None, typer.Option(metavar="N", help="Alert at this price or higher.")] = None,
    below: Annotated[float | None, typer.Option(metavar="N", help="Alert at this price or lower.")] = None,
) -> None:
    """Watch a symbol, or change its levels. They are in the unit of its price, which in London is mostly pence."""
    from finagent.agent.results import SAMPLE
    from finagent.research.briefing import watchlist
    from finagent.research.briefing.levels import levels_of
    from finagent.tools.prices.quote import quoted_price

    watch, quote = watchlist.add(options.settings, symbol, above, below)
    levels = list(levels_of(watch))
    wanted = f", for a price {' or '.join(map(str, levels))}" if levels else ""
    lines = [f"Watching {watch.listing.label}{wanted}."]
    if quote is None or quote.stale:
        lines.append("Its price could not be looked up just now.")
    else:
        reached = "".join(f", which is already {level}" for level in levels if level.is_reached(quote))
        lines.append(f"Its latest price is {quoted_price(quote)}{reached}.")
        lines += [SAMPLE] if quote.source == "sample" else []
    output.write("\n".join(lines))


@app.command("list")
@command
def list_(options: Options, as_json: AsJson = False) -> None:
    """List what is watched."""
    from finagent.research.briefing import watchlist
    from finagent.research.briefing.levels import levels_of

    watches = watchlist.load(options.settings)
    if as_json:
        output.write_json(
            [
                {"symbol": each.listing.symbol, "name": each.listing.name, **each.model_dump(exclude={"listing"})}
                for each in watches
            ]
        )
    elif watches:
        rows = [[each.listing.symbol, each.listing.name, ", ".join(map(str, levels_of(each)))] for each in watches]
        output.write_table(["Symbol", "Name", "Levels"], rows)
    else:
        output.complain("The watchlist is empty. Add a symbol with `finagent watch add SYMBOL`.", "")


@app.command()
@command
def remove(options: Options, symbol: Symbol) -> None:
    """Stop watching a symbol, and forget its levels."""
    from finagent.research.briefing import watchlist

    output.write(f"No longer watching {watchlist.remove(options.settings, symbol).listing.label}.")
