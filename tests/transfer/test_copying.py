"""What arrives, on every kind of server."""

import hashlib
import os
import random
import shutil

import pytest

from farhand.errors import CopyError, InputError, UnknownServerError
from farhand.gate import audit
from tests.transfer.trees import described, make, stages, texts

ODD_NAMES = [
    "it's a $(name)",
    "-rf",
    "back\\nslash",
    "new\nline",
    "é中",
    os.fsdecode(b"\xff"),
    "*",
    "..x",
    "n" * 200,
]


@pytest.fixture
def tree(tmp_path):
    files = {"big": random.Random(1).randbytes(700_001), "empty": "", ".hidden/a/b": "b", "locked/x": "x"}
    root = make(tmp_path / "tree", files | dict.fromkeys(ODD_NAMES, "odd"))
    (root / "nothing").mkdir()
    (root / "near").symlink_to("big")
    (root / "dangling").symlink_to("no" * 80)
    (root / "big").chmod(0o751)
    (root / "empty").chmod(0o400)
    (root / "locked").chmod(0o555)
    root.chmod(0o750)
    for number, path in enumerate([*root.rglob("*"), root]):
        os.utime(path, (0, 1_500_000_000 + number), follow_symlinks=False)
    return root


async def test_a_folder_goes_up_across_and_down_unchanged(any_server, start_server, cp, tree, tmp_path):
    other = start_server().register("other")

    copied = await cp("tree", "box:")
    await cp("box:~/tree", "ssh://other/srv/renamed")
    await cp("other:/srv/renamed/", "back")

    for folder in (any_server.home / "tree", other.disk / "renamed", tmp_path / "back"):
        assert described(folder) == described(tree)
    assert (copied.files, copied.size, copied.warnings) == (15, 700_030, [])
    assert not stages(any_server.home, other.disk, tmp_path)
    assert [record.server for record in audit.recent(9)] == ["box", "other", "box", "other"]


async def test_a_file_is_replaced_through_a_link_and_keeps_its_odd_name(any_server, cp, tree, tmp_path):
    real = any_server.put("/srv/real", "old")
    real.chmod(0o751)
    (any_server.home / "big").symlink_to("../real")

    copied = await cp("tree/big", "box:.")

    assert described(real) == described(tree / "big")
    assert (any_server.home / "big").is_symlink()
    assert copied.sha256 == hashlib.sha256(real.read_bytes()).hexdigest()
    (tmp_path / "back").mkdir()
    for name in ODD_NAMES[:6]:
        await cp(f"tree/{name}", "box:/srv/")
        await cp(f"box:/srv/{name}", "back")
        assert described(tmp_path / "back" / name) == described(tree / name)


@pytest.mark.parametrize("is_upload", [True, False])
async def test_an_existing_folder_is_merged_into_or_left_whole(any_server, cp, tmp_path, is_upload):
    here, there = tmp_path, any_server.disk
    (source, origin), (destination, target) = [("./", here), ("box:/srv/", there)][:: 1 if is_upload else -1]
    many = {f"sub/{number}": "new" for number in range(140)}
    make(
        origin / "app",
        {"a": "new", ".dot": "new", "sub/deep/x": "new", "was-link": "new", "z/y": "new", **many},
    )
    old = {"a": "old", "only": "old", "sub/only": "old", "sub/7": "old", "z": "old"}
    make(target / "out/app", old).chmod(0o711)
    outside = make(target / "outside", {"kept": "old"})
    (target / "out/app/was-link").symlink_to("../../outside")

    with pytest.raises(CopyError, match=r"app/z: it is a folder at one end.*Nothing was changed"):
        await cp(f"{source}app", f"{destination}out")
    (target / "out/app/z").unlink()
    (target / "out/app/z").symlink_to("../../outside")
    with pytest.raises(CopyError, match="app/z: it is a folder at one end"):
        await cp(f"{source}app", f"{destination}out")
    (target / "out/app/z").unlink()
    del old["z"]
    assert texts(target / "out/app") == old

    await cp(f"{source}app/.", f"{destination}out/app")

    assert texts(target / "out/app") == old | texts(origin / "app")
    assert texts(outside) == {"kept": "old"}
    assert (target / "out/app").stat().st_mode & 0o777 == 0o711
    assert not stages(target / "out", target / "out/app")


async def test_hard_links_pipes_and_setuid(any_server, cp, tmp_path):
    root = make(any_server.disk / "odd", {"a": "shared"})
    (root / "a").chmod(0o4755)
    os.link(root / "a", root / "b")
    os.mkfifo(root / "pipe")
    (root / "far").symlink_to("/etc")

    for destination, folder in (("down", tmp_path / "down"), ("box:/srv/twin", any_server.disk / "twin")):
        copied = await cp("box:/srv/odd", destination)
        assert sorted(os.listdir(folder)) == ["a", "b", "far"]
        assert (folder / "a").samefile(folder / "b")
        assert (folder / "a").stat().st_mode & 0o7777 == 0o755
        assert os.readlink(folder / "far") == "/etc"
        assert copied.warnings == ["Left out pipe: it is a device, a pipe or a socket."]


async def test_what_a_server_may_not_read_or_write_changes_nothing(any_server, cp, tmp_path):
    make(any_server.disk / "app", {"open": "x", "secret": "x"})
    any_server.local("/srv/app/secret").chmod(0)
    any_server.local("/srv/app").chmod(0o555)
    make(tmp_path, {"file": bytes(3_000_000)})

    for source in ("box:/srv/app", "box:/srv/app/secret"):
        with pytest.raises(CopyError, match=r"Cannot read box:.*secret.*Permission denied"):
            await cp(source, "down")
    with pytest.raises(CopyError, match="/srv/app: Permission denied"):
        await cp("file", "box:/srv/app")
    assert os.listdir(tmp_path) == ["file"]
    assert audit.recent(1)[0].outcome == "failed"


async def test_mistakes_are_named(server, cp, tmp_path):
    make(tmp_path, {"file": "x", "folder/x": "x"})
    make(server.home, {"file": "x", "folder/file/x": "x"})
    for source, destination, error, message in [
        ("file", "folder", InputError, "Both paths are on this machine"),
        ("file", "", InputError, "is not a path"),
        ("file", "nobody:x", UnknownServerError, "No server is called 'nobody'"),
        ("missing", "box:", CopyError, "There is no /.*/missing"),
        ("box:missing", ".", CopyError, "There is no box:/srv/home/missing"),
        ("file", "box:new/", CopyError, "There is no folder box:/srv/home/new"),
        ("file", "box:no/such", CopyError, "there is no folder /srv/home/no"),
        ("box:file", "no/such", CopyError, "There is no folder /.*/no"),
        ("file", "box:file/", CopyError, "is not a folder"),
        ("file", "box:file/x", CopyError, "Not a directory"),
        ("folder", "box:file", CopyError, "a folder over the file"),
        ("file", "box:folder", CopyError, "a file over the folder"),
        ("file", "box:/dev/null", CopyError, "neither a regular file nor a folder"),
        ("box:/proc/version", ".", CopyError, "Read it with `cat`"),
        ("box:*.log", ".", CopyError, "Wildcards are not expanded"),
        ("box:folder", "box:folder/file", CopyError, "into itself"),
        ("box:file", "box:", CopyError, "into itself"),
    ]:
        with pytest.raises(error, match=message):
            await cp(source, destination)
    assert texts(server.home) == {"file": "x", "folder/file/x": "x"}


async def test_a_server_without_tar_says_so(start_server, cp, tmp_path):
    start_server(hide=["tar"]).register()
    make(tmp_path, {"file": "x"})
    with pytest.raises(CopyError, match="the server has no tar"):
        await cp("file", "box:")


async def test_a_replaced_file_keeps_its_owner(server, cp, tmp_path):
    group = max([*os.getgroups(), os.getgid()]) if os.getuid() else 1234
    for file in (server.put("/srv/conf", "old"), make(tmp_path, {"conf": "old", "new": "new"}) / "conf"):
        shutil.chown(file, group=group)

    await cp("new", "box:/srv/conf")
    await cp("box:/srv/conf", "conf")

    for file in (server.disk / "conf", tmp_path / "conf"):
        assert (file.read_text(), file.stat().st_gid) == ("new", group)
