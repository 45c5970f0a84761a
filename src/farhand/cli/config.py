"""`farhand config`."""

import typer

app = typer.Typer()
