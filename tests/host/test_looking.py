"""Conformance: stat, listings and reads."""

import asyncio
import os
import random

import pytest

from farhand import limits
from farhand.host.protocol import ABSENT, Look
from tests.host.far import refused

pytestmark = pytest.mark.asyncio(loop_scope="module")

NAMES = [
    "-rf", "-", "*", "[a]?", " it's \"quoted\" ",
    "back\\slash\\n%s", "new\nline\n", "~$(touch x)`touch x`;#!&|>",
    "..dots", os.fsdecode(b"\t\r\x01\x1b[2J\x7f\xe9\xff\x81\x88"), "é🙂" + "中" * 83,
]  # fmt: skip


def summary(stat):
    return stat and (stat.kind, stat.size if stat.kind == "file" else None)


async def test_one_look_tells_of_every_path_in_order(far):
    far.put("folder/file", "12345")
    os.mkfifo(far.disk / "pipe")
    paths = [far / "folder/file", far / "folder", far / "pipe", far / "none", far / "no/such/tail", "/"]
    looks = await far.host.look([*paths, paths[0], "/dev/null"])
    assert [look.real for look in looks[:6]] == paths
    assert [summary(look.stat) for look in looks] == [
        ("file", 5), ("directory", None), ("other", None), None, None, ("directory", None), ("file", 5),
        ("other", None),
    ]  # fmt: skip
    assert not any(look.is_link or look.error for look in looks)
    assert await far.host.look([]) == []


async def test_the_real_path_is_the_kernels(far):
    """The fence judges this path."""
    far.put("outside/deep/file")
    (far.disk / "inside").mkdir()
    links = {
        "door": "../outside/deep",
        "absolute": far / "outside/deep/file",
        "chain": "absolute",
        "dangling": "../outside/new",
    }
    for name, target in links.items():
        (far.disk / "inside" / name).symlink_to(target)
    expected = {
        "inside/door": ("outside/deep", True),
        "inside/door/file": ("outside/deep/file", False),
        "inside/door/../secret": ("outside/secret", False),
        "inside/door/new/tail": ("outside/deep/new/tail", False),
        "inside/chain": ("outside/deep/file", True),
        "inside/dangling": ("outside/new", True),
        "inside/dangling/tail": ("outside/new/tail", False),
        "inside/.//../outside/": ("outside", False),
    }
    looks = await far.host.look([far / name for name in expected])
    assert [(look.real, look.is_link) for look in looks] == [
        (far / real, is_link) for real, is_link in expected.values()
    ]


async def test_a_path_that_cannot_be_resolved_says_why(far):
    far.put("file")
    far.put("locked/file").parent.chmod(0)
    (far.disk / "loop").symlink_to("loop")
    expected = {"file/x": "ENOTDIR", "loop": "ELOOP", "locked/file": "EACCES", "none/../file": "ENOENT"}
    looks = await far.host.look([far / name for name in expected])
    (far.disk / "locked").chmod(0o700)
    assert looks == [Look(far / name, None, name == "loop", error) for name, error in expected.items()]


async def test_a_version_changes_with_the_file_and_only_then(far):
    file = far.put("file", "one")
    before = os.stat(file)
    first, folder = await far.version("file"), await far.version(".")
    assert (await far.host.read(far / "file", 0, 1))[0].version == first == await far.version("file")
    file.write_text("two")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert await far.version("file") != first
    far.put("another")
    assert await far.version(".") != folder


async def test_a_listing_follows_links_and_keeps_broken_ones(far):
    far.put("file", "123")
    far.put("folder/inner")
    os.mkfifo(far.disk / "pipe")
    for name, target in {"link": "file", "door": "folder", "broken": "none", "loop": "loop"}.items():
        (far.disk / name).symlink_to(target)
    assert {entry.name: (summary(entry.stat), entry.real) for entry in await far.host.scan(far.folder)} == {
        "file": (("file", 3), None),
        "folder": (("directory", None), None),
        "pipe": (("other", None), None),
        "link": (("file", 3), far / "file"),
        "door": (("directory", None), far / "folder"),
        "broken": (None, far / "none"),
        "loop": (None, far / "loop"),
    }
    assert [entry.name for entry in await far.host.scan(far / "door")] == ["inner"]


async def test_listings_that_are_empty_or_impossible(far):
    assert await far.host.scan(far.folder) == []
    far.put("file")
    (far.disk / "locked").mkdir(0)
    for name, error in {"none": "ENOENT", "file": "ENOTDIR", "locked": "EACCES"}.items():
        with refused(error):
            await far.host.scan(far / name)


async def test_a_listing_is_refused_just_past_its_limit(far, monkeypatch):
    monkeypatch.setattr(limits, "LISTING_ENTRIES", 5)
    for number in range(5):
        far.put(str(number))
    assert len(await far.host.scan(far.folder)) == 5
    for name in (".hidden", "6", "7", "8"):
        far.put(name)
        with refused("EFBIG"):
            await far.host.scan(far.folder)


async def test_any_window_of_a_file(far):
    content = random.Random(1).randbytes(700_000)
    far.put("file", content)
    windows = [(0, 0), (0, 1), (1, 1), (0, 10**6), (65_535, 300_000), (699_999, 9), (700_000, 9), (10**12, 9)]
    for offset, length in windows:
        stat, data = await far.host.read(far / "file", offset, length)
        assert (stat.size, data == content[offset : offset + length]) == (700_000, True), (offset, length)


async def test_a_whole_read_is_whole_or_refused(far):
    far.put("file", "12345")
    far.put("empty")
    assert (await far.host.read(far / "file", 0, 5, whole=True))[1] == b"12345"
    assert await far.read("empty") == b""
    for path in (far / "file", "/proc/version"):  # the latter claims to be empty
        with refused("EFBIG"):
            await far.host.read(path, 0, 4, whole=True)
    assert (await far.host.read("/proc/version", 0, 999, whole=True))[1].startswith(b"Linux")


async def test_a_huge_file_is_refused_whole_and_read_in_windows(far):
    with far.put("huge").open("r+b") as file:
        file.seek(10 * 1024**3)
        file.write(b"end")
    with refused("EFBIG"):
        await far.read("huge")
    assert (await far.host.read(far / "huge", 10 * 1024**3 - 1, 10))[1] == b"\0end"
    (far.disk / "huge").unlink()


async def test_only_a_regular_file_is_read(far):
    os.mkfifo(far.disk / "pipe")
    far.put("secret", "x").chmod(0)
    errors = {
        "/dev/zero": "EINVAL",
        far / "pipe": "EINVAL",
        far.folder: "EINVAL",
        far / "none": "ENOENT",
        far / "secret/x": "ENOTDIR",
        far / "secret": "EACCES",
    }
    for path, error in errors.items():
        with refused(error):
            await far.host.read(path, 0, 10)


async def test_any_legal_name_works(far):
    for name in NAMES:
        path = far / f"{name}/{name}"
        await far.host.write(path, b"first", ABSENT)
        os.link(far.server.local(path), far.disk / name / "twin")  # so that the next write is in place
        await far.host.write(path, b"second", await far.version(f"{name}/{name}"))
        assert (far.disk / name / "twin").read_bytes() == b"second" == await far.read(f"{name}/{name}")
        (far.disk / name / "link").symlink_to(name)
        entries = {entry.name: entry.real for entry in await far.host.scan(far / name)}
        assert entries == {name: None, "twin": None, "link": path}
    looks = await far.host.look([far / f"{name}/link" for name in NAMES])
    assert [(look.real, look.stat.kind) for look in looks] == [(far / f"{n}/{n}", "file") for n in NAMES]
    assert sorted(entry.name for entry in await far.host.scan(far.folder)) == sorted(NAMES) == far.names()


async def test_a_name_that_no_file_can_have_is_an_error(far):
    with refused("EINVAL"):
        await far.read("nul\0")
    with refused("ENAMETOOLONG"):
        await far.host.write(far / ("x" * 256), b"", None)
    assert far.names() == []


async def test_a_read_that_is_given_up_does_not_disturb_the_next(far, monkeypatch):
    far.put("big", bytes(8 * limits.MIB))
    far.put("small", "small")
    reading = asyncio.create_task(far.read("big"))
    feed = asyncio.StreamReader.feed_data

    def giving_up_part_way(reader, data):
        feed(reader, data)
        if bytes(1000) in data:
            reading.cancel()

    with monkeypatch.context() as patch:
        patch.setattr(asyncio.StreamReader, "feed_data", giving_up_part_way)
        with pytest.raises(asyncio.CancelledError):
            await reading
    assert await far.read("small") == b"small"
