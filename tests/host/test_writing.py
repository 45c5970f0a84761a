"""Conformance: a write changes the content and nothing else, or nothing at all."""

import asyncio
import os
import random
import stat
import subprocess
from subprocess import PIPE

import pytest

from farhand import limits
from farhand.host.protocol import ABSENT, Written
from tests.host.far import refused
from tests.support.processes import program

pytestmark = pytest.mark.asyncio(loop_scope="module")


def attributes(file):
    status = file.stat()
    return stat.filemode(status.st_mode), status.st_uid, status.st_gid, status.st_nlink


async def test_a_new_file_gets_its_folders_and_the_usual_mode(far):
    written = await far.host.write(far / "a/b/file", b"content", ABSENT)
    await far.run("echo >a/by-hand")
    assert (far.disk / "a/b/file").read_bytes() == b"content"
    assert attributes(far.disk / "a/b/file") == attributes(far.disk / "a/by-hand")
    assert written.version == await far.version("a/b/file")
    assert os.listdir(far.disk / "a/b") == ["file"]


async def test_content_of_any_size_arrives_exactly(far):
    for size in (0, 1, 65_535, 65_536, 65_537, 7 * limits.MIB + 1, 3):
        content = random.Random(size).randbytes(size)
        await far.host.write(far / "file", content, None)
        assert (far.disk / "file").read_bytes() == content, size
    assert far.names() == ["file"]


async def test_a_plain_file_is_replaced_in_one_step(far):
    file = far.put("file", "old")
    with file.open() as reader:
        await far.host.write(far / "file", b"new", await far.version("file"))
        in_place = far.server.kind == "busybox"  # which cannot give a new file the old one's attributes
        assert (reader.read(), file.read_text()) == ("new" if in_place else "old", "new")


async def test_mode_owner_and_group_stay(far):
    file = far.put("tool", "old")
    # Root may give a file to a group that the session is not in, and so cannot give it to again.
    groups = {os.getgid(), *os.getgroups()[-1:], *([4242] if os.getuid() == 0 else [])}
    for group in groups:
        for mode in (0o600, 0o751, 0o4755):
            os.chown(file, -1, group)
            file.chmod(mode)
            before = attributes(file)
            await far.host.write(far / "tool", b"%d" % mode, await far.version("tool"))
            assert (attributes(file), file.read_text()) == (before, str(mode))
    assert far.names() == ["tool"]


async def test_extended_attributes_and_acls_stay(far):
    file = far.put("file", "old")
    file.chmod(0o600)
    os.setxattr(file, "user.note", b"kept")
    subprocess.run([program("setfacl"), "-m", "u:4242:rw", file], check=True)
    before = {name: os.getxattr(file, name) for name in os.listxattr(file)}
    await far.host.write(far / "file", b"new", None)
    assert file.read_text() == "new"
    assert {name: os.getxattr(file, name) for name in os.listxattr(file)} == before


async def test_a_mount_of_the_file_elsewhere_sees_the_new_text(far):
    """As in a container that was given this one file."""
    file, inside = far.put("my conf", "old"), far.put("inside")
    mount = [program("bwrap"), "--dev-bind", "/", "/", "--bind", file, inside]
    script = 'echo up; read go; cat "$0"'
    with subprocess.Popen([*mount, "sh", "-c", script, inside], stdin=PIPE, stdout=PIPE) as container:
        container.stdout.readline()
        await far.host.write(far / "my conf", b"new", None)
        assert container.communicate(b"\n")[0] == b"new"


async def test_hard_links_stay_one_file(far):
    os.link(far.put("file", "a long old content"), far.disk / "twin")
    written = await far.host.write(far / "file", b"short", await far.version("file"))
    assert (far.disk / "twin").read_text() == "short"
    assert written.version == await far.version("file")
    assert far.names() == ["file", "twin"]


async def test_a_symlink_stays_a_link_to_the_changed_file(far):
    far.put("target", "old")
    (far.disk / "link").symlink_to("target")
    look = await far.look("link")
    await far.host.write(look.real, b"new", look.stat.version)
    assert (os.readlink(far.disk / "link"), (far.disk / "target").read_text()) == ("target", "new")


async def test_a_writable_file_in_a_folder_that_is_not(far):
    file = far.put("file", "old")
    far.disk.chmod(0o555)
    await far.host.write(far / "file", b"new", None)
    assert file.read_text() == "new"
    for name in ("another", "folder/file"):
        with refused("EACCES"):
            await far.host.write(far / name, b"new", None)
    assert far.names() == ["file"]


async def test_what_cannot_be_written_is_left_alone(far):
    far.put("read-only", "old").chmod(0o444)
    os.mkfifo(far.disk / "pipe")
    errors = {
        far / "read-only": "EACCES",
        far / "read-only/x": "ENOTDIR",
        far / "pipe": "EINVAL",
        far.folder: "EINVAL",
    }
    for path, error in errors.items():
        with refused(error):
            await far.host.write(path, b"echo not a request\n" * 9999, None)
    assert await far.read("read-only") == b"old"
    assert far.names() == ["pipe", "read-only"]


async def test_the_server_refuses_a_version_that_is_no_longer_true(far):
    file = far.put("file", "mine")
    version = await far.version("file")
    file.write_text("ours")
    for expect in (version, ABSENT):
        with refused("ESTALE"):
            await far.host.write(far / "file", b"lost", expect)
    assert file.read_text() == "ours"
    version = await far.version("file")
    file.unlink()
    with refused("ESTALE"):
        await far.host.write(far / "file", b"lost", version)
    assert far.names() == []


async def test_of_writes_from_one_version_exactly_one_wins(far):
    file = far.put("file", "old")
    version = await far.version("file")
    writes = [far.host.write(far / "file", b"%d" % number, version) for number in range(6)]
    results = await asyncio.gather(*writes, return_exceptions=True)
    assert [str(n) for n, result in enumerate(results) if isinstance(result, Written)] == [file.read_text()]
    assert far.names() == ["file"]


async def test_a_link_that_appears_after_the_fence_looked_is_not_followed(far):
    secret = far.put("outside/file", "secret")
    (far.disk / "folder").symlink_to("outside")
    (far.disk / "file").symlink_to("outside/file")
    (far.disk / "dangling").symlink_to("outside/new")
    for name in ("folder/file", "folder/new/file", "file", "dangling", "outside/../new"):
        with refused("ESTALE"):
            await far.host.write(far / name, b"escaped", None)
    assert (secret.read_text(), os.listdir(secret.parent)) == ("secret", ["file"])


async def test_looks_that_ride_on_a_reply_are_from_after_the_change(far):
    paths = [far / "file", far.folder]
    written = await far.host.write(far / "file", b"new", ABSENT, paths)
    assert list(written.looks) in ([], await far.host.look(paths))
