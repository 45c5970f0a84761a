"""The `farhand server` commands that change the registry: add, edit and remove."""

import sys
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from farhand.cli.aliases import Alias, complete_alias, complete_container
from farhand.cli.remarks import note, warn
from farhand.cli.running import persons_client, with_client
from farhand.errors import InputError
from farhand.text import visible

if TYPE_CHECKING:
    from farhand.servers.server import Server

_CLEARED: dict[str, tuple[str, Any]] = {
    "port": ("port", None),
    "user": ("user", None),
    "identity": ("identity", None),
    "tags": ("tags", ()),
    "description": ("description", ""),
    "options": ("options", ()),
    "always-ask": ("always_ask", None),
    "allowlist": ("read_only_allowlist", None),
    "sandbox": ("sandbox", None),
    "encoding": ("encoding", None),
    "password": ("password", ""),
    "sudo-password": ("sudo_password", ""),
    "via": ("via", None),
}
"""What `--clear` takes: the field that each name stands for, and its value when unset."""

Port = Annotated[int | None, typer.Option(metavar="N", help="The ssh port.")]
Identity = Annotated[str | None, typer.Option(metavar="FILE", help="A private key. Only ssh opens it.")]
Tags = Annotated[
    list[str] | None, typer.Option("--tag", metavar="TAG", help="A group, for tag:TAG. Repeatable.")
]
Description = Annotated[str | None, typer.Option(metavar="TEXT", help="What it is for. The model sees it.")]
Options = Annotated[
    list[str] | None, typer.Option("--option", "-o", metavar="NAME=VALUE", help="An ssh option. Repeatable.")
]
Password = Annotated[bool, typer.Option("--password", help="Prompt for a password, and store it.")]
SudoPassword = Annotated[
    bool, typer.Option("--sudo-password", help="Prompt for the password that sudo wants, and store it.")
]
Via = Annotated[
    str | None,
    typer.Option(
        metavar="ALIAS", help="Where a hop starts. By default, this machine.", autocompletion=complete_alias
    ),
]
AsUser = Annotated[str | None, typer.Option("--as", metavar="USER", help="A hop: that user, through sudo.")]
Container = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="A hop: a Docker or Podman container.", autocompletion=complete_container
    ),
]
Enter = Annotated[
    str | None, typer.Option(metavar="COMMAND", help="A hop: what leads to a shell, once `sh` is appended.")
]
SandboxOption = Annotated[
    Literal["off", "on", "offline"] | None,
    typer.Option(
        case_sensitive=False, help="Confine the model's commands to its workspace, and so ask less."
    ),
]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="Of its files and output, such as gbk. By default UTF-8.")
]
_TAILSCALE = "Connect with `tailscale ssh`."
_TRUSTED = "Run the model's commands without asking, except high-risk ones."


def _typed_password(alias: str, what: str = "Password") -> str:
    from getpass import getpass

    try:
        typed = getpass(f"{what} for {alias}: ") if sys.stdin.isatty() else input().removesuffix("\r")
    except (EOFError, UnicodeError):
        typed = ""
    if not typed:
        raise InputError("No password was given, so nothing was changed.")
    return typed


def caution(*servers: "Server") -> None:
    warn(*with_client(lambda client: client.servers.cautions(servers)))


def _given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _note_password_place(alias: str) -> None:
    from farhand import store
    from farhand.ssh.passwords import Passwords

    stored = Passwords.load()
    if any(kept and kept.account is None for kept in (stored.servers.get(alias), stored.sudo.get(alias))):
        file = store.folder() / Passwords.file_name
        note(f"No keyring is available, so the password is in {file}, which only you can read.")


def _say_stranded(names: list[str], until: str) -> None:
    if names:
        print(f"These workspaces will not work until {until}:")
        print(*(f"  {visible(name)}" for name in names), sep="\n")


def _say_saved(verb: str, alias: str, address: str) -> None:
    print(visible(f"{verb} {alias} ({address})."))
    workspaces = persons_client().servers.workspaces(alias)
    elsewhere = [name for name, is_in_place in workspaces.items() if not is_in_place]
    _say_stranded(elsewhere, "you `farhand open` them at this new address")


def add(
    alias: Annotated[str, typer.Argument(metavar="ALIAS", help="Your name for it.")],
    login: Annotated[
        str | None,
        typer.Argument(metavar="[USER@]HOST", help="HOST may be a name in the ssh config. A hop has none."),
    ] = None,
    port: Port = None,
    identity: Identity = None,
    tags: Tags = None,
    description: Description = None,
    options: Options = None,
    password: Password = False,
    sudo_password: SudoPassword = False,
    via: Via = None,
    as_user: AsUser = None,
    container: Container = None,
    enter: Enter = None,
    tailscale: Annotated[bool, typer.Option("--tailscale", help=_TAILSCALE)] = False,
    trusted: Annotated[bool, typer.Option("--trusted", help=_TRUSTED)] = False,
    sandbox: SandboxOption = None,
    encoding: Encoding = None,
) -> None:
    """Register an ssh login or, with --as, --container or --enter, a hop. Nothing is sent to it yet."""
    from farhand.servers.server import Server
    from farhand.ssh.destination import split_login

    hop = _given(via=via, as_user=as_user, container=container, enter=enter)
    if login is None and not hop:
        raise typer.BadParameter("Give [USER@]HOST, or one of --as, --container and --enter.")
    user, host = split_login(login or "")
    fields = _given(port=port, identity=identity, tags=tags, description=description, options=options)
    fields |= _given(sandbox=sandbox, encoding=encoding) | hop
    transport = "tailscale" if tailscale else "ssh"
    server = Server.checked(alias=alias, host=host, user=user, transport=transport, trusted=trusted, **fields)
    persons_client().servers.check_new(server)  # before anyone types a password for nothing
    caution(server)
    typed = _typed_password(alias) if password else None
    for_sudo = _typed_password(alias, "sudo password") if sudo_password else None
    added = with_client(lambda client: client.servers.add(server, typed, for_sudo))
    _say_saved("Added", alias, added.address)
    _note_password_place(alias)


def edit(
    alias: Alias,
    host: Annotated[str | None, typer.Option(metavar="[USER@]HOST", help="Where it is.")] = None,
    user: Annotated[str | None, typer.Option(metavar="NAME", help="Whom to log in as.")] = None,
    port: Port = None,
    identity: Identity = None,
    tags: Tags = None,
    description: Description = None,
    options: Options = None,
    password: Password = False,
    sudo_password: SudoPassword = False,
    via: Via = None,
    as_user: AsUser = None,
    container: Container = None,
    enter: Enter = None,
    tailscale: Annotated[bool | None, typer.Option(help=_TAILSCALE)] = None,
    trusted: Annotated[bool | None, typer.Option(help=_TRUSTED)] = None,
    sandbox: SandboxOption = None,
    encoding: Encoding = None,
    driver: Annotated[Literal["auto", "shell"] | None, typer.Option(help="shell never uses Python.")] = None,
    always_ask: Annotated[bool | None, typer.Option(help="Override the always_ask setting.")] = None,
    allow: Annotated[
        list[str] | None,
        typer.Option(metavar="PREFIX", help="Override read_only_allowlist. Repeatable; '' allows nothing."),
    ] = None,
    clear: Annotated[
        list[str] | None, typer.Option(metavar="FIELD", help=f"Unset one of: {', '.join(_CLEARED)}.")
    ] = None,
) -> None:
    """Change a server. A repeatable flag replaces its whole list."""
    from farhand.servers.server import WAYS_IN, Server, one_user
    from farhand.ssh.destination import split_login

    person = persons_client()
    servers, old = person.servers, person.config.registered(alias)
    in_login, host = (None, None) if host is None else split_login(host)
    changes = _given(
        host=host,
        user=one_user(in_login, user),
        port=port,
        identity=identity,
        tags=tags,
        description=description,
        options=options,
        transport=None if tailscale is None else "tailscale" if tailscale else "ssh",
        trusted=trusted,
        sandbox=sandbox,
        encoding=encoding,
        driver=driver,
        always_ask=always_ask,
        read_only_allowlist=allow and [prefix for prefix in allow if prefix],
        via=via,
    )
    if way_in := _given(as_user=as_user, container=container, enter=enter):
        changes |= dict.fromkeys(WAYS_IN) | way_in
    Server.checked(**old.model_dump() | changes)  # before anyone types a password for nothing
    for name in dict.fromkeys(clear or ()):
        if name not in _CLEARED:
            raise InputError(f"{name!r} cannot be cleared. --clear takes: {', '.join(_CLEARED)}.")
        field, unset = _CLEARED[name]
        if field in changes or {"password": password, "sudo_password": sudo_password}.get(field):
            raise InputError(f"The {name} cannot be both set and cleared.")
        changes[field] = unset
    if password:
        changes["password"] = _typed_password(alias)
    if sudo_password:
        changes["sudo_password"] = _typed_password(alias, "sudo password")
    if not changes:
        raise InputError("Say what to change. `farhand server edit --help` lists the flags.")
    had_password, hops = servers.has_password(old), servers.behind(alias)
    had_sudo_password = any(map(servers.has_sudo_password, [old, *hops]))
    new = with_client(lambda client: client.servers.change(alias, **changes))
    _say_saved("Changed", alias, new.address)
    if changes.keys() & {"host", "user", "port", "identity", "options", "read_only_allowlist", "always_ask"}:
        caution(new)
    if password or sudo_password:
        _note_password_place(alias)
    if new.address != old.address:
        _note_distrusted(hops)
        if had_sudo_password and "sudo_password" not in changes:
            note("The sudo password was for the old address, and is deleted. Store one with --sudo-password.")
    if had_password and "password" not in changes and not servers.has_password(new):
        note("Its password was for the old address, and is deleted. Store one with --password.")
    if old.trusted and not new.trusted and trusted is None:
        note("It was trusted at the old address, and is not at this one. Trust it with --trusted.")


def remove(alias: Alias) -> None:
    """Forget a server and its passwords, and close its sign-in. Nothing on the server is touched."""
    servers = persons_client().servers
    opened, hops = list(servers.workspaces(alias)), servers.behind(alias)
    with_client(lambda client: client.servers.remove(alias))
    print(f"Removed {alias}.")
    _say_stranded(opened, "you add it again")
    if hops:
        names = ", ".join(hop.alias for hop in hops)
        print(f"These hops behind it will not work until you add it again: {names}.")
    _note_distrusted(hops)


def _note_distrusted(hops: list["Server"]) -> None:
    if trusted := [hop.alias for hop in hops if hop.trusted]:
        note(f"These hops were trusted behind the old address, and no longer are: {', '.join(trusted)}.")
