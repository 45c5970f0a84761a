"""The driver's end of the link: frames in and out, over one wire after another. See `host/resuming.py`."""

from __future__ import annotations

import os
import queue
import signal
import socket
import sys
import threading
import time
from contextlib import ExitStack, suppress
from typing import Iterator

from . import rendezvous
from .backlog import Backlog
from .frames import COUNT, FAREWELL, HEADER, LASTING, PING, RECEIPT, pack
from .janitor import cleaned_up_after
from .wire import Wire

_LINGER_SECONDS = 5
"""With nothing to hand over, we stay only for a call that was on its way."""


class Link:
    def __init__(self) -> None:
        self._seconds = 600.0
        """The client pings every few seconds. This long without a frame, it is gone for good."""
        self._backlog = Backlog()
        self._sending = threading.Lock()
        self._goodbye = b""
        self._attempt = 0
        self._taking_over = threading.Lock()
        self._next: queue.SimpleQueue[tuple[Wire, int]] = queue.SimpleQueue()

    def open(self) -> None:
        """Take over standard input and output, with what was read ahead."""
        self._wire = self._newest = Wire(os.dup(0), os.dup(1))
        self._unread = bytearray(sys.stdin.buffer.read1())  # type: ignore[union-attr]
        with open(os.devnull, "r+b") as nothing:
            for descriptor in (0, 1):
                os.dup2(nothing.fileno(), descriptor)

    def send(self, kind: int, call: int, payload: bytes = b"") -> None:
        frame = pack(kind, call, payload)
        with self._sending:
            if call & LASTING:
                self._backlog.frames.append(frame)
            self._wire.write(frame)

    def say_farewell(self) -> None:
        """So that the client does not try to resume, as it would for ten minutes after `poweroff`."""
        if self._goodbye and self._sending.acquire(timeout=0.2):  # a signal may have interrupted its holder
            self._wire.try_to_write(pack(FAREWELL, 0))

    def frames(self) -> Iterator[tuple[int, int, bytes]]:
        """Until this wire ends. A goodbye raises `SystemExit`, and the long silence SIGALRM."""
        last_bytes, last_sign = b"", time.monotonic()
        while True:
            for frame in self._whole_frames():
                last_sign = time.monotonic()
                yield frame
            signal.setitimer(signal.ITIMER_REAL, self._seconds)
            if not (chunk := self._wire.read()):
                return
            # If the client was killed, its goodbye may come in the middle of a frame.
            last_bytes = (last_bytes + chunk[-64:])[-64:]
            if self._goodbye and last_bytes.endswith(self._goodbye):
                raise SystemExit
            # On a slow link the client's pings wait behind a long frame, so we give signs of life unasked.
            if self._unread and time.monotonic() - last_sign > 1:
                self.send(PING, 0)
                last_sign = time.monotonic()
            self._unread += chunk

    def _whole_frames(self) -> Iterator[tuple[int, int, bytes]]:
        while len(self._unread) >= HEADER.size:
            kind, call, length = HEADER.unpack_from(self._unread)
            if len(self._unread) < (end := HEADER.size + length):
                return
            payload = bytes(self._unread[HEADER.size : end])
            del self._unread[:end]
            if kind == RECEIPT:
                self._backlog.confirm(*COUNT.unpack(payload))
                continue
            yield kind, call, payload
            if call & LASTING and (receipt := self._backlog.receive(kind, payload)):
                with self._sending:
                    self._wire.write(receipt)

    def allow_resuming(self, name: str, secret: str, goodbye: str, seconds: float) -> None:
        self._goodbye, self._seconds = goodbye.encode(), seconds
        with suppress(RuntimeError):  # the server allows no more threads
            threading.Thread(target=self._listen, args=(name, secret), daemon=True).start()

    def _listen(self, name: str, secret: str) -> None:
        address = rendezvous.address(name)
        with suppress(OSError), ExitStack() as stack, socket.socket(socket.AF_UNIX) as listener:
            if address[0] == "/":
                stack.enter_context(cleaned_up_after(address))
            listener.bind(address)
            listener.listen()
            while True:
                peer = listener.accept()[0]
                with suppress(RuntimeError):
                    threading.Thread(target=self._take_over, args=(peer, secret), daemon=True).start()

    def _take_over(self, peer: socket.socket, secret: str) -> None:
        with suppress(OSError, ValueError), peer:
            attempt, received, descriptors = rendezvous.receive(peer, secret)
            wire = Wire(descriptors[0], descriptors[1], peer.detach())
            with self._taking_over:
                if attempt < self._attempt:  # the client has given up on it, and a later one came first
                    wire.close()
                    return
                self._next.put((wire, received))  # first, or the reader may find none and leave
                self._newest.drop()
                self._attempt, self._newest = attempt, wire

    def resume(self, *, has_lasting_calls: bool) -> bool:
        """Wait for the next wire, and send what the client lacks. False if there is no reason to wait."""
        self._wire.drop()
        with self._sending:
            self._wire.close()
        is_needed = has_lasting_calls or self._backlog.frames
        waits = bool(is_needed or self._backlog.received)  # in Python 3.8, a timeout of 0 can last for ever
        try:
            wire, received = self._next.get(waits, None if is_needed else _LINGER_SECONDS)
        except queue.Empty:
            return False
        with self._sending:
            self._wire, self._unread = wire, bytearray()
            self._backlog.confirm(received)
            wire.write(b"".join([b"%d\n" % self._backlog.received, *self._backlog.frames]))
        return True


link = Link()
