"""A copy onto what is there sends only what differs, and ends as a copy of everything would."""

import hashlib
import os
import random
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from farhand import Client
from farhand.errors import CopyError
from farhand.limits import MIB
from farhand.transfer import comparing, patching, scripts
from farhand.transfer.members import CHUNK
from tests.support.processes import program
from tests.transfer.destinations import with_each_tool_set
from tests.transfer.test_copying import ODD_NAMES
from tests.transfer.trees import described, make, noise, overwrite, stages, texts, without_folder_times

CHATTER = 200_000
"""More than the scripts, the listings and ssh's own framing come to."""


def settled(folder):
    return without_folder_times(described(folder))


@pytest.mark.parametrize("driver", ["python", "shell"])
async def test_only_the_changed_file_and_the_changed_block_travel(relayed, cp, tmp_path, driver):
    (box, link), (other, other_link) = relayed(driver, rtt=0), relayed(driver, "other", rtt=0)
    files = {f"sub/{number}": noise(100_000, number) for number in range(20)}
    source = make(tmp_path / "app", files | {"large": noise(6 * MIB)})
    copies = [box.disk / "app", other.disk / "app", tmp_path / "back/app"]
    (tmp_path / "back").mkdir()

    async def up_across_and_down():
        made = []
        for ends in [("app", "box:/srv"), ("box:/srv/app", "other:/srv"), ("other:/srv/app", "back")]:
            before = link.carried, other_link.carried
            copied = await cp(*ends)
            carried = max(link.carried - before[0], other_link.carried - before[1])
            assert copied.sent_bytes <= carried < copied.sent_bytes + CHATTER + copied.sent_bytes / 50
            assert (copied.files, copied.size, copied.warnings) == (21, 2_000_000 + 6 * MIB, [])
            made.append((copied.sent_files, copied.sent_bytes))
        assert [settled(each) for each in copies] == [settled(source)] * 3
        assert not stages(*copies)
        [same_each_way] = set(made)
        return same_each_way

    assert await up_across_and_down() == (21, 2_000_000 + 6 * MIB)
    inodes = [(each / "sub/0").stat().st_ino for each in copies]
    assert await up_across_and_down() == (0, 0)

    overwrite(source / "large", 4_000_000, b"changed")
    overwrite(source / "sub/7", 5, b"changed")
    os.utime(source / "sub/0", (0, 1_500_000_000))
    (source / "sub/1").chmod(0o755)

    assert await up_across_and_down() == (2, CHUNK + 100_000)
    assert [(each / "sub/0").stat().st_ino for each in copies] == inodes


@pytest.mark.parametrize("any_server", ["busybox"], indirect=True)
async def test_a_file_that_grew_or_shrank_costs_its_end_and_keeps_its_own_checksum(any_server, cp, tmp_path):
    content = noise(2 * MIB + 1000)
    for name in ("log", "back"):
        make(tmp_path, {name: content})
    there = any_server.put("/srv/log", content)

    for new, sent in [
        (content + b"more", 1004),
        (content[: 5 * CHUNK + 9], 9),
        (content[: 5 * CHUNK + 9], 0),
    ]:
        make(tmp_path, {"log": new})
        for copied in (await cp("log", "box:/srv"), await cp("box:/srv/log", "back")):
            assert (copied.sent_bytes, copied.size) == (sent, len(new))
            assert copied.sha256 == hashlib.sha256(new).hexdigest()
        assert described(there) == described(tmp_path / "log") == described(tmp_path / "back")
    assert copied.summary.endswith(f"1 file, {len(new):,} bytes, verified. Sent nothing: all was there.")


def shake(chance, folders, *, may_link):
    """Change each of these folders in the same way."""
    name = chance.choice(["", "sub/", "sub/de ep/"]) + chance.choice(["a", "b", "large", *ODD_NAMES])
    size = chance.choice([MIB + 5, 5 * CHUNK] if "large" in name else [0, 3, 3, 70_000])
    verb = chance.choice(["write"] * 3 + ["edit", "touch", "chmod", "remove", "symlink", "link"])
    seed, number = chance.randrange(2), chance.randrange(10**6)
    for folder in folders:
        files = sorted(each for each in folder.rglob("*") if each.is_file() and not each.is_symlink())
        path, old = folder / name, files and files[number % len(files)]
        if verb in ("write", "symlink") or not old:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            path.symlink_to(f"to\n{seed}\n") if verb == "symlink" else path.write_bytes(noise(size, seed))
            os.utime(path, (0, 1_500_000_000 + seed), follow_symlinks=False)
        elif verb == "edit":
            overwrite(old, number % (old.stat().st_size or 1), b"%d" % seed)
        elif verb == "touch":
            os.utime(old, (0, 1_500_000_000 + number))
        elif verb == "chmod":
            old.chmod([0o600, 0o755, 0o4755, 0o664][number % 4])
        elif verb == "remove":
            old.unlink()
        elif may_link and not os.path.lexists(twin := folder / f"twin{number % 3}"):
            os.link(old, twin)


@with_each_tool_set
async def test_a_repeated_copy_of_a_tree_that_changes_at_random_ends_as_a_full_copy(
    any_server, cp, tmp_path, monkeypatch, request
):
    """Up, and then down from the server, whose hard links a copy keeps. COPY_ROUNDS makes it longer."""
    chance = random.Random(request.node.name)

    async def nothing_known(_):
        return None

    for (source, origin), (destination, target) in [
        (("./", tmp_path), ("box:/srv/", any_server.disk)),
        (("box:/srv/", any_server.disk), ("./", tmp_path)),
    ]:
        tree = make(origin / "tree", {"large": noise(MIB + 5), **dict.fromkeys(ODD_NAMES, "odd")})
        quick, full = (shutil.copytree(tree, target / name) for name in ("quick", "full"))
        for _ in range(int(os.environ.get("COPY_ROUNDS", "2"))):
            for _ in range(10):
                shake(chance, [tree], may_link=True)
            for _ in range(3):
                shake(chance, [quick, full], may_link=True)
            planned = await cp(f"{source}tree/.", f"{destination}quick", dry_run=True)
            ours = await cp(f"{source}tree/.", f"{destination}quick")
            with monkeypatch.context() as patch:
                patch.setattr(comparing.Comparison, "difference", nothing_known)
                whole = await cp(f"{source}tree/.", f"{destination}full")

            assert settled(quick) == settled(full)
            assert {(each.files, each.size, *each.warnings) for each in (planned, ours)} == {
                (whole.files, whole.size)
            }
            # bsdtar has an order of its own.
            assert ours.sha256 == whole.sha256 or (source != "./" and "bsdtar" in request.node.name)
            assert planned.sent_bytes == ours.sent_bytes
            assert ours.sent_bytes <= whole.sent_bytes == whole.size
        shutil.rmtree(tree)


@pytest.mark.parametrize("is_upload", [True, False])
async def test_a_file_that_changes_under_its_patch_is_sent_whole(
    server, cp, tmp_path, monkeypatch, is_upload
):
    files = [make(tmp_path, {"db": noise(2 * MIB)}) / "db", server.put("/srv/db", noise(2 * MIB))]
    (source, target), ends = (
        files[:: 1 if is_upload else -1],
        ["db", "box:/srv/db"][:: 1 if is_upload else -1],
    )
    overwrite(source, 0, b"changed")
    patches = patching.patches

    async def then_change_the_basis(*arguments, **options):
        made = await patches(*arguments, **options)
        overwrite(target, MIB, b"meanwhile")
        return made

    monkeypatch.setattr(patching, "patches", then_change_the_basis)
    assert (await cp(*ends)).sent_bytes == CHUNK + 2 * MIB
    assert (described(target), stages(tmp_path, server.disk)) == (described(source), [])


@with_each_tool_set
async def test_undo_has_what_a_patch_replaced_and_nothing_of_what_stayed(any_server, tmp_path):
    files = {"large": noise(2 * MIB), "small": "old", "same": "same"}
    source, target = (make(any_server.disk / name, files) for name in ("source", "app"))
    overwrite(source / "large", MIB, b"changed")
    make(source, {"small": "new", "sub/new": "new"})

    async with Client("box:/srv/app") as model:
        assert (await model.copy("box:/srv/source/.", ".")).sent_bytes == CHUNK + 6
        assert settled(target) == settled(source)
        undo = await model.undo()

    assert sorted(row.path for row in undo.rows) == [
        f"/srv/app/{each}" for each in ("large", "small", "sub", "sub/new")
    ]
    assert {each.name: each.read_bytes() for each in target.iterdir()} == {
        **files,
        "small": b"old",
        "same": b"same",
    }


async def test_a_server_without_stat_gets_everything_and_refuses_by_name(start_server, cp, tmp_path):
    server = start_server(hide=["stat"]).register()
    for folder in (tmp_path, server.disk):
        make(folder, {"app/same": "same"})

    for ends in [("app", "box:/srv"), ("box:/srv/app", ".")]:
        assert (await cp(*ends)).sent_bytes == 4
        with pytest.raises(CopyError, match="Cannot list box:/srv/app: the server has no stat"):
            await cp(*ends, dry_run=True)


async def test_more_names_than_one_program_takes(server, cp, tmp_path, monkeypatch):
    monkeypatch.setattr(scripts, "_CHARACTERS_AT_ONCE", 40)
    source = make(server.disk / "app", {str(number): str(number) for number in range(20)})
    os.link(source / "0", source / "z")
    make(tmp_path / "app", {"1": "1", "2": "x"})

    assert (await cp("box:/srv/app", ".")).sent_files == 20
    assert texts(tmp_path / "app") == texts(source)
    assert (tmp_path / "app/0").samefile(tmp_path / "app/z")


async def test_a_listing_cannot_lead_out_of_the_destination(server, fleet, cp, tmp_path, monkeypatch):
    make(server.disk, {"app/xx/file": "x"})
    make(tmp_path, {"down/app/kept": "x", "down/file": "x"})
    os.utime(tmp_path / "down/file", (0, 1))
    host = await fleet.host("box")
    run = host.run

    def lying(command, sink, stdin):
        return run(command, lambda stream, data: sink(stream, data.replace(b"./xx", b"./..")), stdin=stdin)

    monkeypatch.setattr(host, "run", lying)
    with pytest.raises(CopyError, match="no part of what was asked for"):
        await cp("box:/srv/app", "down")
    assert (tmp_path / "down/file").stat().st_mtime == 1


@given(st.integers(1, 300 * MIB), st.data())
def test_the_pieces_are_just_the_blocks_that_differ_or_are_missing(size, data):
    block = patching.block_size(size)
    starts = range(0, size, block)
    known = data.draw(st.integers(0, len(starts)))
    differing = data.draw(st.sets(st.integers(0, len(starts)), max_size=9))
    old = ["other" if number in differing else "same" for number in range(known)]

    pieces = [*patching.pieces(size, ["same"] * known, old)]

    covered = [start for offset, length in pieces for start in range(offset, offset + length, block)]
    assert covered == [start for number, start in enumerate(starts) if number in differing or number >= known]
    assert all(offset % CHUNK == 0 and offset + length <= size for offset, length in pieces)
    assert sum(length for _, length in pieces) == sum(min(block, size - start) for start in covered)


@pytest.mark.linux
@pytest.mark.parametrize("shell", [["dash"], ["mksh"], ["busybox", "sh"]], ids=lambda words: words[0])
def test_an_order_is_one_line_and_its_words_stay_text(shell):
    chance, letters = random.Random(1), [*"a \n\r\t'\"\\$`*;&{}!#é", "$nl", "$(id)", os.fsdecode(b"\x81\xff")]
    words = ["".join(chance.choices(letters, k=chance.randrange(6))) for _ in range(500)]
    script = scripts.script(["true"]) + '\nIFS= read -r orders; eval "$orders"'

    said = subprocess.check_output(
        [program(shell[0]), *shell[1:], "-c", script],
        input=scripts.encoded([scripts.call("printf", "%s\\0", *words)]),
    )

    assert os.fsdecode(said).split("\0")[:-1] == words
