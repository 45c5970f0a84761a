import pytest

from farhand.errors import FarhandError, InputError, RefusedError, StartError
from farhand.gate import audit
from farhand.servers import config, registry
from farhand.workspace.place import Place
from tests.support import processes
from tests.support.processes import named


async def test_a_timeout_kills_the_group_and_says_so(server, call):
    result = await call("remote_exec", server="box", command="sleep 300 & sleep 300", timeout_ms=200)

    assert (result.data["timed_out"], result.data["kill_confirmed"]) == (True, True)
    assert "confirmed the kill" in result.text
    assert not named("sleep", server.session_processes())
    assert audit.recent(1)[0].outcome == "timed-out"


async def test_output_keeps_its_tail(server, call, configure):
    configure(output_max_bytes=12)

    result = await call("remote_exec", server="box", command="seq 10000; echo short >&2")

    assert result.data["stdout"] == "\n9999\n10000\n"
    assert (result.data["stdout_truncated"], result.data["stderr_truncated"]) == (True, False)
    assert result.text.startswith("[truncated")


async def test_where_a_command_starts(server, call, person):
    server.put("/srv/app/sub/file", "")
    server.put("/srv/home/sub/file", "")

    async def pwd(**arguments):
        return (await call("remote_exec", server="box", command="pwd", **arguments)).data["stdout"].strip()

    assert [await pwd(), await pwd(cwd="sub")] == ["/srv/home", "/srv/home/sub"]
    person.cwd = Place("box", "/srv/app").mirror
    assert [await pwd(), await pwd(cwd="sub")] == ["/srv/app", "/srv/app/sub"]
    assert [await pwd(cwd="~/sub"), await pwd(cwd="ssh://box/srv")] == ["/srv/home/sub", "/srv"]
    with pytest.raises(InputError, match="cwd is on other"):
        await pwd(cwd="ssh://other/srv")
    with pytest.raises(StartError):
        await pwd(cwd="missing")
    assert (audit.recent(1)[0].outcome, audit.recent(1)[0].exit_code) == ("failed", None)


async def test_a_tag_reports_each_server_and_obeys_the_strictest(server, call, person):
    server.register("up", tags=["web"], trusted=True)
    server.register("down", tags=["web", "gone"], port=processes.free_port())

    up, down = (await call("remote_exec", server="tag:web", command="touch x")).data["results"]

    assert len(person.questions) == 1
    assert up["exit_code"] == 0
    assert "refused" in down["error"]
    with pytest.raises(FarhandError, match="refused"):
        await call("remote_exec", server="tag:gone", command="ls")


async def test_what_cannot_run_is_refused_before_anyone_is_asked(server, call, person):
    for command in ("", "touch a\0b", "touch " + "x" * 200_000):
        with pytest.raises(InputError):
            await call("remote_exec", server="box", command=command)
    assert person.questions == []
    assert server.logins() == 0


async def test_ssh_exec_finds_its_target(server, start_server, call, person, isolated):
    other = start_server()
    other.put("/srv/home/on-other", "")
    server.put("/srv/home/on-box", "")
    with (isolated / "ssh_config").open("a") as file:
        file.write(f"Host lab\n HostName 127.0.0.1\n Port {other.port}\n IdentityFile {other.key}\n")

    async def ls(**target):
        return (await call("ssh_exec", command="ls", **target)).data["stdout"].strip()

    assert await ls(connection="box") == "on-box"
    assert await ls(host="lab", connection="box") == "on-other"
    assert await ls(host="127.0.0.1", port=server.port) == "on-box"
    assert person.questions == []
    assert await ls(connection="box", port=other.port) == "on-other"
    assert await ls(host=f"{other.user}@lab") == "on-other"
    assert len(person.questions) == 2
    with pytest.raises(FarhandError, match="ssh-copy-id"):
        await ls(connection="box", key_path=str(other.host_key))
    with pytest.raises(InputError):
        await ls(host="-oProxyCommand=touch x")


async def test_saving_over_a_server_does_not_hand_its_trust_to_another(server, call, person):
    registry.update("box", trusted=True, description="kept")
    save = {"action": "save", "label": "box", "host": "127.0.0.1", "port": 1}

    person.answer = "declined"
    with pytest.raises(RefusedError):
        await call("ssh_connections", **save)
    assert config.load().server("box").port == server.port

    person.answer = "approved"
    await call("ssh_connections", **save)
    saved = config.load().server("box")
    assert (saved.port, saved.trusted, saved.description) == (1, False, "kept")


async def test_a_default_belongs_to_one_workspace_and_can_be_reset(server, call, person):
    async def default():
        return (await call("ssh_connections", action="list")).data["default"]

    await call("ssh_connections", action="use", label="box")
    assert await default() == "box"
    first, person.workspace = person.workspace, "/elsewhere"
    assert await default() is None
    person.workspace = first
    await call("ssh_connections", action="use")
    assert await default() is None
