"""The few primitives that a driver provides. Every rule is written once, above them.

Paths are absolute. A name that is not UTF-8 travels with surrogate escapes. A refusal by the
server's file system is an `OSError` with this machine's errno; a lost link is a `LinkLostError`.
"""

import asyncio
import posixpath
from collections.abc import AsyncIterable, Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from farhand import limits
from farhand.errors import InputError, LinkLostError, StartError
from farhand.host.turns import Turn

Kind = Literal["file", "directory", "other"]
Stream = Literal["stdout", "stderr"]
Sink = Callable[[Stream, bytes], Awaitable[None]]
"""Takes a command's output. While it waits, that command waits too, and no other."""

OnCut = Callable[[str], None]
"""Is told why, each time the link under a call that outlives it is lost."""

ABSENT = "absent"
"""The version of a file that does not exist."""

LISTING_BYTES = 512 * limits.LISTING_ENTRIES
"""A server that sends more than this for one listing is not believed."""


class Stat(NamedTuple):
    kind: Kind
    size: int
    version: str
    """Opaque. It differs after any change to the file, or to a folder's list of names."""


class Look(NamedTuple):
    real: str
    """The path after `..` and symlinks. A missing tail is kept as it was written."""
    stat: Stat | None
    """Of the real path; None if nothing is there."""
    is_link: bool = False
    error: str | None = None
    """Why the path cannot be resolved: ENOTDIR, ELOOP, EACCES, or ENOENT for `..` after a missing folder."""


class Premise(NamedTuple):
    """What a look at `path` is taken to give."""

    path: str
    real: str
    """Empty if it cannot be resolved."""
    kind: str
    """Empty if nothing is there."""

    @classmethod
    def of(cls, path: str, look: Look) -> "Premise":
        return cls(path, "" if look.error else look.real, look.stat.kind if look.stat else "")


class Entry(NamedTuple):
    name: str
    stat: Stat | None
    """Of what a link points to; None if that cannot be reached. Its version is not for `write`."""
    real: str | None
    """Where a link leads; None for anything else."""


class Written(NamedTuple):
    version: str
    looks: Sequence[Look] = ()


class Login(NamedTuple):
    driver: Literal["python", "shell"]
    home: str
    python: str | None
    """The path of Python 3.8 or newer, under the Python driver."""
    address: str
    """Where the user's ssh config led."""
    functions: frozenset[str] = frozenset()
    """The names of the shell functions that the login defines, such as `module`."""
    exports_functions: bool = False
    warning: str | None = None
    """Why commands may lack something that the person's own login has."""


@dataclass(frozen=True)
class Walls:
    """The sandbox around a command. Only the Python driver has one."""

    workspace: str | None
    writable: tuple[str, ...] = ()
    """Beside the workspace and the usual places. Each is absolute, or starts with `~`."""
    hidden: tuple[str, ...] = ()
    """Paths from the login's home."""
    offline: bool = False
    read_only: bool = False
    gaps: tuple[str, ...] = ()
    """What is known not to be enforced. If the server finds more, the command does not start."""


@dataclass(frozen=True)
class Command:
    script: str
    cwd: str | None = None
    """Absolute, or relative to the login's home, which is also the default."""
    env: Mapping[str, str] = field(default_factory=dict)
    """Added to the environment of the user's own login."""
    posix: bool = False
    """Run under `sh` even where there is bash. Farhand's own scripts do."""
    bulk: bool = False
    """Favour throughput over the latency of other calls, as a copy should."""
    grace: float = 2.0
    """Seconds between TERM and KILL when the command is stopped."""
    with_functions: bool = False
    """Give a `posix` script the login's functions to pass on, as `launching.py` describes."""
    prelude: str = ""
    """Run first by the same shell, before any of the login's functions exists."""
    carries_a_hop: bool = False
    """Its input and output are another driver's channel, whose calls set their own pace."""
    on_cut: OnCut | None = None
    """With it, the command outlives a lost link, on a host that can resume one. See `resuming.py`."""
    timeout: float | None = None
    """Seconds after which the Python driver stops it unasked, since a stop cannot cross a lost link."""
    walls: Walls | None = None
    starts_a_job: bool = False
    """Then it may write anywhere, and the job's command is what the `walls` confine in full."""
    turn: Turn | None = None
    """With it, the command starts when another has ended."""

    def __post_init__(self) -> None:
        if "\0" in self.script + (self.cwd or ""):
            raise InputError("A command or a folder's name cannot hold a NUL character.")
        if len(self.script.encode(errors="replace")) > limits.COMMAND_BYTES:
            raise InputError(
                f"The command is over {limits.COMMAND_BYTES} bytes. Write it to a file and run that."
            )


class Exit(NamedTuple):
    code: int | None
    """None if a signal ended the shell."""
    signal: str | None = None
    """Such as SIGTERM."""
    group_ended: bool = False
    """After a stop: whether all that it started was seen to be gone."""
    looks: Sequence[Look] = ()


STOPPED_BEFORE_ITS_TURN = Exit(None, "SIGTERM", group_ended=True)


class LastingExit(Exit):
    """Of a command with `on_cut`. `Exit` gets no more fields, since programs unpack it."""

    was_stopped = False
    """The server's word. The command may have ended before a stop arrived, or met its timeout alone."""


class Runner(Protocol):
    """As much of a `Host` as it takes to start a hop."""

    async def run(
        self, command: Command, sink: Sink, *, stdin: bytes | AsyncIterable[bytes] = b""
    ) -> Exit: ...


class Host(Protocol):
    """One connected server. Calls may overlap. Once `alive` is false it stays false."""

    name: str
    login: Login

    @property
    def alive(self) -> bool: ...

    @property
    def went_silent(self) -> bool:
        """Whether it died by not answering, which casts doubt on any shared ssh connection too."""

    async def look(self, paths: Sequence[str]) -> list[Look]:
        """Resolve and stat every path in one round trip."""

    async def scan(self, path: str) -> list[Entry]:
        """A folder's entries in any order; EFBIG past `limits.LISTING_ENTRIES`."""

    async def read(self, path: str, offset: int, length: int, *, whole: bool = False) -> tuple[Stat, bytes]:
        """Up to `length` bytes of a regular file (else EINVAL), and its stat from before the read.

        With `whole`, a file longer than `length` is EFBIG instead.
        """

    async def write(
        self,
        path: str,
        data: bytes,
        expect: str | None,
        then_look: Sequence[str] = (),
        premises: Sequence[Premise] = (),
    ) -> Written:
        """Replace a regular file's content (else EINVAL) and nothing else about it, or create it.

        Missing parents are made. The server refuses with ESTALE unless `path` is still its own real
        path, the file's version is `expect` (None accepts any) and all `premises` hold. The looks at
        `then_look` come in the same round trip.
        """

    async def run(
        self,
        command: Command,
        sink: Sink,
        *,
        stdin: bytes | AsyncIterable[bytes] = b"",
        stop: asyncio.Event | None = None,
        then_look: Sequence[str] = (),
    ) -> Exit:
        """Run a command in a process group of its own, until its shell exits.

        Setting `stop` ends all that it started, and waits for the outcome. Cancelling, an error from `sink`
        or `stdin`, and losing the link end it without waiting. A missing `cwd` is a `StartError`.
        """

    async def close(self) -> None: ...


async def discard(stream: Stream, data: bytes) -> None:
    """A sink."""


def carry_on(why: str) -> None:
    """An `OnCut`."""


def link_lost(name: str, why: str) -> LinkLostError:
    return LinkLostError(f"The connection to {name} was lost: {why.rstrip('.')}. The next call reconnects.")


def not_started(host: Host, command: Command, why: str | None) -> StartError:
    return StartError(f"Cannot run a command in {command.cwd or host.login.home} on {host.name}: {why}.")


def from_home(host: Host, path: str) -> str:
    """`path` made absolute the way `scp` would: `~` and relative paths start at the login's home."""
    if path == "~" or path.startswith("~/"):
        path = path[2:]
    return posixpath.join(host.login.home, path) if path else host.login.home
