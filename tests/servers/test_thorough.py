"""`farhand doctor ALIAS --thorough`."""

import signal
import subprocess
from pathlib import Path

import pytest

from farhand import store
from farhand.client.trials import running
from farhand.jobs import records
from farhand.servers import registry
from tests.support import processes
from tests.support.cli import FARHAND
from tests.support.machine import WITH_PASSWORD, register_hop

ABILITIES = {*running._TRIALS}
NEED_PYTHON = {"terminals", "confining", "resuming"}
ONWARD = {"sudo", "containers"}


class Checks(dict):
    def that_are(self, state):
        return {name for name in ABILITIES & self.keys() if self[name]["state"] == state}

    def said(self, name):
        return self[name]["detail"]


@pytest.fixture
def thorough(run):
    def thorough(alias="box", expect=0):
        said = run("doctor", alias, "--thorough", "--json", expect=expect)
        return Checks({check["name"]: check for check in said.json})

    return thorough


@pytest.fixture
def only(monkeypatch):
    """Leave out the other trials."""
    trials = running._TRIALS
    return lambda *names: monkeypatch.setattr(running, "_TRIALS", {name: trials[name] for name in names})


@pytest.fixture
def program(tmp_path):
    def program(script):
        path = tmp_path / f"program{len([*tmp_path.iterdir()])}"
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return str(path)

    return program


def with_a_temp_folder(server):
    """Where the test can see it."""
    server.put("/srv/home/.profile", "export TMPDIR=/srv/tmp\n")
    (server.disk / "tmp").mkdir()
    return server


def on_the_disk(server):
    return {path: path.is_file() and path.read_bytes() for path in server.disk.rglob("*")}


def assert_nothing_is_left(server, before):
    assert on_the_disk(server) == before
    processes.wait_until(lambda: not server.session_processes())
    assert (records.on(None), records.Secrets.load().of_job) == ([], {})
    assert [each.name for each in store.folder().glob("*changes*") if each.is_dir()] == []


@pytest.mark.parametrize(
    ("kind", "untried"),
    [("python", set()), ("shell", NEED_PYTHON), ("busybox", {*NEED_PYTHON, "search", "checkpoints"})],
)
def test_each_ability_works_or_says_what_it_needs_and_nothing_is_left(thorough, start_server, kind, untried):
    server = with_a_temp_folder(start_server(kind)).register()
    before = on_the_disk(server)

    checks = thorough()

    assert checks.that_are("ok") == ABILITIES - untried - ONWARD
    assert all(" need" in checks.said(name) for name in untried)
    assert checks.said("temp folder").startswith("/srv/tmp/farhand-doctor-")
    assert_nothing_is_left(server, before)


def test_the_person_s_next_undo_and_their_jobs_are_still_their_own(run, thorough, only, server, configure):
    edit = "async with Client('box:/srv/app') as client: await client.files.write('new', 'text')"
    script = f"import asyncio\nfrom farhand import Client\nasync def main():\n {edit}\nasyncio.run(main())"
    server.local("/srv/app").mkdir()
    subprocess.run([FARHAND[0], "-c", script], check=True)
    job = run("job", "start", "box", "sleep 600").out.strip()
    configure(always_ask=True, checkpoints=False, sandbox_writable=["~/"])
    changes = run("changes").out
    only("waiting", "confining", "undo", "checkpoints")

    assert len(thorough().that_are("ok")) == 4

    assert run("changes").out == changes
    assert [(each["id"], each["state"]) for each in run("job", "list", "--json").json] == [(job, "running")]
    run("undo", "--yes")
    assert not server.local("/srv/app/new").exists()


def test_what_is_broken_is_named_and_the_rest_is_still_tried(thorough, start_server):
    # With a network for each login, a new one cannot find the driver, as when it reaches another node.
    server = start_server(bwrap=["--unshare-net"], swap={"tar": "false"}, options=["AllowTcpForwarding no"])
    with_a_temp_folder(server).register().put("/srv/home/.farhand", "a file, where jobs need a folder")
    before = on_the_disk(server)

    checks = thorough(expect=1)

    broken = {"upload", "download", "jobs", "waiting", "terminals", "forwards", "checkpoints", "resuming"}
    assert (checks.that_are("failed"), checks.that_are("ok")) == (broken, ABILITIES - broken - ONWARD)
    assert "forbids forwarding" in checks.said("forwards")
    assert "Not a directory" in checks.said("jobs")
    assert "process there is gone" in checks.said("resuming")
    assert_nothing_is_left(server, before)


def test_an_ability_that_hangs_is_stopped(thorough, only, start_server, program, monkeypatch):
    server = with_a_temp_folder(start_server("shell", swap={"rg": program("sleep 600")})).register()
    before = on_the_disk(server)
    monkeypatch.setattr(running, "_PROBES_FOR_A_TRIAL", 0.2)
    only("search", "commands")

    checks = thorough(expect=1)

    assert checks.said("search").startswith("It did not finish within 3 s")
    assert checks.that_are("ok") == {"commands"}
    assert_nothing_is_left(server, before)


def test_ctrl_c_leaves_nothing_however_often_it_is_pressed(start_server, program):
    server = with_a_temp_folder(start_server(swap={"git": program("tail -f /dev/null")})).register()
    before = on_the_disk(server)
    command = [*FARHAND, "doctor", "box", "--thorough"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as doctor:
        processes.wait_until(
            lambda: (
                processes.named("tail", server.session_processes())
                and any(server.home.glob(".farhand/checkpoints/*"))
            )
        )
        assert records.on("box")
        processes.wait_until(lambda: doctor.send_signal(signal.SIGINT) or doctor.poll() is not None)
        last = doctor.stdout.read().splitlines()[-2:]

    assert doctor.returncode == -signal.SIGINT
    assert [line[:22].split() for line in last] == [["ok", "undo"], ["ok", "cleaning", "up"]]
    assert_nothing_is_left(server, before)


def test_what_cannot_be_removed_is_said_with_the_command_that_removes_it(run, server, monkeypatch):
    async def lose_the_server(bench):
        server.stop()
        return "the server went down"

    with_a_temp_folder(server)
    monkeypatch.setattr(running, "_TRIALS", {"commands": lose_the_server})
    said = run("doctor", "box", "--thorough", "--json", expect=1)
    assert "may still be on box" in said.err

    server.start()
    subprocess.run(said.json[-1]["fix"], shell=True, check=True)
    assert [*server.local("/srv/tmp").iterdir()] == []


def test_nothing_is_tried_without_a_login_or_a_temp_folder(run, thorough, start_server):
    run("doctor", "--thorough", expect=2)
    server = start_server("busybox", bwrap=["--remount-ro", "/tmp", "--remount-ro", "/srv"]).register()
    server.register("keyless", identity=str(server.host_key))

    assert [*thorough("keyless", expect=1)][-1] == "login"
    checks = thorough(expect=1)
    assert "Read-only file system" in checks.said("temp folder")
    assert not ABILITIES & checks.keys()


def test_a_host_of_the_ssh_config_needs_no_entry(thorough, only, start_server, ssh_config):
    server = start_server()
    with ssh_config.open("a") as file:
        file.write(f"Host plain\nHostName 127.0.0.1\nPort {server.port}\nIdentityFile {server.key}\n")
    only("files", "forwards", "confining")

    assert len(thorough("plain").that_are("ok")) == 3


def test_a_hop_through_sudo(thorough, start_machine):
    machine = start_machine()
    before = on_the_disk(machine)

    checks = thorough("root@box")

    assert checks.that_are("ok") == ABILITIES - {"confining", "containers"}
    assert not Path(checks.said("temp folder")).exists()
    assert_nothing_is_left(machine, before)


def test_sudo_and_containers_are_found_out_with_no_password_and_no_change(thorough, only, start_machine):
    machine = start_machine()
    registry.update("box", sudo_password="a wrong one")
    before = on_the_disk(machine)
    only("sudo", "containers")

    assert thorough().said("sudo") == "a command ran as root@box, with no password"
    for rules, words in (
        ([WITH_PASSWORD, "op ALL=(ALL) NOPASSWD: /bin/true"], "tries the stored one"),
        (["op ALL=(ALL) NOPASSWD: /bin/true"], "only some commands"),
        ([], "not in sudoers"),
    ):
        machine.allow(*rules)
        assert words in thorough().said("sudo")

    assert machine.wrong_passwords() == 0
    assert "/bin/sh -c" not in "".join(machine.inside("grep", "-iA2", "not", "/run/sudo.log", check=False))
    assert_nothing_is_left(machine, before)


def test_a_container_is_listed_and_can_then_be_tried(thorough, only, start_machine):
    root = start_machine(login="root").run_container("api")
    register_hop("api", via="box", container="api")
    only("stopping", "upload", "jobs", "forwards", "containers")

    checks = thorough("api")

    assert checks.that_are("ok") == {"stopping", "upload", "jobs", "containers"}
    assert "a network of its own" in checks.said("forwards")
    assert [*root.glob("tmp/*"), *root.glob("root/*")] == []
    only("containers")
    assert "--via box --container api" in thorough().said("containers")
