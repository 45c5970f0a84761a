"""Field faults: a link, a server or our own process that fails in the middle of a call."""

import asyncio
import os
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from farhand import limits
from farhand.errors import LinkLostError
from farhand.host import liveness
from farhand.host.capture import capture
from farhand.host.protocol import Command, Exit
from tests.host.far import Far, far_side, refused, run, until
from tests.support.cli import FARHAND
from tests.support.processes import is_running, kill_all, wait_until
from tests.support.relay import Relay


@pytest.fixture
async def linked(fleet, start_server, driver):
    """A folder on a server, and the link to it."""
    server = start_server(driver)
    link = Relay(server.port)
    server.register(port=link.port)
    yield Far(server, await fleet.host("box"), "/srv/work"), link
    link.close()


async def test_a_stopped_sshd_gives_an_error_and_the_next_call_reconnects(
    fleet, start_server, driver, monkeypatch
):
    assert liveness.TICK_SECONDS * (liveness.SILENT_TICKS + 1) < 30
    server = start_server(driver).register()
    with monkeypatch.context() as patch:
        patch.setattr(liveness, "TICK_SECONDS", 0.05)
        host = await fleet.host("box")
        for process in server.connections():
            process.suspend()
        with pytest.raises(LinkLostError, match=r"box was lost: it stopped answering\. The next call"):
            await run(host, "sleep 900")
    assert (await run(await fleet.host("box"), "echo back")).stdout == b"back\n"


async def test_a_quiet_command_is_not_taken_for_a_dead_link(fleet, start_server, driver, monkeypatch):
    """It outlasts the silence that would end the link, twice over, on signs of life alone."""
    server = start_server(driver).register()
    monkeypatch.setattr(liveness, "TICK_SECONDS", 0.05)
    monkeypatch.setattr(liveness, "SILENT_TICKS", 50)  # the shell driver's pulse comes every second
    ticks, watch = [], liveness.Watchdog.__init__

    def counting_ticks(watchdog, on_tick, *others):
        watch(watchdog, lambda: ticks.append(None) or on_tick(), *others)

    monkeypatch.setattr(liveness.Watchdog, "__init__", counting_ticks)
    far = Far(server, await fleet.host("box"), "/srv/work")
    os.mkfifo(far.disk / "go")
    task = await far.start("echo $$ >ready; cat go")
    ticks.clear()
    await until(lambda: len(ticks) > 2 * liveness.SILENT_TICKS or task.done())
    assert not task.done()
    (far.disk / "go").write_text("still here")
    assert await task == (b"still here", b"", Exit(0))


@pytest.mark.parametrize("stdin", [b"", bytes(8 * limits.MIB)], ids=["quiet", "clogged"])
async def test_a_command_dies_with_the_link_and_is_not_run_again(fleet, linked, stdin):
    far, link = linked
    task = await far.start("echo ran >>log; echo $$ >ready; sleep 900; touch f", stdin=stdin)
    link.cut()
    with pytest.raises(LinkLostError):
        await task
    await until(lambda: not far.server.session_processes())
    assert (await run(await fleet.host("box"), "ls; cat log", cwd=far.folder)).stdout == b"log\nready\nran\n"


def test_a_command_dies_with_our_process(start_server, driver):
    server = start_server(driver).register()
    command = [*FARHAND, "exec", "box", "touch ready; sleep 900; touch f"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as ours:
        wait_until((server.home / "ready").exists)
        ours.kill()
    wait_until(lambda: not server.session_processes())
    assert not (server.home / "f").exists()


ENDS_WHILE_STARTING = """
import os, subprocess, sys, threading, time
from farhand.host.python import calls, janitor, processes

def start_slowly(*words, start=subprocess.Popen, **options):
    process = start(*words, **options)
    print(process.pid, flush=True)
    has_started.set()
    time.sleep(0.3)
    return process

subprocess.Popen, has_started = start_slowly, threading.Event()
janitor.start()
command = (calls.Call(1, 0), "exec sleep 900", None, {}, False, sys.argv[1], True, 0, False, [], None)
threading.Thread(target=processes.run, args=command).start()
has_started.wait()
if sys.argv[2] == "leaves":
    janitor.terminate_commands()
os._exit(0)
"""


@pytest.mark.linux
@pytest.mark.parametrize(("mark", "how"), [("", "leaves"), ("5eed5eed5eed5eed", "is killed")])
def test_a_command_dies_with_a_driver_that_does_not_yet_have_its_pid(mark, how):
    pid = subprocess.check_output([sys.executable, "-c", ENDS_WHILE_STARTING, mark, how])
    with suppress(psutil.NoSuchProcess):
        command = psutil.Process(int(pid))
        try:
            wait_until(lambda: not is_running(command))
        finally:
            kill_all([command])


async def test_a_command_dies_with_the_far_side(linked):
    far, _ = linked
    task = await far.start("echo $$ >ready; sleep 900; touch f")
    far_side(far.server).kill()
    with pytest.raises(LinkLostError):
        await task
    await until(lambda: not far.server.session_processes())
    assert far.names() == ["ready"]


@pytest.mark.parametrize("victim", ["link", "far side"])
async def test_a_write_that_is_cut_short_leaves_the_old_file_and_nothing_else(linked, victim):
    far, link = linked
    file = far.put("file", "old")
    link.rtt = 0.1  # so that the content needs many turns of our own event loop to leave
    writing = asyncio.create_task(far.host.write(far / "file", bytes(32 * limits.MIB), None))
    await until(lambda: len(far.names()) > 1)
    if victim == "far side":
        far_side(far.server).kill()
    link.cut()
    with pytest.raises(LinkLostError):
        await writing
    await until(lambda: not far.server.session_processes())
    assert (far.names(), file.read_text()) == (["file"], "old")


async def test_a_change_made_while_the_content_travels_is_not_overwritten(linked):
    far, link = linked
    file = far.put("file", "old")
    version = await far.version("file")
    link.rtt = 0.05
    writing = asyncio.create_task(far.host.write(far / "file", bytes(16 * limits.MIB), version))
    await until(lambda: len(far.names()) > 1)
    file.write_text("theirs")
    link.rtt = 0
    with refused("ESTALE"):
        await writing
    assert (far.names(), file.read_text()) == (["file"], "theirs")


async def test_a_crash_during_a_write_in_place_leaves_a_recovery_copy(fleet, start_server, driver):
    """A crash can come too late to tear the file. Then it is tried again, until one has."""
    server = start_server(driver).register()
    old, new = b"o" * 24 * limits.MIB, b"n" * 24 * limits.MIB

    def crash_once_torn(file, writers, given_up):
        with file.open("rb", buffering=0) as reader:
            while not given_up.is_set() and os.pread(reader.fileno(), 1, 0) == b"o":
                pass
        kill_all(writers)
        while processes := server.session_processes():
            kill_all(processes)

    for attempt in range(20):
        far, given_up = Far(server, await fleet.host("box"), f"/srv/work{attempt}"), asyncio.Event()
        file = far.put("file", old)
        os.link(file, far.disk / "twin")
        writing = asyncio.create_task(far.host.write(far / "file", new, None))
        try:
            await until(lambda far=far, writing=writing: writing.done() or any(far.disk.glob("*.recovery")))
            await asyncio.to_thread(crash_once_torn, file, server.session_processes(), given_up)
        finally:
            given_up.set()
        await asyncio.gather(writing, return_exceptions=True)
        await far.host.close()
        if copies := list(far.disk.glob(".farhand-*.file.recovery")):
            break
        assert file.read_bytes() in (old, new)
    assert [copy.read_bytes() == old for copy in copies] == [True]


@pytest.mark.parametrize("links", [1, 2])
async def test_a_write_that_the_disk_refuses_leaves_the_old_file(
    fleet, start_server, driver, tmp_path, links
):
    shell = tmp_path / "bash"
    shell.write_text('#!/bin/sh\ntrap "" XFSZ; ulimit -f 200; exec /bin/bash "$@"\n')
    shell.chmod(0o755)
    server = start_server(driver, shell=str(shell))
    far = Far(server, await fleet.host(server.described()), "/srv/work")
    file = far.put("file", "old")
    if links == 2:
        os.link(file, server.disk / "twin")
    with refused("EFBIG"):
        await far.host.write(far / "file", bytes(limits.MIB), None)
    assert (far.names(), await far.read("file")) == (["file"], b"old")


async def test_a_timeout_on_a_frozen_link_claims_no_kill(linked, monkeypatch):
    far, link = linked
    monkeypatch.setattr("farhand.host.process.CONFIRMATION_SECONDS", 0.1)
    link.freeze()
    captured = await capture(far.host, Command("sleep 900", grace=0), timeout_ms=10, max_bytes=10)
    assert (captured.timed_out, captured.exit) == (True, Exit(None, None, group_ended=False))


async def test_closing_leaves_nothing_on_either_side(linked, caplog):
    far, _ = linked
    await asyncio.gather(far.run("sleep 0.1"), far.run("sleep 0.1"))
    ours = [each for each in psutil.Process().children() if each.name() == "ssh"]
    await far.host.close()
    assert ours
    assert not any(each.is_running() for each in ours)
    await until(lambda: not far.server.session_processes())
    assert (os.listdir(far.server.home), caplog.messages) == ([], [])
