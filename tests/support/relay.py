"""A TCP relay on loopback that stands for a far or a failing link."""

import queue
import socket
import threading
import time
from contextlib import suppress


class Relay:
    """Forwards `relay.port` to `target`, adding `rtt` seconds to each round trip.

    With `rate`, each direction of a connection carries that many bytes a second.
    """

    def __init__(self, target, rtt=0.0, rate=None):
        self.target = target
        self.rtt = rtt
        self.rate = rate
        self.carried = 0
        self.held = 0
        """How many pieces have met the link while it was frozen."""
        self._flowing = threading.Event()
        self._flowing.set()
        self._sockets, self._stranded = [], set()
        self._is_down = self._replies_only = False
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=256)
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def freeze(self, *, replies_only=False):
        self._replies_only = replies_only
        self._flowing.clear()

    def strand(self):
        """The open connections carry nothing ever again, and neither end is told. New ones work."""
        self._stranded.update(self._sockets)

    def go_down(self):
        """Drop the open connections, and each new one."""
        self._is_down = True
        self.cut()

    def come_back(self):
        self._is_down = False

    def thaw(self):
        self._flowing.set()

    def cut(self):
        """Drop the open connections. New ones are still accepted."""
        sockets, self._sockets = self._sockets, []
        for each in sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def close(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()
        self.thaw()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                if self._is_down:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", self.target))
                for each in (near, far):  # before `cut` can close them
                    each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._sockets += [near, far]
                for source, sink in ((near, far), (far, near)):
                    line = queue.SimpleQueue()
                    threading.Thread(target=self._take, args=(source, line), daemon=True).start()
                    threading.Thread(target=self._give, args=(line, sink, sink is near), daemon=True).start()

    def _take(self, source, line):
        with suppress(OSError):
            while data := source.recv(4096 if self.rate else 1 << 18):
                line.put((time.monotonic() + self.rtt / 2, data))
        line.put((time.monotonic() + self.rtt / 2, b""))

    def _give(self, line, sink, is_reply):
        with suppress(OSError):
            while True:
                due, data = line.get()
                time.sleep(max(0, due - time.monotonic()))
                time.sleep(len(data) / self.rate if self.rate else 0)
                if is_reply or not self._replies_only:
                    self.held += not self._flowing.is_set()
                    self._flowing.wait()
                if sink in self._stranded:
                    return
                if not data:
                    sink.shutdown(socket.SHUT_WR)
                    return
                self.carried += len(data)
                sink.sendall(data)
