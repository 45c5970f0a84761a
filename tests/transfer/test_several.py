"""A copy to a tag, or to a list of servers."""

import json

import pytest

from farhand.errors import CopyError, InputError, NotApprovedError, UnknownServerError
from farhand.gate import audit
from tests.support.cli import farhand
from tests.support.processes import free_port
from tests.transfer.trees import make, texts


@pytest.fixture
def web(start_server):
    """`one` and `two` work, and `down` does not answer."""
    servers = [
        start_server(kind).register(alias, tags=["web"])
        for alias, kind in [("one", "python"), ("two", "shell")]
    ]
    servers[0].register("down", tags=["web", "broken"], port=free_port())
    for server in servers:
        server.put("/srv/app/conf", "old")
    return servers


def records():
    return sorted((record.server, record.outcome) for record in audit.recent(99))


def confs(servers):
    return [server.local("/srv/app/conf").read_text() for server in servers]


async def test_one_question_and_for_each_server_a_result_a_record_and_an_undo(web, agent, asked, tmp_path):
    arguments = {"source": str(make(tmp_path, {"conf": "new"}) / "conf"), "destination": "tag:web:/srv/app"}

    result = await agent.call_tool("remote_copy", arguments)

    assert confs(web) == ["new", "new"]
    assert [each.endswith("conf over the existing one,two:/srv/app/conf") for each in asked] == [True]
    assert records() == [("down", "failed"), ("one", "done"), ("two", "done")]
    one, two, down = result.data["results"]
    assert [(each["server"], each["destination"], each["bytes"]) for each in (one, two)] == [
        (alias, f"{alias}:/srv/app/conf", 3) for alias in ("one", "two")
    ]
    assert result.text.splitlines() == [
        f"Copied {tmp_path}/conf to 2 of 3 servers. It failed on down.",
        "one,two:/srv/app/conf: 1 file, 3 bytes, verified.",
        f"[failed] down: {down['error']}".replace("\n", "\\n"),
    ]
    await agent.undo()
    assert confs(web) == ["old", "old"]

    asked.answer = False
    with pytest.raises(NotApprovedError):
        await agent.call_tool("remote_copy", arguments)
    assert confs(web) == ["old", "old"]
    with pytest.raises(CopyError, match="It failed on all of 1 server"):
        await agent.call_tool("remote_copy", arguments | {"destination": "tag:broken:/srv/app"})


async def test_from_a_server_of_the_tag_and_a_failure_while_writing(web, start_server, client):
    start_server(bwrap=["--tmpfs", "/srv/app", "--remount-ro", "/srv/app"]).register("full", tags=["web"])
    web[0].put("/srv/new/conf", "new")
    reports = []

    async def progress(done, total):
        reports.append((done, total))

    results = await client.copies.copy_each("one:/srv/new/conf", "tag:web:/srv/app", progress)

    assert (confs(web), reports[-1]) == (["new", "new"], (6, 9))
    assert "Read-only file system" in str(results["full"])
    assert records() == [("down", "failed"), ("full", "failed"), ("one", "done"), ("two", "done")]


async def test_a_list_of_servers(web, client, tmp_path):
    source = str(make(tmp_path, {"conf": "new", "log": "new"}))
    planned = await client.copy(f"{source}/.", "one:/srv/app", exclude=["log"], dry_run=True)
    assert (planned.changes, confs(web)) == ([("replace", "/srv/app/conf")], ["old", "old"])
    results = await client.copy_each(f"{source}/conf", "two,one:/srv/app")
    assert ([*results], confs(web)) == (["two", "one"], ["new", "new"])


async def test_mistakes_are_named_and_a_registered_alias_wins(server, client, cp, tmp_path):
    server.register("web", tags=["web"])
    make(tmp_path, {"file": "x"})
    for copy, source, destination, error, message in [
        (cp, "file", "tag:web:/srv", InputError, "Use `copy_each`"),
        (cp, "tag:web:/srv/file", ".", InputError, "A copy has one source"),
        (cp, "file", "tag:/srv", InputError, "needs a tag and a path"),
        (client.copies.copy_each, "box:x", "tag:none:/srv", UnknownServerError, "No server has the tag"),
        (client.copies.copy_each, "box:x", "tag:web:/srv", CopyError, "There is no box:/srv/home/x"),
        (client.copies.copy_each, "box:x", "/tmp", InputError, "is on this machine"),
    ]:
        with pytest.raises(error, match=message):
            await copy(source, destination)

    server.register("tag").register("a,b")
    await cp("file", "tag:web:1")
    await cp("file", "a,b:2")
    assert texts(server.home) == {"web:1": "x", "2": "x"}


def test_from_the_command_line(web, tmp_path):
    make(tmp_path, {"conf": "new", "more": "new"})
    web[1].put("/srv/app/conf", "new")

    planned = farhand("cp", "conf", "tag:web:/srv/app", "--dry-run", cwd=tmp_path, expect=1)
    made = farhand("cp", "conf", "more", "tag:web:/srv/app", "--json", cwd=tmp_path, expect=1)

    assert planned.stdout.splitlines()[:3] == [
        f"Would copy {tmp_path}/conf to 2 of 3 servers. It failed on down.",
        "one:/srv/app/conf: 1 file, 3 bytes. It would send 1 file, 3 bytes.",
        "  replace /srv/app/conf",
    ]
    assert planned.stderr.startswith("farhand: down: ")
    sent = [[each.get("sent_bytes") for each in source["results"]] for source in json.loads(made.stdout)]
    assert sent == [[3, 0, None], [3, 3, None]]
