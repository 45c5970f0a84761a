"""What an action would do, as plain facts. `decision.py` has one table for each kind."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

from farhand.servers.confinement import Confinement
from farhand.servers.server import Server
from farhand.settings import Sandbox, Settings


class Policy(NamedTuple):
    """The settings that a person has chosen for one server."""

    always_ask: bool = False
    trusted: bool = False
    allowlist: tuple[str, ...] = ()
    other_user: str | None = None
    """For `USER@ALIAS`, for which nobody has chosen anything."""
    sandbox: Sandbox = "off"
    sandbox_writable: tuple[str, ...] = ()
    checkpoints: bool = False

    @classmethod
    def of(cls, settings: Settings, server: Server | None) -> Self:
        """A server's own settings replace the global ones. A parent's `always_ask` holds for its hops."""
        if server is None:
            return cls(settings.always_ask, False, tuple(settings.read_only_allowlist))
        route = [each for each in server.route if not each.is_unregistered_user]
        allowlist, writable = server.read_only_allowlist, server.sandbox_writable
        chosen = route[-1]  # `USER@ALIAS` has no settings of its own
        return cls(
            any(settings.always_ask if each.always_ask is None else each.always_ask for each in route),
            server.trusted,
            tuple(settings.read_only_allowlist if allowlist is None else allowlist),
            server.as_user if server.is_unregistered_user else None,
            server.sandbox or settings.sandbox,
            tuple(settings.sandbox_writable if writable is None else writable),
            settings.has_checkpoints(chosen.sandbox) if chosen.checkpoints is None else chosen.checkpoints,
        )


@dataclass(frozen=True)
class Effect:
    is_always_recorded: ClassVar[bool] = True
    """Otherwise the audit log has it only if it was asked about or refused."""


@dataclass(frozen=True)
class Run(Effect):
    command: str
    cwd: str | None
    stdin: str
    policy: Policy
    workspace: str | None = None
    """The workspace's folder, if it is on this server."""
    classifier_cleared: bool = False
    may_read_as: frozenset[str] = frozenset()
    """The users that a person has let this conversation read as, on this server."""
    on_a_terminal: bool = False
    remembered: frozenset[str] = frozenset()
    """What a person has allowed this conversation in this folder. See `grants.py`."""
    sandbox: Confinement | None = None
    """The sandbox that is set for it, with what the server can enforce."""
    unconfined: bool = False
    """Whether the caller asks to leave that."""


@dataclass(frozen=True)
class Type(Effect):
    """Keys for a job's terminal."""

    pieces: tuple[str, ...]
    """What has been typed of the line, these keys last."""
    program: str
    policy: Policy
    on_the_workspace_server: bool
    other_user: str | None
    """Whose process gets them, if that is not the login's."""
    is_strangers: bool
    """Whether another conversation opened it or typed last, or a person did."""
    is_secret: bool
    """Whether its echo is off."""
    leaves_the_sandbox: bool = False
    """Whether the typist's own commands are confined, and the terminal less so."""
    confined_to: str | None = None
    """The workspace, if the terminal is in a sandbox that holds."""


@dataclass(frozen=True)
class Forward(Effect):
    """Let this machine's programs reach a port of a server."""

    policy: Policy
    on_the_workspace_server: bool


@dataclass(frozen=True)
class CloseForward(Effect):
    pass


@dataclass(frozen=True)
class EndGrant(Effect):
    """No tool does it, only a person."""


@dataclass(frozen=True)
class Enter(Effect):
    """Reach a server that needs a person's leave, which this conversation does not have yet."""

    is_always_recorded = False

    user: str | None
    """Of `USER@ALIAS`. None for a registered hop whose way in takes a stored sudo password."""


@dataclass(frozen=True)
class UnseenInput(Effect):
    """Always beside a `Run`, whose input will be written only after the gate has judged it."""


@dataclass(frozen=True)
class StartJob(Effect):
    """Always beside a `Run`. A job also leaves a folder and a log on its server."""

    policy: Policy


@dataclass(frozen=True)
class ChangeJob(Effect):
    """Stop or forget one."""

    policy: Policy


@dataclass(frozen=True)
class OpenTerminal(Effect):
    is_always_recorded = False


@dataclass(frozen=True)
class Attach(OpenTerminal):
    """To a job's terminal."""

    is_always_recorded = True


@dataclass(frozen=True)
class ReachUnknown(Effect):
    """Log in to a destination that no person has set up."""

    key: str | None


@dataclass(frozen=True)
class Read(Effect):
    """Show a file's content or, with `recursive`, that of a folder's files which match `include`."""

    is_always_recorded = False

    paths: tuple[str, ...]
    """The real path, and the one that led there."""
    in_workspace: bool
    recursive: bool = False
    include: str | None = None


@dataclass(frozen=True)
class Write(Effect):
    """A file tool changes one file."""

    in_workspace: bool
    has_workspace: bool
    other_user: str | None = None
    can_widen: bool = True
    """Whether its tool lets the model ask the harness for a wider mode."""


@dataclass(frozen=True)
class Upload(Effect):
    """A copy takes files from this machine."""

    in_workspace: bool


@dataclass(frozen=True)
class CopyTo(Effect):
    paths: tuple[str, ...]
    is_folder: bool
    in_workspace: bool
    reaches_our_state: bool
    policies: tuple[Policy, ...]
    """Of the servers at both ends."""
    other_user: str | None = None
    """Whom it writes as."""


@dataclass(frozen=True)
class ChangeServers(Effect):
    """Add, change or remove a server, or say which machine a workspace is on."""

    is_always_recorded = False

    sets_up_hop: bool = False


@dataclass(frozen=True)
class SeeDesktop(Effect):
    is_always_recorded = False

    is_enabled: bool


@dataclass(frozen=True)
class Input(Effect):
    """Use the desktop's mouse or keyboard, or arrange its windows."""

    is_enabled: bool


@dataclass(frozen=True)
class Launch(Effect):
    """Run a command on this machine, to start a program on the desktop."""

    is_enabled: bool


@dataclass(frozen=True)
class VisitDesktop(Effect):
    """Watch the agent's own desktop, or use it, past the guards. Like a terminal pane, it is not recorded."""

    is_always_recorded = False
