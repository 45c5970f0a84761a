"""From a destination to a channel with a driver's far side listening on it."""

import asyncio
import base64
import json
import secrets
import shlex
import zlib
from functools import cache
from importlib import resources

from farhand.host.protocol import Login
from farhand.settings import Settings
from farhand.ssh import failures
from farhand.ssh.channel import Channel
from farhand.ssh.destination import Destination

# The login shell parses this, and it may be fish or tcsh: no backslash, newline or `!`.
# `read` takes one line and no more, so the rest of the input is left for the driver.
_REMOTE_COMMAND = """exec sh -c 'read -r boot && eval "$(printf %b "$boot")"'"""

_AGENT_MODULES = ("frames", "link", "janitor", "files", "writing", "processes", "serve")

_LOADER = """
import binascii, json, os, sys, zlib
os.set_blocking(0, True)
os.set_blocking(1, True)
os.environ.pop("LC_CTYPE", None)  # in the C locale, Python sets one that the user's login does not have
os.environ.update(("LC_CTYPE", value) for value in sys.argv[1:])
sys.modules["farhand"] = type(sys)("farhand")
for name, source in json.loads(zlib.decompress(binascii.a2b_base64(sys.stdin.buffer.readline()[1:]))):
    module = sys.modules["farhand." + name] = type(sys)("farhand." + name)
    module.__package__ = "farhand"
    exec(compile(source, name, "exec"), vars(module))
module.serve()
"""


def source_of(name: str) -> str:
    """The text of a file in this package that runs on servers."""
    return resources.files(__package__).joinpath(name).read_text(encoding="utf-8")


@cache
def _agent_line() -> bytes:
    """The agent's source as a shell comment, so it can be sent before we know which driver reads it."""
    sources = [(name, source_of(f"agent/{name}.py")) for name in _AGENT_MODULES]
    return b"#" + base64.b64encode(zlib.compress(json.dumps(sources).encode())) + b"\n"


def _greeting(marker: str, driver: str) -> bytes:
    script = f"fh_marker={marker} fh_driver={driver} fh_loader={shlex.quote(_LOADER)}\n"
    script += source_of("bootstrap.sh")
    line = script.replace("\\", "\\\\").replace("\n", "\\n")
    return line.encode() + b"\n" + (_agent_line() if driver == "auto" else b"")


async def open_channel(
    destination: Destination, settings: Settings, *, driver: str, shared: bool
) -> tuple[Channel, Login]:
    """Log in. The channel then speaks the agent's frames or, without Python, is the input of `sh`."""
    marker = f"farhand-{secrets.token_hex(8)}"
    channel = await Channel.open(
        destination,
        settings,
        _REMOTE_COMMAND,
        greeting=_greeting(marker, driver),
        marker=f"{marker}\n".encode(),
        shared=shared,
    )
    try:
        async with asyncio.timeout(settings.connect_timeout_ms / 1000):
            lines = [await channel.reader.readuntil(b"\n") for _ in range(2)]
    except BaseException as error:
        await channel.close()
        if isinstance(error, TimeoutError | asyncio.IncompleteReadError | asyncio.LimitOverrunError):
            raise failures.explain(destination, channel.stderr) from None
        raise
    home, python = (line[:-1].decode(errors="surrogateescape") for line in lines)
    return channel, Login("python" if python else "shell", home, python or None, channel.address)
