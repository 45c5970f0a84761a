"""A copy that is cut short, or that arrives damaged, leaves the old destination whole and nothing else."""

import asyncio
import os
import shutil
import signal
import subprocess
from contextlib import suppress

import pytest
from mcp.shared.exceptions import MCPError

from farhand.errors import CopyError, LinkLostError
from farhand.gate import audit
from farhand.transfer import progress, remote
from farhand.transfer.members import CHUNK, LARGE_BYTES
from farhand.transfer.remote import RemoteStage
from tests.jobs.doors import mcp_process
from tests.support.cli import FARHAND
from tests.support.mcp import Person, mcp_client
from tests.support.processes import named, program, wait_until
from tests.transfer.trees import make, stages, texts

ENDLESS = 50 * 2**30
INTERRUPTED = b"farhand: Interrupted. No file at the destination is half written.\n"


def endless_copy(server, tmp_path, is_upload):
    """The arguments of a copy that lasts, and the folder that it is staged in."""
    (source, origin), (destination, target) = [("./", tmp_path), ("box:/srv/", server.disk)][
        :: 1 if is_upload else -1
    ]
    os.truncate(make(origin / "from", {"a": "new", "big": ""}) / "big", ENDLESS)
    return [f"{source}from/.", f"{destination}to"], make(target / "to", {"a": "old", "big": "old"})


def is_under_way(folder):
    return any(each.stat().st_size > LARGE_BYTES for each in folder.glob(".farhand-copy-*/payload/big"))


def forget_partial(folder):
    """A server cannot tell a Farhand that was killed from a lost link, so it keeps a large file."""
    [partial] = wait_until(lambda: [*folder.glob(".farhand-partial-*")])
    assert (partial.stat().st_mode & 0o777, stages(folder)) == (0o700, [partial.name])
    shutil.rmtree(partial)


def assert_untouched(folder):
    wait_until(lambda: not stages(folder))
    assert texts(folder) == {"a": "old", "big": "old"}


@pytest.mark.parametrize(
    ("kind", "is_upload", "number"),
    [
        ("python", True, signal.SIGKILL),
        ("python", False, signal.SIGKILL),
        ("shell", True, signal.SIGKILL),
        ("busybox", True, signal.SIGINT),
        ("shell", False, signal.SIGINT),
    ],
)
def test_farhand_is_killed(relayed, tmp_path, kind, is_upload, number):
    server, _ = relayed(kind)
    arguments, folder = endless_copy(server, tmp_path, is_upload)
    with subprocess.Popen(
        [*FARHAND, "cp", *arguments],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as copy:
        try:
            wait_until(lambda: is_under_way(folder))
        finally:
            os.killpg(copy.pid, number)
        said = copy.stderr.read()
    assert said == (b"" if number == signal.SIGKILL else INTERRUPTED)
    assert copy.returncode == (-9 if number == signal.SIGKILL else 130)
    if is_upload and number == signal.SIGKILL:
        forget_partial(folder)
    assert_untouched(folder)
    wait_until(lambda: not server.session_processes())


@pytest.mark.parametrize(("kind", "is_upload"), [("python", True), ("shell", False)])
async def test_an_mcp_copy_reports_progress_and_is_cancelled_then_killed(relayed, tmp_path, kind, is_upload):
    server, _ = relayed(kind)
    (source, destination), folder = endless_copy(server, tmp_path, is_upload)
    arguments = {
        "source": source.replace("./", f"{tmp_path}/"),
        "destination": destination.replace("./", f"{tmp_path}/"),
    }
    reports = asyncio.Queue()

    async def report(done, total, message):
        reports.put_nowait(done)

    async with mcp_client(person=Person()) as client:
        copy = asyncio.create_task(client.call_tool("remote_copy", arguments, progress_callback=report))
        while await reports.get() < CHUNK:
            assert not copy.done()
        copy.cancel()
        await asyncio.to_thread(assert_untouched, folder)

        copy = asyncio.create_task(client.call_tool("remote_copy", arguments))
        await asyncio.to_thread(wait_until, lambda: is_under_way(folder))
        mcp_process().kill()
        with pytest.raises(MCPError):
            await copy
    if is_upload:
        await asyncio.to_thread(forget_partial, folder)
    await asyncio.to_thread(assert_untouched, folder)
    assert [(record.door, record.outcome) for record in audit.recent(9)] == [
        ("mcp", "cancelled"),
        ("mcp", "unknown"),
    ]


@pytest.mark.parametrize("kind", ["python", "shell"])
@pytest.mark.parametrize("is_upload", [True, False])
async def test_the_call_is_cancelled(relayed, cp, tmp_path, kind, is_upload):
    server, _ = relayed(kind)
    arguments, folder = endless_copy(server, tmp_path, is_upload)
    reports = asyncio.Queue()

    copy = asyncio.create_task(cp(*arguments, lambda done, total: reports.put((done, total))))
    assert 0 < (await reports.get())[0] < ENDLESS
    assert (await reports.get())[1] == ENDLESS + 3
    copy.cancel()
    await asyncio.wait([copy])
    await asyncio.to_thread(assert_untouched, folder)
    assert audit.recent(1)[0].outcome == "cancelled"


@pytest.mark.parametrize("is_upload", [True, False])
async def test_a_first_copy_that_lasts_learns_its_size(relayed, cp, tmp_path, monkeypatch, is_upload):
    monkeypatch.setattr(progress, "_MEASURE_AFTER_SECONDS", 0)
    server, _ = relayed()
    (source, destination), folder = endless_copy(server, tmp_path, is_upload)
    reports = asyncio.Queue()

    copy = asyncio.create_task(cp(source, f"{destination}/new", lambda _, total: reports.put(total)))
    while (total := await reports.get()) != ENDLESS + 3:
        assert total is None
    copy.cancel()
    await asyncio.wait([copy])
    await asyncio.to_thread(assert_untouched, folder)


async def test_a_copy_that_is_cancelled_too_late_is_not_recorded_as_cancelled(
    server, cp, tmp_path, monkeypatch
):
    (tmp_path / "file").write_text("new")
    loop, publish = asyncio.get_running_loop(), RemoteStage.publish

    def publish_and_be_cancelled(stage, sha256):
        warnings = publish(stage, sha256)
        loop.call_soon_threadsafe(copy.cancel)
        return warnings

    monkeypatch.setattr(RemoteStage, "publish", publish_and_be_cancelled)
    copy = asyncio.create_task(cp("./file", "box:/srv/file"))
    await asyncio.wait([copy])
    assert (server.local("/srv/file").read_text(), audit.recent(1)[0].outcome) == ("new", "unknown")


@pytest.mark.parametrize("is_upload", [True, False])
async def test_a_stage_is_private_even_under_a_default_acl(relayed, cp, tmp_path, is_upload):
    server, _ = relayed()
    arguments, folder = endless_copy(server, tmp_path, is_upload)
    subprocess.run([program("setfacl"), "-m", "d:u:4321:rwx,d:o:rx", folder], check=True)

    copy = asyncio.create_task(cp(*arguments))
    try:
        await asyncio.to_thread(wait_until, lambda: is_under_way(folder))
        assert [(folder / stage).stat().st_mode & 0o777 for stage in stages(folder)] == [0o700]
    finally:
        copy.cancel()
        await asyncio.wait([copy])
    await asyncio.to_thread(assert_untouched, folder)


@pytest.mark.parametrize("kind", ["python", "shell"])
async def test_publishing_outlives_the_link_and_the_driver(start_server, cp, tmp_path, kind):
    slow = (
        """#!/bin/sh\ntouch /srv/begun\nuntil [ -e /srv/go ]; do sleep 0.05; done\nexec busybox mv "$@"\n"""
    )
    (make(tmp_path, {"mv": slow}) / "mv").chmod(0o755)
    server = start_server(kind, swap={"mv": str(tmp_path / "mv")}).register()
    new = make(tmp_path / "from", {"a": "new", "sub/b": "new"})
    folder = make(server.disk / "to", {"a": "old", "sub/b": "old"})

    copy = asyncio.create_task(cp("from/.", "box:/srv/to"))
    await asyncio.to_thread(wait_until, (server.disk / "begun").exists)
    [session] = {os.getsid(each.pid) for each in named("mv", server.session_processes())}
    server.stop()
    with pytest.raises(LinkLostError, match="was written is unknown"):
        await copy

    def is_alone():
        with suppress(ProcessLookupError):
            return {os.getsid(each.pid) for each in server.session_processes()} <= {session}

    wait_until(is_alone)
    (server.disk / "go").touch()

    wait_until(lambda: not server.session_processes())
    assert (texts(folder), stages(folder, folder / "sub")) == (texts(new), [])


async def test_a_link_lost_after_the_last_byte_is_an_unknown_outcome(relayed, cp, tmp_path, monkeypatch):
    _, relay = relayed()
    make(tmp_path, {"file": "new"})
    end_input = remote.RemoteStage._end_input
    monkeypatch.setattr(remote.RemoteStage, "_end_input", lambda self: (relay.cut(), end_input(self)))
    with pytest.raises(LinkLostError, match="was written is unknown"):
        await cp("file", "box:")
    assert audit.recent(1)[0].outcome == "unknown"


@pytest.mark.parametrize("arguments", [("file", "box:/srv/file"), ("box:/srv/file", "file")])
async def test_bytes_damaged_on_the_way_are_not_published(
    server, fleet, cp, tmp_path, monkeypatch, arguments
):
    make(tmp_path, {"file": "content here"})
    server.put("/srv/file", "content there")
    host = await fleet.host("box")
    run = host.run

    async def damaging(command, sink, stdin):
        async def damaged():
            async for chunk in stdin:
                yield chunk.replace(b"content", b"CONTENT")

        return await run(
            command,
            lambda stream, chunk: sink(stream, chunk.replace(b"content", b"CONTENT")),
            stdin=stdin if isinstance(stdin, bytes) else damaged(),
        )

    monkeypatch.setattr(host, "run", damaging)
    with pytest.raises(CopyError, match=r"checksum.*Nothing was changed"):
        await cp(*arguments)
    assert (texts(tmp_path), texts(server.disk)) == ({"file": "content here"}, {"file": "content there"})
