"""`farhand mcp`."""

from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def mcp(
    workspace: Annotated[
        str | None,
        typer.Option(
            metavar="ALIAS:PATH", help="Where relative paths start. Writes inside it need no approval."
        ),
    ] = None,
) -> None:
    """Serve the tools to an MCP client, on standard input and output."""
    import asyncio

    from farhand.mcp.server import serve

    asyncio.run(serve(workspace))
