"""Ending in good order on a signal, so that commands are stopped and their records are written."""

import asyncio
import signal
import sys
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


def run_until_signalled(work: Coroutine[Any, Any, T], *, also_on_interrupt: bool = False) -> T:
    """`asyncio.run`, in which TERM or HUP cancels the work. Once it has wound up, that signal ends us."""
    received: list[int] = []

    async def run() -> T:
        task = asyncio.current_task()
        assert task

        def cancel(number: int) -> None:
            received.append(number)
            task.cancel()

        if sys.platform != "win32":
            for number in (signal.SIGTERM, signal.SIGHUP, *[signal.SIGINT] * also_on_interrupt):
                if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                    asyncio.get_running_loop().add_signal_handler(number, cancel, number)
        try:
            return await work
        finally:
            if received:  # an ordinary exit would wait for any thread that is reading our input
                signal.signal(received[0], signal.SIG_DFL)
                signal.raise_signal(received[0])

    return asyncio.run(run())
