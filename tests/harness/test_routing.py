"""Which machine a path is on, and what the fence lets the file tools change there."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from tests.support import processes
from tests.support.cli import farhand
from tests.support.model import bash, use
from tests.support.processes import those


def test_workspace_write_stops_at_the_real_edge_of_the_workspace(harness, server, mirror):
    server.put("/srv/outside/keep", "kept")
    server.local("/srv/app/door").symlink_to("/srv/outside")
    server.local("/srv/app/dangling").symlink_to("/srv/outside/new")
    escapes = ["../outside/new", "door/new", "door/../escaped", "dangling", "ssh://box/srv/application/x"]

    *refused, inside = harness.run(
        mirror,
        *(use("write", file_path=path, content="x") for path in [*escapes, "../" * 20 + "tmp/x"]),
        use("write", file_path="ssh://box/srv/outside/../app/inside", content="x"),
    )

    assert all("denied under workspace-write" in result.text for result in refused)
    assert not inside.is_error
    assert sorted(path.name for path in server.disk.iterdir()) == ["app", "home", "outside"]
    assert [path.name for path in server.local("/srv/outside").iterdir()] == ["keep"]


def test_read_only_changes_nothing_and_full_access_anything(harness, server, mirror):
    steps = [
        use("read", file_path="main.py"),
        use("edit", file_path="main.py", old_string="hello", new_string="bye"),
        use("write", file_path="../elsewhere", content="x"),
    ]
    assert [result.is_error for result in harness.run(mirror, *steps, mode="read-only")] == [
        False,
        True,
        True,
    ]
    assert server.local("/srv/app/main.py").read_text() == "print('hello')\n"

    assert not any(result.is_error for result in harness.run(mirror, *steps, mode="danger-full-access"))
    assert server.local("/srv/elsewhere").read_text() == "x"


def test_a_bare_path_is_local_unless_it_is_ambiguous(harness, server, mirror, project):
    (project / "notes").write_text("local notes\n")
    server.put("/srv/data/a.log", "an error\n")

    local, local_bash, file, workdir, by_url, in_url, in_command, grep, glob = harness.run(
        mirror,
        use("read", file_path=str(project / "notes")),
        bash("test -e /srv/app/main.py || echo local notes", workdir="/"),
        use("read", file_path="/srv/app/main.py"),
        bash("ls", workdir="/srv/app"),
        use("read", file_path="ssh://box/srv/data/a.log"),
        bash("pwd", workdir="ssh://box/srv/data"),
        bash(f"echo {mirror}/main.py"),
        use("grep", pattern="error", path="ssh://box/srv/data"),
        use("glob", pattern="*.py", path=mirror),
    )

    for result in (local, local_bash):
        assert "local notes" in result.text
        assert "on the local machine, not on box" in result.text
    assert file.is_error
    assert "ssh://box/srv/app/main.py" in file.text
    assert workdir.is_error
    assert "ssh://box/srv/app" in workdir.text
    assert "an error" in by_url.text
    assert in_url.text.strip() == "/srv/data"
    assert in_command.text.strip() == "/srv/app/main.py"
    assert "ssh://box/srv/data/a.log" in grep.text
    assert glob.text.strip() == "main.py"


def test_a_local_conversation_reads_a_server_but_cannot_write_there(harness, server, mirror, project):
    (project / "shortcut").symlink_to(mirror)

    read, grep, linked, write, unknown = harness.run(
        project,
        use("read", file_path="ssh://box/srv/app/main.py"),
        use("grep", pattern="hello", path="ssh://box/srv/app"),
        use("read", file_path="shortcut/main.py"),
        use("write", file_path=f"{mirror}/new", content="x"),
        use("read", file_path="ssh://nowhere/etc/hosts"),
    )

    assert all("hello" in result.text for result in (read, grep, linked))
    assert "denied" in write.text
    assert "No server is called 'nowhere'" in unknown.text
    assert not server.local("/srv/app/new").exists()


def test_local_work_goes_on_without_the_python_side(harness, isolated, mirror, project):
    for launch in isolated.glob("dsh/profiles/*/node_modules/dsh-farhand/launch.json"):
        launch.write_text(json.dumps({**json.loads(launch.read_text()), "python": "/no/such/python"}))

    write, run, grep, *remote = harness.run(
        project,
        use("write", file_path="a", content="local\n"),
        bash("cat a"),
        use("grep", pattern="local"),
        use("read", file_path=f"{mirror}/AGENTS.md"),
        use("write", file_path=f"{mirror}/b", content="x"),
        bash("touch c", workdir=mirror),
    )

    assert not write.is_error
    assert "local" in run.text
    assert "local" in grep.text
    assert all("Python side" in result.text for result in remote)
    assert [path.name for path in Path(mirror).iterdir()] == ["AGENTS.md"]


@pytest.mark.parametrize("row", ["attachment-local", "jobs", "approval"])
def test_remote_work_goes_on_without_an_optional_service(harness, server, mirror, row):
    harness.patches.append({"id": row, "disabled": True})

    write, run, proved, unproved = harness.run(
        mirror,
        use("write", file_path="new", content="remote\n"),
        bash("cat new"),
        use("remote_exec", server="box", command="cat /srv/app/new"),
        use("remote_exec", server="box", command="rm -rf /srv/home"),
    )

    assert not write.is_error
    assert run.text.strip() == "remote"
    assert server.local("/srv/app/new").read_text() in proved.text
    assert "nobody could be asked" in unproved.text
    assert server.home.exists()


def test_a_killed_python_side_and_a_deleted_mirror_come_back(harness, isolated, mirror):
    def after_the_damage(_):
        [bridge] = those(harness.processes(), lambda each: "farhand.harness.bridge" in each.cmdline())
        bridge.kill()
        processes.wait_until(lambda: not bridge.is_running())
        shutil.rmtree(isolated / "farhand/mirrors")
        return use("read", file_path="main.py")

    [read] = harness.run(mirror, after_the_damage)

    assert "hello" in read.text
    assert Path(mirror, "AGENTS.md").exists()
    processes.wait_until(lambda: not harness.processes())


def test_a_mirror_never_becomes_local_or_another_machine(harness, start_server, mirror, project):
    other = start_server()
    other.put("/srv/app/main.py", "another machine\n")
    read = use("read", file_path=f"{mirror}/main.py")

    def after(*arguments):
        return lambda _: farhand(*arguments) and read

    removed, replaced, reopened = harness.run(
        project,
        after("server", "remove", "box"),
        lambda _: other.register("box") and read,
        after("open", "box:/srv/app"),
    )

    assert "No server is called 'box'" in removed.text
    assert "farhand open box:/srv/app" in replaced.text
    assert "another machine" in reopened.text


def test_workflows_and_subagents_work_in_a_remote_workspace(harness, mirror):
    harness.model.delegated = {
        "First task": [bash("cat main.py"), "Seen."],
        "Second task": [bash("pwd"), "Seen."],
    }

    workflow, in_workflow, _, in_subagent = harness.run(
        mirror,
        use("workflow", script="return await agent('First task')", meta={"name": "w", "description": "d"}),
        use("subagent", description="Look", prompt="Second task"),
        harness.model.once_delegated("Done."),
        # The harness's sandbox hides /tmp, and with it the program that runs a workflow, if that is there.
        mode="danger-full-access" if sys.prefix.startswith("/tmp/") else "workspace-write",
    )

    assert "Seen." in workflow.text
    assert "print('hello')" in in_workflow.text
    assert in_subagent.text.strip() == "/srv/app"
