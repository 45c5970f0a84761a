"""The harness's own tools, as root and in a container."""

import json
import os

from farhand.gate import audit
from tests.support.cli import farhand
from tests.support.machine import WEB
from tests.support.model import bash, use

CONF = "ssh://root@box/srv/root/app.conf"


def test_a_root_owned_file_is_edited_after_its_diff_is_approved(harness, guarded):
    file = guarded.local("/srv/root/app.conf")
    os.chown(file, 0, WEB)
    guarded.put("/srv/home/app/readme", "")
    mirror = farhand("open", "box:/srv/home/app").stdout.removesuffix("\n")

    denied, read, declined, edit, grep, tail, git = harness.run(
        mirror,
        use("read", file_path="ssh://box/srv/root/app.conf"),
        use("read", file_path=CONF),
        use("write", file_path=CONF, content="workers 2\n"),
        use("edit", file_path=CONF, old_string="80", new_string="8080"),
        use("grep", pattern="port", path="ssh://root@box/srv/root"),
        bash("sudo tail -n 1 /srv/root/app.conf"),
        bash("sudo git status"),
        answers=["allowed-once", "rejected", "allowed-once", "rejected"],
    )

    assert CONF in denied.text
    assert "port 80" in read.text
    assert [each.is_error for each in (declined, edit, git)] == [True, False, True]
    assert "port 8080" in grep.text
    assert tail.text == "port 8080\n"
    assert file.read_text() == "workers 2\nport 8080\n"
    assert (file.stat().st_uid, file.stat().st_gid, file.stat().st_mode & 0o7777) == (0, WEB, 0o640)
    to_read, to_write, to_edit, _ = harness.questions
    assert "read as root on this server for the rest of the conversation" in to_read
    assert "-port 80" in to_write
    assert "-port 80\\n+port 8080" in json.dumps(to_edit)
    assert "c0rrect" not in json.dumps(harness.model.requests)
    assert [(each.server, each.user) for each in audit.recent(9) if each.tool == "edit"] == [
        ("root@box", "root")
    ]


def test_leave_to_read_as_root_ends_with_the_conversation(harness, machine, tmp_path):
    for answer in ("allowed-once", "rejected"):
        listed, read = harness.run(
            tmp_path,
            use("glob", pattern="*", path="ssh://root@box/srv/root"),
            use("read", file_path=CONF),
            mode="danger-full-access" if answer == "rejected" else "workspace-write",
            answers=[answer, answer],
        )
        assert [listed.is_error, read.is_error] == [answer == "rejected"] * 2


def test_a_workspace_in_a_busybox_container(harness, start_machine):
    root = start_machine(login="root").run_container("app")
    (root / "app").mkdir()
    (root / "app/AGENTS.md").write_text("Always sign with a haiku.")
    (root / "app/main.sh").write_text("echo old\n")
    farhand("server", "add", "app", "--via", "box", "--container", "app")
    mirror = farhand("open", "app:/app").stdout.removesuffix("\n")

    *changes, run = harness.run(
        mirror,
        use("read", file_path="main.sh"),
        use("edit", file_path="main.sh", old_string="old", new_string="new"),
        use("write", file_path="docs/notes.md", content="# Notes\n"),
        bash("pwd; sh main.sh; cat docs/notes.md; readlink /bin/sh"),
    )

    assert not any(each.is_error for each in changes)
    assert run.text == "/app\nnew\n# Notes\nbusybox\n"
    assert "Always sign with a haiku." in json.dumps(harness.model.requests[0])
    assert audit.recent(1)[0].container == "app"
