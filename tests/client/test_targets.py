"""A call goes to the machine and the folder that were judged, and asks only about what can be done."""

import pytest

from farhand import Client, ConnectError, CopyError, FileError, MovedError, RefusedError
from farhand.gate import audit
from farhand.servers import config, registry
from tests.support.cli import farhand
from tests.support.model import bash, use
from tests.support.processes import free_port

ACTIONS = {
    "run": lambda client: client.run("box", "touch /srv/new", cwd="/"),
    "tag": lambda client: client.call_tool("remote_exec", {"server": "tag:all", "command": "touch /srv/new"}),
    "ssh_exec": lambda client: client.call_tool(
        "ssh_exec", {"connection": "box", "command": "touch /srv/new"}
    ),
    "job": lambda client: client.jobs.start("box", "touch /srv/new", "/"),
    "write": lambda client: client.files.write("box:/srv/new", ""),
    "copy": lambda client: client.copy("box:/srv/app/file", "box:/srv/new"),
}


@pytest.fixture
def twins(start_server):
    """Two machines that look alike. The first is registered."""
    servers = start_server().register(tags=["all"]), start_server()
    for server in servers:
        server.put("/srv/app/file", "")
    return servers


def untouched(servers):
    return not any(server.local("/srv/new").exists() for server in servers)


def trail():
    return [(record.stage, record.outcome) for record in audit.recent(99)]


async def test_no_operation_follows_a_workspaces_alias_to_another_machine(twins):
    async with Client("box:/srv/app", ask=lambda _: True) as client:
        registry.update("box", port=twins[1].port)
        for action in ACTIONS.values():
            with pytest.raises(MovedError, match="farhand open box:/srv/app"):
                await action(client)
        assert (twins[1].logins(), trail()) == (0, [("changed-server", "refused")] * len(ACTIONS))
        farhand("open", "box:/srv/app")
        await ACTIONS["run"](client)
    assert twins[1].local("/srv/new").exists()


async def test_nor_through_an_edit_of_the_ssh_config(twins, isolated, fleet):
    settings = (isolated / "ssh_config").read_text()

    def lead_to(server):
        (isolated / "ssh_config").write_text(
            f"{settings}Host lab\n HostName 127.0.0.1\n Port {server.port}\n"
        )

    lead_to(twins[0])
    registry.update("box", host="lab", port=None)
    async with Client("box:/srv/app", ask=lambda _: True) as client:
        await client.run("box", "true")
        await client.close()
        lead_to(twins[1])
        for action in ACTIONS.values():
            with pytest.raises(MovedError):
                await action(client)
    assert untouched(twins)


def test_nor_does_any_tool_in_the_harness(twins, harness):
    def after_the_move(_):
        registry.update("box", port=twins[1].port)
        return bash("touch /srv/new", workdir="ssh://box/")

    results = harness.run(
        farhand("open", "box:/srv/app").stdout.strip(),
        after_the_move,
        use("remote_exec", server="box", command="touch /srv/new", cwd="/"),
        use("remote_job", action="start", command="touch /srv/new"),
        use("write", file_path="ssh://box/srv/new", content=""),
        mode="danger-full-access",
        check=False,
    )

    assert all("farhand open box:/srv/app" in result.text for result in results), results
    assert twins[1].logins() == 0


@pytest.mark.parametrize("change", ["moved", "removed", "always_ask"])
async def test_a_server_that_changes_while_its_question_waits_gets_nothing(twins, change):
    def ask(_):
        if change == "removed":
            registry.remove("box")
        else:
            registry.update("box", **({"port": twins[1].port} if change == "moved" else {"always_ask": True}))
        return True

    async with Client(ask=ask) as client:
        for action in ACTIONS.values():
            with pytest.raises(Exception, match="changed or removed"):
                await action(client)
            if "box" in config.load().servers:
                registry.remove("box")
            twins[0].register(tags=["all"])
    assert untouched(twins)
    assert trail() == [("changed-server", "refused")] * len(ACTIONS)


async def test_every_question_names_the_real_folder(twins):
    twins[1].register("other", tags=["all"])
    twins[0].local("/srv/app/link").symlink_to("/srv/home")
    questions, command = [], "pwd | tee where"

    async with Client("box:/srv/app", ask=lambda question: questions.append(question) or True) as client:
        on_the_tag = await client.run_each("tag:all", command)
        await client.run("other", command)
        await client.run("box", command, cwd="link")
        await client.call_tool("ssh_exec", {"command": command})
        await client.jobs.start("other", command, "../app")

    assert [each.stdout for each in on_the_tag.values()] == ["/srv/app\n", "/srv/home\n"]
    assert [question.splitlines()[1].removesuffix(" ·") for question in questions] == [
        "Folder: /srv/app on box; /srv/home on other",
        *["Folder: /srv/home"] * 3,
        "Folder: /srv/app",
    ]


async def test_nobody_is_asked_about_what_the_server_will_refuse(start_server):
    server, questions = start_server(unprivileged=True).register(), []
    server.register("down", port=free_port())
    server.put("/srv/locked/file", "text").chmod(0o444)
    server.put("/srv/late-nul", "text" * 3000 + "\0")
    server.local("/srv/locked").chmod(0o555)

    async with Client(ask=questions.append) as client:
        for path in ("box:/srv/locked/file", "box:/srv/late-nul"):
            await client.files.read(path)
        for attempt, error, words in [
            (client.files.edit("box:/srv/locked/file", "text", "new"), FileError, "permission denied"),
            (client.files.write("box:/srv/locked/file", "new"), FileError, "permission denied"),
            (client.files.write("box:/srv/locked/a/b", "new"), FileError, "permission denied"),
            (client.files.edit("box:/srv/late-nul", "text", "new", replace_all=True), FileError, "binary"),
            (client.copy("box:/srv/late-nul", "box:/srv/locked"), CopyError, "Permission denied"),
            (client.run("down", "touch x"), ConnectError, "refused"),
        ]:
            with pytest.raises(error, match=words):
                await attempt
    assert questions == []


async def test_the_logins_own_credentials_ask_even_inside_the_workspace(server):
    async with Client("box:/") as client:
        server.put("/srv/app/.env", "ours")
        assert await client.files.read("srv/app/.env") == "ours"
        with pytest.raises(RefusedError, match="credential-read"):
            await client.files.read("home/someone/.aws/credentials")
