"""A practice ssh server on loopback. It admits one key, and runs commands as the person who started it."""

import asyncio
import os
import shutil
import signal
import sys
import termios
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from subprocess import PIPE

import asyncssh
import psutil

Session = asyncssh.SSHServerProcess[bytes]

USER = "practice"
_MARK = "FARHAND_PRACTICE_SERVER"
"""In the environment of all that the server starts, so that detached jobs are found too."""
_CHUNK = 65536


def _environment(home: Path) -> dict[str, str]:
    return {
        "HOME": str(home),
        "PATH": os.pathsep.join((str(Path(sys.executable).parent), "/usr/local/bin", os.defpath)),
        "SHELL": shutil.which("bash") or "/bin/sh",
        "LANG": os.environ.get("LANG", "C"),
        "FARHAND_LANDLOCK_ABI": os.environ.get("FARHAND_LANDLOCK_ABI", ""),  # to play an older kernel
        _MARK: str(home),
    }


def _argv(session: Session, shell: str) -> list[str]:
    return [shell, "-c", session.command] if session.command else [shell, "-l"]


async def _send(source: asyncio.StreamReader, sink: asyncssh.SSHWriter[bytes]) -> None:
    while data := await source.read(_CHUNK):
        sink.write(data)
        await sink.drain()


async def _receive(session: Session, sink: asyncio.StreamWriter) -> None:
    with suppress(OSError, asyncssh.Error):
        while data := await session.stdin.read(_CHUNK):
            sink.write(data)
            await sink.drain()
    sink.close()


async def _run_with_pipes(session: Session, home: Path) -> int:
    environment = _environment(home)
    process = await asyncio.create_subprocess_exec(
        *_argv(session, environment["SHELL"]),
        cwd=home,
        env=environment,
        stdin=PIPE,
        stdout=PIPE,
        stderr=PIPE,
        start_new_session=True,
    )
    assert process.stdin
    assert process.stdout
    assert process.stderr
    receiving = asyncio.create_task(_receive(session, process.stdin))
    try:
        await asyncio.gather(_send(process.stdout, session.stdout), _send(process.stderr, session.stderr))
        return await process.wait()
    finally:
        receiving.cancel()
        process.stdin.close()


async def _type(session: Session, terminal: int, hang_up: Callable[[], None]) -> None:
    with suppress(OSError, asyncssh.Error):
        while not session.stdin.at_eof():
            try:
                keys = await session.stdin.read(_CHUNK)
            except asyncssh.TerminalSizeChanged as size:
                termios.tcsetwinsize(terminal, (size.height, size.width))
            else:
                while keys:
                    keys = keys[await asyncio.to_thread(os.write, terminal, keys) :]
    await session.wait_closed()
    hang_up()


async def _run_on_a_terminal(session: Session, home: Path) -> int:
    environment = {**_environment(home), "TERM": session.term_type or "dumb"}
    terminal, device = os.openpty()
    width, height, *_ = session.term_size
    termios.tcsetwinsize(terminal, (height, width))
    process = await asyncio.create_subprocess_exec(
        *_argv(session, environment["SHELL"]),
        cwd=home,
        env=environment,
        stdin=device,
        stdout=device,
        stderr=device,
        preexec_fn=partial(os.login_tty, 0),
    )
    os.close(device)
    loop, closed = asyncio.get_running_loop(), asyncio.Event()

    def show() -> None:
        with suppress(OSError):  # how Linux reports the end of a terminal
            if output := os.read(terminal, _CHUNK):
                session.stdout.write(output)
                return
        closed.set()

    loop.add_reader(terminal, show)
    typing = asyncio.create_task(_type(session, terminal, closed.set))
    try:
        await closed.wait()
    finally:
        typing.cancel()
        loop.remove_reader(terminal)
        os.close(terminal)  # which hangs up on the shell
    return await process.wait()


async def _serve(home: Path, running: set[asyncio.Task[object] | None], session: Session) -> None:
    running.add(asyncio.current_task())
    try:
        code = await (_run_on_a_terminal if session.term_type else _run_with_pipes)(session, home)
        session.exit(code if code >= 0 else 128 - code)
    except (OSError, asyncssh.Error):  # the client has gone
        session.close()
    finally:
        running.discard(asyncio.current_task())


class _Forwarding(asyncssh.SSHServer):
    def connection_requested(self, dest_host: str, dest_port: int, orig_host: str, orig_port: int) -> bool:
        return dest_host in ("localhost", "127.0.0.1", "::1")


def _end_processes(home: Path) -> None:
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get(_MARK) == str(home):
                process.send_signal(signal.SIGKILL)


@asynccontextmanager
async def practice_server(home: Path, client_key: asyncssh.SSHKey) -> AsyncIterator[int]:
    """Yields the port. Logins start in `home`."""
    running: set[asyncio.Task[object] | None] = set()
    listener = await asyncssh.listen(
        "127.0.0.1",
        0,
        config=None,
        server_factory=_Forwarding,
        server_host_keys=[asyncssh.generate_private_key("ssh-ed25519")],
        authorized_client_keys=asyncssh.import_authorized_keys(client_key.export_public_key().decode()),
        process_factory=partial(_serve, home, running),
        encoding=None,
        line_editor=False,
        agent_forwarding=False,
    )
    try:
        yield listener.get_port()
    finally:
        listener.close()
        _end_processes(home)
        if sessions := [task for task in running if task]:
            await asyncio.wait(sessions, timeout=5)
