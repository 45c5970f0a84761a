"""The public Python API, and the examples of docs/api.md."""

import asyncio
import re
import subprocess
import sys
from pathlib import Path

import pytest

import farhand
from farhand import Client, InputError, RefusedError
from tests.support.processes import named
from tests.support.relay import Relay

MANUAL = (Path(__file__).parents[2] / "docs/api.md").read_text("utf-8")
TOKEN = "ghp_" + "a1B2" * 9


@pytest.mark.parametrize(
    ("code", "printed"), re.findall(r"(?s)```python\n(.*?)```\n\n```text\n(.*?)```", MANUAL), ids=lambda _: ""
)
def test_an_example_prints_what_the_manual_says(start_server, tmp_path, code, printed):
    server = start_server().register("web", tags=["prod"])
    server.put("/srv/app/settings.py", "DEBUG = True\n")

    ran = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, input="y\n", capture_output=True, text=True
    )

    assert (ran.stdout, ran.stderr) == (printed, "")


def test_every_example_is_run_and_every_public_name_is_described():
    assert MANUAL.count("```python") == MANUAL.count("```text") > 2
    assert [name for name in farhand.__all__ if f"`{name}`" not in MANUAL or not getattr(farhand, name)] == []


def test_importing_it_loads_no_library():
    code = "import sys; before = set(sys.modules); import farhand; print(*set(sys.modules) - before)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()

    assert {name for name in loaded if name.split(".")[0] not in sys.stdlib_module_names} == {
        "farhand",
        "farhand.errors",
    }
    assert "asyncio" not in loaded


@pytest.mark.parametrize("reply", ["declined", "no", 1, None])
async def test_only_true_allows(server, reply):
    async def ask(_):
        return reply

    async with Client(ask=ask) as client:
        with pytest.raises(RefusedError, match="declined"):
            await client.run("box", "touch x")


async def test_a_gated_program_gets_what_a_model_gets(server, configure):
    configure(output_max_bytes=100)
    command = f"seq 1000; echo {TOKEN}"
    async with Client() as gated, Client(gated=False) as free:
        bounded, whole = await gated.run("box", command), await free.run("box", command)
        with pytest.raises(RefusedError, match="`ask` function"):
            await gated.servers.change("box", trusted=True)
        with pytest.raises(RefusedError, match="desktop_enabled"):
            await gated.desktop.screenshot()
        with pytest.raises(RefusedError, match="input stays open"):
            await gated.open_process("box", "cat", stdin=None).__aenter__()
        with pytest.raises(InputError, match="run_each"):
            await gated.run("tag:any", "true")

    assert (bounded.stdout_truncated, TOKEN in bounded.stdout) == (True, False)
    assert (whole.stdout_truncated, whole.stdout.split()[::1000]) == (False, ["1", TOKEN])
    with pytest.raises(InputError, match="not a mode"):
        Client(mode="readonly")


@pytest.mark.parametrize("kind", ["python", "shell"])
async def test_a_process_is_held_fed_and_stopped(start_server, kind):
    server = start_server(kind).register()
    async with Client(gated=False) as client:
        async with client.open_process("box", "cat; echo end >&2; exit 3", stdin=None) as process:
            await process.write(b"one")
            assert await anext(process) == ("stdout", b"one")
            await process.close_input()
            assert [output async for output in process] == [("stderr", b"end\n")]
            assert (await process.wait()).code == 3
        async with client.open_process("box", "tail -f /dev/null & yes") as process:
            await anext(process)
        assert not process.may_be_running
        assert not named("tail", server.session_processes())

        assert [(each.outcome, each.exit_code) for each in client.audit()] == [
            ("exited", 3),
            ("killed", None),
        ]


@pytest.mark.parametrize("kind", ["python", "shell"])
async def test_a_stop_over_a_frozen_link_is_not_claimed(start_server, monkeypatch, kind):
    monkeypatch.setattr("farhand.host.process.CONFIRMATION_SECONDS", -1.9)
    server = start_server(kind)
    relay = Relay(server.port)
    server.register(port=relay.port)
    async with Client(gated=False) as client:
        async with client.open_process("box", "echo up; sleep 300") as process:
            await anext(process)
            relay.freeze()
        assert process.may_be_running
        relay.thaw()
        assert client.audit()[0].outcome == "unknown"
    relay.close()


async def test_a_cancelled_command_is_seen_to_end_before_it_is_called_cancelled(server):
    async with Client(gated=False) as client:
        running = asyncio.create_task(client.run("box", "touch up; sleep 300"))
        while not (server.home / "up").exists():
            await client.run("box", "true")
        running.cancel()
        await asyncio.gather(running, return_exceptions=True)

        assert not named("sleep", server.session_processes())
        assert client.audit(1)[0].outcome == "cancelled"
