"""Several connections that change one file, and servers that cannot take a change."""

import asyncio
import errno
from contextlib import AsyncExitStack

import pytest

from farhand import Client, FileError
from farhand.host import errnos
from farhand.host.fleet import Fleet
from tests.host.far import Far


@pytest.mark.parametrize(
    ("kind", "drivers"),
    [("busybox", ["auto"] * 3), ("python", ["auto", "auto", "shell"])],
    ids=["busybox", "both drivers"],
)
async def test_no_acknowledged_edit_is_lost(start_server, kind, drivers):
    server = start_server(kind, hide=["flock"] if kind == "python" else [])
    file = server.put("/srv/work/file", "")

    async def append(host, lines):
        while lines:
            stat, content = await host.read("/srv/work/file", 0, 9999)
            try:
                await host.write("/srv/work/file", content + lines[0], stat.version)
                lines = lines[1:]
            except OSError as error:
                if error.errno != errno.ESTALE:
                    raise

    lines = [b"%d\n" % number for number in range(45)]
    async with AsyncExitStack() as stack:
        fleets = [await stack.enter_async_context(Fleet()) for _ in drivers]
        hosts = [await each.host(server.described(driver=d)) for each, d in zip(fleets, drivers, strict=True)]
        await asyncio.gather(*(append(host, lines[start::3]) for start, host in enumerate(hosts)))
    assert sorted(file.read_bytes().splitlines(keepends=True)) == sorted(lines)
    assert [path.name for path in file.parent.iterdir()] == ["file"]


async def test_the_lock_of_a_writer_that_died_is_taken_over(fleet, start_server, driver):
    server = start_server(driver)
    far = Far(server, await fleet.host(server.described()), "/srv/work")
    far.put(".farhand-file.lock", "99999999-abc\n")
    await far.host.write(far / "file", b"new", None)
    assert (far.names(), await far.read("file")) == (["file"], b"new")


@pytest.mark.parametrize("kind", ["python", "shell", "busybox"])
async def test_a_refused_write_gives_its_real_cause(start_server, tmp_path, kind):
    (tmp_path / "file").write_text("old")
    server = start_server(kind, bwrap=["--ro-bind", tmp_path, "/srv/frozen"]).register()
    server.put("/srv/home/.profile", "ulimit -f 20\n")
    causes = {
        "frozen/file": "Read-only file system",
        "frozen/new": "Read-only file system",
        "big": "ulimit -f",
    }

    async def agree(question):
        return True

    async with Client(ask=agree) as client:
        await client.files.read("box:/srv/frozen/file")
        for name, cause in causes.items():
            with pytest.raises(FileError, match=cause):
                await client.files.write(f"box:/srv/{name}", "x" * (100_000 if name == "big" else 1))
    assert not list(server.disk.glob(".farhand*"))


def test_an_error_keeps_its_number_where_the_client_lists_it_under_another_name(monkeypatch):
    """As Windows does with ESTALE."""
    monkeypatch.setitem(errno.errorcode, errno.ESTALE, "WSAESTALE")
    assert errnos.named("ESTALE").errno == errnos.from_complaint("ESTALE").errno == errno.ESTALE
