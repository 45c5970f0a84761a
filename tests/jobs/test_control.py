"""Jobs through the library, on every kind of server."""

import asyncio
import subprocess
from unittest.mock import AsyncMock, Mock

import psutil
import pytest

from farhand.errors import FarhandError, InputError, LinkLostError, StartError
from farhand.gate import audit
from farhand.gate.caller import Caller
from farhand.gate.clearance import BY_A_PERSON, Action, Clearance
from farhand.host.fleet import Fleet
from farhand.jobs import control, following
from farhand.servers import registry
from tests.support.processes import is_running, kill_all, named, wait_until
from tests.support.relay import Relay

WAIT = "until [ -e /srv/go ]; do sleep 0.05; done"


@pytest.fixture(params=["python", "shell", "busybox"])
def any_server(request, start_server):
    return start_server(request.param).register()


def start(fleet, command, cwd=None, alias="box"):
    return control.start(fleet, Clearance(Caller(), Action(control.TOOL, [alias], command, cwd), BY_A_PERSON))


async def once(fleet, job, condition=lambda job: job.has_ended):
    while not condition(found := (await control.read_log(fleet, job.id)).job):
        await asyncio.sleep(0.05)
    return found


def folder_of(server, job):
    return server.home / ".farhand/jobs" / job.id


def processes_of(server, job):
    found = []
    for process in server.session_processes():
        try:
            found += [process] if process.environ().get("FARHAND_JOB") == job.id else []
        except psutil.Error:
            continue
    return found


async def test_a_job_outlives_its_connection_and_is_then_forgotten_on_both_sides(any_server, fleet):
    any_server.put("/srv/it's here/x", "")
    async with Fleet() as first:
        job = await start(first, f"pwd; cat; echo oops >&2; {WAIT}; echo é; exit 7", "/srv/it's here")

    running = await once(fleet, job, lambda job: "oops" in job.latest_output)
    assert (running.state, running.exit_code, running.last_line) == ("running", None, "oops")
    assert folder_of(any_server, job).stat().st_mode & 0o777 == 0o700
    assert await control.forget(fleet, Caller()) == ([], [running])
    with pytest.raises(FarhandError, match="Stop it first"):
        await control.forget(fleet, Caller(), job.id)

    any_server.put("/srv/go", "")
    await once(fleet, job)
    [ended] = await control.list_jobs(fleet)
    assert (ended.state, ended.exit_code) == ("finished", 7)
    assert ended.latest_output == "/srv/it's here\noops\né\n"
    part = await control.read_log(fleet, job.id, 15, 6)
    assert (part.text, part.next_offset, part.is_last) == ("oops\n", 20, False)
    part = await control.read_log(fleet, job.id, part.next_offset)
    assert (part.text, part.is_last) == ("é\n", True)
    assert (await control.read_log(fleet, job.id, None, 3)).text == "é\n"
    assert (await control.read_log(fleet, job.id, 10**30)).data == b""

    assert await control.forget(fleet, Caller()) == ([ended], [])
    assert await control.list_jobs(fleet) == []
    assert not folder_of(any_server, job).exists()


async def test_stop_ends_all_that_the_job_started(any_server, fleet, monkeypatch):
    polite = await start(fleet, "sleep 300 & timeout 300 sleep 300 & echo up; wait")
    deaf = await start(fleet, "trap '' TERM; sleep 300 & echo up; wait")
    for job in (polite, deaf):
        await once(fleet, job, lambda job: job.last_line == "up")

    stopped = await control.stop(fleet, Caller(), polite.id)
    assert (stopped.state, stopped.exit_code) == ("finished", 143)
    assert processes_of(any_server, deaf)
    monkeypatch.setattr(control, "GRACE_SECONDS", 0)
    killed = await control.stop(fleet, Caller(), deaf.id)
    assert (killed.state, killed.exit_code) == ("gone", None)
    assert not processes_of(any_server, deaf)
    assert audit.recent(1)[0].command.startswith(f"stop job {deaf.id}")
    if any_server.kind != "busybox":  # its `timeout` keeps a watcher in a session of its own
        assert not processes_of(any_server, polite)


async def test_a_stranger_that_inherited_the_pid_is_left_alone(any_server, fleet):
    job = await start(fleet, "exec sleep 300")
    wait_until(lambda: named("sleep", processes_of(any_server, job)))
    kill_all(sorted(processes_of(any_server, job), key=lambda each: each.name() == "sleep"))
    with subprocess.Popen(["sleep", "300"], start_new_session=True) as stranger:
        try:
            (folder_of(any_server, job) / "pid").write_text(f"{stranger.pid}\n")
            [listed] = await control.list_jobs(fleet)
            assert (listed.state, listed.exit_code) == ("gone", None)
            assert (await control.stop(fleet, Caller(), job.id)).state == "gone"
            assert stranger.poll() is None
        finally:
            stranger.kill()


async def test_a_job_whose_supervisor_was_killed_still_runs_and_can_be_stopped(server, fleet):
    job = await start(fleet, "echo up; sleep 300")
    await once(fleet, job, lambda job: job.last_line == "up")
    supervisor = psutil.Process(int((folder_of(server, job) / "pid").read_text()))
    supervisor.kill()
    wait_until(lambda: not is_running(supervisor))

    assert (await control.list_jobs(fleet))[0].state == "running"
    assert (await control.stop(fleet, Caller(), job.id)).state == "gone"
    assert not processes_of(server, job)


async def test_a_server_without_setsid_detaches_too(start_server, fleet):
    server = start_server(hide=["setsid"]).register()
    async with Fleet() as first:
        job = await start(first, "echo up; sleep 300")
    assert (await once(fleet, job, lambda job: job.last_line == "up")).state == "running"
    assert (await control.stop(fleet, Caller(), job.id)).exit_code == 143
    assert not processes_of(server, job)


async def test_a_server_that_cannot_be_asked_makes_its_jobs_unknown(server, start_server, fleet):
    other = start_server().register("other")
    near, far = await start(fleet, "true"), await start(fleet, "sleep 300", alias="other")
    await once(fleet, near)
    other.stop()

    states = [(job.id, job.state, job.exit_code) for job in await control.list_jobs(fleet)]
    assert states == [(near.id, "finished", 0), (far.id, "unknown", None)]
    registry.update("other", port=server.port)
    assert "is now" in (await control.list_jobs(fleet, "other"))[0].note
    registry.remove("other")
    forgotten, kept = await control.forget(fleet, Caller())
    assert [(job.id, job.state) for job in forgotten + kept] == [(near.id, "finished"), (far.id, "unknown")]
    await control.forget(fleet, Caller(), far.id)
    assert await control.list_jobs(fleet) == []


async def test_a_start_whose_outcome_is_unknown_stays_listed_and_is_not_replayed(start_server, fleet):
    server = start_server()
    relay = Relay(server.port)
    server.register(port=relay.port)
    try:
        await fleet.host("box")
        relay.freeze()
        starting = asyncio.create_task(start(fleet, "touch /srv/ran"))
        await asyncio.sleep(0.1)
        relay.cut()
        relay.thaw()
        with pytest.raises(LinkLostError, match="started is unknown") as raised:
            await starting
        [job] = await control.list_jobs(fleet)
    finally:
        relay.close()
    assert job.id in str(raised.value)
    assert (job.state, job.exit_code) == ("gone", None)
    assert audit.recent(1)[0].outcome == "unknown"
    assert not server.local("/srv/ran").exists()


async def test_a_long_log_is_read_in_parts_or_from_its_last_lines(any_server, fleet):
    job = await start(fleet, "seq 200000")
    size = (await once(fleet, job)).log_bytes

    parts = [part.data async for part in following.so_far(fleet, job.id, 0)]
    assert (len(parts), b"".join(parts).split()) == (2, [b"%d" % (n + 1) for n in range(200_000)])
    starts = [await following.start_of_last_lines(fleet, job.id, lines) for lines in (0, 2)]
    assert starts == [size, size - len("199999\n200000\n")]


@pytest.mark.parametrize("kind", ["python", "shell"])
async def test_one_command_lists_all_of_a_servers_jobs(start_server, fleet, monkeypatch, kind):
    start_server(kind).register()
    started = await asyncio.gather(*(start(fleet, f"exit {code}") for code in range(3)))
    for job in started:
        await once(fleet, job)
    host = await fleet.host("box")
    monkeypatch.setattr(fleet, "host", AsyncMock(return_value=(watched := Mock(wraps=host))))

    listed = await control.list_jobs(fleet)

    assert {job.id: job.exit_code for job in listed} == {job.id: code for code, job in enumerate(started)}
    assert [name for name, _, _ in watched.method_calls] == ["run"]


async def test_a_start_that_fails_lists_nothing(server, fleet):
    with pytest.raises(StartError, match="/srv/nowhere"):
        await start(fleet, "true", "/srv/nowhere")
    with pytest.raises(InputError, match="needs a command"):
        await start(fleet, " \n")
    server.put("/srv/home/.farhand", "in the way")
    with pytest.raises(FarhandError, match="failed on box: mkdir"):
        await start(fleet, "true")
    assert await control.list_jobs(fleet) == []
    with pytest.raises(InputError, match="no job"):
        await control.stop(fleet, Caller(), "../..")
