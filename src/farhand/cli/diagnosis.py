"""The checks of `farhand doctor`, from this machine outwards. Nothing past a broken link is reported."""

import os
import re
import shlex
import subprocess
import time
from collections.abc import Iterator
from typing import Literal, NamedTuple

from farhand import store
from farhand.cli.connecting import with_fleet
from farhand.errors import ConnectError, FarhandError
from farhand.harness.install.status import profile_problems
from farhand.host import facts
from farhand.host.fleet import Fleet
from farhand.servers import config, describing, registry
from farhand.servers.server import Server
from farhand.settings import Settings
from farhand.ssh import discovery, openssh, signin, tailscale
from farhand.ssh.destination import Destination
from farhand.ssh.passwords import Passwords
from farhand.workspace.mirrors import Workspaces

_PASSWORDS_NEED = (8, 5)
"""From this OpenSSH on, askpass can be forced and every prompt says whose it is."""

_LINKS = {
    "ssh config": ("config",),
    "tailscale": ("no-tailscale", "tailscale", "offline"),
    "jump host": ("jump",),
    "network": ("unknown-name", "refused", "unreachable", "timeout"),
    "host key": ("host-key-changed", "host-key-unknown"),
    "login": ("key-rejected", "key-unusable", "second-factor", "password", "sign-in"),
    "shell": ("windows",),
}
"""The link that each kind of `ConnectError` puts the fault in."""


class Check(NamedTuple):
    name: str
    state: Literal["ok", "warning", "failed"]
    detail: str
    """What was found and, if it is not well, what to do."""
    fix: str | None = None
    """The part of `detail` to copy."""


def _failed(name: str, error: FarhandError) -> Check:
    return Check(name, "failed", str(error), error.fix if isinstance(error, ConnectError) else None)


def _ssh_client() -> Check:
    try:
        path = openssh.client()
        said = subprocess.run([path, "-V"], capture_output=True, text=True, errors="replace", check=False)
    except ConnectError as error:
        return _failed("ssh client", error)
    version = re.search(r"OpenSSH\D*(\d+)\.(\d+)\w*", said.stderr)
    if version is None:
        return Check("ssh client", "failed", f"{path} is not OpenSSH. Put OpenSSH's ssh first on PATH.")
    if (int(version[1]), int(version[2])) < _PASSWORDS_NEED:
        return Check("ssh client", "warning", f"{version[0]} is too old for stored passwords. Upgrade it.")
    return Check("ssh client", "ok", f"{version[0]} at {path}")


def _state_folder() -> Check:
    home = store.home()
    try:
        for stored in (Workspaces, Passwords, facts.Statuses):
            stored.load()
    except FarhandError as error:
        return _failed("state", error)
    if home.exists() and not os.access(home, os.W_OK | os.X_OK):
        return Check("state", "failed", f"You may not write to {home}. Change its owner, or FARHAND_HOME.")
    if home.exists() and os.name != "nt" and home.stat().st_mode & 0o077:
        fix = f"chmod 700 {shlex.quote(str(home))}"
        return Check("state", "warning", f"Other users can look into {home}. Make it private:\n  {fix}", fix)
    return Check("state", "ok", str(home))


def _ssh_config(settings: Settings) -> Check:
    try:
        openssh.resolve(Destination("any host", "localhost"), settings)
    except ConnectError as error:
        return _failed("ssh config", error)
    count = len(discovery.host_names(settings))
    return Check("ssh config", "ok", f"{discovery.config_path(settings)} (hosts: {count})")


def _tailscale(settings: Settings) -> Iterator[Check]:
    try:
        peers = tailscale.peers(settings)
    except ConnectError as error:
        if error.kind != "no-tailscale":
            yield _failed("tailscale", error)._replace(state="warning")
    else:
        yield Check("tailscale", "ok", f"{sum(peer.online for peer in peers)} of {len(peers)} peers online")


def _profiles() -> list[Check]:
    problems = [Check("harness", "failed", problem) for problem in profile_problems()]
    return problems or [Check("harness", "ok", "no profile lacks this version of the plugin")]


def _route(server: Server, settings: Settings) -> Check:
    host = discovery.ConfigHost(server.alias, openssh.resolve(server.destination, settings))
    notes = [host.address, *describing.badges(server)]
    if openssh.is_proxied(host.resolved):
        notes.append(f"through {host.resolved.get('proxyjump', 'a ProxyCommand')}")
    if os.name != "nt" and signin.is_open(signin.socket_path(host.resolved)):
        notes.append("signed in by `farhand connect`")
    if registry.has_password(server):
        notes.append("with a stored password")
    return Check("route", "ok", ", ".join(notes))


async def _far_side(fleet: Fleet, server: Server) -> list[Check]:
    status = await facts.probe(fleet, server)
    if failure := status.failure:
        link = next((name for name, kinds in _LINKS.items() if failure.kind in kinds), "connection")
        return [Check(link, "failed", failure.message, failure.fix)]
    assert status.facts
    host = await fleet.host(server)
    started = time.monotonic()
    await host.look([host.login.home])
    round_trip = f"a file call took {(time.monotonic() - started) * 1000:.0f} ms"
    if host.login.python:
        driver = Check("driver", "ok", f"Python, at {host.login.python}; {round_trip}")
    else:
        why = "as this server is set" if server.driver == "shell" else "since there is no Python 3.8 or newer"
        driver = Check("driver", "ok", f"shell, {why}; {round_trip}")
    ripgrep = Check("ripgrep", "ok", "installed")
    if not status.facts.ripgrep:
        effect = "is slower and refuses unusual patterns" if host.login.python else "needs it"
        fix = "sudo apt install ripgrep"
        detail = f"It is not installed, and search {effect}. Install it on the server, as with:\n  {fix}"
        ripgrep = Check("ripgrep", "warning", detail, fix)
    login = Check("login", "ok", f"{status.facts.hostname}, {status.facts.os}, home {host.login.home}")
    return [login, driver, ripgrep]


def examine(alias: str | None) -> Iterator[Check]:
    yield (client := _ssh_client())
    yield _state_folder()
    try:
        loaded = config.load()
    except FarhandError as error:
        yield _failed("settings", error)
        return
    yield Check("settings", "ok", f"{config.path()} (servers: {len(loaded.servers)})")
    yield from (Check("settings", "warning", warning) for warning in loaded.settings.warnings)
    yield from _profiles()
    yield from _tailscale(loaded.settings)
    if client.state == "failed":
        return
    yield (ssh_config := _ssh_config(loaded.settings))
    if alias is None or ssh_config.state == "failed":
        return
    try:
        server = loaded.server_or_host(alias)
        yield _route(server, loaded.settings)
        yield from with_fleet(lambda fleet: _far_side(fleet, server))
    except FarhandError as error:
        yield _failed("server", error)
