"""A TCP relay on loopback that stands for a far or a failing link."""

import queue
import socket
import threading
import time
from contextlib import suppress


class Relay:
    """Forwards `relay.port` to `target`, adding `rtt` seconds to each round trip."""

    def __init__(self, target, rtt=0.0):
        self.target = target
        self.rtt = rtt
        self._flowing = threading.Event()
        self._flowing.set()
        self._sockets = []
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=256)
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def freeze(self):
        self._flowing.clear()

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
                far = socket.create_connection(("127.0.0.1", self.target))
                self._sockets += [near, far]
                for source, sink in ((near, far), (far, near)):
                    source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    line = queue.SimpleQueue()
                    threading.Thread(target=self._take, args=(source, line), daemon=True).start()
                    threading.Thread(target=self._give, args=(line, sink), daemon=True).start()

    def _take(self, source, line):
        with suppress(OSError):
            while data := source.recv(1 << 18):
                line.put((time.monotonic() + self.rtt / 2, data))
        line.put((time.monotonic() + self.rtt / 2, b""))

    def _give(self, line, sink):
        with suppress(OSError):
            while True:
                due, data = line.get()
                time.sleep(max(0, due - time.monotonic()))
                self._flowing.wait()
                if not data:
                    sink.shutdown(socket.SHUT_WR)
                    return
                sink.sendall(data)
