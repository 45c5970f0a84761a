"""`Client`: the one way to a server, for a Python program and for each of Farhand's own front doors."""

import copy
import inspect
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Self, get_args

from farhand import charsets
from farhand.client.admission import Admission
from farhand.client.audit_search import Labels, matching
from farhand.client.changes import Changes
from farhand.client.commands import ClearedCommand, Commands
from farhand.client.completed import Completed
from farhand.client.copies import Copies
from farhand.client.desktop import Desktop
from farhand.client.diagnosis import Check, examine
from farhand.client.files import FileOperations
from farhand.client.fleets import Rollout
from farhand.client.folders import Folders
from farhand.client.forwards import Forwards
from farhand.client.grants import Grants
from farhand.client.jobs import Jobs
from farhand.client.road import Road
from farhand.client.search import Search
from farhand.client.servers import Servers
from farhand.client.state import State
from farhand.client.undoing import Undo, Undoing
from farhand.client.view import View
from farhand.errors import FarhandError, InputError
from farhand.gate import audit
from farhand.gate.caller import Actor, Answer, Caller, Mode
from farhand.host.fleet import Fleet
from farhand.host.hops.sudo_password import Typist
from farhand.host.process import Process
from farhand.servers.config import Config
from farhand.ssh.pasted_keys import masked
from farhand.transfer.copying import Copied, Progress
from farhand.workspace.mirrors import Folder
from farhand.workspace.place import Place, split_target

if TYPE_CHECKING:
    from farhand.tools.tool import Result, Tool

Ask = Callable[[str], bool | Awaitable[bool]]


@dataclass(kw_only=True)
class _Program(Caller):
    door: ClassVar[str] = "python"
    unavailable_advice: ClassVar[str] = "The program must give its `Client` an `ask` function."

    answer: Ask | None

    @property
    def can_ask(self) -> bool:
        return self.answer is not None

    async def ask(self, question: str) -> Answer:
        if self.answer is None:
            return "unavailable"
        reply = self.answer(question)
        return "approved" if (await reply if inspect.isawaitable(reply) else reply) is True else "declined"


class Client:
    """Use it as `async with Client() as client`. It connects when a call needs that, and stays connected.

    `workspace` is `ALIAS:PATH`: relative paths and commands start there, and files in it may be written.
    `ask` is given each question for a person, and allows the action by returning True. With `gated`
    off, the program counts as a person: nothing is asked or refused, and all is still recorded.
    """

    def __init__(
        self,
        workspace: str | None = None,
        mode: Mode = "workspace-write",
        ask: Ask | None = None,
        gated: bool = True,
    ) -> None:
        if mode not in get_args(Mode):
            raise InputError(f"{mode!r} is not a mode. Give one of: {', '.join(get_args(Mode))}.")
        state = State(Fleet(resumes=True))
        self._road = Road(
            state, _Program(actor=Actor.MODEL if gated else Actor.PERSON, mode=mode, answer=ask)
        )
        if workspace is not None:
            alias, path = split_target(workspace)
            address = state.config.server(alias).address
            path = Place(alias, "/").at(path).path if path.startswith("/") else path
            state.workspace = Folder(alias=alias, path=path, spelled=path, address=address, reached="")

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """End the connections, and with them any forward, and any command that still runs. Jobs go on."""
        await self._road.state.close()

    async def run(
        self,
        server: str,
        command: str,
        *,
        cwd: str | None = None,
        stdin: str = "",
        timeout_ms: int | None = None,
        unconfined: bool = False,
        encoding: str | None = None,
    ) -> Completed:
        """Run a command to its end. A non-zero exit code is an ordinary result.

        `unconfined` asks the person to let it out of the sandbox, if it would be in one.
        """
        charsets.chosen(encoding)  # nobody is asked about a call that is misspelt
        cleared = await self._clear_on_one(server, command, cwd, stdin, unconfined)
        return await self.commands.run(cleared, cleared.parts[0], timeout_ms, encoding)

    async def run_each(
        self,
        servers: str,
        command: str,
        *,
        cwd: str | None = None,
        stdin: str = "",
        timeout_ms: int | None = None,
        unconfined: bool = False,
        encoding: str | None = None,
        parallel: int | None = None,
        stop_on_failure: bool = False,
    ) -> dict[str, Completed | FarhandError]:
        """The same on all of `tag:NAME` or `a,b`, after one question. A failure is that server's result."""
        charsets.chosen(encoding)
        rollout, commands = Rollout(parallel, stop_on_failure), self.commands
        cleared = await commands.clear(servers, command, cwd, stdin, unconfined=unconfined)
        run = partial(commands.run, cleared, timeout_ms=timeout_ms, encoding=encoding)
        return await commands.on_each(cleared, rollout, run, lambda ran: ran.succeeded)

    @asynccontextmanager
    async def open_process(
        self,
        server: str,
        command: str,
        *,
        cwd: str | None = None,
        stdin: str | None = "",
        unconfined: bool = False,
    ) -> AsyncIterator[Process]:
        """Hold a command while it runs. Leaving the block stops it. With `stdin` None, `write` feeds it."""
        cleared = await self._clear_on_one(server, command, cwd, stdin, unconfined)
        data = None if stdin is None else stdin.encode(errors="replace")
        async with self.commands.open(cleared, cleared.parts[0], stdin=data) as process:
            yield process

    async def _clear_on_one(
        self, server: str, command: str, cwd: str | None, stdin: str | None, unconfined: bool
    ) -> ClearedCommand:
        if self.config.is_group(server):
            raise InputError(f"{server} may be several servers. Use `run_each`, or give one alias.")
        return await self.commands.clear(server, command, cwd, stdin, unconfined=unconfined)

    async def copy(
        self,
        source: str,
        destination: str,
        *,
        exclude: Sequence[str] = (),
        dry_run: bool = False,
        progress: Progress | None = None,
    ) -> Copied:
        """Like `scp -rp`, but it sends only what differs, and verifies it. Either side may be on a server."""
        return await self.copies.copy(source, destination, progress, exclude=exclude, dry_run=dry_run)

    async def copy_each(
        self,
        source: str,
        destination: str,
        *,
        exclude: Sequence[str] = (),
        dry_run: bool = False,
        progress: Progress | None = None,
    ) -> dict[str, Copied | FarhandError]:
        """The same to `tag:NAME:PATH` or `A,B:PATH`. A failure is that server's result."""
        return await self.copies.copy_each(source, destination, progress, exclude=exclude, dry_run=dry_run)

    async def undo(self, change_set: str | None = None) -> Undo:
        """Put back what that change set, or the latest, changed. A file that has changed since stops it."""
        return await self.undoing(change_set).carry_out()

    @property
    def changes(self) -> Changes:
        return Changes(self._road)

    @property
    def files(self) -> FileOperations:
        return FileOperations(self._road)

    @property
    def search(self) -> Search:
        return Search(self._road)

    @property
    def jobs(self) -> Jobs:
        return Jobs(self._road)

    @property
    def forwards(self) -> Forwards:
        return Forwards(self._road)

    @property
    def servers(self) -> Servers:
        return Servers(self._road)

    @property
    def desktop(self) -> Desktop:
        return Desktop(self._road)

    def audit(
        self, count: int = 100, server: str | None = None, *, search: str = "", labels: Labels | None = None
    ) -> list[audit.Record]:
        """The latest records of every front door that have each word of `search`, oldest first."""
        records = audit.recent(count, server, matching(search, labels or {}))
        for record in records:  # an old one may quote a key that was given as a path
            record.command, record.reason = masked(record.command), masked(record.reason)
        return records

    def tools(self, *, files: bool = True) -> list["Tool[Any]"]:
        """The model tools that the settings offer now. `files=False` leaves out the six file tools."""
        from farhand.tools import catalogue  # which is built on this class

        return catalogue.offered_despite_faults(catalogue.ALL if files else catalogue.TOOLS)

    async def call_tool(self, name: str, arguments: dict[str, Any]) -> "Result":
        """Do what a model asked for. Give it the result's text, or that of the `FarhandError` raised."""
        from farhand.tools import catalogue

        return await catalogue.find(name, catalogue.ALL).call(self, arguments)

    # The rest is for Farhand's own front doors, and no part of the public API.

    def acting_for(self, caller: Caller | None = None, tool: str | None = None) -> Self:
        """This client, with its connections, as another caller uses it, or under a tool's name."""
        other = copy.copy(self)
        other._road = Road(self._road.state, caller or self._road.caller, tool)
        return other

    @classmethod
    def over(cls, fleet: Fleet) -> Self:
        """A client on connections that someone else has made."""
        client = cls()
        client._road.state.fleet = fleet
        return client

    def ask_for_sudo_passwords(self, typist: Typist) -> None:
        """Where sudo wants one and none is stored."""
        self._road.state.fleet.typed.typist = typist

    def undoing(self, change_set: str | None) -> Undoing:
        return Undoing(self._road, change_set)

    async def begin(self) -> None:
        await self._road.begin()

    def examine(self, alias: str | None, profile_problems: Callable[[], list[str]]) -> AsyncIterator[Check]:
        return examine(self._road, alias, profile_problems)

    @property
    def caller(self) -> Caller:
        return self._road.caller

    @property
    def config(self) -> Config:
        return self._road.state.config

    @property
    def commands(self) -> Commands:
        return Commands(self._road)

    @property
    def copies(self) -> Copies:
        return Copies(self._road)

    @property
    def folders(self) -> Folders:
        return Folders(self._road)

    @property
    def grants(self) -> Grants:
        return Grants(self._road)

    @property
    def view(self) -> View:
        return View(self._road)

    @property
    def admission(self) -> Admission:
        return Admission(self._road)
