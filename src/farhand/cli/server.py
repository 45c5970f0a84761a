"""`farhand server`."""

from typing import Annotated

import typer

from farhand.cli.output import AsJson, print_json, print_table

app = typer.Typer()
commands = typer.Typer(no_args_is_help=True)
app.add_typer(commands, name="server", help="Register and inspect servers.")


@commands.command()
def add(
    alias: str,
    login: Annotated[str, typer.Argument(metavar="[USER@]HOST")],
    port: int | None = None,
    identity: Annotated[str | None, typer.Option(metavar="FILE")] = None,
    tag: list[str] | None = None,
    description: str = "",
    trusted: Annotated[bool, typer.Option("--trusted")] = False,
) -> None:
    """Register a server."""
    from farhand.servers import registry
    from farhand.servers.server import Server
    from farhand.ssh.destination import split_login

    user, host = split_login(login)
    fields = {"port": port, "identity": identity, "description": description, "trusted": trusted}
    registry.add(Server.checked(alias=alias, host=host, user=user, tags=tag or (), **fields))


@commands.command("list")
def list_servers(as_json: AsJson = False) -> None:
    """List the registered servers."""
    from farhand.servers import config

    servers = config.load().servers.values()
    if as_json:
        print_json([server.model_dump(mode="json") for server in servers])
        return
    rows = [
        (each.alias, each.destination.address, ", ".join(each.tags), each.description) for each in servers
    ]
    print_table(("Alias", "Address", "Tags", "Description"), rows, if_empty="No servers yet.")


@commands.command()
def remove(alias: str) -> None:
    """Forget a server."""
    from farhand.servers import registry

    registry.remove(alias)
