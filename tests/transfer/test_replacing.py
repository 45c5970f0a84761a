"""What a file keeps when a copy replaces it, at every kind of destination."""

import os
import shutil
import subprocess

import pytest

from farhand.errors import CopyError
from tests.support.processes import program
from tests.transfer.trees import make, modes, texts

MODES = [
    # old, new, kept
    (0o600, 0o644, 0o600),
    (0o755, 0o644, 0o755),
    (0o644, 0o755, 0o755),
    (0o600, 0o755, 0o700),
    (0o640, 0o755, 0o750),
    (0o644, 0o700, 0o744),
    (0o664, 0o600, 0o664),
    (0o444, 0o444, 0o444),
    (0o400, 0o666, 0o400),
    (0o4755, 0o755, 0o755),
]
OTHER_GROUP = max([*os.getgroups(), os.getgid()]) if os.getuid() else 1234


def setfacl(*arguments):
    subprocess.run([program("setfacl"), *arguments], check=True)


def attributes(path):
    return {name: os.getxattr(path, name) for name in os.listxattr(path)}


async def check_modes_are_kept(destination):
    names = {
        f"{folder}it's\n{old:o}-{new:o}": (old, new, kept)
        for old, new, kept in MODES
        for folder in ("", "sub/")
    }
    for name, (old, new, _) in names.items():
        (make(destination.folder, {name: "the old"}) / name).chmod(old)
        (make(destination.source, {name: "new"}) / name).chmod(new)
        os.utime(destination.source / name, (0, 1_500_000_000))
    (destination.folder / "sub").chmod(0o710)

    assert await destination.copy() == []

    assert modes(destination.folder) == {"sub": 0o710} | {name: kept for name, (*_, kept) in names.items()}
    assert texts(destination.folder) == texts(destination.source)
    assert {(destination.folder / name).stat().st_mtime for name in names} == {1_500_000_000}


async def test_read_and_write_bits_are_kept_and_either_file_makes_it_a_program(destination):
    destination.start()
    await check_modes_are_kept(destination)


@pytest.mark.parametrize("destination", ["shell"], indirect=True)
async def test_and_on_a_server_without_stat(destination):
    destination.start("--ro-bind", "/dev/null", program("stat"))
    await check_modes_are_kept(destination)


async def test_owner_group_and_acl_are_kept_and_none_is_gained(destination):
    files = ["acl", "plain", "sub/a", "sub/b", "sub/c"]
    make(destination.source, dict.fromkeys(files, "new"))
    olds = [make(destination.folder, {name: "old"}) / name for name in files]
    for old in olds:
        os.chown(old, os.getuid() or 1234, OTHER_GROUP)
    for old in olds[:2]:
        old.chmod(0o640)
    setfacl("-m", "u:4321:rw", olds[0])
    os.setxattr(olds[0], "user.note", b"kept")
    setfacl("-m", "d:u:4322:rw", destination.folder)

    def facts():
        return [
            (old.stat().st_mode, old.stat()[4:6], old.parent.name == "sub" or attributes(old)) for old in olds
        ]

    before = facts()
    destination.start(privileged=True)

    assert await destination.copy() == []
    assert (facts(), texts(destination.folder)) == (before, texts(destination.source))


async def test_a_group_that_the_login_cannot_give_is_kept_in_place_or_loses_its_bits(destination):
    for name, mode in {"writable": 0o660, "read-only": 0o440}.items():
        make(destination.source, {name: "new"})
        old = make(destination.folder, {name: "old"}) / name
        os.chown(old, -1, OTHER_GROUP)
        old.chmod(mode)
    destination.start()

    warnings = await destination.copy()

    assert texts(destination.folder) == texts(destination.source)
    assert (destination.folder / "writable").stat().st_gid == OTHER_GROUP
    is_lost = old.stat().st_gid != OTHER_GROUP
    assert modes(destination.folder) == {"writable": 0o660, "read-only": 0o400 if is_lost else 0o440}
    assert (
        "/srv/app/read-only could not keep all of its owner, group and attributes." in warnings
    ) == is_lost


async def test_other_hard_links_keep_the_old_content(destination):
    """As in a snapshot made with `cp -al`."""
    old = make(destination.folder, dict.fromkeys(["one", "open", "secret"], "old"))
    os.link(old / "one", old / "snapshot")
    (old / "secret").chmod(0o600)
    new = make(destination.source, dict.fromkeys(["one", "open"], "new"))
    os.link(new / "open", new / "secret")
    destination.start()

    assert await destination.copy() == []

    assert texts(old) == texts(new) | {"snapshot": "old"}
    assert (modes(old)["open"], modes(old)["secret"]) == (0o644, 0o600)


async def test_a_running_program_is_replaced(destination):
    running = shutil.copy(program("sleep"), destination.folder / "sleep")
    make(destination.source, {"sleep": "new"})
    destination.start()
    with subprocess.Popen([running, "600"]) as process:
        try:
            assert await destination.copy("sleep") == []
        finally:
            process.kill()
    assert (running.read_text(), modes(destination.folder)["sleep"]) == ("new", 0o755)


async def test_bind_mounts_see_the_new_text(destination, tmp_path):
    outside = make(tmp_path, {"outside": "the old"}) / "outside"
    make(destination.folder, {"mount point": "", "sub/shared é": "the old"})
    make(destination.source, {"mount point": "new", "sub/shared é": "new"})
    container = [program("bwrap"), "--dev-bind", "/", "/", "--tmpfs", "/srv"]
    container += [
        "--bind",
        destination.folder / "sub/shared é",
        "/srv/seen",
        "sh",
        "-c",
        "echo; read _; cat /srv/seen",
    ]
    destination.start("--bind", outside, "/srv/app/mount point")

    with subprocess.Popen(container, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as elsewhere:
        elsewhere.stdout.readline()
        assert await destination.copy() == []
        assert elsewhere.communicate()[0] == b"new"
    assert outside.read_text() == "new"
    assert set(texts(destination.folder)) == set(texts(destination.source))


async def test_a_writable_mounted_file_is_written_in_a_read_only_folder(destination, tmp_path):
    make(tmp_path, {"open": "old", "shut": "old"})
    for folder in (destination.folder, destination.source):
        make(folder, {"open": "new", "shut": "new"})
    mounts = ["--bind", tmp_path / "open", "/srv/app/open", "--ro-bind", tmp_path / "shut", "/srv/app/shut"]
    destination.start(*mounts, "--remount-ro", "/srv/app")

    assert await destination.copy("open") == []
    with pytest.raises(CopyError, match=r"Read-only file system.*Nothing was changed"):
        await destination.copy("shut")
    assert [(tmp_path / name).read_text() for name in ("open", "shut")] == ["new", "old"]
