"""A job is not over while anything of it may be alive: on this node, on another, or under another user."""

import os
import shutil
import socket
import subprocess

import psutil
import pytest

from farhand.errors import JobError
from farhand.jobs import control, records
from farhand.jobs.records import Record
from farhand.servers import registry
from tests.jobs.watching import WAIT, folder_of, once, processes_of, start
from tests.released.test_released import SAMPLES
from tests.support.cli import farhand
from tests.support.processes import is_running, kill_all, named, wait_until

UNMARKED = 'env -i TEST_SERVER="$TEST_SERVER"'

# Only root could make a child of another user. This `kill` spares a process, as the kernel would that one.
SPARING_KILL = """
kill() {
  for each in "${@:2}"; do
    [[ " $(cat /srv/spared) " == *" $each "* ]] || builtin kill "$1" "$each"
  done
  [[ $1 != -0 ]] || builtin kill "$@"
}
"""


def sleepers(server):
    return [each for each in named("sleep", server.session_processes()) if each.cmdline()[1:] == ["300"]]


@pytest.mark.parametrize("prefix", ["", UNMARKED], ids=["plain", "unmarked"])
async def test_what_outlasts_the_command_is_named_kept_and_stopped(any_server, client, prefix):
    job = await start(client, f"{prefix} sleep 300 & echo up")
    [sleeper] = wait_until(lambda: sleepers(any_server))

    ended = await once(client, job)
    assert (ended.state, ended.exit_code, ended.remaining_pids) == ("finished", 0, [sleeper.pid])
    assert f"remain (pid {sleeper.pid})" in ended.summary
    assert await client.jobs.forget() == ([], [ended])
    with pytest.raises(JobError, match="Stop it first"):
        await client.jobs.forget(job.id)

    stopped = await client.jobs.stop(job.id)
    assert (stopped.exit_code, stopped.processes_remain, stopped.note) == (0, False, None)
    assert not is_running(sleeper)
    assert await client.jobs.forget() == ([stopped], [])


async def test_a_daemon_is_found_by_its_mark_even_if_the_released_version_started_the_job(server, client):
    command = "setsid sleep 300 &"
    record = Record(server="box", address=server.described().destination.address, command=command, cwd="/")
    records.remember(record)
    shutil.copy(SAMPLES / "start-job.sh", server.home)
    await client.run("box", f"printf %s '{command}' | sh start-job.sh {record.id} {len(command)}")
    jobs = [record, await start(client, command)]
    wait_until(lambda: len(sleepers(server)) == 2)

    for job in jobs:
        ended = await once(client, job)
        assert (ended.exit_code, ended.processes_remain) == (0, True)
        assert (await client.jobs.stop(job.id)).is_over
    assert not sleepers(server)


async def test_a_job_whose_folder_was_deleted_is_still_found_and_stopped(server, client):
    job = await start(client, "sleep 300")
    wait_until(lambda: sleepers(server))
    shutil.rmtree(folder_of(server, job))

    forgotten, [kept] = await client.jobs.forget()
    assert (forgotten, kept.state) == ([], "running")
    assert (await client.jobs.stop(job.id)).state == "gone"
    assert not processes_of(server, job)


async def test_a_job_is_over_when_what_remained_ends_by_itself(server, client):
    job = await start(client, f"({WAIT}) &")
    assert (await once(client, job)).processes_remain
    server.put("/srv/go", "")
    assert (await once(client, job, lambda job: job.is_over)).note is None


async def test_an_unmarked_child_in_a_session_of_its_own_is_not_lost_with_its_parent(any_server, client):
    job = await start(
        client, f"({UNMARKED} setsid sleep 300 & {WAIT}) & until [ -e ../end ]; do sleep 0.05; done"
    )
    [sleeper] = wait_until(lambda: sleepers(any_server))
    any_server.put("/srv/end", "")
    await once(client, job)
    any_server.put("/srv/go", "")

    await once(client, job, lambda job: job.remaining_pids == [sleeper.pid])
    await client.jobs.stop(job.id)
    assert not is_running(sleeper)


@pytest.fixture
def sparing(start_server, monkeypatch):
    """A server on which a stop spares the processes in /srv/spared."""
    script = control._script
    monkeypatch.setattr(control, "_script", lambda *names: SPARING_KILL * ("jobs" in names) + script(*names))
    monkeypatch.setattr(control, "GRACE_SECONDS", 0)
    return start_server(swap={"sh": "bash"}).register()


async def test_a_command_that_outlives_a_stop_and_ends_later_was_not_stopped(sparing, client):
    job = await start(client, "exec sleep 300")
    [sleeper] = wait_until(lambda: sleepers(sparing))
    sparing.put("/srv/spared", f"{sleeper.pid} -{os.getpgid(sleeper.pid)}")

    with pytest.raises(JobError, match="Not stopped"):
        await client.jobs.stop(job.id)
    sleeper.kill()
    assert not (await once(client, job)).was_stopped


async def test_a_child_that_outlives_kill_is_never_said_to_have_stopped(sparing, client):
    job = await start(client, f"{UNMARKED} setsid sleep 300 & wait")
    [sleeper] = wait_until(lambda: sleepers(sparing))
    sparing.put("/srv/spared", f"{sleeper.pid} -{sleeper.pid}")

    with pytest.raises(JobError, match=rf"Not stopped.*remain \(pid {sleeper.pid}\).*another user"):
        await client.jobs.stop(job.id)
    forgotten, [kept] = await client.jobs.forget()
    assert (forgotten, kept.is_active, kept.remaining_pids) == ([], True, [sleeper.pid])
    sleeper.kill()
    await once(client, job, lambda job: job.is_over)


async def test_a_stranger_s_session_with_the_number_of_an_ended_job_is_left_alone(server, client):
    job = await start(client, "sleep 300 &")
    await once(client, job)
    kill_all(processes_of(server, job))
    daemon = ["sh", "-c", "sleep 300 >/dev/null & echo $!"]
    stranger = psutil.Process(int(subprocess.check_output(daemon, start_new_session=True)))
    try:
        (folder_of(server, job) / "pid").write_text(f"{os.getsid(stranger.pid)}\n")
        (folder_of(server, job) / "processes").write_text(f"{stranger.pid}:1\n")
        assert (await client.jobs.stop(job.id)).is_over
        assert is_running(stranger)
    finally:
        stranger.kill()


@pytest.fixture
def two_nodes(start_server, start_any_server):
    """`box` leads to login1. login2 has the same home, and processes of its own."""
    first = start_server(bwrap=["--unshare-uts", "--hostname", "login1"]).register()
    apart = ["--unshare-uts", "--hostname", "login2", "--unshare-pid", "--proc", "/proc"]
    return first, start_any_server(bwrap=[*apart, "--bind", first.disk, "/srv"])


@pytest.mark.parametrize("node", [0, 1])
async def test_each_node_has_the_exit_code_while_the_supervisor_is_publishing_it(two_nodes, client, node):
    first = two_nodes[0]
    job = await start(client, "exit 3")
    await once(client, job)
    (folder_of(first, job) / "status").rename(folder_of(first, job) / "status.new")
    registry.update("box", port=two_nodes[node].port)

    [seen] = await client.jobs.list()
    assert (seen.state, seen.exit_code) == ("finished", 3)


async def test_a_job_on_another_node_is_unknown_and_nothing_of_it_is_deleted(two_nodes, client):
    first, second = two_nodes
    running, daemon, done = [
        await start(client, each) for each in (f"echo up; {WAIT}; exit 3", "sleep 300 &", "true")
    ]
    await once(client, running, lambda job: job.last_line == "up")
    await once(client, daemon)
    await once(client, done)
    registry.update("box", port=second.port)

    forgotten, kept = await client.jobs.forget()
    assert [job.id for job in forgotten] == [done.id]
    assert [(job.state, job.processes_remain) for job in kept] == [("unknown", False), ("finished", True)]
    for job in kept:
        assert "on the node login1" in job.note
        for action in (client.jobs.stop, client.jobs.forget):
            with pytest.raises(JobError, match="on the node login1"):
                await action(job.id)
        assert processes_of(first, job)
    assert farhand("job", "log", running.id).stdout == "up\n"

    first.put("/srv/go", "")
    assert (await once(client, running)).exit_code == 3
    registry.update("box", port=first.port)
    await client.jobs.stop(daemon.id)
    registry.update("box", port=second.port)
    assert [job.id for job in (await client.jobs.forget())[0]] == [running.id, daemon.id]


async def test_a_node_with_a_home_of_its_own_does_not_call_the_job_gone(server, client):
    job = await start(client, "true")
    await once(client, job)
    assert job.node == socket.gethostname()
    shutil.rmtree(folder_of(server, job))
    assert (await client.jobs.list())[0].state == "gone"
    records.remember(records.find(job.id).model_copy(update={"node": "login1"}))

    forgotten, [kept] = await client.jobs.forget()
    assert (forgotten, kept.state) == ([], "unknown")
    assert "started on the node login1" in kept.note
    await client.jobs.forget(job.id)
    assert await client.jobs.list() == []


async def test_a_restart_of_its_own_node_makes_a_job_gone(server, client):
    job = await start(client, "sleep 300")
    node = folder_of(server, job) / "node"
    node.write_text("earlier-boot " + node.read_text().partition(" ")[2])

    [[forgotten], _] = await client.jobs.forget()
    assert (forgotten.state, forgotten.exit_code) == ("gone", None)
