"""The fields of the form that adds or changes a server, and the `Server` that they stand for."""

from typing import Any, Literal, Self

from pydantic import BaseModel

from farhand.client.client import Client
from farhand.harness.page import typed
from farhand.servers.server import WAYS_IN, Server, one_user
from farhand.ssh.destination import objection, split_login
from farhand.text import comma_separated, visible

LISTS: typed.Lists = {
    "tags": comma_separated,
    "read_only_allowlist": typed.lines,
    "sandbox_writable": typed.lines,
}

_Choice = Literal["usual", "off", "on"]
_CHOICES: dict[bool | None, _Choice] = {None: "usual", False: "off", True: "on"}
_CHOSEN = {choice: value for value, choice in _CHOICES.items()}


def _text(entries: tuple[str, ...] | None) -> str | None:
    return None if entries is None else "\n".join(entries)


def _entries(text: str | None) -> list[str] | None:
    return None if text is None else typed.lines(text)


def parent_name(client: Client, via: str | None, as_root: bool) -> str | None:
    """None is this machine."""
    parent = client.config.find(via) if via and as_root else None
    return (parent and parent.as_root) or via or None


class Form(BaseModel, extra="forbid"):
    """As a person types it. `usual`, and None for a list, stand for the global setting."""

    alias: str = ""
    kind: Literal["login", "as_user", "container", "enter"] = "login"

    host: str = ""
    user: str = ""
    port: str = ""
    sign_in: Literal["key", "password", "tailscale"] = "key"
    identity: str = ""
    password: str = ""

    via: str | None = None
    """Empty for this machine, and None until it is chosen."""
    via_root: bool = False
    as_user: str = ""
    container: str = ""
    enter: str = ""
    hop: str = ""
    """How a hop is entered, in words. It is only shown."""

    tags: str = ""
    description: str = ""
    trusted: bool = False
    always_ask: _Choice = "usual"
    read_only_allowlist: str | None = None
    sandbox: Literal[_Choice, "offline"] = "usual"
    sandbox_writable: str | None = None
    checkpoints: _Choice = "usual"

    @classmethod
    def of(cls, client: Client, server: Server | None) -> Self:
        if server is None:
            return cls()
        return cls(
            **_shown_hop(server) if server.is_hop else _shown_login(client, server),
            alias=server.alias,
            tags=", ".join(server.tags),
            description=server.description,
            trusted=server.trusted,
            always_ask=_CHOICES[server.always_ask],
            read_only_allowlist=_text(server.read_only_allowlist),
            sandbox=server.sandbox or "usual",
            sandbox_writable=_text(server.sandbox_writable),
            checkpoints=_CHOICES[server.checkpoints],
        )

    def fields(self, client: Client, faults: typed.Faults) -> dict[str, Any]:
        """Those of a `Server`."""
        return {
            **(self._login(faults) if self.kind == "login" else self._hop(client, faults)),
            "alias": faults.required("alias", self.alias),
            "tags": comma_separated(self.tags),
            "description": self.description.strip(),
            "trusted": self.trusted,
            "always_ask": _CHOSEN[self.always_ask],
            "read_only_allowlist": _entries(self.read_only_allowlist),
            "sandbox": None if self.sandbox == "usual" else self.sandbox,
            "sandbox_writable": _entries(self.sandbox_writable),
            "checkpoints": _CHOSEN[self.checkpoints],
        }

    def _login(self, faults: typed.Faults) -> dict[str, Any]:
        user, in_host, host = self.user.strip() or None, None, ""
        with faults.of("host", "passwordInHost"):
            in_host, host = split_login(self.host)
        if problem := objection("user", in_host):
            faults.add("host", "host", problem)
            in_host = None
        with faults.of("user", "twoUsers"):
            user = one_user(in_host, user)
        return {
            "host": faults.required("host", host),
            "user": user,
            "port": typed.number(self.port),
            "identity": (self.identity.strip() or None) if self.sign_in == "key" else None,
            "transport": "tailscale" if self.sign_in == "tailscale" else "ssh",
        }

    def _hop(self, client: Client, faults: typed.Faults) -> dict[str, Any]:
        if self.via is None:
            faults.add("via", "missing", "via is missing.")
        return {
            "via": parent_name(client, self.via, self.via_root and self.kind != "as_user"),
            **dict.fromkeys(WAYS_IN),
            self.kind: faults.required(self.kind, getattr(self, self.kind)),
        }


def _shown_login(client: Client, server: Server) -> dict[str, Any]:
    by_ssh = "password" if client.servers.has_password(server) else "key"
    return {
        "host": server.host,
        "user": server.user or "",
        "port": str(server.port or ""),
        "sign_in": "tailscale" if server.transport == "tailscale" else by_ssh,
        "identity": server.identity or "",
    }


def _shown_hop(hop: Server) -> dict[str, Any]:
    [kind] = (name for name in WAYS_IN if getattr(hop, name))
    shown = {"kind": kind, kind: getattr(hop, kind), "via": hop.via or "", "hop": visible(hop.address)}
    if kind != "as_user" and hop.parent and hop.parent.parent and hop.via == hop.parent.parent.as_root:
        return shown | {"via": hop.parent.via, "via_root": True}
    return shown
