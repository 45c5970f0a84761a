"""Starting, watching, stopping and forgetting the jobs of one connected server. Each takes one round trip."""

import math
import secrets
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from farhand import limits
from farhand.errors import ConfigError, JobError, LinkLostError, StartError
from farhand.gate.redaction import redact_command
from farhand.host import launching, payloads, sandbox
from farhand.host.capture import capture
from farhand.host.protocol import Command, Host, Walls
from farhand.jobs import answers, records
from farhand.jobs.job import Job, Log
from farhand.jobs.records import Record
from farhand.jobs.terminal import Terminal
from farhand.servers.confinement import Confinement
from farhand.text import well_formed

GRACE_SECONDS = 5
MOST_PATIENCE_SECONDS = 3
LOG_BYTES = limits.MIB
"""The most that one read returns."""
JOBS_AT_ONCE = 500
"""The most that one call should be about. Their ids fit in a command, and a slow server answers in time."""


def _script(*names: str) -> str:
    """Scripts of this folder, after those that they build on."""
    shared = payloads.shell_script("farhand.host.shell", "descendants")
    return f"{shared}\n{payloads.shell_script('farhand.jobs', 'folder', *names)}"


@dataclass(frozen=True)
class Control:
    host: Host
    address: str
    """What the server is registered as."""
    timeout_ms: int
    encoding: str

    async def start(
        self,
        command: str,
        cwd: str,
        log_limit: int | None = None,
        typist: str | None = None,
        walls: Walls | None = None,
        confinement: Confinement | None = None,
    ) -> Job:
        """With `typist`, on a terminal that is theirs. `confinement` is what the `walls` come to."""
        script = command.encode(errors="surrogateescape")
        record = Record(
            server=self.host.name,
            address=self.address,
            command=well_formed(redact_command(command)),
            cwd=well_formed(cwd),
            terminal=typist is not None,
            sandbox=confinement,
            confined_to=walls and walls.workspace and well_formed(walls.workspace),
        )
        variables = Terminal(self.host, record.id).prepare(typist) if typist else {}
        variables |= sandbox.confiner_variables(self.host, walls) if walls else {}
        records.remember(record)  # first, so that no job can run unlisted
        setup = launching.setup_for(command, self.host.login)
        variables |= {"FARHAND_SUPERVISOR": _script("supervisor"), "FARHAND_SETUP": "; ".join(setup.steps)}
        call = ["job_start", record.id, len(script), log_limit or "", "yes" * setup.with_functions]
        try:
            node = await self._call(
                _script("start"),
                call,
                cwd=cwd,
                stdin=script,
                env=variables,
                with_functions=setup.with_functions,
                walls=walls,
                starts_a_job=True,
            )
        except (StartError, JobError):
            records.drop([record.id])
            raise
        except LinkLostError as error:
            raise LinkLostError(
                f"{error} Whether job {record.id} started is unknown: list the jobs before trying again."
            ) from None
        record.node = " ".join(node.decode(errors="replace").split())
        with suppress(ConfigError):  # the job runs, and is listed, even if this machine's disk is now full
            records.remember(record)  # also if a `forget` overtook the start, and took it for gone
        note = f"It is killed if its log reaches {log_limit / limits.MIB:g} MiB." if log_limit else None
        return Job(**dict(record), state="running", log_bytes=0, note=note)

    async def states(self, known: Sequence[Record]) -> list[Job]:
        jobs, _ = await self._ask("job_list", known)
        return jobs

    async def read_log(self, record: Record, offset: int | None, length: int, patience: float = 0) -> Log:
        """Up to `length` bytes from `offset` on, or the last `length` bytes.

        The server first waits up to `patience` seconds for the job's end or, with `offset`, for those bytes.
        """
        length, start_at = max(min(length, LOG_BYTES), 0), "" if offset is None else min(offset, 2**62)
        function, *waiting = (
            ["job_await", math.ceil(patience * 10), start_at] if patience > 0 else ["job_log"]
        )
        [job], rest = await self._ask(str(function), [record], *waiting, length, start_at)
        first, _, blocks = rest.partition(b"\n")
        size = job.log_bytes or 0
        start = max(size - length, 0) if offset is None else min(offset, size)
        if not first.isdigit() or int(first) > start:
            raise self._garbled()
        return Log.of_whole_characters(job, start, blocks[start - int(first) :][: min(length, size - start)])

    async def stop(self, record: Record) -> Job:
        """TERM, a grace, KILL. It returns once every process of the job is seen to be gone."""
        [job], _ = await self._ask("job_stop", [record], GRACE_SECONDS)
        if job.is_over:
            return job
        why = (
            " What outlives KILL may belong to another user: end it as that user."
            if job.remaining_pids
            else ""
        )
        raise JobError(f"Not stopped. {job.summary}{why}")

    async def forget(self, known: Sequence[Record]) -> list[Job]:
        """Delete those that are over, here and on the server, and say how each of them stood."""
        jobs, rest = await self._ask("job_forget", known)
        stuck = rest.decode(errors="replace").split()
        why = "Its folder could not be deleted whole. Delete ~/.farhand/jobs/{} on the server."
        jobs = [
            job.model_copy(update={"state": "unknown", "exit_code": None, "note": why.format(job.id)})
            if job.id in stuck
            else job
            for job in jobs
        ]
        records.drop({job.id for job in jobs if job.is_over})
        return jobs

    async def _ask(self, function: str, known: Sequence[Record], *more: object) -> tuple[list[Job], bytes]:
        """Call a function of `jobs.sh`. Gives the jobs as it saw them, and what else it printed."""
        separator = secrets.token_hex(8)
        moved = " ".join(record.id for record in known if record.address != self.address)
        script = (
            f"latest={answers.LATEST_BYTES} separator={separator} moved='{moved}'\n{_script('ports', 'jobs')}"
        )
        answer = await self._call(script, [function, *(record.id for record in known), *more])
        try:
            return answers.parse(answer, separator, known, self.address, self.encoding)
        except ValueError:
            raise self._garbled() from None

    async def _call(
        self, script: str, words: Sequence[object], *, stdin: bytes = b"", **options: Any
    ) -> bytes:
        """`options` are those of `Command`."""
        ran = await capture(
            self.host,
            Command(f"{script}\n{shlex.join(map(str, words))}", posix=True, **options),
            timeout_ms=self.timeout_ms + 2000 * GRACE_SECONDS,
            max_bytes=limits.WHOLE_FILE_BYTES,
            stdin=stdin,
        )
        if ran.timed_out or ran.exit.code is None or ran.exit.code > 128:
            raise LinkLostError(f"{self.host.name} did not finish its answer.")
        if ran.exit.code:
            verb = str(words[0]).removeprefix("job_")
            raise JobError(f"`job {verb}` failed on {self.host.name}: {ran.stderr.text.strip()}.")
        return bytes(ran.stdout.data)

    def _garbled(self) -> JobError:
        return JobError(f"{self.host.name} gave an answer about its jobs that makes no sense.")
