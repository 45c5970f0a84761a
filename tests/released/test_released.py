"""The two promises. `samples/` holds what 36f01f7 wrote, with `$NAMES` for what differs between runs."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from string import Template

import pytest

from farhand import store
from farhand.gate.assessment import assess
from farhand.gate.caller import Caller
from farhand.host.protocol import Command, discard
from farhand.ssh import askpass
from farhand.ssh.passwords import Passwords
from farhand.tools import catalogue
from farhand.tools.tool import Context
from farhand.workspace.files import Files
from farhand.workspace.place import Place
from tests.support.cli import farhand
from tests.support.mcp import call, mcp_client
from tests.support.model import use
from tests.support.processes import named, wait_until

SAMPLES = Path(__file__).with_name("samples")
JOB = "0d8e6bc35b"
APP = Place("box", "/srv/app")


def unpack(sample, folder, **names):
    text = Template(sample.read_text()).substitute(names, STATE=store.folder(), PYTHON=sys.executable)
    (folder / sample.name).write_text(text)


@pytest.fixture
def server(start_server):
    server = start_server()
    server.put("/srv/app/main.py", "one\n")
    for sample in (SAMPLES / "state").iterdir():
        unpack(sample, store.make_folder(), PORT=server.port, USER=server.user, KEY=server.key)
    return server


def listing(*arguments):
    return json.loads(farhand(*arguments, "--json").stdout)


async def test_every_stored_file_opens_whole(server):
    before = {path: path.read_bytes() for path in store.folder().iterdir()}

    box, old = listing("server", "list")
    assert (box["description"], box["tags"], box["trusted"], box["facts"]["cpu_count"]) == (
        "The shop",
        ["prod"],
        True,
        2,
    )
    assert "70.2 GiB free of 252.0 GiB" in (info := farhand("server", "info", "box", "--stored").stdout)
    assert "used" not in info
    assert (old["has_password"], Passwords.load().servers["old"].reveal()) == (True, "hunter2")
    assert askpass._Answered.load().nonces == ["0123456789abcdef"]
    assert listing("config", "get", "read_only_allowlist") == ["make test"]
    assert listing("audit") == list(map(json.loads, before[store.folder() / "audit.jsonl"].splitlines()))
    async with mcp_client("box:/srv/app") as client:
        assert (await call(client, "ssh_connections", action="list")).structured_content["default"] == "box"
        await call(client, "remote_read", file_path="main.py")
    assert {path: path.read_bytes() for path in before} == before

    farhand("exec", "box", "true")
    assert len(listing("audit")) == 4
    assert "box:/srv/app" in farhand("server", "edit", "box", "--port", 1).stdout


def test_a_job_that_it_started_is_followed_stopped_and_forgotten(server):
    shutil.copy(SAMPLES / "start-job.sh", server.home)
    command = "echo begun; sleep 300"
    farhand("exec", "box", f"sh start-job.sh {JOB} {len(command)}", input=command)
    wait_until(lambda: named("sleep", server.session_processes()))

    [job] = listing("job", "list")
    assert (job["id"], job["state"], job["latest_output"]) == (JOB, "running", "begun\n")
    assert "exit code 143" in farhand("job", "stop", JOB).stdout
    assert farhand("job", "forget").stdout == f"Forgot {JOB}.\n"
    assert not named("sleep", server.session_processes())


def test_an_installed_plugin_finds_its_python_and_is_updated(server, harness, isolated, monkeypatch):
    profile = isolated / "dsh/profiles/headless"
    unpack(SAMPLES / "profile/package.json", profile)
    unpack(SAMPLES / "profile/launch.json", profile / "node_modules/dsh-farhand")
    os.makedirs(APP.mirror)

    with monkeypatch.context() as patch:
        mirror = APP.mirror
        patch.delenv("FARHAND_HOME")
        assert "one" in harness.run(mirror, use("read", file_path="main.py"))[0].text
    assert [each["state"] for each in listing("doctor") if each["name"] == "harness"] == ["ok"]
    assert "restart" in farhand("install", "--profile", "headless").stdout.lower()


def test_the_bridge_answers_the_calls_of_its_plugin(server):
    conversation = {"mode": "workspace-write", "workspace": APP.mirror, "cwd": APP.mirror}
    policy = {"mode": "workspace-write", "workspaceRoot": APP.mirror}
    command = [sys.executable, "-m", "farhand.harness.bridge"]
    with subprocess.Popen(command, stdin=-1, stdout=-1, text=True) as bridge:

        def ask(method, **params):
            print(json.dumps({"id": 1, "method": method, "params": params}), file=bridge.stdin, flush=True)
            reply = next(each for each in map(json.loads, bridge.stdout) if "event" not in each)
            return reply.get("error") or reply["result"]

        assert ask("version") == "0.1.0", "a plugin of another version refuses to work with this one"
        inside, outside = (ask("fs.resolve", path=path, cwd=APP.mirror) for path in ("main.py", "../new"))
        edit = {"oldString": "one", "newString": "two", "replaceAll": False}
        edited = ask("fs.edit", target=inside, edit=edit, policy=policy)
        assert (edited["after"], [*edited]) == ("two\n", ["version", "before", "after"]), (
            "the harness takes no more"
        )
        assert (
            ask("fs.write", target=outside, content="", policy=policy, diff=9)["code"] == "FS_SANDBOX_DENIED"
        )
        assert (
            ask("search", arguments=["--no-config", "--json", "--regexp=two"], cwd=APP.mirror)["exitCode"]
            == 0
        )
        admitted = ask("admit", conversation=conversation, tool="bash", arguments={"command": "exit 3"})
        run = {"command": "exit 3", "workdir": APP.mirror, "env": {}, "grace_ms": 1000}
        assert ask("bash", **run, conversation=conversation, ticket=admitted["ticket"])["exitCode"] == 3
        assert "argv" in ask("terminal", cwd=APP.mirror)
        assert "model cannot open" in ask("terminal", cwd=APP.mirror, conversation=conversation)["message"]


async def test_a_program_that_calls_the_catalogue_as_it_did(server, fleet):
    context = Context(Caller(cwd=APP.mirror), fleet, Files(fleet))

    result = await catalogue.find("remote_exec").call(context, {"server": "box", "command": "cat main.py"})

    assert result.data["stdout"] == "one\n"
    assert (await fleet.host("box")).alive
    assert server.logins() == 1
    assert "remote_read" not in [tool.name for tool in catalogue.offered()]


async def test_the_keys_of_results_keep_their_types(server, agent):
    async def types(tool, **arguments):
        data = (await agent.call_tool(tool, arguments)).data
        return data, {key: type(value) for key, value in data.items()}

    command = {"server": str, "exit_code": int, "signal": type(None), "stdout": str, "stderr": str}
    command |= {
        "stdout_truncated": bool,
        "stderr_truncated": bool,
        "timed_out": bool,
        "kill_confirmed": type(None),
    }
    server.register("other")
    one, of_one = await types("remote_exec", server="box", command="ls")
    both, _ = await types("remote_exec", server="box,other", command="ls")
    found, of_found = await types("remote_grep", pattern="one", path=APP.url)

    assert of_one == command
    assert both["results"] == [one, one | {"server": "other"}]
    assert of_found == {"matches": list, "total": int}
    assert found["matches"] == [{"path": f"{APP.url}/main.py", "line_number": 1, "line": "one"}]
    assert (await types("remote_glob", pattern="*", path=APP.url))[1] == {"paths": list, "total": int}


async def test_the_tuples_that_programs_unpack_keep_their_length(server, fleet):
    risk, allowlisted, read_only, _ = assess("sudo ls")
    assert (risk, allowlisted, read_only) == ("privilege-escalation", False, False)
    code, signal, group_ended, looks = await (await fleet.host("box")).run(Command("exit 3"), discard)
    assert (code, signal, group_ended, looks) == (3, None, False, [])
