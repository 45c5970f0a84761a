"""Reading what `jobs.sh` prints. Whatever makes no sense raises `ValueError`."""

from collections.abc import Sequence
from typing import NamedTuple

from farhand import limits
from farhand.jobs import screen
from farhand.jobs.job import Job
from farhand.jobs.records import Record

LATEST_BYTES = 1024

_PIDS_NAMED = 10
_NO_EXIT_CODE = "It ended without an exit code: it was killed, or the server restarted."


class _Line(NamedTuple):
    """What `report_state` prints. A dash stands for nothing."""

    id: str
    state: str
    code: str
    was_full: str
    was_stopped: str
    limit_reached: str
    remaining: str
    """Pids with commas, `elsewhere` or `hidden`."""
    node: str


def parse(
    answer: bytes, separator: str, known: Sequence[Record], address: str, encoding: str
) -> tuple[list[Job], bytes]:
    """The jobs, and what was printed after them. `address` is the machine that answered."""
    lines, sizes, ports, *ends, rest = answer.split(f"{separator}\n".encode())
    size_of = {name: int(size) for size, name in map(str.split, sizes.decode().strip().splitlines())}
    jobs = [
        _job(record, _line(text, record), size_of.get(f"{record.id}/log", 0), end, address, encoding)
        for record, text, end in zip(known, lines.splitlines(), ends, strict=True)
    ]
    listening = {(job_id, int(port, 16)) for job_id, port in map(str.split, ports.decode().splitlines())}
    for job in jobs:
        job.ports = sorted(port for job_id, port in listening if job_id == job.id)
    return jobs, rest


def _line(text: bytes, record: Record) -> _Line:
    words = text.decode(errors="replace").split(" ", len(_Line._fields) - 1)
    if len(words) != len(_Line._fields):
        raise ValueError(text)
    line = _Line(*words)
    if line.id != record.id or line.state not in ("running", "finished", "gone", "missing"):
        raise ValueError(text)
    return line


def _job(record: Record, line: _Line, size: int, end: bytes, address: str, encoding: str) -> Job:
    if line.state == "missing":
        return _without_a_folder(record, line.node, address)
    latest = end.decode(encoding, "replace")
    if size > LATEST_BYTES:
        latest = latest.partition("\n")[2] or latest
    if record.terminal:
        latest = screen.as_lines(latest)
    pids = [int(pid) for pid in line.remaining.split(",") if pid.isdigit()]
    state = line.state
    if state == "gone" and line.remaining != "-":
        state = "unknown" if line.remaining == "elsewhere" else "running"
    was_stopped = line.was_stopped != "-" and state in ("finished", "gone")
    notes = [
        _about_the_log(line, size),
        _about_processes(record, line, pids),
        _NO_EXIT_CODE if state == "gone" and not was_stopped else "",
    ]
    return Job(
        **dict(record),
        state=state,
        exit_code=int(line.code) if state == "finished" else None,
        was_stopped=was_stopped,
        processes_remain=line.remaining != "-" and state != "unknown",
        remaining_pids=pids,
        log_bytes=size,
        latest_output=latest,
        encoding=encoding,
        note=" ".join(filter(None, notes)) or None,
    )


def _without_a_folder(record: Record, node: str, address: str) -> Job:
    if address != record.address:
        return Job.unknown(record, f"It was started on {record.address}; {record.server} is now {address}.")
    if record.node not in (None, node):
        why = f"It was started on the node {record.node}, and {node} has no trace of it."
        return Job.unknown(record, why)
    note = "The server has no trace of it: it never started, or its folder was deleted."
    return Job(**dict(record), state="gone", log_bytes=0, note=note)


def _about_the_log(line: _Line, size: int) -> str:
    if line.limit_reached == "-":
        return "" if line.was_full == "-" else "The disk was full when it ended, so its log may be cut short."
    if size < (limit := int(line.limit_reached)):
        return "Farhand killed it because its log could not be written: the disk or a quota may be full."
    return (
        f"Farhand killed it when its log reached {limit / limits.MIB:g} MiB, the limit for a job that runs "
        "unasked because it only reads. Make it print less, or have a person start it."
    )


def _about_processes(record: Record, line: _Line, pids: Sequence[int]) -> str:
    if line.remaining == "elsewhere":
        what = "Processes that it started may remain" if line.state == "finished" else "It may be running"
        return (
            f"{what} on the node {line.node}, whose processes this login cannot see. Reach that node to stop "
            f"or forget it. If the node no longer exists, delete ~/.farhand/jobs/{record.id} on the server."
        )
    if line.remaining == "hidden":
        return (
            "Processes remain in its process group. They belong to another user, and the server hides them."
        )
    if not pids:
        return ""
    named = ", ".join(map(str, pids[:_PIDS_NAMED])) + ", ..." * (len(pids) > _PIDS_NAMED)
    return f"Processes that it started remain (pid {named})."
