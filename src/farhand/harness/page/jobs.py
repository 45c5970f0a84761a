"""The jobs panel, which asks every second or two and must not wait for the slowest server."""

import asyncio
from typing import Any

from pydantic import NonNegativeInt

from farhand.client import log_windows
from farhand.gate.redaction import redact
from farhand.harness.wire import Call, Method
from farhand.jobs.answers import LATEST_BYTES
from farhand.jobs.job import Job
from farhand.jobs.records import Record
from farhand.output.redraws import as_last_drawn
from farhand.text import visible


def _legible(output: str) -> str:
    return visible(output.replace("\r", "").rstrip(), keep="\n\t")


def _shown(record: Record, job: Job | None) -> dict[str, Any]:
    return {
        "id": record.id,
        "server": record.server,
        "command": visible(record.command, keep="\n\t"),
        "cwd": visible(record.cwd),
        "started": record.started.isoformat(),
        "state": job.state if job else "asking",
        "exit_code": job and job.exit_code,
        "was_stopped": bool(job and job.was_stopped),
        "processes_remain": bool(job and job.processes_remain),
        "is_active": bool(job and job.is_active),
        "is_over": bool(job and job.is_over),
        "terminal": record.terminal,
        "ports": job.ports if job else [],
        "log_bytes": job and job.log_bytes,
        "output": job and _legible(redact(as_last_drawn(job.latest_output))),
        "is_output_cut": bool(job and (job.log_bytes or 0) > LATEST_BYTES),
        "note": job and job.note and visible(job.note, keep="\n"),
    }


async def list_jobs(call: Call, limit: int | None = None) -> list[dict[str, Any]]:
    """Newest first. Past `limit`, only those that can be stopped."""
    return [
        _shown(record, job)
        for place, (record, job) in enumerate(reversed(await call.client.jobs.at_a_glance()))
        if limit is None or place < limit or (job and job.is_active)
    ]


async def log(
    call: Call, job_id: str, start: NonNegativeInt | None = None, end: NonNegativeInt | None = None
) -> dict[str, Any]:
    """A window of it. All three numbers count bytes of the log."""
    window, text = await log_windows.read(call.client.jobs, job_id, start, end)
    return {
        "text": await asyncio.to_thread(_legible, text),
        "start": window.offset,
        "end": window.next_offset,
        "size": window.job.log_bytes,
    }


async def retry(call: Call, job_id: str) -> None:
    """Log in to its server at once, which the list by itself does not after a rejected login."""
    await call.client.jobs.log(job_id, None, 0)


async def stop(call: Call, job_id: str) -> None:
    await call.client.jobs.stop(job_id)


async def forget(call: Call, job_id: str | None = None) -> None:
    await call.client.jobs.forget(job_id)


METHODS: dict[str, Method] = {
    "jobs.list": list_jobs,
    "jobs.log": log,
    "jobs.retry": retry,
    "jobs.stop": stop,
    "jobs.forget": forget,
}
