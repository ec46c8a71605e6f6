"""`finagent portfolio`."""

import typer

app = typer.Typer(help="Import and value what you own.", rich_markup_mode=None)
