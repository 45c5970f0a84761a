"""What a trial works with: clients whose workspace is a temp folder, and ways to say what it found.

A trial is a function of a `Bench`. It returns what it saw work, in words, or raises why not.
"""

import shlex
from dataclasses import dataclass, replace
from typing import Any

from farhand.client.client import Client
from farhand.client.road import Road
from farhand.client.state import State
from farhand.errors import FarhandError
from farhand.gate.caller import Actor, Answer, Caller
from farhand.host.fleet import Fleet
from farhand.host.protocol import Host
from farhand.servers.config import Config
from farhand.servers.server import Server
from farhand.workspace.place import Place

TOOL = "doctor"
PAUSE = "sleep 0.2 2>/dev/null || sleep 1"
WHILE_THE_FOLDER_LASTS = f'while [ -d "$PWD" ]; do {PAUSE}; done'
"""How a trial's command waits. So it ends with the temp folder, even on a server where stopping fails."""

_UNCHOSEN = {"sandbox": None, "sandbox_writable": None, "checkpoints": None}


class UntriedError(FarhandError):
    """The server lacks what the ability needs, or it cannot be tried without harm. Nothing is broken."""


class PartlyError(FarhandError):
    """It works, but not in full."""


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise FarhandError(f"{what} was {ascii(found)[:200]}, and should have been {ascii(wanted)[:200]}.")


class _Agreed(Caller):
    """The person who asked for the trials has said yes to what they do."""

    async def ask(self, question: str) -> Answer:
        return "approved"


class _State(State):
    """With a trial's own choice of sandbox and checkpoints. A host of the ssh config counts as registered."""

    def __init__(self, fleet: Fleet, server: Server, **settings: Any) -> None:
        super().__init__(fleet)
        self._server = server
        self._settings = settings

    @property
    def config(self) -> Config:
        stored, server = super().config, self._server
        servers = stored.servers | ({} if stored.find(server.alias) else {server.alias: server})
        return replace(
            stored,
            settings=stored.settings.model_copy(update={"sandbox_writable": [], **self._settings}),
            servers={alias: each.model_copy(update=_UNCHOSEN) for alias, each in servers.items()},
        )


class _Client(Client):
    def __init__(self, state: State, caller: Caller) -> None:
        self._road = Road(state, caller, TOOL)


def persons_client(fleet: Fleet, server: Server, workspace: str | None = None) -> Client:
    return _Client(_State(fleet, server), Caller(actor=Actor.PERSON, workspace=workspace, cwd=workspace))


@dataclass(frozen=True)
class Bench:
    fleet: Fleet
    server: Server
    folder: str
    """The trial's own, and empty at first."""
    name: str
    """Of the temp folder that holds it. Whatever has this name in the login's home is removed too."""
    person: Client

    @property
    def alias(self) -> str:
        return self.server.alias

    @property
    def place(self) -> Place:
        return Place(self.alias, self.folder)

    def model(self, *, sandbox: str = "off", checkpoints: bool = False) -> Client:
        """For what only a model gets. It shares the bench's connections, so it is not to be closed."""
        state = _State(self.fleet, self.server, sandbox=sandbox, checkpoints=checkpoints)
        return _Client(state, _Agreed(workspace=self.place.mirror, cwd=self.place.mirror))

    async def host(self) -> Host:
        return await self.fleet.host(self.server)

    async def require_python(self) -> None:
        if not (await self.host()).login.python:
            raise UntriedError("It needs Python 3.8 or newer on the server, and the driver `auto`.")

    async def has(self, program: str) -> bool:
        return (await self.person.run(self.alias, f"command -v {program}")).succeeded

    def here(self, command: str) -> str:
        """For a command that writes. On a broken server it may start among the person's own files."""
        return f"cd {shlex.quote(self.folder)} || exit\n{command}"

    async def shell(self, command: str) -> str:
        """The output of a command that must succeed."""
        ran = await self.person.run(self.alias, self.here(command))
        if not ran.succeeded:
            why = ran.stderr.strip()[-300:].rstrip(".") or f"its exit code was {ran.exit_code}"
            raise FarhandError(f"`{command}` failed: {why}.")
        return ran.stdout
