"""The `farhand` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import atexit
import gc
import io
import sys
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
from farhand.cli.output import complain
from farhand.errors import FarhandError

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


def main() -> None:
    gc.set_threshold(50_000)  # importing makes many objects and little garbage
    atexit.register(gc.freeze)  # collecting the libraries' objects at exit takes a fifth of a short command
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # any name prints, in any locale
    try:
        app(prog_name="farhand")
    except (FarhandError, OSError) as error:
        complain(error)
        sys.exit(1)
