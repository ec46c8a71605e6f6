"""`finagent docs`."""

import typer

app = typer.Typer(help="Index your own documents.", rich_markup_mode=None)
