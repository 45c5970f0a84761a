"""Every tool of the catalogue, as an MCP client sees it."""

from itertools import pairwise

from farhand import store
from farhand.gate import audit
from farhand.tools import catalogue
from tests.support.mcp import Person, call, refusal, text_of

READING = {"remote_read", "remote_list", "remote_glob", "remote_grep", "remote_server_info"}
CHANGING = {"remote_write", "remote_edit", "remote_exec", "ssh_exec", "ssh_connections"}
CHANGING |= {"remote_job", "remote_copy", "remote_changes"}
ADDING = {"remote_forward"}


async def listed(client):
    return {tool.name: tool for tool in (await client.list_tools()).tools}


async def test_the_tools_say_whether_they_change_anything(connect):
    async with connect(None) as client:
        tools = await listed(client)
        assert "switched off" in await refusal(client, "computer_screenshot")
        assert "Bad arguments" in await refusal(client, "remote_exec", command=["ls"])
    hints = {
        name: (each.annotations.read_only_hint, each.annotations.destructive_hint)
        for name, each in tools.items()
    }
    kinds = {(True, False): READING, (False, True): CHANGING, (False, False): ADDING}
    assert hints == {name: hint for hint, names in kinds.items() for name in names}


async def test_a_broken_config_is_explained_by_the_first_call(connect):
    (store.make_folder() / "config.toml").write_text("not = [toml")
    async with connect(None) as client:
        assert set(await listed(client)) == READING | CHANGING | ADDING
        assert "config.toml" in await refusal(client, "remote_list")


async def test_the_tools_for_servers(server, connect, tmp_path):
    server.put("/srv/app/big", b"x" * 3_000_000)
    reports = []

    async def report(done, total, _message):
        reports.append((done, total))

    async with connect(person=Person()) as client:

        async def facts(tool, **arguments):
            return (await call(client, tool, **arguments)).structured_content

        run = await facts("remote_exec", server="box", command="pwd; exit 3")
        assert (run["stdout"], run["exit_code"]) == ("/srv/app\n", 3)
        assert (await facts("ssh_exec", command="echo hello"))["stdout"] == "hello\n"
        assert (await facts("ssh_connections", action="list"))["connections"][0]["label"] == "box"
        assert "Linux" in text_of(await call(client, "remote_server_info", server="box", refresh=True))

        job = await facts("remote_job", action="start", command="pwd")
        while (log := await facts("remote_job", action="log", id=job["id"]))["state"] == "running":
            pass
        assert (log["output"], log["exit_code"]) == ("/srv/app\n", 0)

        copy = {"source": "big", "destination": str(tmp_path / "copy")}
        assert not (await client.call_tool("remote_copy", copy, progress_callback=report)).is_error
    assert (tmp_path / "copy").stat().st_size == 3_000_000
    assert reports
    assert all(earlier[0] < later[0] for earlier, later in pairwise(reports))


async def test_the_desktop_tools_come_with_their_setting(connect, configure):
    configure(desktop_enabled=True)
    async with connect(None) as client:
        tools = await listed(client)
        assert "computer_*" in client.instructions
        assert len(client.instructions) <= 2048, "Claude Code cuts the rest"
    assert set(tools) == READING | CHANGING | {tool.name for tool in catalogue.TOOLS}
    looking = {name for name, tool in tools.items() if tool.annotations.read_only_hint}
    assert looking - READING == {"computer_screenshot", "computer_windows"}


async def test_a_fault_of_our_own_is_a_tool_error(server, connect, monkeypatch):
    monkeypatch.setattr(audit, "_append", None)
    async with connect(person=Person()) as client:
        result = await client.call_tool("remote_exec", {"server": "box", "command": "touch x"})
    assert (result.is_error, result.structured_content["code"]) == (True, "FARHAND_ERROR")
    assert "check before repeating it" in text_of(result)
