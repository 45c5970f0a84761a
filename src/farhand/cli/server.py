"""`farhand server` and `farhand connect`."""

from typing import TYPE_CHECKING, Annotated

import typer

from farhand.cli import importing, registering
from farhand.cli.aliases import Alias
from farhand.cli.output import AsJson, print_json, print_table
from farhand.cli.remarks import warn
from farhand.cli.running import persons_client, with_client
from farhand.errors import FarhandError
from farhand.text import visible

if TYPE_CHECKING:
    from farhand.servers.server import Server
    from farhand.ssh.passwords import Passwords

app = typer.Typer()
commands = typer.Typer(no_args_is_help=True)
app.add_typer(commands, name="server", help="Register and inspect servers.")

commands.command()(registering.add)


def _passwords(server: "Server", stored: "Passwords") -> dict[str, bool]:
    return {
        "has_password": stored.find("servers", server.alias, server.address) is not None,
        "has_sudo_password": stored.find("sudo", server.alias, server.address) is not None,
    }


@commands.command("list")
def list_servers(as_json: AsJson = False) -> None:
    """List the registered servers, then the other hosts of your ssh config. Nothing is contacted."""
    from farhand.servers import config, describing
    from farhand.servers.status import Statuses
    from farhand.ssh import discovery
    from farhand.ssh.destination import is_tailnet
    from farhand.ssh.passwords import Passwords

    loaded, statuses = config.load(), Statuses.load()
    warn(*loaded.warnings)
    if as_json:
        passwords, servers = Passwords.load(), persons_client().servers
        print_json(
            [
                describing.as_json(each, statuses.of(each), servers.sandbox_of(each))
                | _passwords(each, passwords)
                for each in loaded.servers.values()
            ]
        )
        return
    rows = [
        (
            each.alias,
            each.address,
            ", ".join(each.tags),
            ", ".join([describing.reachability(statuses.of(each)), *describing.badges(each)]),
            each.description,
        )
        for each in loaded.servers.values()
    ]
    hosts = discovery.overview(loaded.settings, loaded.unregistered_hosts())
    rows += [
        (host.name, host.address, "", "ssh config, read-only" + ", tailnet" * is_tailnet(host.hostname), "")
        for host in hosts
    ]
    nothing = "No servers yet. Add one with `farhand server add ALIAS [USER@]HOST`."
    print_table(("Alias", "Address", "Tags", "Status", "Description"), rows, if_empty=nothing)
    if problem := next((host.problem for host in hosts if host.problem), None):
        warn(problem)


@commands.command()
def info(
    alias: Alias,
    stored: Annotated[bool, typer.Option("--stored", help="Show the last check; do not connect.")] = False,
    as_json: AsJson = False,
) -> None:
    """Check a server, and show its settings and facts. Exits with 1 if it could not be reached."""
    from farhand.servers import describing
    from farhand.servers.status import Statuses
    from farhand.ssh.passwords import Passwords

    servers = persons_client().servers
    server = servers.get(alias)
    status = Statuses.load().of(server) if stored else with_client(lambda client: client.servers.check(alias))
    passwords = _passwords(server, Passwords.load())
    if as_json:
        print_json(describing.as_json(server, status, servers.sandbox_of(server)) | passwords)
    else:
        allowlist = server.read_only_allowlist
        rows = describing.rows(server, status, servers.sandbox_of(server)) | {
            "Driver": status.facts.driver if status.facts else "",
            "Key": server.identity or "",
            "Password": "stored" if passwords["has_password"] else "",
            "sudo": "password stored" if passwords["has_sudo_password"] else "",
            "ssh options": "; ".join(server.options),
            "Allowlist": "" if allowlist is None else "; ".join(allowlist) or "empty",
        }
        print(*(f"{label:<12} {visible(value)}" for label, value in rows.items() if value), sep="\n")
    if status.failure and not stored:
        raise FarhandError(status.failure.message)
    if status.failure and not as_json:
        print(visible(status.failure.message, keep="\n"))


commands.command()(registering.edit)
commands.command()(registering.remove)
commands.command("import")(importing.import_servers)


@commands.command()
def peers(as_json: AsJson = False) -> None:
    """List the machines on your tailnet, and which of them run Tailscale SSH."""
    from dataclasses import asdict

    from farhand.ssh import tailscale

    found = tailscale.peers(persons_client().config.settings)
    if as_json:
        print_json([asdict(peer) for peer in found])
        return
    rows = [
        (
            peer.name,
            peer.host,
            next(iter(peer.addresses), ""),
            peer.os,
            "online" if peer.online else "offline",
            "yes" if peer.tailscale_ssh else "no",
        )
        for peer in found
    ]
    headings = ("Name", "Host", "Address", "OS", "State", "Tailscale SSH")
    print_table(headings, rows, if_empty="Your tailnet has no other machines.")


@app.command()
def connect(
    alias: Alias,
    close: Annotated[bool, typer.Option("--close", help="End that connection instead.")] = False,
) -> None:
    """Sign in once, for a second factor or a passphrase, and leave the connection for Farhand to use."""
    from farhand.ssh import control_socket

    client = persons_client()
    if close:
        was_open = client.servers.sign_out(alias)
        print(f"Closed the connection to {alias}." if was_open else f"You were not signed in to {alias}.")
        return
    warn(*client.config.settings.warnings)
    is_new = client.servers.sign_in(alias)
    print(
        f"{'Signed' if is_new else 'Already signed'} in to {alias}. The connection stays open until it has "
        f"been idle for {control_socket.IDLE_HOURS} hours, or you run this again with --close."
    )
