"""`farhand forward`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from farhand.cli.aliases import Alias
from farhand.cli.running import with_client
from farhand.text import visible

if TYPE_CHECKING:
    from farhand.client.client import Client

app = typer.Typer()


@app.command()
def forward(
    alias: Alias,
    port: Annotated[int, typer.Argument(metavar="PORT", min=1, max=65535, help="On the server's loopback.")],
    local_port: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=65535, help="By default the same, if that is free.")
    ] = None,
) -> None:
    """Offer a server's port on this machine's loopback, and print its URL. It goes on until Ctrl-C."""
    import asyncio

    async def keep_open(client: "Client") -> None:
        print((await client.forwards.open(alias, port, local_port)).url, flush=True)
        print(visible(f"That is port {port} of {alias}. Ctrl-C closes it."), file=sys.stderr)
        await asyncio.Event().wait()

    with_client(keep_open)
