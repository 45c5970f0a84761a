"""The jobs panel, which asks every second or two and must not wait for the slowest server."""

from typing import Any

from farhand.gate.redaction import redact
from farhand.harness.wire import Call, Method
from farhand.jobs.job import Job
from farhand.jobs.records import Record
from farhand.output.redraws import as_last_drawn
from farhand.text import visible


def _as_on_a_terminal(output: str) -> str:
    """Without colours, and with a progress bar's last state only."""
    return visible(redact(as_last_drawn(output).replace("\r", "").rstrip()), keep="\n\t")


def _shown(record: Record, job: Job | None) -> dict[str, Any]:
    return {
        "id": record.id,
        "server": record.server,
        "command": visible(record.command, keep="\n\t"),
        "cwd": visible(record.cwd),
        "started": record.started.isoformat(),
        "state": job.state if job else "asking",
        "exit_code": job and job.exit_code,
        "processes_remain": bool(job and job.processes_remain),
        "is_active": bool(job and job.is_active),
        "is_over": bool(job and job.is_over),
        "output": job and _as_on_a_terminal(job.latest_output),
        "note": job and job.note and visible(job.note, keep="\n"),
    }


async def list_jobs(call: Call, limit: int | None = None) -> list[dict[str, Any]]:
    """Newest first. Past `limit`, only those that can be stopped."""
    return [
        _shown(record, job)
        for place, (record, job) in enumerate(reversed(await call.client.jobs.at_a_glance()))
        if limit is None or place < limit or (job and job.is_active)
    ]


async def stop(call: Call, job_id: str) -> None:
    await call.client.jobs.stop(job_id)


async def forget(call: Call, job_id: str | None = None) -> None:
    await call.client.jobs.forget(job_id)


METHODS: dict[str, Method] = {"jobs.list": list_jobs, "jobs.stop": stop, "jobs.forget": forget}
