"""The `finagent portfolio` commands that value and analyse. Each shows what its tool gives."""

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

import typer

from finagent.cli import output
from finagent.cli.options import AsJson, Options, command
from finagent.errors import FinagentError, InputError

if TYPE_CHECKING:
    from finagent.tools.spec import ToolSpec

app = typer.Typer(rich_markup_mode=None)

EMPTY = "The portfolio is empty. Import a broker's file or your own sheet with `finagent portfolio import FILE`."

Only = Annotated[str, typer.Argument(help="One account or symbol.", show_default=False)]
Start = Annotated[
    str, typer.Option(help="The first day, month or year: 2025-03-31, 2025-03, 2025.", show_default=False)
]
End = Annotated[str, typer.Option(help="The last one. Default: today.", show_default=False)]
Benchmark = Annotated[str, typer.Option(help="An index or a fund. Default: the home index.", show_default=False)]


@app.command()
@command
def show(options: Options, only: Only = "", as_json: AsJson = False) -> None:
    """Value the portfolio at today's prices."""
    from finagent.tools.personal.portfolio import get_portfolio

    _run(options, get_portfolio, {"only": only, "limit": sys.maxsize}, as_json)


def _add_view(view: str, summary: str, *, benchmarked: bool = False) -> None:
    """Add the command for a view of a period."""

    def alone(options: Options, only: Only = "", start: Start = "", end: End = "", as_json: AsJson = False) -> None:
        _analyse(options, as_json, view=view, only=only, start=start, end=end)

    def compared(
        options: Options,
        only: Only = "",
        start: Start = "",
        end: End = "",
        benchmark: Benchmark = "",
        as_json: AsJson = False,
    ) -> None:
        _analyse(options, as_json, view=view, only=only, start=start, end=end, benchmark=benchmark)

    app.command(view, help=summary)(command(compared if benchmarked else alone))


_add_view("performance", "Show the return against a benchmark, and what each holding contributed.", benchmarked=True)


@app.command()
@command
def exposure(options: Options, only: Only = "", as_json: AsJson = False) -> None:
    """Show the weights by class, sector, country and currency, looking through funds."""
    _analyse(options, as_json, view="exposure", only=only)


_add_view("risk", "Show volatility, drawdown, beta and correlations at today's weights.", benchmarked=True)
_add_view("lots", "List lots and their gains, or with dates the gains realised then.")
_add_view("income", "Show income received by year, and expected over the next.")


@app.command()
@command
def rebalance(
    options: Options,
    targets: Annotated[list[str], typer.Argument(help="Percentages, such as VTI=60 bonds=30 rest=10.")],
    cash: Annotated[float, typer.Option(help="New money, or negative to take some out.")] = 0,
    sell: Annotated[bool, typer.Option("--sell", help="Allow sales although there is new money.")] = False,
    only: Annotated[str, typer.Option(help="One account.", show_default=False)] = "",
    as_json: AsJson = False,
) -> None:
    """Plan the trades that reach target weights. It changes nothing."""
    from finagent.tools.personal.rebalancing import plan_rebalance

    arguments = {"targets": ",".join(targets), "cash": cash, "sell": sell or None, "only": only}
    _run(options, plan_rebalance, arguments, as_json)


@app.command()
@command
def backtest(
    options: Options,
    weights: Annotated[list[str], typer.Argument(help="Percentages, such as VTI=60 BND=40.")],
    start: Start = "",
    end: End = "",
    amount: Annotated[float, typer.Option(help="Invested at the start.", show_default=False)] = 0,
    monthly: Annotated[float, typer.Option(help="Invested each month.", show_default=False)] = 0,
    rebalance: Annotated[str, typer.Option(help="never, monthly, quarterly or annual.")] = "annual",
    currency: Annotated[str, typer.Option(help="Default: that of the first holding.", show_default=False)] = "",
    as_json: AsJson = False,
) -> None:
    """Show what a mix would have become. It needs no portfolio."""
    from finagent.tools.analysis.portfolio_backtest import backtest_portfolio

    money = {"amount": amount, "monthly_amount": monthly, "currency": currency}
    arguments = {"weights": ",".join(weights), "start": start, "end": end, "rebalance": rebalance}
    _run(options, backtest_portfolio, arguments | money, as_json)


def _analyse(options: Options, as_json: bool, **arguments: str) -> None:
    from finagent.tools.personal.analysis import analyze_portfolio

    _run(options, analyze_portfolio, arguments, as_json)


def _run(options: Options, spec: "ToolSpec", arguments: Mapping[str, Any], as_json: bool) -> None:
    from pydantic import ValidationError

    from finagent.portfolio import store
    from finagent.render import terminal
    from finagent.tools.cards import Card
    from finagent.tools.context import Sources

    # Checked here first, so that wrong arguments and a file that cannot be used end with the status of a wrong input.
    try:
        spec.arguments.model_validate(arguments)
    except ValidationError as error:
        raise InputError(spec.explain_invalid(error)) from None
    if spec.personal and not store.load(options.settings):
        raise FinagentError(EMPTY)
    text, result = spec.run(arguments, Sources(options.settings))
    if not result["ok"]:
        raise FinagentError(result["error"])
    if as_json:
        output.write_json(result["data"] | {name: result[name] for name in ("source", "as_of", "cached")})
    elif sys.stdout.isatty():
        output.console().print(*(terminal.card(Card.model_validate(card)) for card in result["cards"]))
    else:
        output.write(text)
