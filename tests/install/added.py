"""A computer that has the harness and pnpm, on which Farhand comes through `dsh plugin add`."""

import fcntl
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from farhand.harness import runtime
from tests.install.homes import put
from tests.support import processes

UV = Path(sys.executable).with_name("uv")
_PNPM = Path(__file__).parents[2] / "node_modules/.bin/pnpm"
_PROGRAMS = ("bash", "bwrap", "cat", "env", "git", "node", "sh", "ssh", "ssh-keygen", "true")


class Added:
    """Its PATH is the folder `programs`, which has no `farhand`, uv or Python."""

    def __init__(self, home, profile, programs):
        self.profile = home / "profiles" / profile
        self.plugin = self.profile / "node_modules/dsh-farhand"
        self.environment = self.plugin / ".python"
        self.programs = programs
        programs.mkdir()
        for program in (processes.program(_PNPM), *map(processes.program, _PROGRAMS)):
            (programs / Path(program).name).symlink_to(program)

    def dsh_plugin(self, *arguments):
        command = [*runtime.command(), "plugin", "--profile", self.profile.name, *arguments]
        finished = subprocess.run(command, capture_output=True, text=True, check=False)
        assert finished.returncode == 0, finished.stdout + finished.stderr

    def provide(self, name, program):
        """Put a program on PATH. Its arguments are noted for `calls`."""
        script = f'#!/bin/sh\necho "$*" >> {self.programs}/calls\nexec {program} "$@"\n'
        put(self.programs / name, script).chmod(0o755)

    @property
    def calls(self):
        return (self.programs / "calls").read_text().splitlines()

    @contextmanager
    def held_up(self):
        """No set-up gets anywhere until the block ends, or what it yields is called."""
        with (self.plugin / ".python.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield lambda: fcntl.flock(lock, fcntl.LOCK_UN)
