"""The agent's own display: Xvfb behind a cookie, with a window manager and a session bus."""

import secrets
import struct
import subprocess
import tempfile
from contextlib import AbstractContextManager, ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from farhand.desktop import platforms
from farhand.desktop.geometry import Box
from farhand.desktop.own import environment, packages
from farhand.desktop.own.lifeline import Lifeline
from farhand.desktop.polling import comes_true
from farhand.desktop.protocol import Desktop, DesktopError
from farhand.text import visible

_BOUNDS = Box(0, 0, 1280, 800)
_START_SECONDS = 30
_NUMBERS = range(1000, 50_000)
"""Far from those that a login is given, so that none is taken from a person who signs in later."""
_COOKIE_KIND = b"MIT-MAGIC-COOKIE-1"
_ANY_ADDRESS = 0xFFFF
_OPENBOX = Path(__file__).with_name("openbox.xml")


def _authority(number: int, cookie: bytes) -> bytes:
    """An Xauthority file with one entry."""
    fields = (b"", str(number).encode(), _COOKIE_KIND, cookie)
    return struct.pack(">H", _ANY_ADDRESS) + b"".join(struct.pack(">H", len(each)) + each for each in fields)


@dataclass
class _Session:
    lifeline: Lifeline
    runtime: Path
    variables: dict[str, str]
    authorisation: bytes
    services: list[subprocess.Popen[bytes]]

    def serve(self, *command: str) -> None:
        """Start a part of the desktop, and wait until it prints a number or an address: then it is ready."""
        log = self.runtime / f"{command[0]}.log"
        with log.open("wb") as output:
            process = self.lifeline.start(command, self.variables, "/", output)
        self.services.append(process)

        def is_ready() -> bool:
            return any(line.isdigit() or line.startswith(b"unix:") for line in log.read_bytes().splitlines())

        comes_true(lambda: process.poll() is not None or is_ready(), _START_SECONDS)
        if not is_ready():
            said = visible(log.read_text(errors="replace").strip()[-500:], keep="\n")
            raise DesktopError(f"The agent's own desktop did not start: {command[0]} failed. {said}".rstrip())


def _start(at_the_end: ExitStack) -> _Session:
    packages.require()
    platforms.require_xcb()
    profile = at_the_end.enter_context(environment.profile())
    scratch = tempfile.TemporaryDirectory(prefix="farhand-desktop-", ignore_cleanup_errors=True)
    runtime = Path(at_the_end.enter_context(scratch))
    number, cookie = secrets.choice(_NUMBERS), secrets.token_bytes(16)
    while Path(f"/tmp/.X11-unix/X{number}").exists():
        number = secrets.choice(_NUMBERS)
    variables = environment.variables(profile, runtime) | {"DISPLAY": f":{number}"}
    Path(variables["XAUTHORITY"]).write_bytes(_authority(number, cookie))
    lifeline = at_the_end.enter_context(closing(Lifeline(runtime)))
    session = _Session(lifeline, runtime, variables, _COOKIE_KIND + b":" + cookie, [])
    screen = f"-screen 0 {_BOUNDS.width}x{_BOUNDS.height}x24 -dpi 96"
    options = f":{number} {screen} -nolisten tcp -noreset -s 0 -displayfd 1"
    session.serve("Xvfb", *options.split(), "-auth", variables["XAUTHORITY"])
    bus = variables["DBUS_SESSION_BUS_ADDRESS"]
    session.serve("dbus-daemon", "--session", "--nofork", "--print-address", "--address", bus)
    session.serve("openbox", "--sm-disable", "--config-file", str(_OPENBOX), "--startup", "echo 1")
    return session


class OwnDisplay:
    bounds = _BOUNDS

    def __init__(self) -> None:
        self._session: _Session | None = None
        self._at_the_end = ExitStack()

    @property
    def is_running(self) -> bool:
        session = self._session
        return session is not None and all(each.poll() is None for each in session.services)

    def start(self) -> None:
        """Unless it is running. One that has lost a part starts afresh."""
        if self.is_running:
            return
        self.close()
        try:
            with ExitStack() as at_the_end:
                self._session = _start(at_the_end)
                self._at_the_end = at_the_end.pop_all()
        except OSError as error:
            raise DesktopError(f"The agent's own desktop did not start: {error}") from None

    def close(self) -> None:
        self._session = None
        with suppress(OSError):
            self._at_the_end.close()

    def open(self) -> AbstractContextManager[Desktop]:
        from farhand.desktop.x11.desktop import connect

        return connect(*self._address)

    def grab(self, box: Box) -> bytes:
        from farhand.desktop.x11.connection import connected

        with connected(*self._address) as x:
            return x.pixels(box)

    def start_program(self, command: str, folder: str, output: IO[bytes]) -> subprocess.Popen[bytes]:
        session = self._running
        return session.lifeline.start(["/bin/sh", "-c", command], session.variables, folder, output)

    @property
    def _running(self) -> _Session:
        if session := self._session:
            return session
        raise DesktopError("The agent's own desktop has ended.")

    @property
    def _address(self) -> tuple[str, bytes]:
        session = self._running
        return session.variables["DISPLAY"], session.authorisation
