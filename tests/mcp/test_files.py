"""The six file tools."""

import asyncio
import math
import os
from unittest.mock import AsyncMock

import pytest

from farhand.gate import audit
from farhand.host.fleet import Fleet
from farhand.workspace import findings, snapshot
from tests.support.mcp import MODES, Person, call, refusal, text_of

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "a1B2c3"


@pytest.mark.parametrize("kind", ["python", "busybox"])
async def test_work_inside_the_workspace_needs_nobody(start_server, connect, kind):
    server = start_server(kind).register()
    file = server.put("/srv/home/app/main.py", f"\ufeffone\r\nkey = '{TOKEN}'\r\n")
    async with connect("box:~/app") as client:
        read = await call(client, "remote_read", file_path="main.py")
        await call(client, "remote_edit", file_path="main.py", old_string="one", new_string="1\nTWO")
        await call(client, "remote_edit", file_path="./main.py", old_string="TWO", new_string="two")
        await call(client, "remote_write", file_path="new/é.txt", content="first")
        await call(client, "remote_write", file_path="ssh://box/srv/home/app/new/é.txt", content="second")
        listing = await call(client, "remote_list")
        server.local("/srv/link").symlink_to("home/app/new")
        for path in ("box:/srv/link", "ssh://box/srv/link/../new"):
            assert text_of(await call(client, "remote_list", path=path)) == "é.txt (6 bytes)"
        assert "not found" in await refusal(client, "remote_list", path="absent")

    assert text_of(read) == f"1: one\n2: key = '{TOKEN}'\n\n(End of file - total 2 lines)"
    assert read.structured_content is None, "clients would show the model that instead, escaped"
    assert listing.structured_content["entries"][1] == {"name": "new", "type": "directory"}
    assert file.read_bytes().decode() == f"\ufeff1\r\ntwo\r\nkey = '{TOKEN}'\r\n"
    assert server.local("/srv/home/app/new/é.txt").read_text() == "second"
    assert text_of(listing) == f"main.py ({file.stat().st_size} bytes)\nnew/"
    assert [(record.command, record.stage, record.outcome) for record in audit.recent(9)][1:] == [
        ("replace one match in /srv/home/app/main.py", "workspace", "done"),
        ("create /srv/home/app/new/é.txt with 5 bytes", "workspace", "done"),
        ("overwrite /srv/home/app/new/é.txt with 6 bytes", "workspace", "done"),
    ]


async def test_a_file_is_changed_only_as_it_was_read(server, connect):
    changes = {"remote_write": {"content": "x"}, "remote_edit": {"old_string": "one", "new_string": "x"}}
    async with connect() as client:
        for tool, change in changes.items():
            assert "remote_read first" in await refusal(client, tool, file_path="main.py", **change)
        await call(client, "remote_read", file_path="main.py")
        file = server.put("/srv/app/main.py", "one, by someone else\n")
        for tool, change in changes.items():
            assert "changed since it was read" in await refusal(client, tool, file_path="main.py", **change)
        assert "someone else" in text_of(await call(client, "remote_read", file_path="main.py"))
        assert file.read_text() == "one, by someone else\n"
        await call(client, "remote_write", file_path="main.py", content="x")
    assert file.read_text() == "x"


async def test_each_call_takes_the_fewest_round_trips(server, connect, fleet, monkeypatch):
    host, in_flight, trips = await fleet.host("box"), [], []

    def counted(primitive):
        async def counting(*arguments, **options):
            trips[-1] += not in_flight
            in_flight.append(None)
            try:
                return await primitive(*arguments, **options)
            finally:
                in_flight.pop()

        return counting

    for name in ("look", "scan", "read", "write", "run"):
        monkeypatch.setattr(host, name, counted(getattr(host, name)))
    monkeypatch.setattr(snapshot, "MAX_AGE", math.inf)
    monkeypatch.setattr(Fleet, "host", AsyncMock(return_value=host))
    async with connect() as client:
        for tool, arguments in {
            "remote_exec": {"server": "box", "command": "ls"},
            "remote_list": {},
            "remote_glob": {"pattern": "*"},
            "remote_grep": {"pattern": "one"},
            "remote_read": {"file_path": "main.py"},
            "remote_edit": {"file_path": "main.py", "old_string": "one", "new_string": "1"},
            "remote_write": {"file_path": "new", "content": ""},
        }.items():
            trips.append(0)
            await call(client, tool, **arguments)
    assert trips == [1] * 7


async def test_edits_sent_at_once_all_land(server, connect):
    file = server.put("/srv/app/main.py", "a b c d e")
    async with connect() as client:
        await call(client, "remote_read", file_path="main.py")
        edits = [{"old_string": letter, "new_string": letter.upper()} for letter in "abcde"]
        await asyncio.gather(*(call(client, "remote_edit", file_path="main.py", **edit) for edit in edits))
    assert file.read_text() == "A B C D E"


async def test_a_workspace_may_be_a_link_and_is_on_one_server(server, connect):
    server.register("other").local("/srv/current").symlink_to("app")
    async with connect("box:/srv/current") as client:
        await call(client, "remote_write", file_path="ssh://box/srv/app/new", content="")
        for path in ("ssh://other/srv/app/x", "ssh://box/srv/app2/x"):
            assert "outside the workspace" in await refusal(
                client, "remote_write", file_path=path, content=""
            )


@pytest.mark.parametrize("mode", MODES)
async def test_any_other_write_asks_and_shows_the_real_path(server, connect, outcomes, mode):
    server.local("/srv/app/out").symlink_to("/srv/home")
    person = Person("decline")
    async with connect(person=person, mode=mode) as client:
        for path in ("../home/x", "out/x", "ssh://box/srv/home/x"):
            assert "declined" in await refusal(client, "remote_write", file_path=path, content="a\x1b[2Jb")
            assert "create /srv/home/x with 6 bytes" in person.questions[-1]
            assert r"a\x1b[2Jb" in person.questions[-1]
        assert not server.local("/srv/home/x").exists()
        person.action = "accept"
        await call(client, "remote_write", file_path="out/x", content="old" + "." * 9000)
        assert "1003 more characters, not shown" in person.questions[-1]
        edit = {"file_path": "out/x", "new_string": "new"}
        assert "not found" in await refusal(client, "remote_edit", old_string="absent", **edit)
        await call(client, "remote_edit", old_string="old", **edit)
        assert "'old' → 'new'" in person.questions[-1]
    assert server.local("/srv/home/x").read_text().startswith("new.")
    assert len(person.questions) == 5
    assert outcomes() == [*["declined"] * 3, "done", "done"]


async def test_what_changes_while_the_person_decides_is_not_overwritten(server, connect, outcomes):
    person = Person(meanwhile=lambda: server.put("/srv/app/main.py", "theirs"))
    async with connect(None, person=person) as client:
        await call(client, "remote_read", file_path="ssh://box/srv/app/main.py")
        message = await refusal(client, "remote_write", file_path="ssh://box/srv/app/main.py", content="ours")
        assert "changed since it was read" in message
        person.meanwhile = lambda: server.local("/srv/new").symlink_to("/srv/home")
        await refusal(client, "remote_write", file_path="ssh://box/srv/new/x", content="ours")
    assert server.local("/srv/app/main.py").read_text() == "theirs"
    assert not server.local("/srv/home/x").exists()
    assert outcomes() == ["failed", "failed"]


async def test_paths_that_cannot_be_used(server, connect):
    server.put("/srv/app/binary", b"\0")
    os.mkfifo(server.local("/srv/app/pipe"))
    expected = {
        "/srv/app/main.py": "ssh://box/srv/app/main.py",
        "~/x": "not expanded",
        "ssh://box/~/x": "not expanded",
        "box:main.py": "ssh://box/absolute/path",
        "ssh://nowhere/x": "No server is called",
        "absent": '"ssh://box/srv/app/absent": not found',
        "a\0b": "NUL",
        "binary": "binary file. For what is not text in some `encoding`, use remote_exec",
        "pipe": "not a regular file",
        ".": "not a regular file",
        "": "Bad arguments",
    }
    async with connect() as client:
        for path, message in expected.items():
            assert message in await refusal(client, "remote_read", file_path=path)
        assert "not a regular file" in await refusal(client, "remote_write", file_path="pipe", content="")
        assert "NUL" in await refusal(client, "remote_list", path="a\0b")
        assert "as path" in await refusal(client, "remote_glob", pattern="ssh://box/srv/app/*")
        assert "as path" in await refusal(client, "remote_glob", pattern="/srv/app/*")
        assert "not a directory" in await refusal(client, "remote_list", path="main.py")
    async with connect(None) as client:
        assert "ssh://ALIAS/" in await refusal(client, "remote_read", file_path="main.py")
        assert "ssh://ALIAS/" in await refusal(client, "remote_list")
    async with connect("box:/srv/typo") as client:
        assert "Check --workspace" in await refusal(client, "remote_write", file_path="x", content="")


@pytest.mark.parametrize("workspace", [None, "box:/srv/app"])
async def test_credentials_outside_the_workspace_need_a_person(server, connect, workspace):
    server.put("/srv/home/.ssh/id_ed25519", "secret")
    server.local("/srv/app/link").symlink_to("/srv/home/.ssh/id_ed25519")
    server.put("/srv/other/tls/site.key", "secret")
    server.put("/srv/other/notes", "no secret")
    async with connect(workspace) as client:
        for path in ("ssh://box/srv/home/.ssh/id_ed25519", "ssh://box/srv/app/link"):
            assert "credential" in await refusal(client, "remote_read", file_path=path)
            assert "credential" in await refusal(client, "remote_grep", pattern=".", path=path)
        found = await call(client, "remote_grep", pattern="secret", path="ssh://box/srv/other")
    lines = {match["path"]: match["line"] for match in found.structured_content["matches"]}
    assert lines["ssh://box/srv/other/notes"] == "no secret"
    assert lines["ssh://box/srv/other/tls/site.key"].startswith("[not shown")


async def test_credentials_are_read_once_approved_or_inside_the_workspace(server, connect, outcomes):
    server.put("/srv/app/.env", "ours")
    server.put("/srv/other/site.key", "theirs")
    person = Person()
    async with connect(person=person) as client:
        assert "ours" in text_of(await call(client, "remote_read", file_path=".env"))
        assert "ours" in text_of(await call(client, "remote_grep", pattern=".", path=".env"))
        assert not person.questions
        assert "theirs" in text_of(await call(client, "remote_read", file_path="../other/site.key"))
        assert "theirs" in text_of(await call(client, "remote_grep", pattern=".", path="../other/site.key"))
    assert ["/srv/other/site.key" in question for question in person.questions] == [True, True]
    assert outcomes() == ["done", "done"]


async def test_reading_and_listing_are_bounded(server, connect):
    server.put("/srv/app/many", "".join(f"{number}\n" for number in range(1, 2501)))
    server.put("/srv/app/wide", ("x" * 5000 + "\n") * 100)
    server.put("/srv/app/empty", "")
    for number in range(1001):
        server.put(f"/srv/app/full/{number}", "")
    async with connect() as client:

        async def read(path, **window):
            return text_of(await call(client, "remote_read", file_path=path, **window))

        assert (await read("many", limit=9999)).endswith("1-2000 of 2500. Use offset=2001 to continue.)")
        assert await read("many", offset=2500) == "2500: 2500\n\n(End of file - total 2500 lines)"
        assert (await read("many", offset=7, limit=2)).startswith("7: 7\n8: 8\n\n")
        assert "past its 2500 lines" in await refusal(client, "remote_read", file_path="many", offset=2501)
        assert (await read("wide")).count("line truncated") == 19
        assert "Showing 19 of 100" in text_of(await call(client, "remote_grep", pattern="^x", path="wide"))
        assert await read("empty") == "(End of file - total 0 lines)"
        assert "Showing 1000 of 1001" in text_of(await call(client, "remote_list", path="full"))


@pytest.mark.parametrize("hide", [[], ["rg"]], ids=["ripgrep", "finder"])
async def test_searching(start_server, connect, hide, monkeypatch):
    server = start_server(hide=hide, unprivileged=True).register()
    server.put("/srv/app/src/a.py", f"no\r\nhit {TOKEN}\r\n")
    server.put("/srv/app/.git/b.py", "hit\n")
    server.put(os.fsdecode(b"/srv/other/caf\xe9\n.txt"), b"hit \xff\n")
    for number in range(101):
        server.put(f"/srv/many/{number}", "hit\n" * 100)
    async with connect() as client:

        async def found(tool, pattern, **arguments):
            return text_of(await call(client, f"remote_{tool}", pattern=pattern, **arguments))

        assert await found("glob", "*.py") == await found("glob", "./src/*") == "src/a.py"
        assert await found("glob", "/a.py", path="src") == "src/a.py"
        assert await found("glob", "*.c") == "No files found"
        assert (
            await found("grep", "^no") == await found("grep", "no", path="src/a.py") == "src/a.py\nLine 1: no"
        )
        assert TOKEN not in await found("grep", "hit")
        assert await found("grep", "hit", include="*.c") == "No matches found"
        odd = await found("grep", "hit", path="ssh://box/srv/other")
        assert odd == "ssh://box/srv/other/caf\ufffd\\n.txt\nLine 1: hit \ufffd"
        assert r"caf\udce9\n.txt" in text_of(await call(client, "remote_list", path="../other"))
        assert "regex parse error" in await refusal(client, "remote_grep", pattern="(")
        assert "not found" in await refusal(client, "remote_grep", pattern="x", path="absent")

        assert "Showing 100 of 101 paths" in await found("glob", "*", path="../many")
        assert "Showing 250 of 10100 matches" in await found("grep", "hit", path="../many")
        server.put("/srv/app/locked", "").chmod(0)
        assert "Permission denied" in await found("grep", "no")
        monkeypatch.setattr(findings, "RAW_BYTES", 1000)
        assert "of more than" in await found("grep", "hit", path="../many")
