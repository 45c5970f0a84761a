"""Commands: from a name and a folder to a running `Process`, and to what it printed."""

from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any, TypeVar

from farhand import limits
from farhand.client import sandboxes
from farhand.client.actions import Part
from farhand.client.clearing import LOGIN_HOME, ClearedCommand, Clearing, Start
from farhand.client.completed import Completed
from farhand.client.fleets import Rollout
from farhand.client.road import Attempt, Clearance, Road
from farhand.client.watching import Watch
from farhand.errors import FarhandError, InputError, LinkLostError, StartError
from farhand.gate import decision, effects
from farhand.gate.assessment import runs_sudo
from farhand.gate.decision import Verdict
from farhand.host import signing_in
from farhand.host.capture import drain
from farhand.host.hops import sudo_commands
from farhand.host.hops.sudo_commands import WithSudo
from farhand.host.process import Process
from farhand.host.protocol import Command, Host, Stream, carry_on, from_home
from farhand.output.excerpt import Excerpting
from farhand.servers import defaults
from farhand.servers.confinement import Confinement
from farhand.workspace.place import Place, locate, unmirror

__all__ = ["ClearedCommand", "Commands", "Stream"]

T = TypeVar("T")


class Commands:
    def __init__(self, road: Road) -> None:
        self._road = road

    def check(
        self, command: str, server: str | None = None, cwd: str | None = None, stdin: str = ""
    ) -> Verdict:
        """What the gate would say. Nothing is run, and neither a server nor the classifier is asked."""
        if not command.strip():
            raise InputError("The command is empty.")
        road = self._road
        target = road.resolver.alias(server) if server else None
        policy = target.policy if target else effects.Policy.of(road.settings, None)
        return road.judge(effects.Run(command, cwd, stdin, policy), *road.entry(target))

    def server_or_the_workspaces(self, name: str | None) -> str:
        return self._road.alias_for("A command", name)

    async def clear(
        self,
        name: str,
        command: str,
        cwd: str | Place | None = None,
        stdin: str | None = "",
        *,
        as_job: bool = False,
        on_a_terminal: bool = False,
        unconfined: bool = False,
    ) -> ClearedCommand:
        """Take a command for an alias, a tag or a list through the gate. Several servers share one question.

        `stdin` is None if the input will be written while it runs.
        """
        road = self._road
        await road.begin()
        resolver = road.resolver
        # What a person types is taken as it stands. A model, and a pane, may know a folder by its mirror.
        knows_mirrors = not road.is_a_person or isinstance(cwd, Place)
        starts = []
        with road.resolving("run", name, command):
            for alias in resolver.names(name):
                folder = self._folder_on(alias, cwd)
                target = resolver.alias(alias, folder if knows_mirrors else None)
                starts.append(Start(target, folder))
                command = unmirror(command, alias) if knows_mirrors else command
        also = [
            *[effects.StartJob(starts[0].target.policy)] * as_job,
            *[effects.UnseenInput()] * (stdin is None),
        ]
        return await Clearing(road, command, stdin or "", also, on_a_terminal, unconfined).clear(starts)

    async def clear_login(
        self, command: str, host: str | None, alias: str | None, port: int | None, key: str | None
    ) -> ClearedCommand:
        """The same in the login's home on `[USER@]HOST`, else `alias`, else the workspace's default."""
        road = self._road
        await road.begin()
        workspace = road.workspace
        name = host or alias or defaults.of(road.caller.workspace or "") or (workspace and workspace.alias)
        if not name:
            raise InputError(
                "Give a host or a connection, or choose a default with ssh_connections (action: use)."
            )
        with road.resolving("run", name, command):
            target = road.resolver.login(host=host, alias=name, port=port, key=key)
        unknown = [] if target.is_set_up else [effects.ReachUnknown(target.server.identity)]
        return await Clearing(road, command, "", unknown).clear([Start(target, LOGIN_HOME)])

    def _folder_on(self, alias: str, cwd: str | Place | None) -> str:
        """`cwd` as a path on that server. It starts at the caller's own folder, if that is there."""
        if named := cwd if isinstance(cwd, Place) else locate(cwd or ""):
            if named.alias != alias:
                raise InputError(f"cwd is on {named.alias}, which is not where the command is to run.")
            return named.path
        text, here = str(cwd or ""), locate(self._road.caller.cwd or "")
        if here is None or here.alias != alias or text.startswith("~"):
            return text or LOGIN_HOME
        return here.at(text).path

    @asynccontextmanager
    async def attempting(self, cleared: ClearedCommand, part: Part) -> AsyncIterator[Attempt]:
        with self._road.acting(cleared.clearance, part) as attempt:
            if failure := cleared.failures.get(part.name):
                raise failure
            try:
                yield attempt
            except StartError:
                self._road.state.gaps.clear()  # the sandbox may have changed
                raise

    def sandbox_note(self, server: str, confinement: Confinement | None, way_out: str = "") -> str:
        """What a model is to be told with a result. `way_out` says how its tool leaves the sandbox."""
        return sandboxes.note_for_the_model(self._road, server, confinement, way_out)

    @asynccontextmanager
    async def open(
        self,
        cleared: ClearedCommand,
        part: Part,
        *,
        stdin: bytes | AsyncIterable[bytes] | None = b"",
        **options: Any,
    ) -> AsyncIterator[Process]:
        """Start it on one of its servers. If it still runs when the block ends, it is stopped.

        `options` are those of `Command`.
        """
        async with (
            self.attempting(cleared, part) as attempt,
            _held(self._road, attempt, cleared, part, stdin, **options) as process,
        ):
            yield process

    async def run(
        self, cleared: ClearedCommand, part: Part, timeout_ms: int | None = None, encoding: str | None = None
    ) -> Completed:
        """To its end, on one of its servers. A model gets its output tidied, redacted and bounded."""
        settings, is_a_person = self._road.settings, self._road.is_a_person
        limit = limits.WHOLE_FILE_BYTES if is_a_person else settings.output_max_bytes
        stdout, stderr = (Excerpting(limit, part.encoding(encoding), is_exact=is_a_person) for _ in range(2))

        def so_far(ran: Completed) -> Completed:
            excerpts = stdout.finish(redacted=not is_a_person), stderr.finish(redacted=not is_a_person)
            return replace(ran, excerpts=excerpts).within(limit)

        stdin = cleared.clearance.action.stdin.encode(errors="replace")
        timeout_ms = timeout_ms or settings.exec_timeout_ms
        try:
            async with (
                self.attempting(cleared, part) as attempt,
                _held(self._road, attempt, cleared, part, stdin, timeout=timeout_ms / 1000) as process,
            ):
                ended = await drain(process, stdout.add, stderr.add, timeout_ms)
                timed_out = process.was_stopped
                attempt.outcome = "timed-out" if timed_out else None
        except LinkLostError as error:
            ran = so_far(Completed(part.name, None, None))
            streams = {"Its output so far": ran.stdout, "Its stderr so far": ran.stderr}
            shown = "".join(f"\n[{name}]\n{each.rstrip()}" for name, each in streams.items() if each)
            raise LinkLostError(f"{error}{shown}") from None
        return so_far(
            Completed(
                part.name,
                ended.code,
                ended.signal,
                timed_out=timed_out,
                kill_confirmed=ended.group_ended if timed_out else None,
                sandbox=process.sandbox,
                change_set=process.change_set,
                checkpoint_note=process.checkpoint_note,
            )
        )

    async def on_each(
        self,
        cleared: ClearedCommand,
        rollout: Rollout,
        work: Callable[[Part], Awaitable[T]],
        succeeded: Callable[[T], bool],
    ) -> dict[str, T | FarhandError]:
        return await rollout.over(self._road, cleared.clearance, work, succeeded)


async def _with_sudo(
    road: Road, host: Host, command: Command, clearance: Clearance, part: Part
) -> tuple[WithSudo, Command]:
    assert part.target
    server, verdict, password = part.target.server, clearance.verdict_of(part), None
    if decision.may_use_sudo_password(verdict) and runs_sudo(command.script):
        await signing_in.before_sudo(host, server)
        password = await sudo_commands.password_for(host, server, road.state.fleet.typed)
        if decision.passed_as_another_users_read(verdict):
            command = replace(command, prelude=sudo_commands.SYSTEM_PROGRAMS_FIRST)
    return WithSudo(host, server, password), command


@asynccontextmanager
async def _held(
    road: Road,
    attempt: Attempt,
    cleared: ClearedCommand,
    part: Part,
    stdin: bytes | AsyncIterable[bytes] | None,
    **options: Any,
) -> AsyncIterator[Process]:
    """The running command, in its sandbox and between its checkpoints."""
    assert part.target
    files = await attempt.files()
    options.setdefault("on_cut", carry_on)
    sandbox, folder = cleared.clearance.sandbox_of(part), from_home(files.host, part.folder or "")
    command = Command(cleared.clearance.action.summary, folder, walls=sandbox and sandbox.walls, **options)
    host, command = await _with_sudo(road, files.host, command, cleared.clearance, part)
    hot, watch = files.snapshot.hot, Watch(road, command.script)
    if not (command.walls and command.walls.read_only):
        command = replace(command, turn=await watch.begin_around(part.target, command.script, folder))
    process = Process(host, command, stdin=stdin, then_look=hot, confinement=sandbox and sandbox.confinement)
    try:
        async with process, _seen_to_its_end(attempt, process):
            await watch.until_its_turn()
            yield process
    except LinkLostError as error:
        raise LinkLostError(f"{error} How far the command got is unknown; it was not run again.") from None
    finally:
        files.snapshot.forget()
        await (watch.give_up("its end was not seen") if process.may_be_running else watch.end())
    process.change_set, process.checkpoint_note = watch.change_set, watch.note
    files.snapshot.learn(hot, (await process.wait()).looks)


@asynccontextmanager
async def _seen_to_its_end(attempt: Attempt, process: Process) -> AsyncIterator[None]:
    """However the block ends, the process is stopped, and the attempt records only what was seen."""
    try:
        yield
    except BaseException:
        if not process.has_ended:
            attempt.outcome = "unknown"  # which stands if we are cancelled once more
            process.stop()
            with suppress(FarhandError):
                await process.wait()
            attempt.outcome = "unknown" if process.may_be_running else None
        raise
    process.stop()
    attempt.exit_code = (await process.wait()).code
    seen = "killed" if attempt.exit_code is None else "exited"
    attempt.outcome = attempt.outcome or ("unknown" if process.may_be_running else seen)
