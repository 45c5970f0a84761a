"""What a checkpoint sees, what it leaves alone, and what it says when it cannot be taken."""

import asyncio
import os

import pytest

from farhand import Client, limits
from farhand.servers import registry
from tests.changes.trees import tree
from tests.host.far import Flights, until
from tests.support.cli import farhand
from tests.support.model import bash, use
from tests.support.processes import wait_until


def shown(client, name=None):
    return [str(row).replace("box:/srv/app/", "") for row in client.changes.rows(client.changes.get(name))]


async def test_it_names_what_changed_and_what_it_left_out(box, model, client, monkeypatch):
    monkeypatch.setattr(limits, "KEPT_FILE_BYTES", 100)
    for path, text in {".gitignore": "build/\n", "build/x": "", "large": "x" * 101, "old": "moved\n"}.items():
        box.put(f"/srv/app/{path}", text)
    script = "mv old new; chmod 600 main.py; echo 1 >build/x; echo 1 >>large; git init -q lib; touch lib/x"

    result = await model.call_tool("remote_exec", {"server": "box", "command": script})

    assert "changed while it ran: large, lib, main.py, new, old" in result.text
    assert "ignored files" in result.text
    assert shown(model, result.data["change_set"]) == [
        "changed large (cannot be undone, since it is over 16 MiB)",
        "created lib/ (cannot be undone, since it is a repository of its own)",
        "chmod   main.py (mode 644 → 600)",
        "renamed new (from /srv/app/old)",
    ]
    assert len((await model.undo()).remarks) == 3
    assert sorted(os.listdir(box.local("/srv/app"))) == [
        ".gitignore",
        "build",
        "large",
        "lib",
        "main.py",
        "old",
    ]


async def test_both_checkpoints_share_the_commands_round_trip(box, model, monkeypatch):
    await model.run("box", "touch first")
    ran = await Flights(monkeypatch).one(model.run("box", "touch second"))
    assert shown(model, ran.change_set) == ["created second"]
    assert not [*box.local("/srv/home/.farhand/checkpoints").glob("*/work/note.*")]


@pytest.mark.parametrize("kind", ["python", "shell"])
async def test_a_command_waits_for_its_checkpoint_and_is_not_timed_meanwhile(start_server, kind):
    server = start_server(kind).register(checkpoints=True, trusted=True)
    server.put("/srv/app/main.py", "")
    server.put("/srv/home/.bash_profile", "PATH=/srv/bin:$PATH\n")
    held = "touch /srv/held; while [ -e /srv/hold ]; do sleep 0.01; done"
    server.put("/srv/bin/git", f'#!/bin/sh\n{held}; exec /usr/bin/git "$@"\n').chmod(0o755)
    hold = server.put("/srv/hold", "")
    async with Client("box:/srv/app") as model:
        cancelled = asyncio.create_task(model.run("box", "touch never"))
        await until(server.local("/srv/held").exists)
        cancelled.cancel()
        await asyncio.wait([cancelled])
        server.local("/srv/held").unlink()

        running = asyncio.create_task(model.run("box", "touch late", timeout_ms=1000))
        await until(server.local("/srv/held").exists)
        await asyncio.wait([running], timeout=1.2)
        hold.unlink()
        ran = await running
        assert not ran.timed_out
        assert ran.checkpoint_note.startswith("changed while it ran: late.")
    assert not server.local("/srv/app/never").exists()


async def test_what_was_ignored_is_not_taken_for_new_and_stays(box, model):
    files = {
        ".gitignore": "*.db\ndata/\n",
        "app.db": "",
        "data/deep/x": "",
        "venv/.gitignore": "*",
        "venv/x": "",
    }
    for path, text in files.items():
        box.put(f"/srv/app/{path}", text)
    before = tree(box.local("/srv/app"))

    await model.run("box", "rm .gitignore venv/.gitignore; touch new")
    await model.undo()
    assert tree(box.local("/srv/app")) == before

    box.put("/srv/app/.gitignore", "*.pyc\n")
    await model.run("box", "mkdir out; touch out/a out/a.pyc")
    assert "out was left, since it is not empty" in (await model.undo()).remarks[0]
    assert os.listdir(box.local("/srv/app/out")) == ["a.pyc"]


async def test_nothing_of_the_project_s_or_the_login_s_git_is_used(box, client):
    trap = "touch /srv/ran"
    settings = f'[core]\nfsmonitor = {trap}\nautocrlf = true\n[filter "f"]\nclean = {trap}\nsmudge = {trap}\n'
    await client.run("box", "git init -q /srv/app")
    for path in ("home/.gitconfig", "home/.config/git/config", "app/.git/config"):
        box.put(f"/srv/{path}", settings)
    box.put("/srv/app/.git/hooks/post-index-change", f"#!/bin/sh\n{trap}\n").chmod(0o755)
    box.put("/srv/app/.gitattributes", "* filter=f text eol=lf ident working-tree-encoding=UTF-16\n")
    box.put("/srv/app/dos", b"$Id: x $\r\n")
    box.put("/srv/home/.profile", "export GIT_DIR=/srv/app/.git GIT_INDEX_FILE=/srv/app/.git/index\n")
    before = tree(box.local("/srv/app"))

    async with Client("box:/srv/app") as model:
        await model.run("box", "rm dos")
        await model.undo()

    assert (tree(box.local("/srv/app")), box.local("/srv/ran").exists()) == (before, False)
    assert (box.home / ".farhand").stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize(
    ("workspace", "hide", "why"),
    [
        ("/srv/app", ["git"], "has no git"),
        ("/srv/app", ["awk"], "has no awk"),
        ("~", [], "login's home"),
        ("/", [], "login's home"),
        ("/srv/big", [], "over"),
    ],
)
async def test_where_there_can_be_none_it_says_so_once(start_server, monkeypatch, workspace, hide, why):
    monkeypatch.setattr(limits, "CHECKPOINT_FILES", 5)
    server = start_server(hide=hide).register(checkpoints=True, trusted=True)
    for path in ("app/file", *(f"big/{number}" for number in range(6))):
        server.put(f"/srv/{path}", "")

    async with Client(f"box:{workspace}") as model:
        first, second = [await model.run("box", "touch /srv/app/new") for _ in range(2)]

    assert (first.exit_code, why in first.checkpoint_note, second.checkpoint_note) == (0, True, "")


async def test_a_failure_is_said_each_time_and_a_broken_store_mends(box, model):
    obstacle = box.put("/srv/home/.farhand", "a file")
    for _ in range(2):
        assert "a checkpoint failed" in (await model.run("box", "touch a")).checkpoint_note
    obstacle.unlink()
    await model.run("box", "touch a")
    next(box.home.glob(".farhand/checkpoints/*/index")).write_text("damaged")

    failed, mended = [await model.run("box", f"touch {name}") for name in "bc"]

    assert ("a checkpoint failed" in failed.checkpoint_note, shown(model, mended.change_set)) == (
        True,
        ["created c"],
    )


async def test_none_is_taken_for_a_read_a_person_or_by_default(box, model, client):
    await model.run("box", "ls")
    await client.run("box", "touch /srv/app/a")
    for fields in ({"checkpoints": None}, {"checkpoints": False, "sandbox": "on"}):
        registry.update("box", **fields)
        await model.run("box", "touch b")
    assert not (box.home / ".farhand").exists()

    registry.update("box", checkpoints=None)
    assert (await model.run("box", "touch c")).change_set


async def test_a_job_a_terminal_and_what_others_do_meanwhile(box, model):
    waiting = "touch begun; until [ -e go ]; do sleep 0.05; done"
    job = await model.jobs.start("box", f"{waiting}; echo job >>main.py")
    running = asyncio.create_task(model.run("box", f"{waiting}; touch own", timeout_ms=60_000))
    await asyncio.to_thread(wait_until, box.local("/srv/app/begun").exists)
    await model.files.read("main.py")
    await model.files.write("main.py", "two\n")
    await model.files.write("go", "")
    await running

    await model.jobs.wait(job.id)
    rows = [row for each in model.changes.list() for row in await model.changes.diff(each.id)]
    assert sorted(os.path.basename(row.path) for row in rows) == ["begun", "go", "main.py", "main.py", "own"]
    assert [row.diff[1:] for row in rows if row.path.endswith(".py")] == [[" two", "+job"], ["-one", "+two"]]

    shell = await model.jobs.start("box", "sh", terminal=True)
    news = await model.jobs.send(shell.id, "rm own\n")
    assert (shown(model), "Changed while it ran: own" in news.job.note) == (["removed own"], True)


async def test_a_command_that_times_out_or_is_cancelled_is_recorded(box, model):
    assert (await model.run("box", "touch a; sleep 300", timeout_ms=1500)).timed_out
    running = asyncio.create_task(model.run("box", "touch b; sleep 300"))
    await asyncio.to_thread(wait_until, box.local("/srv/app/b").exists)
    running.cancel()
    await asyncio.gather(running, return_exceptions=True)

    assert [shown(model, each.id) for each in model.changes.list()] == [["created b"], ["created a"]]


async def test_the_store_drops_what_is_too_old(box, model):
    name = (await model.run("box", "echo two >main.py")).change_set
    [store] = box.home.glob(".farhand/checkpoints/*")
    for reference in list(store.glob("refs/kept/*")):
        reference.rename(reference.with_name(f"1-{reference.name}"))
    (store / "state").write_text(" ".join([*(store / "state").read_text().split()[:2], "0\n"]))
    unused = box.put("/srv/home/.farhand/checkpoints/unused/version", "1\n")
    os.utime(unused, (0, 0))

    assert (await model.run("box", "echo three >main.py")).change_set

    assert (await model.changes.diff(name))[0].diff == ["[no diff: it is no longer kept]"]
    assert (await model.changes.diff())[0].diff[1:] == ["-two", "+three"]
    assert not unused.parent.exists()


def test_a_turn_of_the_harness_is_one_change_set_with_its_subagent_s(box, harness, client):
    before = tree(box.local("/srv/app"))
    harness.model.delegated["Do it."] = [use("write", file_path="sub/new", content="new\n")]

    *_, listed, undone = harness.run(
        farhand("open", "box:/srv/app").stdout.strip(),
        use("read", file_path="main.py"),
        use("edit", file_path="main.py", old_string="one", new_string="two"),
        use("subagent", description="Write", prompt="Do it."),
        bash("until [ -e sub/new ]; do sleep 0.1; done; echo three >>main.py; ln -s main.py link"),
        use("remote_changes", action="list"),
        use("remote_changes", action="undo"),
    )

    assert len(listed.text.splitlines()) == 5, listed.text
    assert (undone.is_error, tree(box.local("/srv/app")), len(client.changes.list())) == (False, before, 2)
