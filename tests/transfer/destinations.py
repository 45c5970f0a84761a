"""A machine that is copied to, with mounts and limits of its own: each kind of server, and the client's."""

import json
import shlex
import subprocess
from pathlib import Path

import pytest

from farhand.errors import CopyError
from tests.support.cli import FARHAND
from tests.support.processes import named, program
from tests.support.sshd import USERLANDS

TOOL_SETS = ("python", "busybox", "mksh-bsdtar")
"""Of `USERLANDS`, those that between them have each driver and each kind of sh and tar."""
with_each_tool_set = pytest.mark.parametrize("any_server", TOOL_SETS, indirect=True)


class Destination:
    """`source` is copied into `folder`, which that machine calls /srv/app."""

    def __init__(self, name, start_server, client, tmp_path):
        self.name = name
        self.source, self.folder = tmp_path / "source", tmp_path / "app"
        self.source.mkdir()
        self.folder.mkdir()
        self._start_server, self._client = start_server, client
        self._shell = None

    def start(self, *mounts, first="true", privileged=False):
        """`mounts` are arguments of bwrap, and `first` is shell code that each login starts with."""
        inside = ["--bind", self.folder, "/srv/app", *mounts, *([] if privileged else ["--cap-drop", "ALL"])]
        inside += ["/bin/sh", "-c", f'{first}; exec "$@"', "sh"]
        if self.name != "local":
            self._server = self._start_server(**USERLANDS[self.name], bwrap=inside).register()
            return
        self._start_server().register()
        command = [program("bwrap"), "--dev-bind", "/", "/", "--tmpfs", "/srv", *inside, "sh"]
        self._shell = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    async def copy(self, name="."):
        """Returns the warnings."""
        if not self._shell:
            return (await self._client.copy(f"{self.source}/{name}", "box:/srv/app")).warnings
        command = shlex.join([*FARHAND, "cp", "--json", f"box:{self.source}/{name}", "/srv/app"])
        said = self._run(f"{command} </dev/null 2>&1 | tr '\\n' ' '; echo")
        if not (copied := json.loads(said[said.index("[") :])):
            raise CopyError(said)
        return copied[0]["warnings"]

    def views(self, path):
        """`path` as each of that machine's logins sees it: a tmpfs is a login's own."""
        pids = [self._run("echo $$")] if self._shell else [each.pid for each in self._logins()]
        assert pids
        return [Path(f"/proc/{pid}/root{path}") for pid in pids]

    def _logins(self):
        """Their first processes, which outlast the commands."""
        return [
            child for each in named("bwrap", self._server.session_processes()) for child in each.children()
        ]

    def _run(self, line):
        print(line, file=self._shell.stdin, flush=True)
        return self._shell.stdout.readline().strip()

    def close(self):
        if self._shell:
            self._shell.communicate()
