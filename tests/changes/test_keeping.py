"""What is kept of a model's writes, edits and copies, for how long, and who may see or undo it."""

import json
import os
import stat
import time

import pytest

from farhand import Client, FileError, InputError, MovedError, RefusedError, limits, store
from farhand.changes import contents, journal
from farhand.gate import audit
from farhand.host.python_driver import PythonHost
from farhand.servers import registry
from tests.changes.trees import tree
from tests.ssh.terminal import Terminal
from tests.support.cli import farhand
from tests.support.mcp import Person, call, mcp_client, refusal, text_of


async def rewrite(client, path, text):
    await client.files.read(path)
    await client.files.write(path, text)
    return client.changes.get().id


def kept():
    return sorted(each.read_bytes() for each in contents.folder().iterdir())


async def test_each_content_is_kept_once_privately_and_costs_no_call(box, model, monkeypatch):
    names = [f"file{number}" for number in range(20)]
    for name in names:
        box.put(f"/srv/app/{name}", "x" * (2 * limits.MIB) if name == "file0" else "old\n")
        await model.files.read(name)
    monkeypatch.setattr(PythonHost, "read", None)

    for name in names:
        await model.files.write(name, "new\n")

    assert kept() == [b"new\n", b"old\n", b"x" * (2 * limits.MIB)]
    folder = store.folder() / "changes"
    assert {stat.S_IMODE(each.stat().st_mode) for each in (folder, *folder.rglob("*"))} == {0o600, 0o700}
    assert json.loads(next(folder.glob("*.jsonl")).read_text().splitlines()[0])["version"] == 1


async def test_what_is_not_kept_is_said_in_the_question(box, model, asked, monkeypatch):
    monkeypatch.setattr(limits, "KEPT_FILE_BYTES", 10)
    box.put("/srv/else/prod.env", "A=secret\n")
    box.put("/srv/else/large", "x" * 11)
    box.put("/srv/app/.env", "A=ours\n")

    for path in ("box:/srv/else/prod.env", "box:/srv/else/large"):
        await rewrite(model, path, "new")
        assert "cannot be undone" in asked[-1]
        await model.copy("main.py", path) if path.endswith("env") else None
        assert "cannot be undone" in asked[-1]
        undo = await model.undo()
        assert (undo.id, f"{path} is left as it is" in undo.remarks[0]) == (None, True)
    await rewrite(model, ".env", "A=2\n")

    assert kept() == [b"A=2\n", b"A=ours\n"]


async def test_a_person_and_a_failure_leave_no_change_set(start_server, client):
    server = start_server(unprivileged=True).register()
    server.put("/srv/app/locked/file", "old").parent.chmod(0o555)
    await client.files.write("box:/srv/app/persons", "text")

    async with Client("box:/srv/app") as model:
        with pytest.raises(FileError):
            await model.files.write("locked/new", "text")

    assert client.changes.list() == []


async def test_a_copy_of_a_folder(box, model, tmp_path):
    for path, text in {"main.py": "two\n", "new/deep": "new\n", "link": "was a link"}.items():
        box.put(f"/srv/source/{path}", text).chmod(0o755)
    box.local("/srv/app/link").symlink_to("main.py")
    before = tree(box.local("/srv/app"))

    await model.copy("box:/srv/source/.", ".")

    assert [row.diff[1:] for row in await model.changes.diff() if row.path.endswith(".py")] == [
        ["-one", "+two"]
    ]
    await model.undo()
    assert tree(box.local("/srv/app")) == before


@pytest.mark.parametrize(
    "meddling",
    ["echo theirs >main.py", "rm main.py", "chmod 600 b", "echo theirs >gone", "mv sub x; ln -s x sub"],
)
async def test_a_conflict_changes_nothing_and_names_the_file(box, model, client, meddling):
    for name in ("gone", "sub/file"):
        box.put(f"/srv/app/{name}", "old\n")
    await model.run("box", "echo two >main.py; echo a >a; echo b >b; rm gone sub/file")
    await client.run("box", meddling, cwd="/srv/app")
    before = tree(box.local("/srv/app"))

    with pytest.raises(FileError, match=f"changed since: box:/srv/app/{meddling.split()[-1].lstrip('>')}"):
        await model.undo()

    assert tree(box.local("/srv/app")) == before


async def test_so_does_a_change_in_the_middle_of_the_turn_or_while_a_person_decides(box, model, in_turn):
    turn, file = await in_turn(model, 1), box.put("/srv/else/file", "one\n")
    await rewrite(turn, "main.py", "two\n")
    box.put("/srv/app/main.py", "two\ntheirs\n")
    await rewrite(turn, "main.py", "three\ntheirs\n")
    with pytest.raises(FileError, match="changed since"):
        await turn.undo()

    async with Client(
        ask=lambda question: "undo" not in question or bool(file.write_text("theirs"))
    ) as other:
        await rewrite(other, "box:/srv/else/file", "two\n")
        with pytest.raises(FileError, match="changed since"):
            await other.undo()

    assert file.read_text() == "theirs"


async def test_an_alias_that_has_moved_is_not_written(box, model, client):
    await rewrite(model, "main.py", "two\n")
    registry.update("box", port=1)

    with pytest.raises(MovedError):
        await client.undo()


async def test_age_and_size_are_bounded(box, model, monkeypatch):
    names = [await rewrite(model, "main.py", f"{number}" * 10_000) for number in range(4)]
    long_ago = time.time() - 86_400 * (limits.KEPT_DAYS + 1)
    os.utime(store.folder() / f"changes/{names[0]}.jsonl", (long_ago, long_ago))

    assert [each.id for each in model.changes.list()] == names[:0:-1]
    assert b"one\n" not in kept()
    monkeypatch.setattr(limits, "KEPT_BYTES", 25_000)
    assert [each.id for each in model.changes.list()] == names[-1:]
    assert kept() == [b"2" * 10_000, b"3" * 10_000]


async def test_damage_is_named_and_nothing_is_written_from_it(box, model):
    name = await rewrite(model, "main.py", "two\n")
    file = store.folder() / f"changes/{name}.jsonl"
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n") + b'\n{"torn')
    (contents.folder() / contents.keep(b"one\n")).write_text("damaged")

    with pytest.raises(FileError, match=r"no longer kept: box:/srv/app/main\.py"):
        await model.undo(name.upper())
    with pytest.raises(InputError, match="no change set"):
        await model.undo("../config")
    file.write_text(file.read_text().replace('"version": 1', '"version": 2'))
    assert "newer Farhand" in farhand("changes", name, expect=1).stderr
    journal.sweep()
    assert file.exists()


async def test_over_mcp_and_on_the_command_line(box, model):
    others = await rewrite(model, "main.py", "two\n")
    key = (
        "-----BEGIN PRIVATE KEY-----\n"
        + "".join(f"{each * 64}\n" for each in "ABCDEFG")
        + "-----END PRIVATE KEY-----\n"
    )
    file, person = box.put("/srv/else/app.conf", f"password = hunter2\nport = 1\n{key}"), Person()
    old, url = file.read_text(), "ssh://box/srv/else/app.conf"
    new = old.replace("hunter2", "hunter3").replace("= 1", "= \x1b2").replace("D" * 64, "X" * 64)

    async with mcp_client("box:/srv/app", person=person) as client:
        await call(client, "remote_read", file_path=url)
        await call(client, "remote_write", file_path=url, content=new)
        [listed] = (await call(client, "remote_changes", action="list")).structured_content["change_sets"]
        diff = text_of(await call(client, "remote_changes", action="diff"))
        assert "no change set" in await refusal(client, "remote_changes", action="undo", id=others)
        person.action = "decline"
        assert "declined" in await refusal(client, "remote_changes", action="undo")
        assert "changed box:/srv/else/app.conf" in person.questions[-1]
        person.action = "accept"
        assert "services, databases" in text_of(await call(client, "remote_changes", action="undo"))

    assert (file.read_text(), audit.recent(1)[0].command) == (old, f"undo change set {listed['id']}")
    for shown in (diff, farhand("changes", listed["id"]).stdout):
        assert "+port = \\x1b2" in shown
        assert [each for each in ("hunter", "DDD", "XXX") if each in shown] == []
    undo, undone, first = json.loads(farhand("changes", "--json").stdout)
    assert (undo["undoes"], undone["undone_by"]) == (listed["id"], undo["id"])
    assert first["changes"][0]["path"] == "/srv/app/main.py"
    unasked = farhand("undo", expect=1)
    assert ("changed box:/srv/else/app.conf" in unasked.stdout, "--yes" in unasked.stderr) == (True, True)
    assert file.read_text() == old
    farhand("undo", "--yes")
    assert file.read_text() == new


async def test_at_a_terminal_undo_shows_what_it_will_do_and_asks(box, model):
    await rewrite(model, "main.py", "two\n")

    for answer, status, content in (("n", 1, "two\n"), ("y", 0, "one\n")):
        with Terminal("undo") as terminal:
            terminal.answer("Undo it?", answer)
            assert "changed box:/srv/app/main.py" in terminal.finish(status).partition("Undo it?")[0]
        assert box.local("/srv/app/main.py").read_text() == content


async def test_a_long_list_counts_the_rest(box, model):
    ran = await model.run("box", "touch a b c d e f g h i j k l")

    listed = (await model.call_tool("remote_changes", {"action": "list"})).text

    assert "changed while it ran: a, b, c, d, e and 7 more." in ran.checkpoint_note
    assert listed.splitlines()[10:] == ["  created box:/srv/app/j", "  and 2 more"]
    assert farhand("changes").stdout == f"{listed}\n"


async def test_a_diff_is_a_read_and_an_undo_a_write_by_that_user(start_machine, asked):
    file = start_machine().put("/srv/root/app.conf", "one\n")
    async with Client(ask=asked) as model:
        await rewrite(model, "ssh://root@box/srv/root/app.conf", "two\n")
        model._road.state.conversations[""].grants.clear()
        asked.answer = False
        with pytest.raises(RefusedError):
            await model.changes.diff()
        asked.answer = True
        assert (await model.changes.diff())[0].diff[1:] == ["-one", "+two"]
        model.caller.mode = "read-only"
        with pytest.raises(RefusedError, match="read-only"):
            await model.undo()
        model.caller.mode = "danger-full-access"
        await model.undo()

    assert (file.read_text(), "changes a file as root" in asked[-1]) == ("one\n", True)
