"""The jobs panel, which asks every second or two and must not wait for the slowest server."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import Any

from rich.text import Text

from farhand.gate.redaction import redact
from farhand.harness.page.person import PERSON
from farhand.harness.wire import Call, Method
from farhand.host.fleet import Fleet
from farhand.jobs import control
from farhand.jobs.job import Job
from farhand.jobs.records import Record, Records
from farhand.text import visible

_PATIENCE_SECONDS = 1.0
_RETRY_SECONDS = 30.0
"""After a failure. Trying a rejected key every second is how an address gets banned."""


@dataclass
class _Watch:
    """What one server last said of its jobs."""

    alias: str
    jobs: dict[str, Job] = field(default_factory=dict)
    asking: asyncio.Task[None] | None = None
    quiet_until: float = 0.0

    def refresh(self, fleet: Fleet) -> asyncio.Task[None]:
        if self.asking is None or (self.asking.done() and time.monotonic() >= self.quiet_until):
            self.asking = asyncio.create_task(self._ask(fleet))
        return self.asking

    async def _ask(self, fleet: Fleet) -> None:
        jobs = await control.list_jobs(fleet, self.alias)
        self.jobs = {job.id: job for job in jobs}
        if jobs and all(job.state == "unknown" for job in jobs):
            self.quiet_until = time.monotonic() + _RETRY_SECONDS


_watches: dict[str, _Watch] = {}


def _as_on_a_terminal(output: str) -> str:
    """Without colours, and with a progress bar's last state only."""
    lines = (line.rstrip("\r") for line in output.rstrip().split("\n"))
    return visible(redact(Text.from_ansi("\n".join(lines)).plain), keep="\n\t")


def _shown(record: Record, job: Job | None) -> dict[str, Any]:
    return {
        "id": record.id,
        "server": record.server,
        "command": visible(record.command, keep="\n\t"),
        "cwd": visible(record.cwd),
        "started": record.started.isoformat(),
        "state": job.state if job else "asking",
        "exit_code": job and job.exit_code,
        "output": job and _as_on_a_terminal(job.latest_output),
        "note": job and job.note and visible(job.note, keep="\n"),
    }


async def list_jobs(call: Call) -> list[dict[str, Any]]:
    """Newest first."""
    records = Records.load().jobs
    watches = {each.server: _watches.setdefault(each.server, _Watch(each.server)) for each in records}
    if watches:
        asking = [watch.refresh(call.fleet) for watch in watches.values()]
        await asyncio.wait(asking, timeout=_PATIENCE_SECONDS)
    return [_shown(record, watches[record.server].jobs.get(record.id)) for record in reversed(records)]


async def stop(call: Call, job_id: str) -> None:
    await control.stop(call.fleet, PERSON, job_id)


async def forget(call: Call, job_id: str | None = None) -> None:
    await control.forget(call.fleet, PERSON, job_id)


QUESTIONS: dict[str, Method] = {"jobs.list": list_jobs, "jobs.stop": stop, "jobs.forget": forget}
