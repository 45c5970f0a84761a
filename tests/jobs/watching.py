"""Starting a job, and seeing it from the server's side."""

import asyncio

from farhand.jobs.records import Record, Records
from tests.support.processes import those

WAIT = "until [ -e /srv/go ]; do sleep 0.05; done"


def start(client, command, cwd=None, alias="box"):
    return client.jobs.start(alias, command, cwd)


async def once(client, job, condition=lambda job: job.has_ended):
    while not condition(found := (await client.jobs.log(job.id, None, 0)).job):
        await asyncio.sleep(0.05)
    return found


def many_jobs(server, count):
    """Every tenth has ended, in a folder of version 1. The others' folders were deleted."""
    address = server.described().destination.address
    known = [Record(server="box", address=address, command=f"echo {n}", cwd="/") for n in range(count)]
    for record in known[::10]:
        files = {"version": "1\n", "pid": "4194303\n", "log": record.id, "status": "3\n"}
        for name, content in files.items():
            server.put(f"/srv/home/.farhand/jobs/{record.id}/{name}", content)
    with Records.editing() as stored:
        stored.jobs += known
    return known


def folder_of(server, job):
    return server.home / ".farhand/jobs" / job.id


def processes_of(server, job):
    return those(server.session_processes(), lambda each: each.environ().get("FARHAND_JOB") == job.id)


def rejections(server):
    """How many logins its sshd has turned away."""
    return server.log.read_text().count("closed by authenticating user")
