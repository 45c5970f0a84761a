"""`farhand server` and `farhand connect`."""

from typing import Annotated

import typer

from farhand.cli import registering
from farhand.cli.aliases import Alias
from farhand.cli.connecting import with_fleet
from farhand.cli.output import AsJson, print_json, print_table
from farhand.cli.remarks import warn
from farhand.errors import ConnectError
from farhand.text import visible

app = typer.Typer()
commands = typer.Typer(no_args_is_help=True)
app.add_typer(commands, name="server", help="Register and inspect servers.")

commands.command()(registering.add)


@commands.command("list")
def list_servers(as_json: AsJson = False) -> None:
    """List the registered servers, then the other hosts of your ssh config. Nothing is contacted."""
    from farhand.servers import config, describing
    from farhand.servers.status import Statuses
    from farhand.ssh import discovery
    from farhand.ssh.destination import is_tailnet
    from farhand.ssh.passwords import Passwords

    loaded, statuses = config.load(), Statuses.load()
    warn(*loaded.settings.warnings)
    if as_json:
        passwords = Passwords.load()
        print_json(
            [
                describing.as_json(each, statuses.of(each))
                | {"has_password": passwords.of(each.destination) is not None}
                for each in loaded.servers.values()
            ]
        )
        return
    rows = [
        (
            each.alias,
            each.destination.address,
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
    from farhand.host import facts
    from farhand.servers import config, describing, registry

    server = config.load().server(alias)
    status = facts.stored(server) if stored else with_fleet(lambda fleet: facts.probe(fleet, server))
    has_password = registry.has_password(server)
    if as_json:
        print_json(describing.as_json(server, status) | {"has_password": has_password})
    else:
        allowlist = server.read_only_allowlist
        rows = describing.rows(server, status) | {
            "Driver": status.facts.driver if status.facts else "",
            "Key": server.identity or "",
            "Password": "stored" if has_password else "",
            "ssh options": "; ".join(server.options),
            "Allowlist": "" if allowlist is None else "; ".join(allowlist) or "empty",
        }
        print(*(f"{label:<12} {visible(value)}" for label, value in rows.items() if value), sep="\n")
    if status.failure and not stored:
        raise ConnectError(status.failure.message, status.failure.kind)
    if status.failure and not as_json:
        print(visible(status.failure.message, keep="\n"))


commands.command()(registering.edit)
commands.command()(registering.remove)
commands.command("import")(registering.import_servers)


@commands.command()
def peers(as_json: AsJson = False) -> None:
    """List the machines on your tailnet, and which of them run Tailscale SSH."""
    from dataclasses import asdict

    from farhand.servers import config
    from farhand.ssh import tailscale

    found = tailscale.peers(config.load().settings)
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
    from farhand.servers import config
    from farhand.ssh import connecting, signin

    loaded = config.load()
    destination = loaded.server_or_host(alias).destination
    if close:
        was_open = connecting.sign_out(destination, loaded.settings)
        print(f"Closed the connection to {alias}." if was_open else f"You were not signed in to {alias}.")
        return
    warn(*loaded.settings.warnings)
    is_new = connecting.sign_in(destination, loaded.settings)
    print(
        f"{'Signed' if is_new else 'Already signed'} in to {alias}. The connection stays open until it has "
        f"been idle for {signin.IDLE_HOURS} hours, or you run this again with --close."
    )
