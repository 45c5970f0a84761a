"""From a shell on the far side to a channel with a driver's far side listening on it."""

import asyncio
import shlex
from collections.abc import Callable

from farhand.host import payloads, sandbox
from farhand.host.pipes import Pipes
from farhand.host.protocol import Login
from farhand.settings import Settings
from farhand.ssh import failures
from farhand.ssh.channel import Channel, new_marker, warn_once
from farhand.ssh.destination import Destination

# The login shell parses this, and it may be fish or tcsh: no backslash, newline or `!`. There is no `exec`,
# which would skip its exit trap. `read` takes one line and no more, so the rest is left for the driver.
COMMAND = """sh -c 'read -r b && eval "$(printf %b "$b")"'"""

LOGIN_SCRIPT_SECONDS = 20

_DRIVER_MODULES = (
    *("descendants", "janitor", "disguise", "functions"),
    *("frames", "backlog", "wire", "rendezvous", "link", "calls"),
    *("files", "locking", "mounts", "writing", *sandbox.MODULES, "processes", "serve"),
)


def _as_one_line(script: str) -> bytes:
    """For `COMMAND` to read."""
    return script.replace("\\", "\\\\").replace("\n", "\\n").encode(errors="surrogateescape") + b"\n"


def greeting(marker: str, driver: str, *, with_profile: bool = True) -> bytes:
    """The boot script, then the Python driver's source, which is sent before we know whether it can run."""
    variables = {
        "marker": marker,
        "driver": driver,
        "loader": payloads.PYTHON_LOADER,
        "login": payloads.shell_script("farhand.host", "login") if with_profile else "",
        "patience": str(LOGIN_SCRIPT_SECONDS),
    }
    script = " ".join(f"fh_{name}={shlex.quote(value)}" for name, value in variables.items()) + "\n"
    script += payloads.shell_script("farhand.host", "bootstrap")
    return _as_one_line(script) + (
        payloads.python_program("farhand.host.python", *_DRIVER_MODULES) if driver == "auto" else b""
    )


async def open_channel(
    destination: Destination, settings: Settings, *, driver: str, shared: bool
) -> tuple[Channel, Login]:
    """Log in. The channel then speaks the driver's frames or, without Python, is the input of `sh`."""
    marker = new_marker()
    channel = await Channel.open(
        destination,
        settings,
        COMMAND,
        greeting=greeting(marker, driver),
        marker=f"{marker}\n".encode(),
        shared=shared,
    )
    return channel, await read_login(channel, lambda: failures.explain(destination, channel.stderr))


async def run_script(
    destination: Destination, settings: Settings, script: str, stdin: bytes, shared: bool
) -> Channel:
    """Log in for one script, which gets none of the login's set-up and no driver."""
    marker = new_marker()
    first = _as_one_line(f"echo {marker}; {script}") + stdin
    return await Channel.open(
        destination, settings, COMMAND, greeting=first, marker=f"{marker}\n".encode(), shared=shared
    )


async def read_login(channel: Pipes, failure: Callable[[], Exception]) -> Login:
    """What the boot script says after its marker. If it does not, the channel is closed."""
    try:
        # The login scripts may be run twice.
        async with asyncio.timeout(channel.login_seconds + 2 * LOGIN_SCRIPT_SECONDS):
            lines = [await channel.reader.readuntil(b"\n") for _ in range(2)]
    except BaseException as error:
        await channel.close()
        if isinstance(error, TimeoutError | asyncio.IncompleteReadError | asyncio.LimitOverrunError):
            raise failure() from None
        raise
    home, facts = (line[:-1].decode(errors="surrogateescape") for line in lines)
    python, trouble, exports, functions, *_ = *facts.split("\t"), "", "", ""
    warning = _warning(channel.name, trouble) if trouble else None
    if warning:
        warn_once(warning)
    return Login(
        "python" if python else "shell",
        home,
        python or None,
        channel.address,
        frozenset(functions.split()),
        bool(exports),
        warning,
    )


def _warning(name: str, trouble: str) -> str:
    slow = f"took over {LOGIN_SCRIPT_SECONDS} seconds"
    what = slow if trouble == "slow" else "exited or ran another program"
    return (
        f"The login scripts on {name} (such as ~/.profile, ~/.bashrc or ~/.zshrc) {what}, so commands lack "
        "what they set up, PATH included. Guard that part with `[ -t 0 ]`."
    )
