"""Containers of Docker and Podman: the way in, why it failed, and their names."""

import re
import shlex

from farhand import limits
from farhand.errors import ConnectError, FailureKind
from farhand.host import payloads
from farhand.host.capture import stdout_of
from farhand.host.protocol import Runner
from farhand.servers.server import THIS_MACHINE, Server
from farhand.ssh.stderr import last_words

_MARK = "farhand-container"
_FOUND = re.compile(rf"(?m)^{_MARK} (\S+) ?(\S*)$")
_NO_SHELL = re.compile(r"executable file .*not found|exec: .*no such file", re.IGNORECASE)
_ABSENT = re.compile(r"no such (container|object)", re.IGNORECASE)
_PUBLISHED = re.compile(r"(?m)^\[?([\d.a-f:]+?)\]?:(\d{1,5})$")


def script(name: str, command: str, *, terminal: bool = False) -> str:
    functions = payloads.shell_script("farhand.host.hops", "container")
    return (
        f"fh_mark={_MARK} fh_terminal={'-t' * terminal}\n{functions}\nfh_enter {shlex.quote(name)} {command}"
    )


def not_entered(hop: Server, said: str) -> ConnectError:
    name, site = hop.container, hop.via or THIS_MACHINE
    found, words = _FOUND.search(said), last_words(_FOUND.sub("", said)).rstrip(".")
    state, engine = found.groups() if found else ("", "")
    root = hop.parent and hop.parent.as_root
    as_root = f" If it is root's, use `farhand server edit {hop.alias} --via {root}`." if root else ""
    fix = None
    if state == "no-engine":
        why = f"{site} has neither docker nor podman. For another engine, register it with --enter."
    elif state in ("stopped", "paused"):
        fix = f"{engine} {'start' if state == 'stopped' else 'unpause'} {name}"
        why = f"the container {name} is {state}. On {site}, run:\n  {fix}"
    elif state and _ABSENT.search(said):
        why = f"there is no container {name} on {site}. `docker ps -a` or `podman ps -a` lists them.{as_root}"
    elif state:
        why = f"the engine on {site} did not answer ({words}).{as_root}"
    elif _NO_SHELL.search(said):
        why = (
            f"the container {name} has no `sh`. Use an image with one, or mount a static BusyBox as /bin/sh."
        )
    else:
        why = f"the container {name} gave no shell: {words or 'it said nothing'}."
    return ConnectError(f"Cannot enter {hop.alias}: {why}", FailureKind.CONTAINER, fix)


async def _ask_each_engine(parent: Runner, words: str) -> str:
    return await stdout_of(
        parent, f"for engine in docker podman; do $engine {words} </dev/null; done", limits.MIB
    )


async def running_on(parent: Runner) -> list[str]:
    return sorted(set((await _ask_each_engine(parent, "ps --format '{{.Names}}'")).split()))


async def published_at(parent: Runner, name: str, port: int) -> tuple[str, int] | None:
    """The address and the port on its host."""
    found = _PUBLISHED.search(await _ask_each_engine(parent, f"port {shlex.quote(name)} {port}/tcp"))
    return ("localhost" if found[1] in ("0.0.0.0", "::") else found[1], int(found[2])) if found else None
