"""One call's share of the channel. Each call has a thread and a window, so none can starve another."""

from __future__ import annotations

import queue
import threading
from typing import Callable, Iterator

from .frames import CHUNK, COUNT, CREDIT, STDOUT
from .link import link


class AbandonedError(Exception):
    """The client no longer waits for this call."""


under_way: dict[int, Call] = {}
"""By number. The thread that reads frames adds them, so in the order in which they were sent."""
_turns = threading.Condition()


class Call:
    def __init__(self, number: int, window: int) -> None:
        self.number = number
        self.inbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._credit = window
        self._abandoned = False
        self._stopped = False
        self._on_stop: Callable[[], None] | None = None
        self._changed = threading.Condition()

    def input(self) -> Iterator[bytes]:
        """The client's bytes. Input that is cut short raises, so that it is never taken for the whole."""
        while True:
            chunk = self.inbox.get()
            if chunk is None:
                raise AbandonedError
            if not chunk:
                return
            yield chunk
            link.send(CREDIT, self.number, COUNT.pack(len(chunk)))

    def output(self, data: bytes, kind: int = STDOUT) -> None:
        while data:
            with self._changed:
                self._changed.wait_for(lambda: self._credit > 0 or self._abandoned)
                if self._abandoned:
                    raise AbandonedError
                size = min(self._credit, CHUNK)
                chunk, data = data[:size], data[size:]
                self._credit -= len(chunk)
            link.send(kind, self.number, chunk)

    def wait_for(self, number: int) -> bool:
        """Until that call has ended. False if this one was stopped first."""
        with _turns:
            _turns.wait_for(lambda: number not in under_way or self._stopped)
        return not self._stopped

    def end(self) -> None:
        with _turns:
            del under_way[self.number]
            _turns.notify_all()

    def grant(self, count: int) -> None:
        with self._changed:
            self._credit += count
            self._changed.notify_all()

    def on_stop(self, action: Callable[[], None]) -> None:
        """Run `action` once on a stop, including one that overtook the start of the command."""
        with self._changed:
            self._on_stop = action
            if self._stopped:
                action()

    def stop(self) -> None:
        with self._changed:
            if self._on_stop and not self._stopped:
                self._on_stop()
            self._stopped = True
        with _turns:
            _turns.notify_all()

    def abandon(self) -> None:
        self.stop()
        self.inbox.put(None)
        with self._changed:
            self._abandoned = True
            self._changed.notify_all()
