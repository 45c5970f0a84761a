"""Full disks, endless output, and very many jobs."""

import pytest

from farhand import Client, limits
from farhand.errors import JobError
from farhand.gate.caller import Caller
from farhand.jobs import control, records
from tests.jobs.watching import WAIT, folder_of, many_jobs, once, processes_of, start
from tests.support.processes import wait_until

SMALL_DISK = ["--size", str(256 * 1024), "--tmpfs", "/srv/home/.farhand"]


@pytest.fixture
def model(client):
    """Nobody can be asked, so only what is proved will run."""
    return client.acting_for(Caller(mode="workspace-write"))


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(limits, "PROVED_JOB_LOG_BYTES", limits.MIB)


async def test_a_job_that_fills_the_disk_keeps_its_exit_code(start_any_server, client):
    start_any_server(bwrap=SMALL_DISK).register()
    job = await start(client, "yes; exit 7")

    ended = await once(client, job)
    assert (ended.state, ended.exit_code) == ("finished", 7)
    assert "disk was full" in ended.note
    with pytest.raises(JobError, match="disk or your quota is full"):
        await start(client, "true")
    assert await client.jobs.forget() == ([ended], [])
    assert (await once(client, await start(client, "true"))).exit_code == 0


@pytest.mark.usefixtures("small_limit")
@pytest.mark.parametrize("command", ["yes", "sleep 300 & while true; do yes >&2; done", "yes &"])
async def test_a_job_that_ran_on_proof_is_ended_at_the_limit(any_server, model, command):
    job = await start(model, command)

    ended = await once(model, job, lambda job: job.is_over)
    assert (ended.state, ended.exit_code) == ("finished", 0 if command == "yes &" else 137)
    assert ended.log_bytes == limits.MIB
    assert "log reached 1 MiB" in ended.summary
    wait_until(lambda: not processes_of(any_server, job))


async def test_the_limit_holds_with_no_farhand_connected(start_server, model):
    server = start_server(swap={"sh": "bash"}).register()
    async with Client() as first:
        job = await start(first, f"{WAIT}; yes")
    wait_until(lambda: not server.connections())
    server.put("/srv/go", "")

    wait_until(lambda: not processes_of(server, job))
    assert (folder_of(server, job) / "log").stat().st_size == 64 * limits.MIB
    assert "log reached 64 MiB" in (await model.call_tool("remote_job", {"action": "list"})).text
    await model.jobs.forget()


async def test_a_job_that_ran_on_proof_is_ended_by_a_disk_that_fills_first(start_server, model):
    start_server(bwrap=SMALL_DISK).register()
    ended = await once(model, await start(model, "while true; do yes; done"))
    assert ended.exit_code == 137
    assert "could not be written" in ended.note


async def test_below_the_limit_a_job_that_ran_on_proof_is_like_any_other(any_server, model):
    ended = await once(model, await start(model, "seq 100000; ls /srv/nowhere >/dev/null 2>&1 || false"))
    assert (ended.exit_code, ended.last_line, ended.note) == (1, "100000", None)

    job = await start(model, f"echo up; {WAIT}")
    await once(model, job, lambda job: job.last_line == "up")
    assert (await model.jobs.stop(job.id)).exit_code == 143
    assert not processes_of(any_server, job)

    job = await start(model, "sleep 300 & echo up")
    assert (await once(model, job)).processes_remain
    assert (await model.jobs.stop(job.id)).exit_code == 0
    assert not processes_of(any_server, job)


@pytest.mark.usefixtures("small_limit")
async def test_a_job_that_a_person_started_has_no_limit(server, client):
    ended = await once(client, await start(client, "seq 200000"))
    assert (ended.exit_code, ended.last_line) == (0, "200000")


@pytest.mark.parametrize("kind", ["python", "shell"])
async def test_eleven_thousand_jobs_are_listed_and_forgotten(start_server, client, kind):
    server = start_server(kind).register()
    running = await start(client, "sleep 300")
    known = many_jobs(server, 11_000)

    listed = await client.call_tool("remote_job", {"action": "list"})
    assert [(job["exit_code"], job["latest_output"]) for job in listed.data["jobs"][1::10]] == [
        (3, record.id) for record in known[::10]
    ]
    assert f"Job {running.id} on box: running" in listed.text
    assert "Not shown: 1090 older jobs that are finished" in listed.text
    assert len(listed.text) < 30_000

    forgotten = await client.call_tool("remote_job", {"action": "forget"})
    assert forgotten.text == f"Forgot 11000 jobs.\nKept: Job {running.id} on box: running."
    assert [record.id for record in records.on(None)] == [running.id]
    assert list((server.home / ".farhand/jobs").iterdir()) == [folder_of(server, running)]


async def test_a_forget_that_fails_half_way_says_which_jobs_it_forgot(server, client, monkeypatch):
    known, forget = many_jobs(server, control.JOBS_AT_ONCE + 1), control.Control.forget

    async def then_lose_the_server(self, batch):
        jobs = await forget(self, batch)
        server.stop()
        return jobs

    monkeypatch.setattr(control.Control, "forget", then_lose_the_server)
    forgotten, kept = await client.jobs.forget()
    assert (len(forgotten), [(job.id, job.state) for job in kept]) == (
        len(known) - 1,
        [(known[-1].id, "unknown")],
    )
    assert records.on(None) == known[-1:]


async def test_a_folder_that_cannot_be_deleted_keeps_no_other_job(start_server, client):
    server = start_server(unprivileged=True).register()
    stuck, *others = many_jobs(server, 11)
    folder_of(server, stuck).chmod(0o500)

    forgotten, [kept] = await client.jobs.forget()
    folder_of(server, stuck).chmod(0o700)
    assert ([job.id for job in forgotten], kept.id) == ([record.id for record in others], stuck.id)
    assert "could not be deleted" in kept.note


async def test_a_job_that_ran_on_the_allowlist_has_the_limit_too(server, model, configure):
    configure(read_only_allowlist=["myctl watch"])

    assert (await start(model, "myctl watch")).note == "It is killed if its log reaches 64 MiB."
