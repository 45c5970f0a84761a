"""The form that adds or changes a server. A password comes in through it and never goes out."""

import asyncio
import getpass
from typing import Any, Literal, Self

from pydantic import BaseModel

from farhand.client.client import Client
from farhand.errors import ConnectError, FailureKind, InputError
from farhand.harness.wire import Call, Method
from farhand.servers.server import Server, alias_from
from farhand.ssh import tailscale
from farhand.ssh.destination import split_login
from farhand.text import visible


class Form(BaseModel, extra="forbid"):
    """As a person types it."""

    alias: str = ""
    host: str = ""
    user: str = ""
    port: str = ""
    sign_in: Literal["key", "password", "tailscale"] = "key"
    identity: str = ""
    password: str = ""
    tags: str = ""
    description: str = ""
    trusted: bool = False
    sandbox: Literal["usual", "off", "on", "offline"] = "usual"
    hop: str = ""
    """How a hop is entered. It is only shown."""

    @classmethod
    def of(cls, client: Client, server: Server | None) -> Self:
        if server is None:
            return cls()
        by_ssh: Literal["key", "password"] = "password" if client.servers.has_password(server) else "key"
        return cls(
            alias=server.alias,
            host=server.host,
            user=server.user or "",
            port=str(server.port or ""),
            sign_in="tailscale" if server.transport == "tailscale" else by_ssh,
            identity=server.identity or "",
            tags=", ".join(server.tags),
            description=server.description,
            trusted=server.trusted,
            sandbox=server.sandbox or "usual",
            hop=visible(server.address) if server.is_hop else "",
        )

    def fields(self) -> dict[str, Any]:
        """Those of a `Server`."""
        user, host = split_login(self.host)
        return {
            "alias": self.alias.strip(),
            "host": host,
            "user": user or self.user.strip() or None,
            "port": self.port.strip() or None,
            "identity": (self.identity.strip() or None) if self.sign_in == "key" else None,
            "transport": "tailscale" if self.sign_in == "tailscale" else "ssh",
            "tags": [tag for tag in self.tags.replace("，", ",").split(",") if tag.strip()],
            "description": self.description.strip(),
            "trusted": self.trusted,
            "sandbox": None if self.sandbox == "usual" else self.sandbox,
        }


async def read(call: Call, alias: str | None = None) -> dict[str, Any]:
    client = call.client
    return Form.of(client, None if alias is None else client.servers.get(alias)).model_dump()


async def save(call: Call, edits: dict[str, Any], alias: str | None = None) -> str:
    """Change the server called `alias`, or add one. Returns its alias."""
    client = call.client
    old = None if alias is None else client.servers.get(alias)
    before = Form.of(client, old)
    form = Form.model_validate(before.model_dump() | edits)
    new = Server.checked(**(old.model_dump() if old else {}) | form.fields())

    password: str | None = None
    if form.sign_in == "password":
        kept = old and before.sign_in == "password" and old.address == new.address
        if not (form.password or kept):
            raise InputError(f"Type the password for {new.address}. None is stored for it.")
        password = form.password or None
    elif form.sign_in != before.sign_in:
        password = ""

    if old is None:
        await client.servers.add(new, password)
    else:
        # Only what was edited, so that nothing which the form cannot show is lost.
        changes = {name: value for name, value in form.fields().items() if value != before.fields()[name]}
        changes |= {"trusted": form.trusted} if "trusted" in edits else {}
        await client.servers.change(old.alias, password=password, **changes)
    return new.alias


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


METHODS: dict[str, Method] = {"servers.form": read, "servers.save": save, "servers.peers": peers}
