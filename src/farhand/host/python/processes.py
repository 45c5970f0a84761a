"""Running a command in a process group of its own."""

from __future__ import annotations

import os
import selectors
import signal
import subprocess
import threading
import time
from contextlib import ExitStack, nullcontext, suppress
from typing import Any

from .calls import AbandonedError, Call
from .descendants import MARK_VARIABLE, Descendants, end
from .files import look_at_all
from .frames import CHUNK, STDERR, STDOUT
from .functions import lent
from .janitor import cleaned_up_after, starting
from .layout import Walls
from .sandbox import start_inside

_LINGER = 0.2
"""How long output is awaited after the shell exits, while a background child holds the pipe."""

_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)  # Apple's Python has no poll


def _has_bash() -> bool:
    return any(os.access(os.path.join(folder, "bash"), os.X_OK) for folder in os.get_exec_path())


def run(
    call: Call,
    script: str,
    cwd: str | None,
    env: dict[str, str],
    with_functions: bool,
    mark: str,
    posix: bool,
    grace: float,
    has_input: bool,
    then_look: list[str],
    timeout: float | None,
    walls: dict[str, Any] | None = None,
    starts_a_job: bool = False,
    after: int | None = None,
) -> list[Any]:
    if after is not None and not call.wait_for(after):
        return [None, "SIGTERM", True, True, look_at_all(then_look)]
    marked = {MARK_VARIABLE: mark} if mark else {}

    def start(variables: dict[str, str]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            ["sh" if posix or not _has_bash() else "bash", "-c", script],
            cwd=cwd,
            env={**os.environ, "PWD": os.path.abspath(cwd or "."), **variables, **env, **marked},
            stdin=subprocess.PIPE if has_input else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pass_fds=descriptors,
            bufsize=0,
            start_new_session=True,
        )

    watched = ExitStack()
    with starting(mark), lent() if with_functions else nullcontext(()) as descriptors:
        process = start_inside(Walls(**walls), start, outer_only=starts_a_job) if walls else start({})
        watched.enter_context(cleaned_up_after((process.pid, mark)))
    ended: list[bool] = []
    descendants = Descendants(process.pid, mark)
    stopper = threading.Thread(target=lambda: ended.append(end([descendants], grace)), daemon=True)
    timer = threading.Timer(min(timeout or 0, threading.TIMEOUT_MAX), call.stop)
    with watched:
        call.on_stop(stopper.start)
        try:
            if process.stdin:
                threading.Thread(target=_feed, args=(call, process), daemon=True).start()
            if timeout:
                timer.start()
            _relay(call, process, stopper)
        except BaseException:
            call.stop()
            raise
        finally:
            call.on_stop(lambda: None)  # from here on, its pid may be a stranger's
            timer.cancel()
            call.inbox.put(None)
            if stopper.ident is not None:
                stopper.join()
    status, rest = process.poll(), [any(ended), bool(ended), look_at_all(then_look)]
    if status is None or status >= 0:
        return [status, None, *rest]
    name = next((known.name for known in signal.Signals if known == -status), f"SIG{-status}")
    return [None, name, *rest]


def _feed(call: Call, process: subprocess.Popen[bytes]) -> None:
    pipe = process.stdin
    assert pipe
    with suppress(OSError), pipe:
        try:
            for chunk in call.input():
                while chunk:
                    chunk = chunk[os.write(pipe.fileno(), chunk) :]
        except AbandonedError:
            process.wait()  # it must not take input that was cut short for the whole


def _relay(call: Call, process: subprocess.Popen[bytes], stopper: threading.Thread) -> None:
    """Pass output on until the shell has exited, or has outlived every signal we may send it."""
    assert process.stdout
    assert process.stderr
    deadline = None
    with process.stdout, process.stderr, _Selector() as pipes:
        pipes.register(process.stdout, selectors.EVENT_READ, STDOUT)
        pipes.register(process.stderr, selectors.EVENT_READ, STDERR)
        pause = 0.0001
        while True:
            if deadline is None and (
                process.poll() is not None or (stopper.ident and not stopper.is_alive())
            ):
                deadline = time.monotonic() + _LINGER
            if not pipes.get_map():
                if deadline is not None:
                    return
                time.sleep(pause)  # its pipes close a moment before it can be reaped
                pause = min(pause * 2, 0.1)
                continue
            # Judged before the read: a slow client must not cost the output still in the pipe.
            last_round = deadline is not None and time.monotonic() > deadline
            for key, _ in pipes.select(0 if last_round else 0.1):
                chunk = os.read(key.fd, 4 * CHUNK if last_round else CHUNK)
                if chunk:
                    call.output(chunk, key.data)
                else:
                    pipes.unregister(key.fileobj)
            if last_round:
                return
