"""The temp folder that the trials work in, and the removal of all that they leave."""

import asyncio
import posixpath
import secrets
import shlex
from contextlib import suppress
from pathlib import PurePosixPath

from farhand.changes.checkpoints import store_name
from farhand.client.trials.bench import Bench, persons_client
from farhand.errors import ConfigError, FarhandError, LinkLostError
from farhand.host import payloads
from farhand.host.capture import Captured, capture
from farhand.host.fleet import Fleet
from farhand.host.protocol import Command
from farhand.host.python.layout import MADE_CACHES
from farhand.jobs import records
from farhand.servers.server import Server
from farhand.workspace.place import Place, is_within

_JOBS, _CHECKPOINTS = ".farhand/jobs", ".farhand/checkpoints"
_MADE_IN_PASSING = {
    str(folder)
    for path in map(PurePosixPath, (_JOBS, _CHECKPOINTS, *MADE_CACHES))
    for folder in (path, *path.parents[:-1])
}
"""The folders of the login's home that jobs, checkpoints and the sandbox make where they are missing."""


class Scratch:
    def __init__(self, fleet: Fleet, server: Server, timeout_ms: int) -> None:
        self.name = f"farhand-doctor-{secrets.token_hex(6)}"
        self.path = ""
        self._fleet = fleet
        self._server = server
        self._timeout_ms = timeout_ms
        self._was_tried = False
        self._missing: list[str] = []
        self._workspaces: list[str] = []

    async def make(self) -> None:
        await self._fleet.host(self._server)
        self._was_tried = True
        ran = await self._call(["make_scratch", *sorted(_MADE_IN_PASSING)])
        path, *missing = ran.stdout.data.decode(errors="surrogateescape").splitlines() or [""]
        if ran.exit.code != 0 or not (path.startswith("/") and path.endswith(f"/{self.name}")):
            raise FarhandError(f"No temp folder can be made on {self._server.alias}: {_why(ran)}.")
        self.path, self._missing = path, sorted(_MADE_IN_PASSING.intersection(missing), reverse=True)

    async def bench(self, name: str) -> Bench:
        """With a new folder of that name."""
        self._fleet.check_may_retry(self._server)  # a rejected login is not tried again for each trial
        self._workspaces.append(folder := f"{self.path}/{name}")
        if (ran := await self._call(["mkdir", folder])).exit.code != 0:
            raise FarhandError(f"{folder} cannot be made: {_why(ran)}.")
        person = persons_client(self._fleet, self._server, Place(self._server.alias, folder).mirror)
        return Bench(self._fleet, self._server, folder, self.name, person)

    async def remove(self) -> None:
        """Raises what may be left, with a command that removes it."""
        if not self._was_tried:
            return
        server, parent, jobs = self._server, posixpath.dirname(self.path), self._jobs()
        stores = [store_name(server.address, each) for each in self._workspaces]
        at_home = [*(f"{_JOBS}/{each}" for each in jobs), *(f"{_CHECKPOINTS}/{each}" for each in stores)]
        try:
            await asyncio.gather(*map(self._stop, jobs))
            calls = ["remove_scratch", parent, *at_home], ["remove_if_empty", *self._missing]
            try:
                ran = await self._call(*calls)
            except LinkLostError:  # removing twice does no harm
                ran = await self._call(*calls)
            if ran.exit.code is None or ran.timed_out or ran.stdout.data:
                raise FarhandError(f"{_why(ran)}.")
        except FarhandError as error:
            paths = [shlex.quote(self.path or f"/tmp/{self.name}"), *(f"~/{each}" for each in at_home)]
            raise NotRemovedError(server.alias, str(error), f"rm -rf {' '.join(paths)}") from None
        finally:
            if jobs:
                records.drop(jobs)

    def _jobs(self) -> list[str]:
        """A job is on record before it starts, so this also has one whose start was cut short."""
        with suppress(ConfigError):  # then none could be started
            known = records.on(self._server.alias) if self.path else []
            return [each.id for each in known if is_within(each.cwd, self.path)]
        return []

    async def _stop(self, job: str) -> None:
        """One that cannot be stopped ends when its folder has gone."""
        with suppress(FarhandError):
            self._fleet.check_may_retry(self._server)
            await persons_client(self._fleet, self._server).jobs.stop(job)

    async def _call(self, *calls: list[str]) -> Captured:
        functions = payloads.shell_script("farhand.client.trials", "scratch")
        script = "\n".join([f"name={self.name}", functions, *map(shlex.join, calls)])
        command = Command(script, "/", posix=True)
        host = await self._fleet.host(self._server)
        return await capture(host, command, timeout_ms=self._timeout_ms, max_bytes=65_536)


class NotRemovedError(FarhandError):
    def __init__(self, alias: str, why: str, command: str) -> None:
        self.fix = shlex.join(["farhand", "exec", alias, command])
        super().__init__(f"The trials' files may still be on {alias}: {why} Remove them with:\n  {self.fix}")


def _why(ran: Captured) -> str:
    said = ran.stderr.text.strip()[-300:].rstrip(".")
    return "it did not answer in time" if ran.timed_out else said or "it gave no reason"
