"""What one client keeps between calls, and shares among all who act through it."""

import asyncio
from collections import defaultdict
from collections.abc import Coroutine
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from farhand.changes.meanwhile import Meanwhile
from farhand.client.conversations import Conversation
from farhand.client.targets import Target
from farhand.forwarding.forward import Forward
from farhand.gate import audit
from farhand.host.fleet import Fleet
from farhand.host.protocol import Host, Login, Walls
from farhand.jobs.job import Job
from farhand.servers import config
from farhand.servers.config import Config
from farhand.workspace.files import Files
from farhand.workspace.mirrors import Folder
from farhand.workspace.place import Place

if TYPE_CHECKING:
    from farhand.client.visits import Visit
    from farhand.client.watching import Watch
    from farhand.desktop.operator import Operator

_CHECKS_AT_ONCE = 16


class State:
    def __init__(self, fleet: Fleet) -> None:
        self.fleet = fleet
        self.log = audit.Log()
        self.workspace: Folder | None = None
        """The one that the client was made with. Its path may still be relative to the login's home."""
        self.versions: dict[Place, str] = {}
        """Of each real path, as the file operations last read or wrote it."""
        self.edit_turns: defaultdict[Place, asyncio.Lock] = defaultdict(asyncio.Lock)
        self.jobs: dict[str, Job] = {}
        """By id, as a poll last found them."""
        self.tickets: dict[str, tuple[object, object]] = {}
        """What the harness's own tools were admitted for, and their clearance. See `admission.py`."""
        self.conversations: defaultdict[str, Conversation] = defaultdict(Conversation)
        self.gaps: dict[tuple[str, Walls], tuple[Login, tuple[str, ...]]] = {}
        """By alias and walls: the login on which they were tried, and what it could not enforce."""
        self.watches: WeakSet[Meanwhile] = WeakSet()
        """Of the commands that run between two checkpoints."""
        self.job_watches: dict[str, Watch] = {}
        """By id, for the jobs that have not been seen to end."""
        self.next_sweep = 0.0
        self.forwards: list[Forward] = []
        self.visits: dict[str, Visit] = {}
        """By id, the pages that are attached to a job's terminal."""
        self.check_turns = asyncio.Semaphore(_CHECKS_AT_ONCE)
        self.operator: Operator | None = None
        self._files: dict[str, Files] = {}
        self._tasks: dict[tuple[str, str], asyncio.Task[None]] = {}

    @property
    def config(self) -> Config:
        """As it is on disk now, so that an edit applies from the next call."""
        return config.load()

    async def host(self, target: Target) -> Host:
        """This asks nobody. Before an action is cleared, use `Road.files`."""
        host = await self.fleet.host(target.server)
        target.check_reached(host.login.address)
        return host

    async def files(self, target: Target) -> Files:
        """The target's files, with what was last seen of them on the present connection."""
        host, known = await self.host(target), self._files.get(target.name)
        if known and known.host is host:
            return known
        files = Files(host, target.server.as_root)
        if target.server == target.registered:
            files.snapshot.expect(known.snapshot.hot if known else ())
            self._files[target.name] = files
        return files

    def last_files(self, alias: str) -> Files | None:
        """Those of the connection that last served this alias, which may have ended."""
        return self._files.get(alias)

    def forget_looks(self) -> None:
        """From here on, believe nothing that was seen of any server's files before."""
        for files in self._files.values():
            files.snapshot.forget()

    def running_task(self, purpose: str, alias: str) -> asyncio.Task[None] | None:
        task = self._tasks.get((purpose, alias))
        return task if task and not task.done() else None

    def start_task(self, purpose: str, alias: str, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Background work. It replaces any of that purpose on that server, and ends with the client."""
        self.cancel_task(purpose, alias)
        task = self._tasks[purpose, alias] = asyncio.create_task(work)
        return task

    def cancel_task(self, purpose: str, alias: str) -> None:
        if task := self.running_task(purpose, alias):
            task.cancel()

    async def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)
        forwards, self.forwards = self.forwards, []
        await asyncio.gather(*(forward.close() for forward in forwards))
        await self.fleet.close()
        if operator := self.operator:
            self.operator = None
            await asyncio.to_thread(operator.close)
