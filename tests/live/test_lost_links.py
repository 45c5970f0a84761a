"""A client's commands and writes outlive their link."""

import asyncio
import io
import json
import os
import random
import socket
import subprocess
from contextlib import closing, suppress

import pytest

from farhand import Client, LinkLostError, limits
from farhand.harness.processes import bash
from farhand.harness.wire import Call, Wire
from farhand.host import liveness, retries
from farhand.host.protocol import Command, discard
from farhand.host.python import frames
from farhand.servers import registry
from tests.host.far import stalled, until
from tests.support.cli import FARHAND, farhand
from tests.support.machine import PASSWORD, WITH_PASSWORD
from tests.support.processes import descendants, is_running, kill_all, named, wait_until
from tests.support.relay import Relay

HELD = (
    "echo once >>runs; echo before; until [ -e go ]; do sleep 0.05; done; echo after >&2; touch ended; exit 7"
)


@pytest.fixture
def relay(server):
    with closing(Relay(server.port)) as relay:
        registry.update("box", port=relay.port)
        yield relay


@pytest.fixture
async def person():
    async with Client(gated=False) as client:
        yield client


async def started(server, call):
    task = asyncio.ensure_future(call)
    await until(lambda: task.done() or (server.home / "runs").exists())
    return task


async def nothing_is_left(server):
    await until(lambda: not server.session_processes())


async def test_a_command_that_ends_while_the_link_is_down_is_reported_whole(server, relay, person):
    running = await started(server, person.run("box", HELD))
    relay.go_down()
    server.put("/srv/home/go", "")
    await until((server.home / "ended").exists)
    with pytest.raises(Exception, match="Cannot connect"):  # other calls do not wait
        await person.files.list("box:/srv")
    relay.come_back()

    ran = await running
    assert (ran.stdout, ran.stderr, ran.exit_code, ran.timed_out) == ("before\n", "after\n", 7, False)
    assert (server.home / "runs").read_text() == "once\n"
    assert [(each.outcome, each.exit_code) for each in person.audit()] == [("exited", 7)]
    await nothing_is_left(server)


@pytest.mark.parametrize("kind", ["python38", "dropbear", "signed in"])
async def test_other_servers_and_a_shared_connection_are_resumed_too(start_server, person, kind):
    server = start_server("python" if kind == "signed in" else kind)
    with closing(Relay(server.port)) as relay:
        server.register(port=relay.port)
        if kind == "signed in":
            farhand("connect", "box")
        running = await started(server, person.run("box", HELD))
        relay.cut()
        server.put("/srv/home/go", "")
        ran = await running
        assert (ran.stdout, ran.stderr, ran.exit_code) == ("before\n", "after\n", 7)
        await nothing_is_left(server)


async def test_a_first_command_that_never_arrived_is_run_once(server, relay, person, monkeypatch):
    monkeypatch.setattr(liveness, "TICK_SECONDS", 0.5)
    await person.files.list("box:/srv")
    relay.strand()
    assert (await person.run("box", "echo once >>runs; cat runs")).stdout == "once\n"


async def test_megabytes_cross_both_ways_once_through_cuts_and_long_freezes(
    server, relay, person, monkeypatch
):
    monkeypatch.setattr(liveness, "TICK_SECONDS", 0.5)
    dice, echoed = random.Random(14), bytearray()
    content = dice.randbytes(12 * limits.MIB)
    faults = sorted(dice.sample(range(len(content)), 12))

    async def feed():
        await process.write(content)
        await process.close_input()

    async with person.open_process("box", "cat", stdin=None) as process:
        feeding = asyncio.create_task(feed())
        async for _, data in process:
            echoed += data
            if faults and len(echoed) > faults[0]:
                del faults[0]
                relay.cut() if len(faults) % 6 else relay.strand()
        await feeding
        assert (await process.wait()).code == 0
    assert (echoed == content) is True
    assert server.logins() > 4
    relay.cut()
    await nothing_is_left(server)


async def test_a_second_cut_just_after_the_end_leaves_no_driver(server, relay, person, monkeypatch):
    running, write = await started(server, person.run("box", HELD)), asyncio.StreamWriter.write

    def lose_the_receipt(writer, data):
        if data[:1] == frames.pack(frames.RECEIPT, 0)[:1] and server.logins() == 2:
            relay.strand()
        write(writer, data)

    monkeypatch.setattr(asyncio.StreamWriter, "write", lose_the_receipt)
    relay.cut()
    await until(lambda: server.logins() == 2)
    server.put("/srv/home/go", "")
    assert (await running).exit_code == 7
    relay.cut()
    await nothing_is_left(server)


async def test_a_link_that_is_down_does_not_keep_others_from_making_room(server, relay, person, monkeypatch):
    monkeypatch.setattr("farhand.host.sessions._may_open", lambda channels: channels <= 1)
    running = await started(server, person.run("box", HELD))
    relay.go_down()
    running.cancel()
    await asyncio.wait([running])
    for alias in ("two", "three"):
        server.register(alias)
        assert (await person.run(alias, "echo in")).stdout == "in\n"


@pytest.mark.parametrize("had_arrived", [True, False])
async def test_a_write_whose_reply_was_lost_learns_its_outcome(
    server, relay, person, monkeypatch, had_arrived
):
    file, write = server.put("/srv/file", "old"), asyncio.StreamWriter.write
    await person.run("box", "true")

    def cut_at_the_content(writer, data):
        if b"new text" in data and server.logins() == 1:
            relay.freeze(replies_only=had_arrived)
        write(writer, data)

    monkeypatch.setattr(asyncio.StreamWriter, "write", cut_at_the_content)
    writing = asyncio.create_task(person.files.edit("box:/srv/file", "old", "new text"))
    await until(lambda: file.read_text() == "new text" if had_arrived else relay.held)
    relay.cut()
    relay.thaw()

    await writing
    assert file.read_text() == "new text"
    await person.files.edit("box:/srv/file", "new", "newer")  # so it knows the version too


async def test_a_stop_is_not_claimed_until_it_is_delivered(server, relay, person, monkeypatch):
    monkeypatch.setattr("farhand.host.process.CONFIRMATION_SECONDS", 0)
    async with person.open_process("box", "echo up; tail -f /dev/null") as process:
        await anext(process)
        await until(lambda: named("tail", server.session_processes()))
        relay.go_down()
        process.stop()
        await process.wait()
        assert process.may_be_running
    assert person.audit()[0].outcome == "unknown"
    assert named("tail", server.session_processes())

    relay.come_back()
    await nothing_is_left(server)


async def test_the_timeout_holds_on_the_server(server, relay, person):
    running = await started(server, person.run("box", "touch runs; tail -f /dev/null", timeout_ms=3000))
    await until(lambda: named("tail", server.session_processes()))
    relay.go_down()
    await until(lambda: not named("tail", server.session_processes()))
    relay.come_back()
    ran = await running
    assert (ran.timed_out, ran.kill_confirmed) == (True, True)


async def test_the_server_keeps_the_deadline_of_the_harnesss_bash(server, person):
    call = Call(Wire({}, person, io.BytesIO()), 1)  # which is never told to stop
    ended = await bash(call, "tail -f /dev/null", "ssh://box/srv", {}, grace_ms=100, timeout_ms=300)
    assert ended == {"exitCode": None, "signal": "SIGTERM"}


async def test_a_link_that_stays_down_leaves_nothing_and_holds_little(server, relay, person, monkeypatch):
    monkeypatch.setattr(limits, "RESUME_SECONDS", 6)  # longer than a ping takes to come
    running = await started(
        server, person.run("box", "echo so far; touch runs; until [ -e go ]; do sleep 0.05; done; yes")
    )
    relay.go_down()
    server.put("/srv/home/go", "")
    [flood] = await until(lambda: named("yes", server.session_processes()))
    await until(stalled(flood))
    assert flood.io_counters().write_chars < 2 * limits.MIB

    with pytest.raises(LinkLostError, match=r"did not come back.*unknown"):
        await running
    await nothing_is_left(server)


async def test_a_driver_that_is_gone_gives_the_output_so_far(server, relay, person):
    running = await started(server, person.run("box", "echo so far; sleep 0.5; touch runs; sleep 600"))
    kill_all(server.session_processes())
    with pytest.raises(
        LinkLostError, match=r"(?s)process there is gone.*unknown.*so far\]\nso far"
    ) as raised:
        await running
    assert ".." not in str(raised.value)
    assert [each.outcome for each in person.audit()] == ["unknown"]


async def test_a_server_that_shuts_down_is_not_waited_for(server, relay, person):
    running = await started(server, person.run("box", HELD))
    for each in named("farhand", server.session_processes()):
        each.terminate()
    with suppress(LinkLostError):  # unless its command's end was still reported
        assert (await running).signal == "SIGTERM"
    assert server.logins() == 1


async def test_a_jump_host_that_is_out_of_reach_is_tried_again(
    server, start_server, person, isolated, monkeypatch
):
    jump = start_server()
    with (isolated / "ssh_config").open("a") as config:
        config.write(f"Host jump\nHostName 127.0.0.1\nPort {jump.port}\nIdentityFile {jump.key}\n")
        config.write("StrictHostKeyChecking accept-new\n")
    registry.update("box", options=["ProxyJump=jump"])
    running, failures = await started(server, person.run("box", HELD)), []
    pause = retries.pause_while_resuming
    monkeypatch.setattr(
        retries, "pause_while_resuming", lambda *call: failures.append(call[0]) or pause(*call)
    )

    jump.close()
    await until(lambda: running.done() or any(each.kind == "jump" for each in failures))
    jump.start()
    server.put("/srv/home/go", "")
    assert (await running).exit_code == 7


async def test_a_rejected_login_is_not_repeated(server, relay, person):
    running = await started(server, person.run("box", HELD))
    (server.folder / "account/.ssh/authorized_keys").write_text("")
    relay.cut()
    with pytest.raises(LinkLostError, match=r"may go on for 10 minutes.*accepted no key"):
        await running


@pytest.mark.parametrize(
    "command", ["tail -f /dev/null", "tail -f /dev/null & yes", "tail -f /dev/null & sleep 600"]
)
@pytest.mark.parametrize("after_a_cut", [False, True])
def test_a_command_dies_with_a_farhand_that_is_killed(server, relay, command, after_a_cut):
    with open("/dev/zero") as endless:
        process = subprocess.Popen(
            [*FARHAND, "exec", "box", command], stdin=endless, stdout=subprocess.DEVNULL
        )
    wait_until(lambda: named("tail", server.session_processes()))
    if after_a_cut:
        [first] = wait_until(lambda: named("sh", descendants(process.pid)))
        relay.cut()
        wait_until(lambda: set(named("sh", descendants(process.pid))) - {first})
    ours = descendants(process.pid)
    process.kill()
    process.wait()
    wait_until(lambda: not server.session_processes() and not any(map(is_running, ours)))


async def test_without_the_secret_nobody_takes_the_link_over(server, relay, person, monkeypatch):
    sent, write = [], asyncio.StreamWriter.write
    monkeypatch.setattr(asyncio.StreamWriter, "write", lambda *piece: (sent.append(piece[1]), write(*piece)))
    running = await started(server, person.run("box", HELD))
    [terms] = [json.loads(each[9:]) for each in sent if b'"goodbye"' in each[:200]]

    with socket.socket(socket.AF_UNIX) as stranger:
        await until(lambda: stranger.connect_ex(f"\0{terms['name']}") == 0)
        stranger.recv(32)
        stranger.sendall(os.urandom(32))
        stranger.sendall(stranger.recv(32))  # the driver's own proof
        assert stranger.recv(1) == b""

    seen = [(each.cmdline(), each.environ()) for each in named("farhand", server.session_processes())]
    assert seen
    assert terms["secret"] not in repr(seen)
    server.put("/srv/home/go", "")
    assert (await running).exit_code == 7
    assert server.logins() == 1


async def test_a_host_of_a_fleet_still_ends_with_its_link(server, relay, fleet):
    host = await fleet.host("box")
    running = await started(server, host.run(Command(HELD), discard))
    relay.cut()
    with pytest.raises(LinkLostError):
        await running
    await nothing_is_left(server)


async def test_the_shell_driver_gives_the_output_so_far(server, relay, person):
    registry.update("box", driver="shell")
    running = await started(
        server, person.run("box", "echo so far; sleep 0.5; touch runs; tail -f /dev/null")
    )
    relay.cut()
    with pytest.raises(LinkLostError, match=r"(?s)unknown.*so far\]\nso far") as raised:
        await running
    assert ".." not in str(raised.value)
    assert [each.outcome for each in person.audit()] == ["unknown"]
    await nothing_is_left(server)


async def test_a_command_behind_sudo_is_resumed_without_the_password_again(start_machine, person):
    machine = start_machine(sudoers=WITH_PASSWORD)
    with closing(Relay(machine.port)) as relay:
        registry.update("box", port=relay.port, sudo_password=PASSWORD)
        machine.home.chmod(0o777)
        running = await started(machine, person.run("root@box", HELD, cwd="/srv/home"))
        for logins in (2, 3):
            relay.cut()
            await until(lambda logins=logins: machine.logins() == logins)
        machine.put("/srv/home/go", "")
        assert (await running).exit_code == 7
        assert machine.inside("cat", "/run/sudo.log").count("COMMAND=") == 1
        await nothing_is_left(machine)

        await person.run("root@box", "true")
        relay.cut()  # under a hop that is idle
        await nothing_is_left(machine)


async def test_a_driver_that_had_nothing_to_resume_leaves_at_once_on_an_old_python(start_server):
    server = start_server("python38").register()
    for _ in range(5):  # it depends on a microsecond
        async with Client(gated=False) as client:
            await client.files.list("box:/srv")
    await nothing_is_left(server)
