"""The `farhand server` commands that change the registry: add, edit, remove and import."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from farhand.cli.aliases import Alias
from farhand.cli.output import AsJson, print_json, print_table
from farhand.cli.remarks import note, warn
from farhand.errors import InputError
from farhand.text import visible

if TYPE_CHECKING:
    from farhand.servers.imports import Candidate

_CLEARED: dict[str, tuple[str, Any]] = {
    "port": ("port", None),
    "user": ("user", None),
    "identity": ("identity", None),
    "tags": ("tags", ()),
    "description": ("description", ""),
    "options": ("options", ()),
    "always-ask": ("always_ask", None),
    "allowlist": ("read_only_allowlist", None),
    "password": ("password", ""),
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
_TAILSCALE = "Connect with `tailscale ssh`."
_TRUSTED = "Run the model's commands without asking, except high-risk ones."


def _typed_password(alias: str) -> str:
    from getpass import getpass

    try:
        typed = getpass(f"Password for {alias}: ") if sys.stdin.isatty() else input().removesuffix("\r")
    except (EOFError, UnicodeError):
        typed = ""
    if not typed:
        raise InputError("No password was given, so nothing was changed.")
    return typed


def _key_path(identity: str | None) -> str | None:
    """ssh will be started from other folders than this one."""
    if not identity:
        return identity
    if not os.path.isfile(os.path.expanduser(identity)):
        warn(f"there is no key file {identity}.")
    return identity if identity.startswith("~") else os.path.abspath(identity)


def _given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _note_password_place(alias: str) -> None:
    from farhand import store
    from farhand.ssh.passwords import Passwords

    if Passwords.load().servers[alias].account is None:
        file = store.home() / Passwords.file_name
        note(f"No keyring is available, so the password is in {file}, which only you can read.")


def _workspaces(alias: str) -> dict[str, str]:
    """The folders opened under an alias, each with the address that it was opened on."""
    from farhand.workspace.mirrors import Workspaces

    return {f"{alias}:{each.path}": each.address for each in Workspaces.load().folders if each.alias == alias}


def _say_stranded(names: list[str], until: str) -> None:
    if names:
        print(f"These workspaces will not work until {until}:")
        print(*(f"  {visible(name)}" for name in names), sep="\n")


def _say_saved(verb: str, alias: str, address: str) -> None:
    print(visible(f"{verb} {alias} ({address})."))
    elsewhere = [name for name, opened_on in _workspaces(alias).items() if opened_on != address]
    _say_stranded(elsewhere, "you `farhand open` them at this new address")


def add(
    alias: Annotated[str, typer.Argument(metavar="ALIAS", help="Your name for it.")],
    login: Annotated[
        str, typer.Argument(metavar="[USER@]HOST", help="HOST may be a name in the ssh config.")
    ],
    port: Port = None,
    identity: Identity = None,
    tags: Tags = None,
    description: Description = None,
    options: Options = None,
    password: Password = False,
    tailscale: Annotated[bool, typer.Option("--tailscale", help=_TAILSCALE)] = False,
    trusted: Annotated[bool, typer.Option("--trusted", help=_TRUSTED)] = False,
) -> None:
    """Register a server. Nothing is sent to it yet."""
    from farhand.servers import registry
    from farhand.servers.server import Server
    from farhand.ssh.destination import split_login

    user, host = split_login(login)
    fields = _given(
        port=port, identity=_key_path(identity), tags=tags, description=description, options=options
    )
    transport = "tailscale" if tailscale else "ssh"
    server = Server.checked(alias=alias, host=host, user=user, transport=transport, trusted=trusted, **fields)
    registry.check_unused(alias)  # before anyone types a password for nothing
    registry.add(server, _typed_password(alias) if password else None)
    _say_saved("Added", alias, server.destination.address)
    if password:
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
    tailscale: Annotated[bool | None, typer.Option(help=_TAILSCALE)] = None,
    trusted: Annotated[bool | None, typer.Option(help=_TRUSTED)] = None,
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
    from farhand.servers import config, registry
    from farhand.servers.server import Server
    from farhand.ssh.destination import split_login

    old = config.load().server(alias)
    in_login, host = (None, None) if host is None else split_login(host)
    changes = _given(
        host=host,
        user=in_login if user is None else user,
        port=port,
        identity=_key_path(identity),
        tags=tags,
        description=description,
        options=options,
        transport=None if tailscale is None else "tailscale" if tailscale else "ssh",
        trusted=trusted,
        driver=driver,
        always_ask=always_ask,
        read_only_allowlist=allow and [prefix for prefix in allow if prefix],
    )
    Server.checked(**old.model_dump() | changes)  # before anyone types a password for nothing
    for name in dict.fromkeys(clear or ()):
        if name not in _CLEARED:
            raise InputError(f"{name!r} cannot be cleared. --clear takes: {', '.join(_CLEARED)}.")
        field, unset = _CLEARED[name]
        if field in changes or (field == "password" and password):
            raise InputError(f"The {name} cannot be both set and cleared.")
        changes[field] = unset
    if password:
        changes["password"] = _typed_password(alias)
    if not changes:
        raise InputError("Say what to change. `farhand server edit --help` lists the flags.")
    had_password = registry.has_password(old)
    new = registry.update(alias, **changes)
    _say_saved("Changed", alias, new.destination.address)
    if password:
        _note_password_place(alias)
    elif had_password and "password" not in changes and not registry.has_password(new):
        note("Its password was for the old address, and is deleted. Store one with --password.")
    if new.trusted and trusted is None and new.destination.address != old.destination.address:
        note("It is still trusted at the new address. Change that with --no-trusted.")


def remove(alias: Alias) -> None:
    """Forget a server and its password. Nothing on the server is touched."""
    from farhand.servers import registry

    opened = list(_workspaces(alias))
    registry.remove(alias)
    print(f"Removed {alias}.")
    _say_stranded(opened, "you add it again")


def _state(candidate: "Candidate") -> str:
    return candidate.problem or ("already registered" if candidate.registered else "new")


def _show(candidates: list["Candidate"], as_json: bool) -> None:
    if as_json:
        print_json([each.public() for each in candidates])
        return
    rows = [(each.alias, each.address, _state(each)) for each in candidates]
    print_table(("Alias", "Address", "State"), rows, if_empty="No hosts were found.")


def _ask_which(candidates: list["Candidate"]) -> list["Candidate"]:
    from farhand.servers import imports

    if not any(each.importable for each in candidates):
        return []
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        note("Nothing was imported. Choose with --all, or with --only ALIAS...")
        return []
    answer = typer.prompt("Import which? (aliases, all or none)", default="none").strip()
    if answer.lower() == "all":
        return [each for each in candidates if each.importable]
    return [] if answer.lower() == "none" else imports.choose(candidates, answer.replace(",", " ").split())


def import_servers(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE]", help="An ssh config, or another plugin's list.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Register every one.")] = False,
    only: Annotated[list[str] | None, typer.Option(metavar="ALIAS...", help="Register these.")] = None,
    as_json: AsJson = False,
) -> None:
    """Register hosts from your ssh config or from FILE. Without a choice, list them and ask."""
    from farhand.servers import imports

    words = list(words or ())
    # The aliases after the first of `--only a b` arrive here too, so a file is known by being one.
    is_file = words and (not only or Path(words[0]).is_file() or os.path.dirname(words[0]))
    file = words.pop(0) if is_file else None
    if (everything and only) or (words and not only):
        raise InputError("Give at most one FILE, and either --all or --only ALIAS...")
    candidates = imports.scan(file)
    if everything or only:
        chosen = imports.choose(candidates, [*only, *words]) if only else candidates
    else:
        _show(candidates, as_json)
        if as_json or not (chosen := _ask_which(candidates)):
            return
    imports.register(chosen)
    if as_json:
        print_json([each.public() | {"imported": each.importable} for each in chosen])
    else:
        rows = [
            (each.alias, each.address, "imported" if each.importable else _state(each)) for each in chosen
        ]
        print_table(("Alias", "Address", "Result"), rows, if_empty="No hosts were found.")
    if any(each.importable and each.password for each in chosen):
        note(f"Passwords were imported too. {file} still holds them in plain text.")
    if any(each.problem for each in chosen):
        raise typer.Exit(1)
