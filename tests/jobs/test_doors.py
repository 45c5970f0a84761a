"""Jobs through the command line, MCP and the harness."""

import asyncio
import json
import os
import signal
import subprocess

import pytest

from farhand import store
from farhand.errors import InputError, RefusedError
from farhand.gate import audit
from farhand.gate.caller import Caller
from farhand.servers import registry
from tests.jobs.doors import at_a_terminal, mcp_process
from tests.support.cli import FARHAND, farhand
from tests.support.mcp import MODES, Person, call, mcp_client, refusal
from tests.support.model import use
from tests.support.processes import wait_until

TOKEN = "ghp_" + "a1B2" * 9


@pytest.mark.parametrize("kind", ["python", "shell"])
def test_a_job_outlives_a_killed_farhand_and_a_later_one_follows_it(start_server, kind):
    server = start_server(kind).register()
    command = r"printf 'one\033[2J\n'; until [ -e go ]; do sleep 0.05; done; echo two; exit 3"
    [job_id] = farhand("job", "start", "box", command, "--cwd", "/srv").stdout.splitlines()
    following = [*FARHAND, "job", "log", job_id, "--follow"]

    with subprocess.Popen(following, stdout=subprocess.PIPE, start_new_session=True) as first:
        assert first.stdout.readline() == b"one\x1b[2J\n"
        os.killpg(first.pid, signal.SIGKILL)
    table = farhand("job", "list").stdout
    assert "running" in table
    assert "\x1b" not in table
    with subprocess.Popen(
        [*following, "--offset", "1"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as later:
        assert later.stdout.readline() == b"ne\x1b[2J\n"
        server.put("/srv/go", "")
        assert later.stdout.read() == b"two\n"
        assert b"finished, exit code 3" in later.stderr.read()

    [listed] = json.loads(farhand("job", "list", "--json").stdout)
    assert (listed["id"], listed["state"], listed["exit_code"]) == (job_id, "finished", 3)
    assert farhand("job", "forget").stdout == f"Forgot {job_id}.\n"
    trail = [(record.stage, record.outcome) for record in audit.recent(9)]
    assert trail == [("direct", "started"), ("direct", "done")]


def test_a_person_at_a_terminal(server):
    assert "in quotes" in farhand("job", "start", "box", "ls", "-l", expect=1).stderr
    command = r"printf 'old\n\033[1mbold\033[2J\n'; until [ -e go ]; do sleep 0.05; done; nosuch; sleep 300"
    job_id = farhand("job", "start", "box", command).stdout.strip()
    wait_until(lambda: b"bold" in (server.home / ".farhand/jobs" / job_id / "log").read_bytes())

    with at_a_terminal("job", "log", job_id, "-f", "-n", "1") as (following, shown_until):
        assert shown_until(b"\n") == b"bold\\x1b[2J\r\n"
        server.stop()
        assert b"Trying again" in shown_until(b"\n")
        server.start()
        server.put("/srv/home/go", "")
        assert shown_until(b"\n") == b"bash: line 1: nosuch: command not found\r\n"
        following.send_signal(signal.SIGINT)
        assert following.wait() == 130
    assert "running" in farhand("job", "list", "box").stdout
    server.stop()
    [listed] = json.loads(farhand("job", "list", "--json").stdout)
    assert (listed["state"], listed["exit_code"]) == ("unknown", None)
    assert "may still be running" in farhand("job", "stop", job_id, expect=1).stderr
    server.start()
    assert (
        farhand("job", "stop", job_id).stdout
        == f"Job {job_id} on box: finished, exit code 143. It was stopped.\n"
    )


@pytest.mark.parametrize(("kind", "mode"), list(zip(["python", "shell"], MODES, strict=True)))
async def test_a_job_outlives_a_killed_mcp_server(start_server, tmp_path, kind, mode):
    server = start_server(kind).register()
    server.put("/srv/app/README", "")
    (tmp_path / "work.sh").write_text("until [ -e go ]; do sleep 0.05; done; pwd >result; echo done; exit 5")
    person = Person()
    async with mcp_client("box:/srv/app", person=person, mode=mode) as client:
        await call(client, "remote_copy", source=str(tmp_path / "work.sh"), destination=".")
        job_id = (await call(client, "remote_job", action="start", command="sh work.sh")).structured_content[
            "id"
        ]
        mcp_process().kill()
    assert [question.partition(" · Remember")[0].rpartition(" ")[2] for question in person.questions] == [
        "box:/srv/app/work.sh",
        "work.sh",
    ]
    wait_until(lambda: not server.connections())
    server.put("/srv/app/go", "")

    async with mcp_client(mode=mode) as client:
        while (log := (await call(client, "remote_job", action="log", id=job_id)).structured_content)[
            "state"
        ] == "running":
            await asyncio.sleep(0.05)
        assert (log["state"], log["exit_code"], log["output"]) == ("finished", 5, "done\n")
        assert "nobody could be asked" in await refusal(
            client, "remote_job", action="start", server="box", command="sh work.sh"
        )
        assert "nobody could be asked" in await refusal(
            client, "remote_copy", source="box:/srv/app/result", destination=str(tmp_path)
        )
        await call(client, "remote_job", action="forget")
    assert server.local("/srv/app/result").read_text() == "/srv/app\n"
    assert os.listdir(server.home / ".farhand/jobs") == []


def test_the_command_line_says_that_processes_remain(server):
    job_id = farhand("job", "start", "box", "nohup sleep 300 & echo up").stdout.strip()

    assert "exit code 0. Processes that it started remain" in farhand("job", "log", "-f", job_id).stderr
    assert "finished, processes remain" in farhand("job", "list").stdout
    assert farhand("job", "forget").stdout.startswith(f"No job was forgotten.\nKept: Job {job_id}")
    assert farhand("job", "stop", job_id).stdout == f"Job {job_id} on box: finished, exit code 0.\n"
    assert farhand("job", "forget").stdout == f"Forgot {job_id}.\n"


async def test_the_model_passes_the_gate_and_sees_no_secret(server, client, configure):
    def call(mode="danger-full-access", **arguments):
        return client.acting_for(Caller(mode=mode)).call_tool("remote_job", arguments)

    with pytest.raises(RefusedError, match="approval"):
        await call("workspace-write", action="start", server="box", command="touch /srv/ran")
    with pytest.raises(InputError, match="needs `id`"):
        await call(action="log")
    assert (await call(action="list")).text == "No jobs."

    started = await call(action="start", server="box", command=f"echo first; echo {TOKEN}; sleep 300")
    job_id = started.data["id"]
    log = server.home / ".farhand/jobs" / job_id / "log"
    wait_until(lambda: TOKEN in log.read_text())
    results = [started, await call(action="list"), await call(action="log", id=job_id)]
    assert "first" in results[-1].text
    configure(output_max_bytes=43)
    head = await call(action="log", id=job_id, offset=0)
    assert (head.data["output"], head.data["next_offset"]) == ("first\n", 6)
    results += [await call(action="log", id=job_id, offset=6), await call(action="log", id=job_id)]
    for action in ("stop", "forget"):
        with pytest.raises(RefusedError, match="read-only"):
            await call("read-only", action=action, id=job_id)
    registry.update("box", always_ask=True)
    with pytest.raises(RefusedError, match="always_ask"):
        await call(action="stop", id=job_id)
    registry.update("box", always_ask=False)
    stored = (store.folder() / "jobs.json").read_text()
    results += [await call(action="stop", id=job_id), await call(action="forget")]

    assert results[-1].data == {"forgotten": [job_id], "kept": []}
    assert TOKEN[8:] not in repr(results) + stored + (store.folder() / audit.FILE_NAME).read_text()


def test_the_harness_copies_a_script_and_leaves_it_running(harness, server, tmp_path):
    server.put("/srv/app/README", "")
    (tmp_path / "work.sh").write_text("pwd; until [ -e go ]; do sleep 0.05; done; exit 4")
    mirror = farhand("open", "box:/srv/app").stdout.removesuffix("\n")

    copied, started, listed = harness.run(
        mirror,
        use("remote_copy", source=str(tmp_path / "work.sh"), destination="."),
        use("remote_job", action="start", command="sh work.sh"),
        use("remote_job", action="list"),
        answers=["allowed-once"],
    )

    assert "to box:/srv/app/work.sh: 1 file" in copied.text
    assert len(harness.questions) == 1
    assert "running" in listed.text
    server.put("/srv/app/go", "")
    job_id = started.text.split()[2]
    followed = farhand("job", "log", "-f", job_id)
    assert (followed.stdout, followed.stderr) == (
        "/srv/app\n",
        f"Job {job_id} on box: finished, exit code 4.\n",
    )
