"""A real X server with a window manager, programs on it, and a person at its own mouse and keyboard."""

import os
import shlex
import subprocess
from contextlib import suppress
from pathlib import Path

import xcffib
from xcffib import xinput, xproto

from tests.desktop.acting import Probe, settles
from tests.support.processes import end_tree, program

PROBES = Path(__file__).with_name("probes")
SYSTEM_PYTHON = "/usr/bin/python3"  # the one that has Debian's Tk and GTK


def chromium(*arguments):
    """One that reaches nothing but loopback."""
    return [
        program("chromium"),
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
        *("--disable-gpu", "--no-first-run", "--password-store=basic", "--test-type"),
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        *map(str, arguments),
    ]


class Display:
    def __init__(self, folder, size="1280x800"):
        self.folder = folder
        command = [program("Xvfb"), *f"-displayfd 1 -noreset -nolisten tcp -screen 0 {size}x24".split()]
        self.server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self._started = [self.server]
        with self.server.stdout:
            self.name = f":{int(self.server.stdout.readline())}"
        self.variables = {
            **dict.fromkeys(("DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"), "disabled:"),
            "DISPLAY": self.name,
            "NO_AT_BRIDGE": "1",
            "LC_ALL": "C.UTF-8",
            "XDG_RUNTIME_DIR": str(folder),
        }
        self.person("key", "shift")  # a keyboard's first key changes the keymap, which programs then reload
        self.start("openbox", program("openbox"), "--sm-disable", "--startup", """echo '{"kind": "ready"}'""")

    def close(self):
        for process in reversed(self._started[1:]):
            end_tree(process)
        self.server.terminate()  # so that it removes its socket
        self.server.wait()

    def spawn(self, name, *command):
        log = self.folder / f"{name}.log"
        environment = os.environ | self.variables
        with log.open("w") as output:
            process = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
        self._started.append(process)
        return Probe(process, log)

    def start(self, name, *command):
        probe = self.spawn(name, *command)
        probe.wait_until_ready()
        return probe

    def command_for(self, title, x, y):
        """A command line that opens a window as `open` does."""
        return shlex.join([SYSTEM_PYTHON, str(PROBES / "tk_probe.py"), title, str(x), str(y)])

    def open(self, name, x, y, title=None, toolkit="tk"):
        """A window of 400 by 300 with a text field, whose process is called `name`."""
        if toolkit == "chromium":
            probe = self.start(name, *self._app(x, y))
        else:
            (self.folder / name).symlink_to(SYSTEM_PYTHON)
            script = PROBES / f"{toolkit}_probe.py"
            probe = self.start(name, self.folder / name, script, title or name, str(x), str(y))
        settles(self.active_title, title or name)
        return probe

    def _app(self, x, y):
        return chromium(
            f"--app={(PROBES / 'page.html').as_uri()}",
            f"--user-data-dir={self.folder / 'profile'}",
            f"--window-position={x},{y}",
            "--window-size=400,300",
            "--enable-logging=stderr",
        )

    def run(self, name, *arguments):
        environment = os.environ | self.variables
        command = [program(name), *map(str, arguments)]
        return subprocess.run(command, env=environment, capture_output=True, text=True).stdout.strip()

    def person(self, *arguments):
        return self.run("xdotool", *arguments)

    def point_at(self, x, y):
        self.person("mousemove", x, y)

    def pointer(self):
        return tuple(int(word[2:]) for word in self.person("getmouselocation").split()[:2])

    def active_title(self):
        return self.person("getactivewindow", "getwindowname")

    def persons_state(self):
        """Where their pointer is, the input focus, and the window manager's active window."""
        return self.pointer(), self.person("getwindowfocus"), self.active_title()

    def _ask(self, question):
        connection = xcffib.connect(self.name)
        try:
            return question(connection)
        finally:
            connection.disconnect()

    def masters(self):
        def names(connection):
            devices = connection(xinput.key).XIQueryDevice(xinput.Device.AllMaster).reply().infos
            return {device.name.to_string(): device.deviceid for device in devices}

        return self._ask(names)

    def held(self):
        """The bits of all buttons and keys that are down, on every pointer and keyboard."""

        def bits(connection):
            found = []
            for device in [device for name, device in self.masters().items() if name.endswith("pointer")]:
                connection(xinput.key).XISetClientPointer(0, device)
                found.append(
                    connection.core.QueryPointer(connection.setup.roots[0].root).reply().mask & 0x1F00
                )
                found += connection.core.QueryKeymap().reply().keys
            return list(filter(None, found))

        return self._ask(bits)

    def popups(self):
        """The box of each menu that is open."""

        def boxes(connection):
            core = connection.core
            for window in core.QueryTree(connection.setup.roots[0].root).reply().children:
                with suppress(xcffib.ProtocolException):
                    state, box = core.GetWindowAttributes(window).reply(), core.GetGeometry(window).reply()
                    is_shown = state.map_state == xproto.MapState.Viewable
                    if is_shown and state.override_redirect and box.height > 40:  # more than a tooltip
                        yield box.x, box.y, box.width, box.height

        return self._ask(lambda connection: list(boxes(connection)))

    def pointer_of(self, window):
        """The name of the one that this window's program would grab."""
        found = self._ask(
            lambda connection: connection(xinput.key).XIGetClientPointer(window).reply().deviceid
        )
        return next(name for name, device in self.masters().items() if device == found)

    def has_pair(self):
        return "Farhand pointer" in self.masters()

    def keymap(self):
        return self._ask(lambda connection: list(connection.core.GetKeyboardMapping(8, 248).reply().keysyms))
