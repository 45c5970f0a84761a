"""Mounts, full disks, limits and odd servers: each file is old or new, and the true cause is named."""

import os
import socket
from contextlib import chdir

import pytest

from farhand.errors import CopyError
from farhand.transfer.members import LARGE_BYTES
from tests.transfer.trees import described, make, stages, texts

BIG = "n" * 300_000
SMALL_DISK = ["--size", "131072", "--tmpfs"]
OPENBSD_TAR = """#!/bin/sh
options=$(echo "$1" | tr -d O)
shift
exec paxtar "$options" "$@"
"""
NO_ROOM = r"No space left on device\. Nothing was changed"


async def test_a_mount_point_too_small_for_a_new_file_changes_nothing(destination):
    make(destination.folder, {"a": "old"})
    make(destination.source, {"a": "new", "small/file": BIG})
    destination.start(*SMALL_DISK, "/srv/app/small", first="printf old >/srv/app/small/file")

    with pytest.raises(CopyError, match=f"/srv/app/small.*{NO_ROOM}"):
        await destination.copy()

    for view in destination.views("/srv/app"):
        assert texts(view) == {"a": "old", "small/file": "old"}
        assert not stages(view, view / "small")


async def test_files_are_renamed_into_place_behind_a_mount_point(destination, tmp_path):
    volume = make(tmp_path / "volume", {"secret": "old", "sub/file": "old"})
    (volume / "secret").chmod(0o600)
    make(destination.source / "volume", {"secret": "new", "sub/file": "new", "locked/deep/x": "new"})
    (destination.source / "volume/link").symlink_to("nowhere")
    for name in ("locked/deep", "locked"):
        (destination.source / "volume" / name).chmod(0o555)
    destination.start("--bind", volume, "/srv/app/volume")

    with (volume / "secret").open() as reader:
        assert await destination.copy() == []
        assert reader.read() == "old"

    assert texts(volume) == texts(destination.source / "volume")
    assert described(volume / "locked") == described(destination.source / "volume/locked")
    assert ((volume / "secret").stat().st_mode & 0o777, os.readlink(volume / "link")) == (0o600, "nowhere")
    assert not stages(destination.folder, volume, volume / "sub")


def start_with_a_mounted_file(destination, fill):
    """`fill` makes `file` on a small disk. Mounted on `twin`, it can only be rewritten in place."""
    may_mount = ["--unshare-user", "--uid", "0", "--cap-add", "ALL"]
    first = f"cd /srv/app/small; {fill}; touch twin; mount --bind file twin; cd /"
    destination.start(*may_mount, *SMALL_DISK, "/srv/app/small", first=first, privileged=True)


async def test_rewrites_in_place_are_all_undone_if_one_does_not_fit(destination):
    make(destination.folder, {"a": "old", "a2": "", "plain": "old"})
    os.utime(destination.folder / "a", (0, 1_500_000_000))
    # The client's machine stages the file behind the mount point first: there it must fit once, not twice.
    size = 90_000 if destination.name == "local" else len(BIG)
    make(destination.source, {"a": "new", "plain": "new", "small/file": "n" * size})
    start_with_a_mounted_file(destination, "printf old >file; mount --bind ../a ../a2")

    with pytest.raises(CopyError, match=f"/srv/app/small/file: {NO_ROOM}"):
        await destination.copy()

    for view in destination.views("/srv/app"):
        assert texts(view) == dict.fromkeys(["a", "a2", "plain", "small/file", "small/twin"], "old")
    assert (destination.folder / "a").stat().st_mtime == 1_500_000_000


async def test_a_rewrite_that_cannot_be_undone_says_where_the_old_content_is(destination):
    """The old file is a hole, which takes no room until it is written back."""
    make(destination.source, {"small/file": "n" * 90_000, "a": "n" * LARGE_BYTES})
    fill = "truncate -s 300000 file; printf %50000s >full"
    if destination.name == "local":  # which stages the file there too
        fill = fill.replace("%50000s", "%s")
    start_with_a_mounted_file(destination, fill)

    with pytest.raises(CopyError, match=r"No space left on device\. A file is half written") as raised:
        await destination.copy()

    [stage] = stages(destination.folder)
    assert f"Its old content is under /srv/app/{stage}/old." in str(raised.value)
    assert texts(destination.folder / stage / "old") == {"small/file": "\0" * 300_000}


@pytest.mark.parametrize(
    ("mounts", "first", "cause"),
    [
        ([*SMALL_DISK, "/srv/app"], "true", NO_ROOM),
        ([], "ulimit -f 201", "File too large for the limit that `ulimit -f` shows.*Nothing was changed"),
        (["--remount-ro", "/srv/app"], "true", r"Read-only file system\. Nothing was changed"),
        (
            ["--tmpfs", "/srv/app/z", "--remount-ro", "/srv/app/z"],
            "true",
            r"z: Read-only file system\. Nothing",
        ),
    ],
    ids=["full", "ulimit", "read-only", "read-only-below"],
)
async def test_the_real_cause_is_named(destination, mounts, first, cause):
    make(destination.source, {"a": "new", "z/big": BIG})
    destination.start(*mounts, first=first)

    with pytest.raises(CopyError, match=cause):
        await destination.copy()

    for view in destination.views("/srv/app"):
        assert (texts(view), stages(view)) == ({}, [])


async def test_a_tar_that_cannot_extract_to_its_output_is_refused(start_server, cp, isolated, tmp_path):
    openbsd = make(isolated, {"tar": OPENBSD_TAR}) / "tar"
    openbsd.chmod(0o755)
    server = start_server(swap={"tar": str(openbsd)}).register()
    make(tmp_path, {"file": "here"})
    there = server.put("/srv/app/file", "there")
    before = there.stat(), there.parent.stat().st_mtime_ns

    for ends in [("box:/srv/app/file", "file"), ("box:/srv/app", "new"), ("file", "box:/srv/app")]:
        with pytest.raises(CopyError, match="tar cannot extract to standard output"):
            await cp(*ends)

    assert (there.stat(), there.parent.stat().st_mtime_ns) == before
    assert (texts(tmp_path), texts(server.disk)) == ({"file": "here"}, {"app/file": "there"})


async def test_sockets_are_left_out_and_any_name_comes_down(any_server, cp, tmp_path):
    root = make(any_server.disk / "app", {"café.txt": "x", "thé/l'été": "y"})
    with (root / "holes").open("w") as file:
        file.truncate(200_000)
    (root / "lié").symlink_to("café.txt")
    for name in ("sock", "prisé"):
        with chdir(root), socket.socket(socket.AF_UNIX) as listener:
            listener.bind(name)

    copied = await cp("box:/srv/app", "down")

    assert texts(tmp_path / "down") == texts(root)
    assert [warning.endswith(": socket ignored.") for warning in copied.warnings] == [True, True]


@pytest.mark.parametrize("kind", ["python", "shell"])
async def test_the_login_needs_no_home_nor_head_nor_od(start_server, cp, tmp_path, kind):
    server = start_server(kind, hide=["head", "od"]).register()
    make(tmp_path, {"file": "new"})
    server.put("/srv/file", "old")
    await cp("box:/srv/file", "old")
    server.home.rename(server.disk / "aside")

    await cp("file", "box:/srv/file")
    await cp("box:/srv/file", "back")

    assert texts(tmp_path) == {"file": "new", "old": "old", "back": "new"}
