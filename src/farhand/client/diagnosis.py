"""The checks of `farhand doctor`, from this machine outwards. Nothing past a broken link is reported."""

import os
import re
import shlex
import subprocess
import time
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Literal, NamedTuple

from farhand import store
from farhand.client.road import Road
from farhand.client.servers import Servers
from farhand.desktop.own import packages
from farhand.desktop.protocol import DesktopError
from farhand.errors import ConnectError, FailureKind, FarhandError
from farhand.servers import config, describing, registry
from farhand.servers.origins import Origins
from farhand.servers.server import Server
from farhand.servers.status import Status, Statuses
from farhand.settings import Sandbox, Settings
from farhand.ssh import control_socket, discovery, openssh, tailscale
from farhand.ssh.destination import Destination
from farhand.ssh.passwords import Passwords
from farhand.workspace.mirrors import Workspaces

_OLDEST_SSH = (7, 6)
"""The first that knows RemoteCommand and `accept-new`, which every login names."""
_PASSWORDS_NEED = (8, 5)
"""From this OpenSSH on, askpass can be forced and every prompt says whose it is."""

_LINKS = {
    "ssh config": (FailureKind.CONFIG,),
    "tailscale": (FailureKind.NO_TAILSCALE, FailureKind.TAILSCALE, FailureKind.OFFLINE),
    "jump host": (FailureKind.JUMP,),
    "network": (FailureKind.UNKNOWN_NAME, FailureKind.REFUSED, FailureKind.UNREACHABLE, FailureKind.TIMEOUT),
    "host key": (FailureKind.HOST_KEY_CHANGED, FailureKind.HOST_KEY_UNKNOWN),
    "login": (
        FailureKind.KEY_REJECTED,
        FailureKind.KEY_UNUSABLE,
        FailureKind.SECOND_FACTOR,
        FailureKind.PASSWORD,
        FailureKind.SIGN_IN,
    ),
    "sudo": (FailureKind.SUDO,),
    "container": (FailureKind.CONTAINER,),
    "hop": (FailureKind.ENTER,),
    "shell": (FailureKind.LOGIN_SCRIPT, FailureKind.WINDOWS),
}
"""The link that each kind of `ConnectError` puts the fault in."""


class Check(NamedTuple):
    name: str
    state: Literal["ok", "warning", "failed", "untried"]
    """Only an ability that `trials/` could not try is `untried`."""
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
    number = (int(version[1]), int(version[2]))
    if number < _OLDEST_SSH:
        return Check(
            "ssh client", "failed", f"{version[0]} is too old: Farhand needs 7.6 or newer. Upgrade it."
        )
    if number < _PASSWORDS_NEED:
        return Check("ssh client", "warning", f"{version[0]} is too old for stored passwords. Upgrade it.")
    return Check("ssh client", "ok", f"{version[0]} at {path}")


def _state_folder() -> Check:
    folder = store.folder()
    try:
        for stored in (Workspaces, Passwords, Statuses, Origins):
            stored.load()
    except FarhandError as error:
        return _failed("state", error)
    if folder.exists() and not os.access(folder, os.W_OK | os.X_OK):
        return Check("state", "failed", f"You may not write to {folder}. Change its owner, or FARHAND_HOME.")
    if folder.exists() and os.name != "nt" and folder.stat().st_mode & 0o077:
        fix = f"chmod 700 {shlex.quote(str(folder))}"
        return Check(
            "state", "warning", f"Other users can look into {folder}. Make it private:\n  {fix}", fix
        )
    return Check("state", "ok", str(folder))


def _ssh_config(settings: Settings) -> Check:
    try:
        openssh.resolve(Destination("any host", "localhost"), settings)
    except ConnectError as error:
        return _failed("ssh config", error)
    if problem := discovery.line_ends_problem(settings):
        return Check("ssh config", "failed", problem)
    count = len(discovery.host_names(settings))
    return Check("ssh config", "ok", f"{discovery.config_path(settings)} (hosts: {count})")


def _tailscale(settings: Settings) -> Iterator[Check]:
    try:
        peers = tailscale.peers(settings)
    except ConnectError as error:
        if error.kind != FailureKind.NO_TAILSCALE:
            yield _failed("tailscale", error)._replace(state="warning")
    else:
        yield Check("tailscale", "ok", f"{sum(peer.online for peer in peers)} of {len(peers)} peers online")


def _own_desktop(settings: Settings) -> Iterator[Check]:
    if settings.desktop_enabled and settings.input_mode == "own":
        try:
            packages.require()
        except DesktopError as error:
            yield Check("desktop", "failed", str(error), error.fix)
        else:
            yield Check("desktop", "ok", "what the agent's own desktop needs is installed")


def _profiles(profile_problems: Callable[[], list[str]]) -> list[Check]:
    problems = [Check("harness", "failed", problem) for problem in profile_problems()]
    return problems or [Check("harness", "ok", "no profile lacks this version of the plugin")]


def _route(server: Server, settings: Settings) -> Check:
    if server.is_hop:
        return Check("route", "ok", ", ".join([server.address, *describing.badges(server)]))
    host = discovery.ConfigHost(server.alias, openssh.resolve(server.destination, settings))
    notes = [host.address, *describing.badges(server)]
    if openssh.is_proxied(host.resolved):
        notes.append(f"through {host.resolved.get('proxyjump', 'a ProxyCommand')}")
    if os.name != "nt" and control_socket.is_open(control_socket.socket_path(host.resolved)):
        notes.append("signed in by `farhand connect`")
    if registry.has_password(server):
        notes.append("with a stored password")
    return Check("route", "ok", ", ".join(notes))


async def _far_side(road: Road, server: Server) -> list[Check]:
    status = await Servers(road).probe(road.state.fleet, server)
    if failure := status.failure:
        link = next((name for name, kinds in _LINKS.items() if failure.kind in kinds), "connection")
        return [Check(link, "failed", failure.message, failure.fix)]
    assert status.facts
    host = await road.state.fleet.host(server)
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
    shell = [Check("shell", "warning", host.login.warning)] if host.login.warning else []
    return [login, *shell, driver, ripgrep, _sandbox(status, Servers(road).sandbox_of(server))]


def _sandbox(status: Status, kind: Sandbox) -> Check:
    found = describing.confinement(status, kind)
    is_well = kind == "off" or (found and found.enforcement == "full")
    return Check("sandbox", "ok" if is_well else "warning", describing.sandbox_in_words(status, kind))


async def examine(
    road: Road, alias: str | None, profile_problems: Callable[[], list[str]]
) -> AsyncIterator[Check]:
    """`profile_problems` gives what is wrong with the plugin in the harness's profiles."""
    yield (client := _ssh_client())
    yield _state_folder()
    try:
        loaded = road.state.config
    except FarhandError as error:
        yield _failed("settings", error)
        return
    yield Check("settings", "ok", f"{config.path()} (servers: {len(loaded.servers)})")
    idle = [
        warning
        for owner in (None, *(each for each in loaded.servers.values() if each.alias != alias))
        for warning in Servers(road).idle_allowlist_entries(owner)
    ]
    warnings = [Check("settings", "warning", warning) for warning in (*loaded.warnings, *idle)]
    optional = [*_tailscale(loaded.settings), *_own_desktop(loaded.settings)]
    for check in (*warnings, *_profiles(profile_problems), *optional):
        yield check
    if client.state == "failed":
        return
    yield (ssh_config := _ssh_config(loaded.settings))
    if alias is None or ssh_config.state == "failed":
        return
    try:
        server = road.resolver.alias_or_host(alias).server
        yield _route(server, loaded.settings)
        for caution in await Servers(road).cautions([server]):
            yield Check("route", "warning", caution)
        for check in await _far_side(road, server):
            yield check
    except FarhandError as error:
        yield _failed("server", error)
