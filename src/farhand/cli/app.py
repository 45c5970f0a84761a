"""The `farhand` command. Each command imports what it needs when it runs, so that `--help` is quick."""

from typing import Annotated

import typer

from farhand import __version__
from farhand.cli import (
    audit,
    changes,
    check,
    config,
    copy,
    desktop,
    doctor,
    execute,
    forward,
    install,
    job,
    mcp,
    server,
    workspace,
)
from farhand.cli.entry import main as main  # the script of an older editable install calls it here

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for module in (
    server,
    workspace,
    execute,
    copy,
    job,
    forward,
    changes,
    check,
    audit,
    config,
    doctor,
    desktop,
    install,
    mcp,
):
    app.add_typer(module.app)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Let an AI agent work on remote servers over your own ssh."""
