"""Excludes, and dry runs."""

import json
import os
import random
import subprocess

import pytest

from farhand.errors import CopyError, InputError
from farhand.transfer.excludes import Excludes
from farhand.transfer.members import Member
from tests.support.cli import farhand
from tests.transfer.destinations import with_each_tool_set
from tests.transfer.trees import described, make, texts

TREE = [".git/HEAD", "a.log", "build", "keep", "src/b.log", "src/build/out", "src/keep", "src/it's $(x)"]


def left_out(globs, root="app"):
    folders = {name.rsplit("/", count)[0] for name in TREE for count in range(1, name.count("/") + 1)}
    listing = [Member(name, "file" if name in TREE else "folder") for name in sorted({"", *folders, *TREE})]
    return set(TREE) - {each.name for each in Excludes(globs, root).split(listing)[0]}


@pytest.mark.parametrize(
    ("glob", "names"),
    [
        ("*.log", ["a.log", "src/b.log"]),
        (".git", [".git/HEAD"]),
        ("build", ["build", "src/build/out"]),
        ("build/", ["src/build/out"]),
        ("/keep", ["keep"]),
        ("./keep", ["keep"]),
        ("/*.log", ["a.log"]),
        ("build/out", ["src/build/out"]),
        ("app/keep", ["keep"]),
        ("/src/**/out", ["src/build/out"]),
        ("[ab].{log,txt}", ["a.log", "src/b.log"]),
        ("it's $(x)", ["src/it's $(x)"]),
        ("src*keep", []),
        ("app", TREE),
    ],
)
def test_what_a_glob_matches(glob, names):
    assert left_out([glob]) == set(names)


@pytest.mark.parametrize("glob", ["", "/", "[a", "a\\", "{a", "a\0"])
def test_a_glob_that_cannot_be_meant_is_refused(glob):
    with pytest.raises(InputError, match="Cannot exclude"):
        Excludes([glob])


@pytest.mark.linux
def test_find_passes_over_no_folder_that_is_to_be_copied(tmp_path):
    chance, letters = random.Random(1), [*"ab.é-! ", "*", "**", "?", "[a]", "/", "\\*"]
    names = {"".join(chance.choices("ab.é-! *", k=chance.randint(1, 3))) for _ in range(200)} - {".", ".."}
    for name in names:
        (tmp_path / name).mkdir()
    globs = {"".join(chance.choices(letters, k=chance.randint(1, 3))) for _ in range(150)}
    pruned = 0
    for glob in (each for each in globs if each.removeprefix("./").strip("/")):
        excludes = Excludes([glob])
        for pattern in excludes.folder_names():
            command = ["find", ".", "!", "-path", ".", "-name", pattern, "-print0"]
            found = subprocess.check_output(
                command, cwd=tmp_path, env=os.environ | {"LC_ALL": "C"}, text=True
            )
            assert all(excludes.covers(path[2:], is_folder=True) for path in found.split("\0")[:-1]), glob
            pruned += found.count("\0")
    assert pruned > 100


@with_each_tool_set
async def test_what_is_excluded_is_neither_read_nor_replaced(any_server, cp, tmp_path):
    globs = ["*.log", ".git", "/src/build/", "it's $(x)"]
    kept = dict.fromkeys(["build", "keep", "src/keep"], "new")
    make(tmp_path / "app", dict.fromkeys(TREE, "new"))
    there = make(any_server.disk / "app", {"a.log": "theirs"})

    assert (await cp("app", "box:/srv", exclude=globs)).summary.endswith(
        "3 files, 9 bytes, verified. Excluded: 5."
    )
    assert texts(there) == kept | {"a.log": "theirs"}

    make(there, dict.fromkeys(TREE, "new"))
    for name in (".git", "src/build", "a.log"):
        (there / name).chmod(0)
    assert (await cp("box:/srv/app", "down", exclude=globs)).excluded == 5
    assert texts(tmp_path / "down") == kept
    with pytest.raises(CopyError, match=r"Cannot list box:/srv/app: .*src/build.*Permission denied"):
        await cp("box:/srv/app", "other", exclude=globs[:2])

    named = await cp("box:/srv/app/a.log", "down", exclude=globs)
    assert (named.files, named.excluded, texts(tmp_path / "down")) == (0, 1, kept)


@pytest.mark.parametrize("any_server", ["python"], indirect=True)
async def test_a_dry_run_lists_the_changes_and_makes_none(any_server, cp, tmp_path):
    folders = [
        make(each / "app", {"same": "x", "late": "x", "other": "x"}) for each in (tmp_path, any_server.disk)
    ]
    for number, folder in enumerate(folders):
        make(folder, {"other": str(number), f"only{number}/file": "new"})
        os.utime(folder / "same", (0, 1))
        os.utime(folder / "late", (0, number))
    before = [(described(each), each.stat().st_mtime_ns) for each in folders]

    for number, (*ends, target) in enumerate(
        [("app", "box:/srv", "/srv/app"), ("box:/srv/app", ".", folders[0])]
    ):
        planned = await cp(*ends, dry_run=True)
        assert sorted(planned.changes) == [
            ("create", f"{target}/only{number}/"),
            ("create", f"{target}/only{number}/file"),
            ("replace", f"{target}/other"),
            ("touch", f"{target}/late"),
        ]
        assert planned.summary.endswith("4 files, 6 bytes. It would send 2 files, 4 bytes.")
    assert [(described(each), each.stat().st_mtime_ns) for each in folders] == before

    for ends in [("app", "box:/srv/no/such"), ("box:/srv/app", "no/such")]:
        with pytest.raises(CopyError, match="no folder"):
            await cp(*ends, dry_run=True)


def test_both_from_the_command_line(server, tmp_path):
    make(tmp_path / "app", {"a.log": "", ".git/HEAD": "", "new\x1b[2J": "new"})
    arguments = ["cp", "app", "box:/srv", "--exclude", "*.log", "--exclude", ".git"]

    assert farhand(*arguments, "--dry-run", cwd=tmp_path).stdout == (
        "create  /srv/app/\ncreate  /srv/app/new\\x1b[2J\n"
        f"Would copy {tmp_path}/app to box:/srv/app: 1 file, 3 bytes. "
        "It would send 1 file, 3 bytes. Excluded: 2.\n"
    )
    assert texts(server.disk) == {}
    [facts] = json.loads(farhand(*arguments, "--json", cwd=tmp_path).stdout)
    assert (facts["sent_files"], facts["sent_bytes"], facts["excluded"]) == (1, 3, 2)
    assert texts(server.disk) == {"app/new\x1b[2J": "new"}
