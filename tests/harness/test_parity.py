"""One script gives the same results in a local workspace and in a remote one."""

import os
import re
from pathlib import Path

import pytest

from farhand.workspace.refusals import NAME_IT
from tests.support.cli import farhand
from tests.support.model import bash, use

FILES = {
    "a.txt": b"one\ntwo\ntwo\n",
    "crlf.txt": b"\xef\xbb\xbfalpha\r\nbeta\r\n",
    "binary.bin": b"\0\1\2",
    "latin1.txt": b"caf\xe9\n",
    "empty": b"",
    "sub/naïve 文件 'q' $x.py": b"def two(): pass\n",
    "big.txt": "é line of text\n".encode() * 750_000,
}


def populate(root):
    for age, (name, content) in enumerate(FILES.items()):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
        os.utime(root / name, (1e9 + age, 1e9 + age))
    (root / "link").symlink_to("a.txt")
    (root / ".git").mkdir()


def script(root):
    def change_behind_its_back(_):
        (root / "a.txt").write_text("changed\n")
        return use("edit", file_path="a.txt", old_string="uno", new_string="1")

    searches = [
        use("glob", pattern="**/*.txt"),
        use("glob", pattern="*.py", path="sub"),
        use("glob", pattern="*.none"),
        use("grep", pattern="def two", include="*.py"),
        use("grep", pattern="t.o", path="a.txt"),
        use("grep", pattern="("),
    ]
    return [
        *searches,
        *(use("read", file_path=name) for name in FILES if name != "big.txt"),
        use("read", file_path="big.txt", offset=749_999),
        use("read", file_path="link", offset=2, limit=1),
        use("read", file_path="sub/../a.txt"),
        *(use("read", file_path=name) for name in ("missing", "sub", "a.txt/x", "missing/../a.txt", " ")),
        use("edit", file_path="a.txt", old_string="two", new_string="2"),
        use("edit", file_path="a.txt", old_string="three", new_string="3"),
        use("edit", file_path="a.txt", old_string="two", new_string="2", replace_all=True),
        use("edit", file_path="link", old_string="one", new_string="uno"),
        use("edit", file_path="crlf.txt", old_string="alpha\nbeta", new_string="a\nb"),
        use("edit", file_path="missing", old_string="a", new_string="b"),
        change_behind_its_back,
        use("write", file_path="a.txt", content="stale"),
        use("write", file_path="latin1.txt", content="unread"),
        use("write", file_path="sub", content="x"),
        use("write", file_path="new/deep/file", content="first\n"),
        use("write", file_path="new/deep/file", content="second\n"),
        bash("cat new/deep/file a.txt; printf 'no newline' >&2; exit 3"),
        bash("ls", workdir="sub"),
        bash("true"),
        bash("cat; echo after"),
        bash("seq 9000"),
        use("working_directory", cd="sub"),
        use("read", file_path="../empty"),
        use("working_directory", cd="nowhere"),
    ]


@pytest.mark.parametrize("kind", ["python", "shell"])
def test_the_same_script_gives_the_same_results(harness, start_server, project, kind):
    server = start_server(kind).register()
    populate(project)
    populate(server.local("/srv/app"))
    mirror = farhand("open", "box:/srv/app").stdout.strip()

    def play(cwd, root, name):
        results = harness.run(cwd, *script(root))
        texts = [(result.is_error, result.text.replace(name, "WORKSPACE")) for result in results]
        texts = [(failed, text.removesuffix(f". {NAME_IT}")) for failed, text in texts]
        # ripgrep's versions word a bad pattern differently.
        return [(failed, re.sub(r"(?s)(?<=by ripgrep:).*", "", text)) for failed, text in texts]

    local = play(project, project, str(project))
    remote = play(mirror, server.local("/srv/app"), "ssh://box/srv/app")

    assert len(local) == len(script(project))
    assert remote == local
    assert [path.name for path in Path(mirror).iterdir()] == ["AGENTS.md"]
