"""The finder visits the files that ripgrep visits."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.search.comparing import agreed, by_finder, by_ripgrep, glob, grep, make_files, searched

pytestmark = pytest.mark.linux

FOLDERS = ["", "a/", "a/b/", "a/b/a/", "b/", ".h/"]
NAMES = ["x.py", "ab", "y.c", ".e", "é", "[a", "a b"]
TREE = {folder + name: "text\n" for folder in FOLDERS for name in NAMES}
PIECES = [*"abxé**?//", ".py", ".h", "**", "**/", "/**", "[ab]", "[!a]", "[a-y]"]
PIECES += ["{a,b}", "*.{py,c}", "{a/**,y.c}", "{,a}", "{**/b,{x,y}*}"]


def spelled(pieces, most):
    return st.lists(st.sampled_from(pieces), min_size=1, max_size=most).map("".join)


globs = spelled(PIECES, 4) | spelled([*PIECES, *"[]{},\\!^-# "], 5)
rules = st.builds(str.__add__, st.sampled_from(["", "", "!", "/"]), spelled(PIECES, 2) | globs)
ignore_files = st.dictionaries(
    st.builds(
        str.__add__,
        st.sampled_from(FOLDERS[:3]),
        st.sampled_from([".gitignore", ".gitignore", ".ignore", ".rgignore", ".git/info/exclude"]),
    ),
    st.lists(rules, max_size=4).map("\n".join),
    min_size=1,
    max_size=5,
)


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    return make_files(tmp_path_factory.mktemp("tree"), {**TREE, ".git/config": "text\n"})


@settings(max_examples=200)
@given(pattern=globs, path=st.sampled_from([None, None, ".", "a", "./a/", "a/../b", "{}", "{}/a"]))
def test_any_glob_lists_the_same_files_in_the_same_order(tree, pattern, path):
    agreed(tree, glob(pattern, path and path.format(tree)))


@settings(max_examples=100)
@given(
    files=ignore_files,
    repositories=st.sets(st.sampled_from(FOLDERS[:3])),
    start=st.sampled_from([("", None), ("", None), ("", "a"), ("a", None), ("a/b", "."), ("b", "../a/b")]),
    include=st.sampled_from([None, None, "*.py", "a/**"]),
)
def test_any_ignore_rules_leave_the_same_files(files, repositories, start, include):
    cwd, path = start
    with tempfile.TemporaryDirectory() as name:
        folder = make_files(
            Path(name), {**TREE, **files, **{f"{each}.git/HEAD": "" for each in repositories}}
        )
        arguments = grep("text", path, include)
        # Not the exit codes: ripgrep passes over a bad rule too, but exits with 2 if a parent has it.
        assert by_finder(folder / cwd, arguments)[1] == by_ripgrep(folder / cwd, arguments)[1]


def test_gitignore_counts_only_inside_a_repository(tmp_path):
    make_files(tmp_path, {".gitignore": "a\n", ".ignore": "b\n", "a": "x", "b": "x", "c": "x"})
    assert searched(tmp_path) == ["a", "c"]
    (tmp_path / ".git").mkdir()
    assert searched(tmp_path) == ["c"]
    assert searched(tmp_path, include="a") == ["a"]
    assert searched(tmp_path, "a") == ["a"]


def test_an_ignore_file_as_people_save_it(tmp_path):
    rules = b"\xef\xbb\xbfa\r\n\r\n# c\r\nb  \r\n\\#d\r\ne\\ \r\n{\r\n!.shown\r\n# caf\xe9\r\nf\r\n"
    make_files(tmp_path, {".ignore": rules, **dict.fromkeys([*"abcf", "#d", "e ", ".shown", ".hidden"], "x")})
    assert searched(tmp_path) == [".shown", "c", "f"]


def test_the_global_excludes_file(tmp_path):
    make_files(tmp_path, {".git/HEAD": "", "a": "x", "b": "x", "c": "x"})
    make_files(Path.home(), {".config/git/ignore": "a\n"})
    assert searched(tmp_path) == ["b", "c"]
    make_files(Path.home(), {".gitconfig": '[core]\n\texcludesFile = "~/mine"\n', "mine": "/b\n"})
    assert searched(tmp_path) == ["a", "c"]


def test_a_linked_work_tree_shares_its_repositorys_excludes(tmp_path):
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@localhost", "-C", tmp_path]
    for command in ("init main", "-C main commit --allow-empty -m First", "-C main worktree add ../linked"):
        subprocess.run([*git, *command.split()], check=True, capture_output=True)
    make_files(tmp_path, {"main/.git/info/exclude": "a\n", "linked/a": "x", "linked/b": "x"})
    assert searched(tmp_path / "linked") == ["b"]


def test_links_are_followed_only_when_named(tmp_path):
    make_files(tmp_path, {"real/file": "x"})
    for name, target in {"folder": "real", "file": "real/file", "broken": "nowhere", "real/up": ".."}.items():
        (tmp_path / name).symlink_to(target)
    os.mkfifo(tmp_path / "pipe")
    assert searched(tmp_path) == ["real/file"]
    assert searched(tmp_path, "folder") == ["folder/file"]
    assert searched(tmp_path, "file") == ["file"]
    assert agreed(tmp_path, glob("*")) == (0, ["real/file"])


def test_the_least_recently_changed_file_comes_first(tmp_path):
    for second, name in enumerate(["m", "sub/z", "a"]):
        os.utime(make_files(tmp_path, {name: ""}) / name, (second, second))
    assert agreed(tmp_path, glob("*")) == (0, ["m", "sub/z", "a"])


def test_odd_names(tmp_path):
    make_files(tmp_path, dict.fromkeys([os.fsdecode(b"caf\xe9"), "-v", "two\nlines", 'q"\\'], "x"))
    assert len(searched(tmp_path)) == 4
    assert agreed(tmp_path, glob("*"))[0] == 0


def test_exit_codes(tree):
    assert agreed(tree, grep("absent")) == agreed(tree, glob("absent")) == (1, [])
    assert agreed(tree, grep("text", "absent")) == agreed(tree, glob("*", "absent")) == (2, [])
    assert agreed(tree, grep("text", include="absent")) == (2, [])
    assert agreed(tree, grep("text", ".", include="absent")) == (1, [])
    assert agreed(tree, glob("[a")) == (2, [])
    assert "error parsing glob" in by_finder(tree, glob("[a"))[2]
