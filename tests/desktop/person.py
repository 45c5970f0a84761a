"""A stand-in for the person, who types into an xterm while the agent works."""

import threading
from contextlib import contextmanager

import xcffib
from xcffib import xtest

from tests.desktop.acting import settles
from tests.support.processes import program

KEYS = {38: "a", 39: "s", 40: "d", 41: "f", 65: " ", 36: "\n"}
"""By keycode. The last two would press a dialog's button, or run a shell's line."""
SECONDS_PER_KEY = 0.01


class Person:
    def __init__(self, display):
        self._display = display
        self._file = display.folder / "typed"
        self._sent = ""
        script = f"stty -icanon -echo; cat >{self._file}"
        self.xterm = display.spawn(
            "xterm", program("xterm"), "-T", "Mine", "-geometry", "20x4+0+710", "-e", script
        )
        settles(lambda: (self._file.exists(), display.active_title()), (True, "Mine"))
        display.point_at(50, 760)

    @contextmanager
    def typing(self):
        """All that they type meanwhile must arrive in order. A key goes to one window, so none strayed."""
        before, stop = self._display.persons_state(), threading.Event()
        typist = threading.Thread(target=self._type, args=[stop])
        typist.start()
        try:
            yield
        finally:
            stop.set()
            typist.join()
        settles(self._file.read_text, self._sent)
        settles(self._display.persons_state, before)

    def _type(self, stop):
        connection = xcffib.connect(self._display.name)
        while not stop.is_set():
            for code, character in KEYS.items():
                for event in (2, 3):  # in one write, or a stall between them would repeat the key
                    connection(xtest.key).FakeInput(event, code, 0, 0, 0, 0, 0)
                connection.core.GetInputFocus().reply()
                self._sent += character
                stop.wait(SECONDS_PER_KEY)
        connection.disconnect()
