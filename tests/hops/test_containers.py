"""Real Podman containers, `--enter`, and hops that chain."""

import asyncio
import os
import shutil
import subprocess

import pytest

from farhand import Client, ConnectError
from farhand.servers import registry
from farhand.workspace.place import Place
from tests.host.far import until
from tests.ssh.terminal import Terminal
from tests.support.cli import FARHAND, farhand
from tests.support.machine import PASSWORD, WITH_PASSWORD, register_hop
from tests.support.processes import named


@pytest.fixture
def app(start_machine):
    """The BusyBox container `app`, which is root's, behind a sudo that wants a password."""
    machine = start_machine(sudoers=WITH_PASSWORD)
    registry.update("box", sudo_password=PASSWORD)
    machine.root = machine.run_container("app")
    farhand("server", "add", "app", "--via", "root@box", "--container", "app")
    return machine


@pytest.mark.parametrize("driver", ["auto", "shell"])
async def test_everything_works_in_a_container_behind_sudo(app, client, driver, tmp_path):
    registry.update("box", driver=driver)
    content = os.urandom(3_000_000)
    (tmp_path / "up").write_bytes(content)

    await client.files.write("app:/etc/app.conf", "port 80\n")
    await client.files.edit("app:/etc/app.conf", "80", "81")
    assert (await client.run("app", "cat /etc/app.conf")).stdout == "port 81\n"
    await client.copy(str(tmp_path / "up"), "app:/tmp/file")
    await client.copy("app:/tmp/file", "box:/srv/home/file")
    assert (app.root / "tmp/file").read_bytes() == (app.home / "file").read_bytes() == content

    stopped = await client.run("app", "tail -f /dev/null & tail -f /dev/null", timeout_ms=1000)
    assert (stopped.timed_out, stopped.kill_confirmed) == (True, True)
    assert not named("tail", app.session_processes())

    async with Client(gated=False) as earlier:
        job = await earlier.jobs.start("app", "echo up; tail -f /dev/null")
    await until(lambda: named("tail", app.session_processes()))
    assert (await client.jobs.log(job.id)).data == b"up\n"
    await client.jobs.stop(job.id)
    assert not named("tail", app.session_processes())
    assert {(each.user, each.container) for each in client.audit(server="app")[1:]} >= {(None, "app")}


async def test_a_restarted_container_is_reconnected(app, client, fleet):
    running = asyncio.create_task(client.run("app", "tail -f /dev/null"))
    await until(lambda: named("tail", app.session_processes()))

    await asyncio.to_thread(app.inside, "podman", "restart", "app")

    with pytest.raises(Exception, match="connection to app was lost"):
        await running
    assert (await client.run("app", "echo back")).stdout == "back\n"
    await asyncio.to_thread(app.inside, "podman", "restart", "app")
    await until(lambda: not fleet.is_connected(client.config.server("app")))  # Podman does not always say
    assert (await client.run("app", "echo back again")).stdout == "back again\n"
    assert app.logins() == 1


async def test_each_failure_has_its_own_message(app, client):
    async def check(container, expected, via="root@box"):
        registry.update("app", via=via, container=container)
        with pytest.raises(ConnectError, match=expected):
            await client.run("app", "true")

    app.run_container("bare", with_shell=False)
    assert await client.servers.containers("root@box") == ["app", "bare"]
    await check("bare", "has no `sh`")
    await check("gone", "there is no container gone on root@box")
    await check("app", "If it is root's, use `farhand server edit app --via root@box`", via="box")
    app.inside("podman", "stop", "app")
    await check("app", "is stopped. On root@box, run:\n  podman start app")
    assert "podman start app" in farhand("doctor", "app", expect=1).stdout
    app.inside("mount", "--bind", "/dev/null", shutil.which("podman"))
    await check("app", "neither docker nor podman")
    app.inside("umount", shutil.which("podman"))


def test_containers_are_listed_for_completion(app):
    words = "farhand server add x --via root@box --container a"
    asking = {"_FARHAND_COMPLETE": "complete_bash", "COMP_WORDS": words, "COMP_CWORD": "7"}
    assert subprocess.check_output(["farhand"], env=os.environ | asking, text=True).split() == ["app"]


async def test_enter_takes_any_command_that_passes_its_input_on(machine, client):
    register_hop("outer", via="box", enter="sudo -n env OUTER='a b'")
    register_hop("inner", via="outer", enter="env INNER=c")
    assert (await client.run("inner", "echo $OUTER $INNER; id -un")).stdout == "a b c\nroot\n"
    assert (await client.run("web@inner", "id -un")).stdout == "web\n"

    failures = {"no-such-program": "no-such-program: not found", "true": "it said nothing"}
    for command, expected in failures.items():
        registry.update("inner", enter=command)
        with pytest.raises(ConnectError, match=f"gave no shell on outer.*{expected}"):
            await client.run("inner", "true")


async def test_a_hop_that_never_answers_is_given_up_and_ended(machine, client, configure):
    await client.run("box", "true")
    configure(connect_timeout_ms=1000)
    register_hop("deaf", via="box", enter="tail -f /dev/null; :")
    with pytest.raises(ConnectError, match="no shell answered within 1 s"):
        await client.run("deaf", "true")
    await until(lambda: not named("tail", machine.session_processes()))


@pytest.mark.linux
async def test_without_via_a_hop_starts_on_this_machine(client, tmp_path):
    farhand("server", "add", "here", "--enter", f"env HOME={tmp_path} MARK=entered")
    await client.files.write(f"here:{tmp_path}/file", "text")
    assert farhand("exec", "here", "echo $MARK; cat file").stdout == "entered\ntext"
    assert "on this machine" in farhand("server", "list").stdout


def test_without_via_a_container_is_one_of_this_machine(start_machine):
    """Farhand itself runs on the test machine, so that it finds that one's engine."""
    machine = start_machine()
    machine.run_container("app")
    machine.inside(*FARHAND, "server", "add", "app", "--container", "app")
    assert machine.inside(*FARHAND, "exec", "app", "readlink /bin/sh") == "busybox\n"
    assert machine.logins() == 0


async def test_a_pane_opens_a_shell_at_the_end_of_the_route(app, client):
    argv, env = await client.folders.terminal(Place("app", "/etc"))
    with Terminal(program=argv, env=env) as terminal:
        terminal.answer("password for op", PASSWORD)
        terminal.answer("/etc #", "echo in-$(readlink /bin/sh); exit")
        assert "in-busybox" in terminal.finish()
