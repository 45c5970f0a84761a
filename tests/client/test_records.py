"""Every action leaves one record, however Farhand ends and however full the disk is."""

import json
import signal
import subprocess
import sys
import textwrap

import pytest

from farhand import store
from farhand.gate import audit
from tests.support.cli import FARHAND, farhand
from tests.support.processes import program, wait_until


def outcomes():
    return [(record.command, record.outcome) for record in audit.recent(99)]


@pytest.mark.parametrize(
    ("name", "outcome"), [("TERM", "cancelled"), ("HUP", "cancelled"), ("KILL", "unknown")]
)
def test_a_signal_leaves_a_record(server, name, outcome):
    command, number = "echo up; sleep 300", getattr(signal, f"SIG{name}")
    with subprocess.Popen([*FARHAND, "exec", "box", command], stdin=-1, stdout=-1) as process:
        process.stdout.readline()
        assert outcomes() == [], "a live process's intent is left alone"
        process.send_signal(number)
        assert process.wait() == -number

    farhand("exec", "box", "true")

    log = (store.folder() / audit.FILE_NAME).read_text().splitlines()
    assert [json.loads(line)["outcome"] for line in log] == [outcome, "exited"]
    assert list((store.folder() / audit.INTENTS).iterdir()) == []
    wait_until(lambda: not server.session_processes())


_ON_A_SMALL_DISK = """
    import asyncio, json, os, shutil, sys
    from farhand import Client, ConfigError

    async def main():
        state = os.environ["FARHAND_HOME"]
        shutil.copy(sys.argv[1], state)
        async with Client(gated=False) as client:
            with open(f"{state}/ballast", "wb") as file:
                file.write(bytes(shutil.disk_usage(state).free - 3 * 4096))
            results = []
            for number in range(60):
                try:
                    command = f"echo {number} | tee -a ran #{'.' * 300}"
                    results.append((await client.run("box", command)).stdout)
                except ConfigError as error:
                    refusal = str(error)
            os.unlink(f"{state}/ballast")
            results.append((await client.run("box", "echo last | tee -a ran")).stdout)
        print(json.dumps([results, refusal, open(f"{state}/audit.jsonl").readlines()]))

    asyncio.run(main())
"""


def test_on_a_full_disk_nothing_runs_unrecorded_and_no_result_is_lost(server, tmp_path, monkeypatch):
    settings = store.folder() / "config.toml"
    monkeypatch.setenv("FARHAND_HOME", str(tmp_path))
    small_disk = [program("bwrap"), "--dev-bind", "/", "/", "--size", "65536", "--tmpfs", tmp_path]

    printed = subprocess.check_output(
        [*small_disk, sys.executable, "-c", textwrap.dedent(_ON_A_SMALL_DISK), settings]
    )

    results, refusal, lines = json.loads(printed)
    assert 5 < len(results) < 60
    assert "".join(results) == (server.home / "ran").read_text()
    assert "Nothing was done on box" in refusal
    assert "No space left" in refusal
    records = [json.loads(line) for line in lines]
    assert [(each["command"].split()[1], each["exit_code"]) for each in records] == [
        (each.strip(), 0) for each in results
    ]


def record(command):
    return audit.Record(door="cli", tool="exec", server="box", command=command, stage="direct", reason="")


def test_a_torn_line_does_not_swallow_the_next():
    (store.make_folder() / audit.FILE_NAME).write_bytes(record("whole").line + record("torn").line[:40])

    with audit.Log().recording(record("next")):
        pass

    assert [command for command, _ in outcomes()] == ["whole", "next"]


def test_an_abandoned_intent_is_filed_once_and_half_of_one_never():
    filed, waiting = record("filed").line, record("waiting").line
    (store.make_folder() / audit.FILE_NAME).write_bytes(filed)
    (store.folder() / audit.INTENTS).mkdir()
    for number, content in enumerate([filed + b"  ", waiting + b"  ", record("never began").line[:40]]):
        (store.folder() / audit.INTENTS / f"dead.{number}.json").write_bytes(content)

    assert outcomes() == outcomes() == [("filed", "unknown"), ("waiting", "unknown")]
