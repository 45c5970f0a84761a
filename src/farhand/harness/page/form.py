"""The form that adds or changes a server. A password comes in through it and never goes out."""

import asyncio
import getpass
from dataclasses import dataclass
from typing import Any

from farhand.client.client import Client
from farhand.errors import ConnectError, FailureKind
from farhand.harness.page.server_fields import LISTS, Form, parent_name
from farhand.harness.page.typed import Faults, FaultyFormError, laid_over
from farhand.harness.wire import Call, Method
from farhand.servers.server import Server, alias_from
from farhand.ssh import passwords, tailscale
from farhand.text import visible

Values = dict[str, Any]


@dataclass(frozen=True)
class _Edit:
    """What saving the form would do."""

    new: Server
    changes: Values
    """Only what was edited, so that nothing which the form cannot show is lost."""
    password: str | None
    """None leaves the stored one, and an empty one drops it."""


def _edit(client: Client, edits: Values, alias: str | None, seen: Values | None) -> _Edit:
    """Raises `FaultyFormError` with every fault that can be told at once."""
    old = None if alias is None else client.config.registered(alias)
    before, faults = Form.of(client, old), Faults()
    form = Form.model_validate(laid_over(before.model_dump(), edits, seen, LISTS))
    fields, stored = form.fields(client, faults), before.fields(client, Faults())
    changes = {name: value for name, value in fields.items() if value != stored.get(name)}
    changes |= {"trusted": form.trusted} if "trusted" in edits else {}

    with faults.of("host", "host"):
        client.config.check_host(changes.get("host", ""))
    with faults.of("alias", "taken"):
        client.servers.check_unused(*[] if old else [fields["alias"]])
    with faults.of_a_model():
        new = Server.model_validate(old.model_dump() | changes if old else fields)
    faults.raise_any()

    with faults.of("via", "via"):
        new = client.config.with_route(new) if changes.get("via") else new
    is_kept = bool(old and before.sign_in == "password" and old.address == new.address)
    password = "" if form.sign_in != before.sign_in else None
    if form.kind == "login" and form.sign_in == "password":
        password = form.password or None
        if not (password or is_kept):
            faults.add(
                "password", "noPassword", f"Type the password for {new.address}. None is stored for it."
            )
        with faults.of("password", "password"):
            passwords.check(form.password)
    faults.raise_any()
    return _Edit(new, changes, password)


async def read(call: Call, alias: str | None = None) -> Values:
    client = call.client
    return Form.of(client, None if alias is None else client.servers.get(alias)).model_dump()


async def review(call: Call, edits: Values, alias: str | None = None, seen: Values | None = None) -> Values:
    """What `save` would refuse, by field, and the workspaces that it would stop from working."""
    try:
        edit = _edit(call.client, edits, alias, seen)
    except FaultyFormError as error:
        return {"faults": error.faults, "stranded": []}
    stranded = call.client.servers.stranded_by(alias, **edit.changes) if alias else []
    return {"faults": {}, "stranded": [visible(name) for name in stranded]}


async def save(call: Call, edits: Values, alias: str | None = None, seen: Values | None = None) -> str:
    """Change the server called `alias`, or add one. Returns its alias."""
    servers, edit = call.client.servers, _edit(call.client, edits, alias, seen)
    if alias is None:
        await servers.add(edit.new, edit.password)
    else:
        await servers.change(alias, password=edit.password, **edit.changes)
    return edit.new.alias


async def containers(call: Call, via: str, as_root: bool = False) -> list[str]:
    """Those that run on that server. An empty `via` is this machine."""
    names = await call.client.servers.containers(parent_name(call.client, via, as_root))
    return [visible(name) for name in names]


async def peers(call: Call) -> list[dict[str, Any]]:
    """The tailnet's machines, online ones first, each with the form filled in for it."""
    loaded = call.client.config
    try:
        found = await asyncio.to_thread(tailscale.peers, loaded.settings)
    except ConnectError as error:
        if error.kind == FailureKind.NO_TAILSCALE:
            return []
        raise
    registered = {tailscale.find(found, each.host) for each in loaded.servers.values() if not each.is_hop}
    return [
        {
            "name": visible(peer.name),
            "online": peer.online,
            "ssh": peer.tailscale_ssh,
            "registered": peer in registered,
            "values": {
                "alias": alias_from(peer.name),
                "host": peer.host,
                "user": getpass.getuser(),
                "port": "",
                "sign_in": "tailscale" if peer.tailscale_ssh else "key",
            },
        }
        for peer in sorted(found, key=lambda peer: not peer.online)
    ]


METHODS: dict[str, Method] = {
    "servers.form": read,
    "servers.review": review,
    "servers.save": save,
    "servers.containers": containers,
    "servers.peers": peers,
}
