"""`farhand mcp`."""

import os
import sys
from typing import Annotated

import typer

from farhand.cli.registering import SandboxOption
from farhand.cli.remarks import warn

app = typer.Typer()

_FOR_A_CLIENT = """\
This command is for an MCP client to start, and is now waiting for one (Ctrl+C ends it). To add it:
  claude mcp add farhand -- farhand mcp
  codex mcp add farhand -- farhand mcp"""


@app.command()
def mcp(
    workspace: Annotated[
        str | None,
        typer.Option(
            metavar="ALIAS:PATH", help="Where relative paths start. Writes inside it need no approval."
        ),
    ] = None,
    sandbox: SandboxOption = None,
) -> None:
    """Serve the tools to an MCP client, on standard input and output."""
    from farhand.mcp.server import serve
    from farhand.signals import run_until_signalled

    if sandbox:
        os.environ["FARHAND_SANDBOX"] = sandbox
    if sandbox not in (None, "off") and not workspace:
        warn("the sandbox confines commands to a workspace, so without --workspace it does nothing.")
    if sys.stdin.isatty():
        print(_FOR_A_CLIENT, file=sys.stderr)
    run_until_signalled(serve(workspace), also_on_interrupt=True)
