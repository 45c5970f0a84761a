"""Programs on the Windows desktop, and the person's pointer and focus: `Display`'s counterpart."""

import os
import shutil
import sys
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen, list2cmdline

import win32api
import win32gui

from tests.desktop.acting import Probe, settles


class Session:
    def __init__(self, folder):
        self.folder = folder
        self._started = []
        self.point_at(1200, 700)

    def close(self):
        for process in self._started:
            process.kill()
            process.communicate()

    def start(self, title, *command):
        environment = {**os.environ, "PYTHONHOME": sys.prefix}
        self._started.append(Popen(command, env=environment, stdin=PIPE, stdout=PIPE, stderr=STDOUT))
        settles(self.active_title, title)
        return self._started[-1]

    def open(self, name, x, y, title=None):
        """A window of 400 by 300 with a text field, whose process is called `name`.exe."""
        program = shutil.copy(sys.executable, self.folder / f"{name}.exe")
        log = self.folder / f"{name}.log"
        log.touch()
        arguments = Path(__file__).with_name("probe.py"), log, title or name, str(x), str(y)
        probe = Probe(self.start(title or name, program, *arguments), log)
        probe.wait_until_ready()
        return probe

    def command_for(self, title, x, y):
        """A command line that opens a window as `open` does."""
        probe, log = Path(__file__).with_name("probe.py"), self.folder / f"{title}.log"
        return list2cmdline([sys.executable, probe, log, title, str(x), str(y)])

    def point_at(self, x, y):
        win32api.SetCursorPos((x, y))

    def pointer(self):
        return win32api.GetCursorPos()

    def active_title(self):
        return win32gui.GetWindowText(win32gui.GetForegroundWindow())

    def held(self):
        return [key for key in range(1, 255) if win32api.GetAsyncKeyState(key) & 0x8000]
